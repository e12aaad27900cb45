/* Reads a PTX module's variables, and one kernel's declarations, scopes, branches and calls.
 * Calls are inlined, and their parameters live in local memory. */
#pragma once

#include "harness/emulator/program.h"

bool program_decode(Program *program, const char *ptx, const char *kernel, GError **error);
