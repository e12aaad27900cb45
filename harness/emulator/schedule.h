/* Makes steps of the terms that are needed, and gives each value a slot.
 *
 * Invariants and registers have slots of their own. Other values share a few, which stay in the
 * processor's cache. A register's last value in a block is computed right into it where that is
 * safe. */
#pragma once

#include "harness/emulator/program.h"
#include "harness/emulator/values.h"

/* The liveness must be known. Sets the program's steps and its storage. */
void schedule_steps(Program *program, const KernelValues *values);
