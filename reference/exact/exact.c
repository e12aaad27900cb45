#include "reference/exact/exact.h"

#include "reference/exact/rational.h"
#include "reference/number/ulp.h"

static const mpfr_prec_t precisions[EXACT_LEVELS] = {128, 256, 1024, 8192};

struct Exact {
    const Formula *formula;
    const Format *format;
    /* Per level: an interval per node, then one for scratch. */
    Interval *levels[EXACT_LEVELS];
    Rational *fractions[EXACT_LEVELS]; /* by node; the first level does without, for speed */
    bool *evaluated;                   /* by node */
};

Exact *exact_new(const Formula *formula, const Format *format) {
    Exact *exact = g_new0(Exact, 1);
    exact->formula = formula;
    exact->format = format;
    exact->evaluated = g_new0(bool, (size_t)formula->count);
    return exact;
}

void exact_free(Exact *exact) {
    for (int level = 0; level < EXACT_LEVELS; level++) {
        if (exact->levels[level])
            for (int i = 0; i <= exact->formula->count; i++)
                interval_clear(&exact->levels[level][i]);
        if (exact->fractions[level])
            for (int i = 0; i < exact->formula->count; i++)
                mpq_clear(exact->fractions[level][i].value);
        g_free(exact->levels[level]);
        g_free(exact->fractions[level]);
    }
    g_free(exact->evaluated);
    g_free(exact);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
}

/* What one evaluation works on. */
typedef struct {
    const Exact *exact;
    Interval *values;
    Rational *fractions; /* may be null */
    double first, last, y;
} ExactPass;

static const Interval *value_of(const ExactPass *pass, int index);

/* A choice evaluates only the operands that it takes. */
static void evaluate_node(const ExactPass *pass, int index) {
    const Formula *formula = pass->exact->formula;
    const Node *node = &formula->nodes[index];
    const Interval *operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = &pass->values[node->operands[i]];
    for (int i = 0; i < (node->arity == 3 ? 1 : node->arity); i++)
        value_of(pass, node->operands[i]);
    if (node->arity == 3) {
        const Interval *taken =
            value_of(pass, node->operands[interval_truth(operands[0]) == 1 ? 1 : 2]);
        /* The preferred form may be an approximation, which more precision would not narrow. */
        if (node->operation == OPERATION_EITHER && taken != operands[2]) {
            if (taken->state > INTERVAL_OPEN || pass->values != pass->exact->levels[0])
                value_of(pass, node->operands[2]);
            else
                operands[2] = taken;
        }
    }
    Interval *result = &pass->values[index];
    if (node->operation == OPERATION_X)
        interval_set_range(result, pass->first, pass->last);
    else if (node->operation == OPERATION_Y)
        interval_set_range(result, pass->y, pass->y);
    else if (formula->of_first_method && node->operation == OPERATION_FMOD &&
             MAX(operands[0]->state, operands[1]->state) == INTERVAL_OPEN)
        result->state = INTERVAL_UNKNOWN;
    else
        interval_evaluate(result, node, operands, &pass->values[formula->count]);
    if (pass->fractions) {
        const Rational *fractions[3];
        for (int i = 0; i < 3; i++)
            fractions[i] = &pass->fractions[node->operands[i]];
        rational_evaluate(&pass->fractions[index], result, node, fractions);
    }
}

static const Interval *value_of(const ExactPass *pass, int index) {
    if (pass->exact->formula->nodes[index].varies && !pass->exact->evaluated[index]) {
        pass->exact->evaluated[index] = true;
        evaluate_node(pass, index);
    }
    return &pass->values[index];
}

/* The intervals of a level, with the constants already evaluated. */
static Interval *prepare(Exact *exact, int level) {
    const Formula *formula = exact->formula;
    if (exact->levels[level])
        return exact->levels[level];
    Interval *values = exact->levels[level] = g_new0(Interval, (size_t)formula->count + 1);
    for (int i = 0; i <= formula->count; i++)
        interval_init(&values[i], precisions[level]);
    if (level > 0 && !formula->of_first_method) {
        exact->fractions[level] = g_new0(Rational, (size_t)formula->count);
        for (int i = 0; i < formula->count; i++)
            mpq_init(exact->fractions[level][i].value);
    }
    ExactPass pass = {.exact = exact, .values = values, .fractions = exact->fractions[level]};
    for (int i = 0; i < formula->count; i++)
        if (!formula->nodes[i].varies)
            evaluate_node(&pass, i);
    return values;
}

static const Interval *evaluate(Exact *exact, int level, double first, double last, double y) {
    memset(exact->evaluated, 0, (size_t)exact->formula->count * sizeof(bool));
    Interval *values = prepare(exact, level);
    return value_of(&(ExactPass){exact, values, exact->fractions[level], first, last, y},
                    exact->formula->count - 1);
}

/* Copies value / 2^shift into the level's scratch interval. */
static Interval *scaled(Exact *exact, int level, const Interval *value, long shift) {
    Interval *copy = &exact->levels[level][exact->formula->count];
    mpfr_mul_2si(copy->low, value->low, -shift, MPFR_RNDD);
    mpfr_mul_2si(copy->high, value->high, -shift, MPFR_RNDU);
    return copy;
}

static void subtract(Interval *interval, double amount) {
    mpfr_sub_d(interval->low, interval->low, amount, MPFR_RNDD);
    mpfr_sub_d(interval->high, interval->high, amount, MPFR_RNDU);
}

/* floor(log2) of the smallest size that the value may have, but at least the format's emin. */
static long lowest_binade(const Exact *exact, const Interval *value) {
    mpfr_srcptr inner = mpfr_signbit(value->high) ? value->high : value->low;
    bool has_size =
        mpfr_regular_p(inner) && !mpfr_signbit(value->low) == !mpfr_signbit(value->high);
    return has_size ? MAX(mpfr_get_exp(inner) - 1, exact->format->emin) : exact->format->emin;
}

static Ball to_ball(Exact *exact, int level, const Interval *value, long shift) {
    const Ball unknown = {0, 0, BALL_UNKNOWN};
    if (value->state > INTERVAL_OPEN)
        return unknown;
    Interval *rest = scaled(exact, level, value, shift);
    double head = mpfr_get_d(rest->low, MPFR_RNDN);
    if (value->state == INTERVAL_POINT &&
        (!mpfr_regular_p(value->low) || (head != 0 && mpfr_cmp_d(rest->low, head) == 0)))
        return (Ball){head, 0, 0};
    if (isinf(head))
        return unknown;
    if (fabs(head) < EXACT_STICKY)
        head = 0;

    subtract(rest, head);
    double low = mpfr_get_d(rest->low, MPFR_RNDD);
    double high = mpfr_get_d(rest->high, MPFR_RNDU);
    if ((low >= 0 && high <= EXACT_STICKY) || (high <= 0 && low >= -EXACT_STICKY))
        return ball_make(head, high > 0 ? EXACT_STICKY : -EXACT_STICKY, EXACT_STICKY / 4);
    /* Rounded to odd, the tail is on the same side as the value of every point that matters. */
    if (nextafter(low, high) == high && fabs(low) > EXACT_STICKY)
        return ball_make(head, double_bits(low) & 1 ? low : high, 0);
    double tail = (low + high) / 2;
    return ball_make(head, tail, greater(high - tail, tail - low));
}

Enclosure exact_enclose(Exact *exact, int level, double first, double last, double y) {
    const Interval *value = evaluate(exact, level, first, last, y);
    if (value->state > INTERVAL_OPEN)
        return (Enclosure){{0, 0, BALL_UNKNOWN}, 0, value->state == INTERVAL_INDETERMINATE};
    long shift = lowest_binade(exact, value);
    if (shift > exact->format->emax + 1)
        return (Enclosure){.ball = {mpfr_signbit(value->high) ? -HUGE_VAL : HUGE_VAL, 0, 0}};
    return (Enclosure){to_ball(exact, level, value, shift), (int)shift, false};
}

Ball exact_constant(Exact *exact, int node) {
    return interval_ball(&prepare(exact, 1)[node]);
}

ExactError exact_error(Exact *exact, double x, double y, double got) {
    const Format *format = exact->format;
    ExactError most = {ERROR_CEILING, 1};
    for (int level = 0; level < EXACT_LEVELS; level++) {
        const Interval *value = evaluate(exact, level, x, x, y);
        if (value->state > INTERVAL_OPEN)
            continue;
        long binade = MIN(lowest_binade(exact, value), format->emax + 3);
        long last_place = binade + 1 - format->precision;
        Interval *error = scaled(exact, level, value, binade + 1);
        bool in_binade = mpfr_cmpabs_ui(error->low, 1) <= 0 && mpfr_cmpabs_ui(error->high, 1) <= 0;

        /* Halves, since 2^(emax+1) need not be a double. */
        error = scaled(exact, level, value, isinf(got) != 0);
        subtract(error, isinf(got) ? copysign(power_of_two(format->emax), got) : got);
        bool may_be_zero = mpfr_sgn(error->low) * mpfr_sgn(error->high) < 0;
        error = scaled(exact, level, error, last_place - (isinf(got) != 0));
        /* Truncating to a double first does not disturb the rounding to fewer bits. */
        double one = error_rounded(fabs(mpfr_get_d(error->low, MPFR_RNDZ)));
        double other = error_rounded(fabs(mpfr_get_d(error->high, MPFR_RNDZ)));
        most = (ExactError){greater(one, other), ldexp(1, (int)last_place)};
        if (most.ulps == (may_be_zero ? 0 : lesser(one, other)) && (in_binade || most.ulps == 0))
            break;
    }
    return most;
}
