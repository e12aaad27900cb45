/* Takes one block of threads through the program, wave by wave, from one barrier to the next. */
#pragma once

#include "harness/emulator/state.h"

typedef struct {
    /* The block at the machine's `block_place`. */
    bool (*run_block)(Machine *machine);
} WaveRunner;

ISA_DECLARE(WaveRunner, wave_runner);
