/* Threads that wait for each other: at a block's barriers, and within a warp.
 *
 * As on a GPU, threads that have ended are not waited for. */
#pragma once

#include "harness/emulator/state.h"

/* The lanes in the mask come to the end of the wave's basic block. They are no longer active, and
 * their `waiting_at` is set; these park them there if they must wait. */
bool barrier_arrive(Machine *machine, Wave *wave, const uint32_t *mask);
void warp_arrive(Wave *wave, const uint32_t *mask, const uint32_t *partners);

/* Lets go the lanes whose partners have all come or ended. Says whether there were any. */
bool warp_release(Machine *machine, Wave *wave);

/* For when no thread of the block can run, and some have not ended. Lets go those whose barrier is
 * complete, and fails if there are none. */
bool barriers_release(Machine *machine);
