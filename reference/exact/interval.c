#include "reference/exact/interval.h"

#include "reference/exact/erfc.h"

#include <float.h>

typedef int (*MpfrUnary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int (*MpfrBinary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

typedef struct IntervalRule IntervalRule;

/* One application of a rule. `b` is only meaningful for two operands. */
typedef struct {
    const IntervalRule *rule;
    Interval *result;
    const Interval *a, *b;
    Interval *scratch;
} RuleCall;

struct IntervalRule {
    void (*enclose)(const RuleCall *call); /* for when an operand is open */
    MpfrUnary unary;
    MpfrBinary binary;
    int (*predicate)(mpfr_srcptr, mpfr_srcptr);
    /* For `monotonic`: whether the function falls, and its domain, if that is not everything. */
    bool falls;
    double from, to;
};

void interval_init(Interval *interval, mpfr_prec_t precision) {
    interval->state = INTERVAL_UNKNOWN;
    mpfr_init2(interval->low, precision);
    mpfr_init2(interval->high, precision);
}

void interval_clear(Interval *interval) {
    mpfr_clear(interval->low);
    mpfr_clear(interval->high);
}

/* A zero bound takes the sign of the values next to it, so that 1/bound is the right infinity. */
static void mark_open(Interval *interval) {
    interval->state = INTERVAL_OPEN;
    if (mpfr_zero_p(interval->low))
        mpfr_set_zero(interval->low, 1);
    if (mpfr_zero_p(interval->high))
        mpfr_set_zero(interval->high, -1);
}

/* `low` holds a value rounded to nearest, and `ternary` is MPFR's sign of the rounding error. */
static void mark_rounded(Interval *interval, int ternary) {
    mpfr_set(interval->high, interval->low, MPFR_RNDN);
    interval->state = INTERVAL_POINT;
    if (ternary > 0)
        mpfr_nextbelow(interval->low);
    if (ternary < 0)
        mpfr_nextabove(interval->high);
    if (ternary != 0)
        mark_open(interval);
}

static void set_point(Interval *interval, double value) {
    mark_rounded(interval, mpfr_set_d(interval->low, value, MPFR_RNDN));
}

static void copy(Interval *result, const Interval *source) {
    result->state = source->state;
    mpfr_set(result->low, source->low, MPFR_RNDN);
    mpfr_set(result->high, source->high, MPFR_RNDN);
}

void interval_set_range(Interval *interval, double first, double last) {
    set_point(interval, first);
    if (isnan(first) || (first == last && signbit(first) == signbit(last)))
        return;
    mpfr_set_d(interval->high, last, MPFR_RNDN);
    mpfr_nextbelow(interval->low);
    mpfr_nextabove(interval->high);
    mark_open(interval);
    if (isinf(first) || isinf(last))
        interval->state = INTERVAL_UNKNOWN;
}

void interval_set_open(Interval *interval, double low, double high) {
    mpfr_set_d(interval->low, low, MPFR_RNDD);
    mpfr_set_d(interval->high, high, MPFR_RNDU);
    mark_open(interval);
}

void interval_set_fraction(Interval *interval, mpq_srcptr value) {
    mark_rounded(interval, mpfr_set_q(interval->low, value, MPFR_RNDN));
}

static bool is_open(const Interval *interval) {
    return interval->state == INTERVAL_OPEN;
}

static bool is_nan(const Interval *interval) {
    return mpfr_nan_p(interval->low);
}

static bool surrounds(const Interval *interval, long value) {
    return is_open(interval) && mpfr_cmp_si(interval->low, value) < 0 &&
           mpfr_cmp_si(interval->high, value) > 0;
}

static bool is_negative(const Interval *interval) {
    return !is_nan(interval) && mpfr_signbit(interval->high);
}

/* Zero, infinite or NaN. */
static bool is_special(const Interval *interval) {
    return !is_open(interval) && !mpfr_regular_p(interval->low);
}

static void between_ends(const RuleCall *call, bool falls) {
    call->rule->unary(call->result->low, falls ? call->a->high : call->a->low, MPFR_RNDD);
    call->rule->unary(call->result->high, falls ? call->a->low : call->a->high, MPFR_RNDU);
    mark_open(call->result);
}

static void monotonic(const RuleCall *call) {
    const IntervalRule *rule = call->rule;
    const Interval *a = call->a;
    bool limited = rule->from < rule->to;
    if (limited && (mpfr_cmp_d(a->high, rule->from) <= 0 || mpfr_cmp_d(a->low, rule->to) >= 0))
        set_point(call->result, NAN);
    else if (!limited ||
             (mpfr_cmp_d(a->low, rule->from) >= 0 && mpfr_cmp_d(a->high, rule->to) <= 0))
        between_ends(call, rule->falls);
}

/* For a function that falls to zero's left and rises to its right. */
static void valley(const RuleCall *call) {
    if (!surrounds(call->a, 0))
        between_ends(call, is_negative(call->a));
}

/* Over less than a period, tan falls from end to end only if a pole lies between. */
static void tangent(const RuleCall *call) {
    mpfr_sub(call->scratch->low, call->a->high, call->a->low, MPFR_RNDU);
    if (mpfr_cmp_ui(call->scratch->low, 1) > 0)
        return;
    between_ends(call, false);
    if (mpfr_sgn(call->result->low) > 0 && mpfr_sgn(call->result->high) < 0)
        call->result->state = INTERVAL_UNKNOWN;
}

static void rectified(const RuleCall *call) {
    if (is_negative(call->a))
        set_point(call->result, 0);
    else if (!surrounds(call->a, 0))
        copy(call->result, call->a);
}

static void around(const RuleCall *call) {
    const Interval *a = call->a;
    Interval *result = call->result;
    mpfr_abs(result->high, mpfr_cmpabs(a->low, a->high) > 0 ? a->low : a->high, MPFR_RNDU);
    mpfr_neg(result->low, result->high, MPFR_RNDD);
    if (mpfr_zero_p(result->high))
        set_point(result, 0);
    else if (!is_nan(result))
        mark_open(result);
}

static void never(const RuleCall *call) {
    set_point(call->result, 0);
}

/* For sin and cos, whose slope never exceeds 1. */
static void sinusoid(const RuleCall *call) {
    Interval *result = call->result;
    mpfr_ptr width = call->scratch->low;
    mpfr_sub(width, call->a->high, call->a->low, MPFR_RNDU);
    if (mpfr_cmp_ui(width, 1) > 0)
        return;
    mark_rounded(result, call->rule->unary(result->low, call->a->low, MPFR_RNDN));
    mpfr_sub(result->low, result->low, width, MPFR_RNDD);
    mpfr_add(result->high, result->high, width, MPFR_RNDU);
    mark_open(result);
}

/* For an operation that is strictly monotonic in each operand. */
static void corners(const RuleCall *call) {
    Interval *result = call->result;
    Interval *corner = call->scratch;
    mpfr_set_inf(result->low, 1);
    mpfr_set_inf(result->high, -1);
    for (int i = 0; i <= is_open(call->a); i++) {
        for (int j = 0; j <= is_open(call->b); j++) {
            mark_rounded(corner, call->rule->binary(corner->low, i ? call->a->high : call->a->low,
                                                    j ? call->b->high : call->b->low, MPFR_RNDN));
            if (is_nan(corner))
                return;
            mpfr_min(result->low, result->low, corner->low, MPFR_RNDD);
            mpfr_max(result->high, result->high, corner->high, MPFR_RNDU);
        }
    }
    mark_open(result);
}

/* For when the open operand acts just as `stand_in` does. */
static void substitute(const RuleCall *call, double stand_in) {
    mpfr_ptr value = call->scratch->low;
    mpfr_set_d(value, stand_in, MPFR_RNDN);
    mark_rounded(call->result,
                 call->rule->binary(call->result->low, is_open(call->a) ? value : call->a->low,
                                    is_open(call->b) ? value : call->b->low, MPFR_RNDN));
}

static void sum(const RuleCall *call) {
    const Interval *other = is_open(call->a) ? call->b : call->a;
    if (is_special(other) && !mpfr_zero_p(other->low))
        substitute(call, 1);
    else
        corners(call);
}

static void product(const RuleCall *call) {
    const Interval *open = is_open(call->a) ? call->a : call->b;
    const Interval *other = is_open(call->a) ? call->b : call->a;
    if (!is_special(other))
        corners(call);
    else if (is_nan(other) || !surrounds(open, 0))
        substitute(call, is_negative(open) ? -1 : 1);
}

static void quotient(const RuleCall *call) {
    if (!surrounds(call->b, 0))
        product(call);
}

/* For an operation that is strictly monotonic in each operand while neither changes sign. */
static void quadrant(const RuleCall *call) {
    const Interval *open = is_open(call->a) ? call->a : call->b;
    const Interval *other = is_open(call->a) ? call->b : call->a;
    if (!is_nan(other) && (surrounds(open, 0) || surrounds(other, 0)))
        return;
    if (!is_special(other) || (mpfr_zero_p(other->low) && call->rule->binary == mpfr_hypot))
        corners(call);
    else
        substitute(call, is_negative(open) ? -1 : 1);
}

/* trunc(|a / b|) at its least or at its most. Neither operand may surround zero. */
static void truncated_quotient(mpfr_ptr result, const RuleCall *call, bool most) {
    mpfr_div(result, most != is_negative(call->a) ? call->a->high : call->a->low,
             most != is_negative(call->b) ? call->b->low : call->b->high,
             most ? MPFR_RNDA : MPFR_RNDZ);
    mpfr_abs(result, result, MPFR_RNDN);
    mpfr_trunc(result, result);
}

/* Between two jumps, a remainder is linear in each operand. */
static void sawtooth(const RuleCall *call) {
    const Interval *a = call->a;
    const Interval *b = call->b;
    Interval *quotients = call->scratch;
    if (is_special(b) && mpfr_inf_p(b->low)) {
        copy(call->result, a);
    } else if (is_special(a) || is_special(b)) {
        if (is_nan(a) || !surrounds(b, 0))
            substitute(call, 1);
    } else if (!surrounds(a, 0) && !surrounds(b, 0)) {
        truncated_quotient(quotients->low, call, false);
        truncated_quotient(quotients->high, call, true);
        if (mpfr_zero_p(quotients->high))
            copy(call->result, a);
        else if (mpfr_equal_p(quotients->low, quotients->high))
            corners(call);
    }
}

static bool may_be_integer(const Interval *interval, mpfr_ptr scratch) {
    if (!is_open(interval))
        return mpfr_integer_p(interval->low);
    mpfr_floor(scratch, interval->low);
    mpfr_add_ui(scratch, scratch, 1, MPFR_RNDD);
    return mpfr_less_p(scratch, interval->high);
}

static void power(const RuleCall *call) {
    const Interval *base = call->a;
    const Interval *exponent = call->b;
    if ((is_special(exponent) && mpfr_zero_p(exponent->low)) ||
        (!is_open(base) && !is_nan(base) && mpfr_cmp_ui(base->low, 1) == 0)) {
        set_point(call->result, 1);
    } else if (surrounds(base, 0)) {
        return;
    } else if (is_special(exponent)) {
        if (surrounds(base, 1) || surrounds(base, -1))
            return;
        bool small = mpfr_cmp_si(base->low, -1) >= 0 && mpfr_cmp_si(base->high, 1) <= 0;
        substitute(call, small ? 0.5 : 2);
    } else if (is_negative(base) && may_be_integer(exponent, call->scratch->low)) {
        if (!is_open(exponent))
            corners(call);
    } else if (is_special(base)) {
        if (!surrounds(exponent, 0))
            substitute(call, is_negative(exponent) ? -0.5 : 0.5);
    } else if (is_negative(base)) {
        set_point(call->result, NAN);
    } else {
        corners(call);
    }
}

static void comparison(const RuleCall *call) {
    double order = NAN;
    if (mpfr_lessequal_p(call->a->high, call->b->low))
        order = -1;
    else if (mpfr_greaterequal_p(call->a->low, call->b->high))
        order = 1;
    else if (!is_nan(call->a) && !is_nan(call->b))
        return;
    mpfr_set_d(call->scratch->low, order, MPFR_RNDN);
    mpfr_set_zero(call->scratch->high, 1);
    set_point(call->result, call->rule->predicate(call->scratch->low, call->scratch->high) != 0);
}

static int not_equal(mpfr_srcptr a, mpfr_srcptr b) {
    return !mpfr_equal_p(a, b);
}

static int point_relu(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return !mpfr_nan_p(x) && mpfr_signbit(x) ? mpfr_set_ui(result, 0, rounding)
                                             : mpfr_set(result, x, rounding);
}

static int point_isnan(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_set_si(result, mpfr_nan_p(x) != 0, rounding);
}

static const IntervalRule rules[OPERATION_COUNT] = {
    [OPERATION_LESS] = {comparison, .predicate = mpfr_less_p},
    [OPERATION_LESS_EQUAL] = {comparison, .predicate = mpfr_lessequal_p},
    [OPERATION_EQUAL] = {comparison, .predicate = mpfr_equal_p},
    [OPERATION_NOT_EQUAL] = {comparison, .predicate = not_equal},
    [OPERATION_ADD] = {sum, .binary = mpfr_add},
    [OPERATION_SUBTRACT] = {sum, .binary = mpfr_sub},
    [OPERATION_MULTIPLY] = {product, .binary = mpfr_mul},
    [OPERATION_DIVIDE] = {quotient, .binary = mpfr_div},
    [OPERATION_POWER] = {power, .binary = mpfr_pow},
    [OPERATION_ATAN2] = {quadrant, .binary = mpfr_atan2},
    [OPERATION_HYPOT] = {quadrant, .binary = mpfr_hypot},
    [OPERATION_FMOD] = {sawtooth, .binary = mpfr_fmod},
    [OPERATION_NEGATE] = {monotonic, .unary = mpfr_neg, .falls = true},
    [OPERATION_ABS] = {valley, .unary = mpfr_abs},
    [OPERATION_RELU] = {rectified, .unary = point_relu},
    [OPERATION_ISNAN] = {never, .unary = point_isnan},
    [OPERATION_AROUND] = {around},
    [OPERATION_SIN] = {sinusoid, .unary = mpfr_sin},
    [OPERATION_COS] = {sinusoid, .unary = mpfr_cos},
    [OPERATION_TAN] = {tangent, .unary = mpfr_tan},
    [OPERATION_COSH] = {valley, .unary = mpfr_cosh},
    [OPERATION_ERFC] = {monotonic, .unary = erfc_quickly, .falls = true},
    [OPERATION_CBRT] = {monotonic, .unary = mpfr_cbrt},
    [OPERATION_EXP] = {monotonic, .unary = mpfr_exp},
    [OPERATION_EXP2] = {monotonic, .unary = mpfr_exp2},
    [OPERATION_EXP10] = {monotonic, .unary = mpfr_exp10},
    [OPERATION_EXPM1] = {monotonic, .unary = mpfr_expm1},
    [OPERATION_ATAN] = {monotonic, .unary = mpfr_atan},
    [OPERATION_SINH] = {monotonic, .unary = mpfr_sinh},
    [OPERATION_TANH] = {monotonic, .unary = mpfr_tanh},
    [OPERATION_ASINH] = {monotonic, .unary = mpfr_asinh},
    [OPERATION_ERF] = {monotonic, .unary = mpfr_erf},
    [OPERATION_SQRT] = {monotonic, .unary = mpfr_sqrt, .from = 0, .to = INFINITY},
    [OPERATION_LOG] = {monotonic, .unary = mpfr_log, .from = 0, .to = INFINITY},
    [OPERATION_LOG2] = {monotonic, .unary = mpfr_log2, .from = 0, .to = INFINITY},
    [OPERATION_LOG10] = {monotonic, .unary = mpfr_log10, .from = 0, .to = INFINITY},
    [OPERATION_LOG1P] = {monotonic, .unary = mpfr_log1p, .from = -1, .to = INFINITY},
    [OPERATION_ASIN] = {monotonic, .unary = mpfr_asin, .from = -1, .to = 1},
    [OPERATION_ATANH] = {monotonic, .unary = mpfr_atanh, .from = -1, .to = 1},
    [OPERATION_ACOSH] = {monotonic, .unary = mpfr_acosh, .from = 1, .to = INFINITY},
    [OPERATION_ACOS] = {monotonic, .unary = mpfr_acos, .from = -1, .to = 1, .falls = true},
};

static void evaluate_points(const RuleCall *call) {
    const IntervalRule *rule = call->rule;
    Interval *result = call->result;
    if (rule->predicate) {
        set_point(result, rule->predicate(call->a->low, call->b->low) != 0);
    } else if (rule->unary) {
        mark_rounded(result, rule->unary(result->low, call->a->low, MPFR_RNDN));
    } else {
        mark_rounded(result, rule->binary(result->low, call->a->low, call->b->low, MPFR_RNDN));
        /* A function's domain error means NaN, but arithmetic that makes one has no value. */
        bool arithmetic =
            rule->enclose == sum || rule->enclose == product || rule->enclose == quotient;
        if (arithmetic && is_nan(result) && !is_nan(call->a) && !is_nan(call->b))
            result->state = INTERVAL_INDETERMINATE;
    }
}

/* Reducing an argument takes work that grows with its exponent, without limit. */
static bool is_beyond_reduction(const RuleCall *call) {
    enum { LARGEST_EXPONENT = 1 << 16 };
    void (*enclose)(const RuleCall *) = call->rule->enclose;
    mpfr_exp_t size = mpfr_regular_p(call->a->low) ? mpfr_get_exp(call->a->low) : 0;
    if (enclose == sawtooth && mpfr_regular_p(call->b->low))
        size -= mpfr_get_exp(call->b->low);
    return (enclose == sinusoid || enclose == tangent || enclose == sawtooth) &&
           size > LARGEST_EXPONENT;
}

static void evaluate_leaf(Interval *result, const Node *node) {
    if (node->operation == OPERATION_LITERAL)
        mark_rounded(result, mpfr_strtofr(result->low, node->digits, NULL, 0, MPFR_RNDN));
    else if (node->operation == OPERATION_PI)
        mark_rounded(result, mpfr_const_pi(result->low, MPFR_RNDN));
    else
        set_point(result, node->value);
}

/* Both enclose one value, as far as they are known. */
static void intersect(Interval *result, const Interval *a, const Interval *b) {
    copy(result, a->state > INTERVAL_OPEN || b->state == INTERVAL_POINT ? b : a);
    if (is_open(a) && is_open(b)) {
        mpfr_max(result->low, a->low, b->low, MPFR_RNDD);
        mpfr_min(result->high, a->high, b->high, MPFR_RNDU);
    }
}

int interval_truth(const Interval *interval) {
    if (interval->state > INTERVAL_OPEN || surrounds(interval, 0))
        return -1;
    return is_open(interval) || !mpfr_zero_p(interval->low);
}

void interval_evaluate(Interval *result, const Node *node, const Interval *const *operands,
                       Interval *scratch) {
    if (node->arity == 0) {
        evaluate_leaf(result, node);
        return;
    }
    const Interval *a = operands[0];
    const Interval *b = node->arity == 2 ? operands[1] : a;
    RuleCall call = {&rules[node->operation], result, a, b, scratch};
    IntervalState vaguest = MAX(a->state, b->state);
    result->state = INTERVAL_UNKNOWN;
    if (node->operation == OPERATION_EITHER) {
        intersect(result, operands[interval_truth(a) == 1 ? 1 : 2], operands[2]);
    } else if (vaguest > INTERVAL_OPEN) {
        result->state = vaguest;
    } else if (node->operation == OPERATION_SELECT) {
        if (interval_truth(a) >= 0)
            copy(result, operands[2 - interval_truth(a)]);
    } else if (is_beyond_reduction(&call)) {
        return;
    } else if (vaguest == INTERVAL_POINT && call.rule->enclose != around) {
        evaluate_points(&call);
    } else {
        call.rule->enclose(&call);
    }
}

Ball interval_ball(const Interval *interval) {
    double head = interval->state > INTERVAL_OPEN ? 0 : mpfr_get_d(interval->low, MPFR_RNDN);
    if (interval->state == INTERVAL_POINT && (isnan(head) || mpfr_cmp_d(interval->low, head) == 0))
        return (Ball){head, 0, 0};
    if (interval->state > INTERVAL_OPEN || !isfinite(head))
        return (Ball){0, 0, BALL_UNKNOWN};
    MPFR_DECL_INIT(rest, DBL_MANT_DIG);
    mpfr_sub_d(rest, interval->low, head, MPFR_RNDD);
    double low = mpfr_get_d(rest, MPFR_RNDD);
    mpfr_sub_d(rest, interval->high, head, MPFR_RNDU);
    double high = mpfr_get_d(rest, MPFR_RNDU);
    double tail = low / 2 + high / 2;
    return ball_make(head, tail, greater(high - tail, tail - low) + DBL_TRUE_MIN);
}
