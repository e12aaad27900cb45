#include "harness/judge/worst.h"

double worst_resolve(Worst *worst, Reference *reference) {
    if (worst->low != worst->high) {
        ExactError error = reference_error(reference, worst->x, worst->y, worst->at.got.real);
        worst->low = worst->high =
            worst->absolute ? error_absolute(error.ulps, error.ulp) : error.ulps;
    }
    return worst->low;
}

void worst_offer(Worst *worst, Worst rival, Reference *reference) {
    if (!rival.found || !worst_could_lose(worst, rival.high, rival.bits))
        return;
    if (worst->found && worst_could_lose(&rival, worst->high, worst->bits)) {
        worst_resolve(worst, reference);
        if (!worst_could_lose(worst, worst_resolve(&rival, reference), rival.bits))
            return;
    }
    *worst = rival;
}
