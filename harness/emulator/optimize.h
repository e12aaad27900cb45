/* Runs the passes, and drops the work that cannot change results. */
#pragma once

#include "harness/emulator/program.h"

void program_optimize(Program *program);
