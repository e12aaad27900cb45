#include "harness/gate/speed_up.h"

#include <math.h>

static SpeedUp *speed_up_new(const Estimate *slow, const Estimate *fast) {
    if (!slow || !fast)
        return NULL;
    Estimate ratio = {.median = slow->median / fast->median,
                      .low = slow->low / fast->high,
                      .high = slow->high / fast->low};
    /* A stored time may be 0. */
    if (!isfinite(ratio.median) || !isfinite(ratio.low) || !isfinite(ratio.high))
        return NULL;
    SpeedUp *speed_up = g_new(SpeedUp, 1);
    *speed_up = (SpeedUp){.ratio = ratio, .measurable = ratio.low > LEAST_GAIN};
    return speed_up;
}

SpeedUps speed_ups_between(const Row *slow, const Row *fast) {
    SpeedUps speed_ups = {0};
    for (Regime regime = 0; regime < REGIMES; regime++)
        speed_ups.in[regime] = speed_up_new(timing_in(slow->cost.timing, regime),
                                            timing_in(fast->cost.timing, regime));
    return speed_ups;
}
