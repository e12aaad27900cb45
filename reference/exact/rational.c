#include "reference/exact/rational.h"

/* Larger fractions are given up, so that the work for an input stays bounded. */
enum { MAX_BITS = 1 << 15 };

static size_t bits_of(mpq_srcptr value) {
    return mpz_sizeinbase(mpq_numref(value), 2) + mpz_sizeinbase(mpq_denref(value), 2);
}

static bool from_point(mpq_ptr result, mpfr_srcptr point) {
    bool moderate =
        mpfr_zero_p(point) || (mpfr_regular_p(point) && labs(mpfr_get_exp(point)) < MAX_BITS);
    if (moderate)
        mpfr_get_q(result, point);
    return moderate;
}

/* A hex literal is a binary number, which needs no fraction. */
static bool from_decimal(mpq_ptr result, const char *text) {
    g_auto(GStrv) groups =
        g_regex_split_simple("^(\\d*)\\.?(\\d*)[eE]?([-+]?\\d{0,4})$", text, 0, 0);
    if (g_strv_length(groups) < 3)
        return false;
    g_autofree char *digits = g_strconcat(groups[1], groups[2], NULL);
    long exponent = (groups[3] ? strtol(groups[3], NULL, 10) : 0) - (long)strlen(groups[2]);
    mpz_set_str(mpq_numref(result), digits, 10);
    mpz_ui_pow_ui(mpq_denref(result), 10, (unsigned long)labs(exponent));
    if (exponent > 0) {
        mpz_mul(mpq_numref(result), mpq_numref(result), mpq_denref(result));
        mpz_set_ui(mpq_denref(result), 1);
    }
    mpq_canonicalize(result);
    return true;
}

/* Says whether the root is a fraction. */
static bool root(mpq_ptr result, mpq_srcptr a, unsigned long degree) {
    return (mpq_sgn(a) > 0 || degree % 2 == 1) &&
           mpz_root(mpq_numref(result), mpq_numref(a), degree) &&
           mpz_root(mpq_denref(result), mpq_denref(a), degree);
}

/* A negative base has only integer powers, as in C's pow. */
static bool power(mpq_ptr result, mpq_srcptr base, mpq_srcptr exponent) {
    if (mpq_sgn(base) == 0 || bits_of(exponent) > 16)
        return false;
    unsigned long times = mpz_get_ui(mpq_numref(exponent));
    unsigned long degree = mpz_get_ui(mpq_denref(exponent));
    if ((mpq_sgn(base) < 0 && degree > 1) || !root(result, base, degree) ||
        bits_of(result) * times > MAX_BITS)
        return false;
    mpz_pow_ui(mpq_numref(result), mpq_numref(result), times);
    mpz_pow_ui(mpq_denref(result), mpq_denref(result), times);
    if (mpq_sgn(exponent) < 0)
        mpq_inv(result, result);
    return true;
}

static bool hypotenuse(mpq_ptr result, mpq_srcptr a, mpq_srcptr b) {
    mpq_t square;
    mpq_init(square);
    mpq_mul(square, a, a);
    mpq_mul(result, b, b);
    mpq_add(square, square, result);
    bool found = root(result, square, 2);
    mpq_clear(square);
    return found;
}

/* a - b trunc(a / b) */
static bool remainder_of(mpq_ptr result, mpq_srcptr a, mpq_srcptr b) {
    if (mpq_sgn(b) == 0)
        return false;
    mpq_div(result, a, b);
    mpz_tdiv_r(mpq_numref(result), mpq_numref(result), mpq_denref(result));
    mpq_canonicalize(result);
    mpq_mul(result, result, b);
    return true;
}

static bool apply(mpq_ptr result, Operation operation, mpq_srcptr a, mpq_srcptr b) {
    // clang-format off
    switch (operation) {
    case OPERATION_LESS: mpq_set_ui(result, mpq_cmp(a, b) < 0, 1); return true;
    case OPERATION_LESS_EQUAL: mpq_set_ui(result, mpq_cmp(a, b) <= 0, 1); return true;
    case OPERATION_EQUAL: mpq_set_ui(result, mpq_cmp(a, b) == 0, 1); return true;
    case OPERATION_NOT_EQUAL: mpq_set_ui(result, mpq_cmp(a, b) != 0, 1); return true;
    case OPERATION_ADD: mpq_add(result, a, b); return true;
    case OPERATION_SUBTRACT: mpq_sub(result, a, b); return true;
    case OPERATION_MULTIPLY: mpq_mul(result, a, b); return true;
    case OPERATION_NEGATE: mpq_neg(result, a); return true;
    case OPERATION_ABS: mpq_abs(result, a); return true;
    case OPERATION_RELU: mpq_set(result, a); return mpq_sgn(a) > 0;
    case OPERATION_SQRT: return root(result, a, 2);
    case OPERATION_CBRT: return root(result, a, 3);
    case OPERATION_POWER: return power(result, a, b);
    case OPERATION_HYPOT: return hypotenuse(result, a, b);
    case OPERATION_FMOD: return remainder_of(result, a, b);
    case OPERATION_DIVIDE:
        if (mpq_sgn(b) != 0)
            mpq_div(result, a, b);
        return mpq_sgn(b) != 0;
    default: return false;
    }
    // clang-format on
}

static bool choose(mpq_ptr result, const Node *node, const Rational *const *operands) {
    const Rational *taken = operands[2];
    if (node->operation == OPERATION_SELECT) {
        if (!operands[0]->known)
            return false;
        taken = operands[mpq_sgn(operands[0]->value) != 0 ? 1 : 2];
    }
    if (taken->known)
        mpq_set(result, taken->value);
    return taken->known;
}

static bool find_value(mpq_ptr result, const Node *node, const Rational *const *operands) {
    if (node->arity == 0)
        return node->digits && from_decimal(result, node->digits);
    if (node->arity == 3)
        return choose(result, node, operands);
    const Rational *a = operands[0];
    const Rational *b = operands[node->arity - 1];
    return a->known && b->known && apply(result, node->operation, a->value, b->value);
}

void rational_evaluate(Rational *result, Interval *interval, const Node *node,
                       const Rational *const *operands) {
    if (interval->state == INTERVAL_POINT) {
        result->known = from_point(result->value, interval->low);
        return;
    }
    result->known = find_value(result->value, node, operands) && bits_of(result->value) <= MAX_BITS;
    if (!result->known)
        return;
    /* A product or quotient that is zero was a point already. A sum that cancels is +0, and a
     * remainder has the sign of the dividend. */
    interval_set_fraction(interval, result->value);
    if (node->operation == OPERATION_FMOD && mpq_sgn(result->value) == 0 &&
        mpq_sgn(operands[0]->value) < 0)
        interval_set_range(interval, -0.0, -0.0);
}
