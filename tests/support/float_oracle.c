#include "tests/support/float_oracle.h"

#include <math.h>
#include <mpfr.h>

/* It holds every value of every type, the 64-bit integers too. */
typedef long double Exact;

static uint64_t mask_of(unsigned bits) {
    return UINT64_MAX >> (64 - bits);
}

static int bias_of(const ScalarType *type) {
    return (1 << (type->exponent_bits - 1)) - 1;
}

static uint64_t sign_of(const ScalarType *type) {
    return UINT64_C(1) << (type->exponent_bits + type->fraction_bits);
}

static uint64_t largest_code(const ScalarType *type) {
    const uint64_t nonfinite[] = {
        [ALL_FINITE] = 0, [HAS_ONE_NAN] = 1, [HAS_INFINITY] = UINT64_C(1) << type->fraction_bits};
    return sign_of(type) - nonfinite[type->top_codes] - 1;
}

/* tf32 has zeros below its code. */
static unsigned padding_of(const ScalarType *type) {
    return type->bits == 32 ? 23 - type->fraction_bits : 0;
}

/* ue8m0 has no sign, no subnormals and no zero. */
static bool is_scale(const ScalarType *type) {
    return type->fraction_bits == 0;
}

static Exact decode_size(const ScalarType *type, uint64_t code) {
    if (code > largest_code(type))
        return code == largest_code(type) + 1 && type->top_codes == HAS_INFINITY ? HUGE_VALL
                                                                                 : nanl("");
    int field = (int)(code >> type->fraction_bits);
    if (is_scale(type))
        return ldexpl(1, field - bias_of(type));
    uint64_t significand = code - ((uint64_t)(MAX(field, 1) - 1) << type->fraction_bits);
    return ldexpl((Exact)significand, MAX(field, 1) - bias_of(type) - (int)type->fraction_bits);
}

static Exact decode(const ScalarType *type, uint64_t bits) {
    bits &= mask_of(type->bits);
    if (type->kind == SCALAR_SIGNED && bits >> (type->bits - 1))
        return (Exact)bits - ldexpl(1, (int)type->bits);
    if (type->kind != SCALAR_FLOAT)
        return (Exact)bits;
    bits >>= padding_of(type);
    return copysignl(decode_size(type, bits & (sign_of(type) - 1)), bits & sign_of(type) ? -1 : 1);
}

static int lowest_exponent(const ScalarType *type) {
    return !is_scale(type) - bias_of(type);
}

/* The value is one of the type's. */
static uint64_t encode_float(const ScalarType *type, Exact value) {
    if (isnan(value))
        return (sign_of(type) - 1) << padding_of(type);
    uint64_t code = largest_code(type) + 1;
    if (isfinite(value)) {
        int exponent = MAX(ilogbl(value), lowest_exponent(type));
        code = (uint64_t)ldexpl(fabsl(value), (int)type->fraction_bits - exponent) +
               ((uint64_t)(exponent + bias_of(type) - 1) << type->fraction_bits);
    }
    return (code | (signbit(value) ? sign_of(type) : 0)) << padding_of(type);
}

static uint64_t encode_integer(const FloatForm *form, Exact value) {
    const ScalarType *type = form->result.scalar;
    bool is_signed = type->kind == SCALAR_SIGNED;
    Exact limit = ldexpl(1, (int)type->bits - is_signed);
    Exact lowest = is_signed ? -limit : 0;
    if (isnan(value)) {
        bool wide = type->bits == 64 || form->sources[0].type.scalar->bits == 64;
        Exact top_bit = is_signed ? lowest : limit / 2;
        value = wide ? top_bit : 0;
    }
    value = CLAMP(value, lowest, limit - 1);
    return (value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value) & mask_of(MAX(type->bits, 32));
}

static bool is_operation(const FloatForm *form, const char *operation) {
    return g_str_equal(form->operation, operation);
}

/* In a conversion, .ftz concerns only f32, and ptxas drops it from one to f16. */
static bool flushes(const FloatForm *form, const ScalarType *type) {
    if (is_operation(form, "cvt") && (type->bits != 32 || strstr(form->mnemonic, ".f16.f32")))
        return false;
    return float_form_has(form, "ftz") && type->kind == SCALAR_FLOAT;
}

static Exact source_value(const FloatForm *form, const FormSource *source, uint64_t bits) {
    const ScalarType *type = source->type.scalar;
    Exact value = decode(type, bits);
    if (flushes(form, type) && fabsl(value) < ldexpl(1, lowest_exponent(type)))
        value = copysignl(0, value);
    value = source->absolute ? fabsl(value) : value;
    return source->negated ? -value : value;
}

static mpfr_rnd_t rounding_of(const FloatForm *form) {
    static const struct {
        const char *to_float, *to_whole;
        mpfr_rnd_t rounding;
    } modes[] = {{"rz", "rzi", MPFR_RNDZ}, {"rm", "rmi", MPFR_RNDD}, {"rp", "rpi", MPFR_RNDU}};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
        if (float_form_has(form, modes[i].to_float) || float_form_has(form, modes[i].to_whole))
            return modes[i].rounding;
    return MPFR_RNDN;
}

static Exact round_to_whole(const FloatForm *form, Exact value) {
    Exact (*const functions[])(Exact) = {
        [MPFR_RNDN] = nearbyintl, [MPFR_RNDZ] = truncl, [MPFR_RNDD] = floorl, [MPFR_RNDU] = ceill};
    return functions[rounding_of(form)](value);
}

static Exact extremum(const FloatForm *form, Exact a, Exact b) {
    Exact sign = !signbit(a) == !signbit(b) ? 1 : -1;
    if (float_form_has(form, "abs")) {
        a = fabsl(a);
        b = fabsl(b);
    }
    if (float_form_has(form, "NaN") && isunordered(a, b))
        return nanl("");
    bool a_is_less = a < b || (a == b && signbit(a));
    Exact chosen = a_is_less == is_operation(form, "min") ? a : b;
    if (isunordered(a, b))
        chosen = isnan(a) ? b : a;
    return float_form_has(form, "xorsign") ? copysignl(chosen, sign) : chosen;
}

/* The result of an operation that needs no rounding, or the source of a conversion. */
static Exact exact_result(const FloatForm *form, const Exact *x) {
    if (is_operation(form, "neg"))
        return -x[0];
    if (is_operation(form, "abs"))
        return fabsl(x[0]);
    if (is_operation(form, "copysign"))
        return copysignl(x[1], x[0]);
    if (strstr(form->mnemonic, "i."))
        return round_to_whole(form, x[0]);
    Exact result = x[0];
    for (unsigned i = 1; i < form->source_count && !is_operation(form, "cvt"); i++)
        result = extremum(form, result, x[i]);
    return result;
}

/* Gives MPFR's ternary value. */
static int operate(mpfr_t result, const FloatForm *form, const Exact *x, mpfr_rnd_t rounding) {
    static const struct {
        const char *name;
        int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    } binary[] = {{"add", mpfr_add}, {"sub", mpfr_sub}, {"mul", mpfr_mul}, {"div", mpfr_div}};
    MPFR_DECL_INIT(a, 64);
    MPFR_DECL_INIT(b, 64);
    MPFR_DECL_INIT(c, 64);
    mpfr_set_ld(a, x[0], MPFR_RNDN);
    mpfr_set_ld(b, x[1], MPFR_RNDN);
    mpfr_set_ld(c, x[2], MPFR_RNDN);
    for (size_t i = 0; i < G_N_ELEMENTS(binary); i++)
        if (is_operation(form, binary[i].name))
            return binary[i].function(result, a, b, rounding);
    if (is_operation(form, "fma"))
        return mpfr_fma(result, a, b, c, rounding);
    if (is_operation(form, "rcp"))
        return mpfr_ui_div(result, 1, a, rounding);
    if (is_operation(form, "sqrt"))
        return mpfr_sqrt(result, a, rounding);
    return mpfr_set_ld(result, exact_result(form, x), rounding);
}

/* Rounded to the type's precision, and below its normal numbers to their steps or with .ftz to 0.
 * Overflow is left to the caller. */
static Exact rounded_result(const FloatForm *form, const Exact *x) {
    const ScalarType *type = form->result.scalar;
    mpfr_rnd_t rounding = rounding_of(form);
    mpfr_t result;
    mpfr_init2(result, type->fraction_bits + 1);
    int ternary = operate(result, form, x, rounding);
    Exact value = mpfr_get_ld(result, MPFR_RNDN);
    if (flushes(form, type) && fabsl(value) < ldexpl(1, lowest_exponent(type))) {
        value = copysignl(0, value);
    } else {
        mpfr_exp_t usual = mpfr_get_emin();
        mpfr_set_emin(lowest_exponent(type) - (int)type->fraction_bits + 1);
        mpfr_subnormalize(result, mpfr_check_range(result, ternary, rounding), rounding);
        mpfr_set_emin(usual);
        value = mpfr_get_ld(result, MPFR_RNDN);
    }
    mpfr_clear(result);
    return value;
}

static Exact limited(const FloatForm *form, Exact value) {
    const ScalarType *type = form->result.scalar;
    if (float_form_has(form, "sat"))
        return value > 0 ? fminl(value, 1) : 0;
    if (float_form_has(form, "relu") && value <= 0)
        return 0;
    Exact largest = decode_size(type, largest_code(type));
    if (isnan(value))
        return type->top_codes == ALL_FINITE ? largest : value;
    if (fabsl(value) <= largest)
        return value;
    mpfr_rnd_t rounding = rounding_of(form);
    bool inward = rounding == MPFR_RNDZ || rounding == (value > 0 ? MPFR_RNDD : MPFR_RNDU);
    bool stays_finite = float_form_has(form, "satfinite") || (inward && isfinite(value));
    return copysignl(stays_finite ? largest : HUGE_VALL, value);
}

static bool holds(const FloatForm *form, Exact a, Exact b) {
    Exact least_normal = ldexpl(1, lowest_exponent(form->sources[0].type.scalar));
    bool subnormal = a != 0 && fabsl(a) < least_normal;
    const struct {
        const char *name;
        bool verdict;
    } tests[] = {{"eq", a == b},
                 {"ne", islessgreater(a, b)},
                 {"lt", a < b},
                 {"le", a <= b},
                 {"gt", a > b},
                 {"ge", a >= b},
                 {"equ", !islessgreater(a, b)},
                 {"neu", a != b},
                 {"ltu", !(a >= b)},
                 {"leu", !(a > b)},
                 {"gtu", !(a <= b)},
                 {"geu", !(a < b)},
                 {"num", !isunordered(a, b)},
                 {"nan", isunordered(a, b)},
                 {"finite", isfinite(a)},
                 {"infinite", isinf(a)},
                 {"number", !isnan(a)},
                 {"notanumber", isnan(a)},
                 {"normal", isfinite(a) && !subnormal},
                 {"subnormal", subnormal}};
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
        if (tests[i].verdict && float_form_has(form, tests[i].name))
            return true;
    return false;
}

static uint64_t element_result(const FloatForm *form, Exact *x) {
    const ScalarType *type = form->result.scalar;
    if (type->kind == SCALAR_PREDICATE || is_operation(form, "set")) {
        uint64_t truth = type->kind == SCALAR_FLOAT ? encode_float(type, 1) : mask_of(type->bits);
        return holds(form, x[0], x[1]) ? truth : 0;
    }
    if (type->kind != SCALAR_FLOAT)
        return encode_integer(form, round_to_whole(form, x[0]));
    if (is_scale(type) && !isnan(x[0]))
        x[0] = fmaxl(fabsl(x[0]), decode(type, 0));
    /* No source is as near a tie as this, so only ties are moved. */
    if (float_form_has(form, "rna"))
        x[0] *= 1 + 0x1p-40L;
    return encode_float(type, limited(form, rounded_result(form, x)));
}

static uint64_t element_bits(const FormSource *source, const uint64_t *inputs, size_t stride,
                             unsigned element) {
    const ScalarType *type = source->type.scalar;
    uint64_t flip = source->swizzle == '~' && element == 0 ? sign_of(type) : 0;
    if (source->swizzle)
        element = strchr("^~", source->swizzle) ? 1 - element : source->swizzle == '>';
    if (source->is_immediate)
        return source->immediate >> element * type->bits;
    if (type->bits == 32)
        return inputs[float_inputs_row(type->pool, (source->input + element) % FLOAT_OPERANDS) *
                      stride];
    uint64_t pair = inputs[float_inputs_row(type->pool, source->input) * stride];
    return pair >> element * type->bits ^ flip;
}

bool float_oracle_knows(const FloatForm *form) {
    return !float_form_has(form, "approx") && !float_form_has(form, "full");
}

uint64_t float_oracle_result(const FloatForm *form, const uint64_t *inputs, size_t count,
                             size_t index) {
    /* Two scalars make a pair, of which the first is the high element. */
    bool packs = form->result.count > form->sources[0].type.count;
    uint64_t result = 0;
    for (unsigned element = 0; element < form->result.count; element++) {
        Exact x[FLOAT_OPERANDS] = {};
        for (unsigned i = 0; i < form->source_count; i++) {
            const FormSource *source = &form->sources[i];
            x[i] = source_value(form, source,
                                element_bits(source, inputs + index, count, packs ? 0 : element));
        }
        if (packs)
            x[0] = x[1 - element];
        result |= element_result(form, x) << element * form->result.scalar->bits;
    }
    return result;
}

bool float_results_agree(const FloatForm *form, uint64_t first, uint64_t second) {
    const ScalarType *type = form->result.scalar;
    for (unsigned i = 0; i < form->result.count && type->kind == SCALAR_FLOAT; i++) {
        unsigned place = i * type->bits;
        if (isnan(decode(type, first >> place)) && isnan(decode(type, second >> place)))
            first ^= (first ^ second) & mask_of(type->bits) << place;
    }
    return first == second;
}
