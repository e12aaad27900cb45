#include "reference/exact.h"

#include "reference/interval.h"
#include "reference/ulp.h"

static const mpfr_prec_t precisions[EXACT_LEVELS] = {128, 1024, 8192};

struct Exact {
    const Formula *formula;
    /* Per level: an interval per node, then one for scratch. */
    Interval *levels[EXACT_LEVELS];
};

Exact *exact_new(const Formula *formula) {
    Exact *exact = g_new0(Exact, 1);
    exact->formula = formula;
    return exact;
}

void exact_free(Exact *exact) {
    for (int level = 0; level < EXACT_LEVELS; level++) {
        for (int i = 0; exact->levels[level] && i <= exact->formula->count; i++)
            interval_clear(&exact->levels[level][i]);
        g_free(exact->levels[level]);
    }
    g_free(exact);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
}

/* The intervals of a level, with the constants already evaluated. */
static Interval *prepare(Exact *exact, int level) {
    const Formula *formula = exact->formula;
    if (!exact->levels[level]) {
        Interval *values = g_new0(Interval, (size_t)formula->count + 1);
        for (int i = 0; i <= formula->count; i++)
            interval_init(&values[i], precisions[level]);
        for (int i = 0; i < formula->count; i++)
            if (!formula->nodes[i].varies)
                interval_evaluate(&values[i], &formula->nodes[i], values, &values[formula->count]);
        exact->levels[level] = values;
    }
    return exact->levels[level];
}

static const Interval *evaluate(Exact *exact, int level, double first, double last) {
    const Formula *formula = exact->formula;
    Interval *values = prepare(exact, level);
    for (int i = 0; i < formula->count; i++) {
        const Node *node = &formula->nodes[i];
        if (node->operation == OPERATION_X)
            interval_set_range(&values[i], first, last);
        else if (node->varies)
            interval_evaluate(&values[i], node, values, &values[formula->count]);
    }
    return &values[formula->count - 1];
}

/* Puts value - origin into the level's scratch interval. */
static Interval *relative_to(Exact *exact, int level, const Interval *value, double origin) {
    Interval *difference = &exact->levels[level][exact->formula->count];
    mpfr_sub_d(difference->low, value->low, origin, MPFR_RNDD);
    mpfr_sub_d(difference->high, value->high, origin, MPFR_RNDU);
    return difference;
}

static Ball to_ball(Exact *exact, int level, const Interval *value) {
    const Ball unknown = {0, 0, BALL_UNKNOWN};
    if (value->state > INTERVAL_OPEN)
        return unknown;
    double head = mpfr_get_d(value->low, MPFR_RNDN);
    if (value->state == INTERVAL_POINT && (isnan(head) || mpfr_cmp_d(value->low, head) == 0))
        return (Ball){head, 0, 0};
    /* This ball does not enclose the value, but no format can tell them apart. */
    if (mpfr_cmp_d(value->low, 0x1p999) > 0 || mpfr_cmp_d(value->high, -0x1p999) < 0)
        return (Ball){copysign(0x1p999, head), 0, 0x1p900};
    if (isinf(head))
        return unknown;
    if (fabs(head) < EXACT_STICKY)
        head = 0;

    const Interval *rest = relative_to(exact, level, value, head);
    double low = mpfr_get_d(rest->low, MPFR_RNDD);
    double high = mpfr_get_d(rest->high, MPFR_RNDU);
    if ((low >= 0 && high <= EXACT_STICKY) || (high <= 0 && low >= -EXACT_STICKY))
        return ball_make(head, high > 0 ? EXACT_STICKY : -EXACT_STICKY, EXACT_STICKY / 4);
    double tail = (low + high) / 2;
    return ball_make(head, tail, greater(high - tail, tail - low));
}

Ball exact_enclose(Exact *exact, int level, double first, double last) {
    return to_ball(exact, level, evaluate(exact, level, first, last));
}

Ball exact_constant(Exact *exact, int node) {
    Ball ball = to_ball(exact, 1, &prepare(exact, 1)[node]);
    /* Arithmetic will follow, so the two kinds of ball that only stand in for a value won't do. */
    if (ball.radius != 0 && fabs(ball.head) >= 0x1p999)
        ball.radius = BALL_UNKNOWN;
    if (ball.radius != 0)
        ball.radius += 2 * EXACT_STICKY;
    return ball;
}

double exact_error(Exact *exact, double x, double got, double scale) {
    double most = 0;
    for (int level = 0; level < EXACT_LEVELS; level++) {
        const Interval *value = evaluate(exact, level, x, x);
        if (value->state > INTERVAL_OPEN)
            continue;
        Interval *error = relative_to(exact, level, value, got);
        bool may_be_zero = mpfr_sgn(error->low) * mpfr_sgn(error->high) < 0;
        mpfr_mul_d(error->low, error->low, scale, MPFR_RNDD);
        mpfr_mul_d(error->high, error->high, scale, MPFR_RNDU);
        /* Truncating to a double first does not disturb the rounding to fewer bits. */
        double one = error_rounded(fabs(mpfr_get_d(error->low, MPFR_RNDZ)));
        double other = error_rounded(fabs(mpfr_get_d(error->high, MPFR_RNDZ)));
        most = greater(one, other);
        if (most == (may_be_zero ? 0 : lesser(one, other)))
            break;
    }
    return most;
}
