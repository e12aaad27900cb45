/* Runs the blocks of a machine's launch one after another, on the memory that the launch names. */
#pragma once

#include "harness/emulator/state.h"

/* Each byte of a block's shared and local memory starts as `garbage`. */
bool grid_run(Machine *machine, uint8_t garbage);
