/* Cuts a program into basic blocks, and sorts them in reverse postorder. The machine always runs
 * the earliest block that some lane waits at, so lanes that part meet again as soon as they can. */
#pragma once

#include "harness/emulator/program.h"

void program_order(Program *program);
