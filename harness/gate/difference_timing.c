#include "harness/gate/difference_timing.h"

#include "reports/figures.h"

static void compare_times(Findings *findings, const Row *before, const Row *after, Regime regime,
                          double noise) {
    static const char *const names[REGIMES] = {[REGIME_STREAMING] = "streaming",
                                               [REGIME_COMPUTE] = "compute-bound"};
    const Estimate *then = timing_in(before->cost.timing, regime);
    const Estimate *now = timing_in(after->cost.timing, regime);
    if (!then || !now)
        return;
    bool slower = now->low > noise * then->high;
    bool faster = noise * now->high < then->low;
    if (slower || faster)
        findings_add(findings, slower ? FINDING_WORSE : FINDING_BETTER,
                     "the %s time went from %s to %s an element", names[regime],
                     figure_time(then->median).text, figure_time(now->median).text);
}

void difference_of_timing(Findings *findings, const Row *before, const Row *after) {
    /* A processor shares its cores, caches and memory with whatever else runs. */
    if (after->evidence == EVIDENCE_CPU) {
        compare_times(findings, before, after, REGIME_COMPUTE, 2);
        return;
    }
    for (Regime regime = 0; regime < REGIMES; regime++)
        compare_times(findings, before, after, regime, 1.05);
}
