/* Tells results that are due to flushed arguments from those that are wrong for another reason.
 *
 * That a result is the same with zeros in place of the subnormal arguments shows little: it is so
 * wherever they are too small to matter. So the result must also be about what is due for the
 * zeros. And unless the variant's flags flush, the largest subnormal must give it too, and the
 * smallest normal number must not. */
#pragma once

#include "harness/judge/block.h"

/* Fills `stand_ins` with each input of the batch that has a subnormal argument, once for each
 * StandIn, and `places` with where those inputs are. */
void flush_substitute(const Plan *plan, const Batch *batch, Batch *stand_ins, uint32_t *places);

/* Gives an evaluation its candidate's outputs for `count` of those. */
void flush_distribute(const Judge *judge, size_t count, const uint32_t *places, const void *outputs,
                      Evaluation *evaluation);

/* Fills in the comparison's `flushed`. */
void flush_find(Judge *judge, const InputBlock *block, const Evaluation *evaluation);
