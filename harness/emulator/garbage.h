/* Tells whether a launch's results depend on shared or local memory that nobody wrote.
 *
 * Sound kernels read such memory too: a wide load takes in padding, and a tile's unused part goes
 * through the same arithmetic as the rest. So a launch that has read some is made again with other
 * garbage there, and is wrong only if that changes what it does. */
#pragma once

#include "harness/emulator/state.h"

/* Runs the machine's launch. */
bool garbage_run(Machine *machine);
