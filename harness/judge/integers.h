/* The judge's rules for integer results, which are right or wrong with nothing between. An error of
 * 1 is one ULP. There are no faults, so a waiver that names one covers nothing. */
#pragma once

#include "harness/judge/block.h"

/* As judge_batch and judge_digest_want. */
void integers_judge(Judge *judge, const Batch *batch, Evaluation *const *evaluations, size_t count,
                    InputUse use);
uint64_t integers_digest_want(Judge *judge, Input input);

/* What a result adds to a digest. */
static inline uint64_t integers_hash(Input input, uint64_t result) {
    return bits_scramble(bits_scramble(~input.at[0] ^ bits_scramble(input.at[1])) ^ result);
}
