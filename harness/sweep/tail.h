/* Judges the tail of a user's kernel: the code that takes the last elements of a ragged count.
 *
 * It gets the inputs of harness/inputs/tail_inputs.h, and then some that are searched for. A
 * result that is the same as the body's has been judged already. Any other is judged like a result
 * of a search, and goes into the digest. */
#pragma once

#include "harness/sweep/thread.h"

bool tail_search(SweepThread *thread, size_t kernel, Tally *tally, GError **error);

/* The worst of an input's results in the tail that differ from the body's, or one with the fault
 * `sought` if that is not FAULT_NONE. `found` says whether any differs. */
bool tail_examine(SweepThread *thread, size_t kernel, Input input, FaultKind sought,
                  Examination *worst, bool *found, GError **error);
