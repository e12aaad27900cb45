/* What the steps of difference.h share: two rows' accuracy side by side, and the margins within
 * which their figures count as equal. */
#pragma once

#include "model/finding.h"

typedef struct {
    Findings *findings; /* that each step adds to */
    const Accuracy *before, *after;
    uint64_t slack; /* in counts: the inputs that only one of the rows has */
} Contrast;

static inline bool count_is_above(const Contrast *contrast, uint64_t count, uint64_t other) {
    return count > other && count - other > contrast->slack;
}

/* A baseline keeps errors to three decimals, or seven digits. */
static inline bool error_is_above(double error, double other) {
    return error > other * (1 + 1e-6) + 0.0006;
}

/* A finding that is worse, with its example, or else better, and without. */
static inline void contrast_add(const Contrast *contrast, bool worse, Example example,
                                const char *text) {
    if (worse)
        findings_add(contrast->findings, FINDING_WORSE, "%s", text)->example = example;
    else
        findings_add(contrast->findings, FINDING_BETTER, "%s", text);
}
