#include "model/answer.h"

void answer_clear(Answer *answer) {
    FOR_EACH (op, answer->ops)
        for (Regime regime = 0; regime < REGIMES; regime++)
            g_free(op->speed_up.in[regime]);
    g_free(answer->ops.at);
    g_free(answer->counts.at);
    *answer = (Answer){0};
}
