/* Judges the tail of a user's kernel: the code that takes the last elements of a ragged count.
 *
 * A launch brings only a few inputs through it, so it gets thousands and not the whole sample. A
 * result that is the same as the body's has been judged already. Any other is judged like a result
 * of a search, and goes into the digest. */
#pragma once

#include "harness/sweep/station.h"

bool tail_is_tried(const Kernel *kernel);

/* The inputs that count, ascending. They depend on neither code nor formula. */
GArray *tail_inputs(const Op *op, const Plan *plan);

/* Whether those are all the inputs that the plan has. */
bool tail_takes_all(const Plan *plan);

/* The counts at which to launch an input, as a bit for each of a kernel's tail_counts. A listed
 * input gets them all, and any other the first and one more. */
unsigned tail_counts_for(const Plan *plan, Input input);

bool tail_search(Station *station, size_t kernel, Tally *tally, GError **error);

/* The worst of an input's results in the tail that differ from the body's, or one with the fault
 * `sought` if that is not FAULT_NONE. `found` says whether any differs. */
bool tail_examine(Station *station, size_t kernel, Input input, Fault sought, Point *worst,
                  bool *found, GError **error);
