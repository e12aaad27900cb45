#include "reference/exact/integer.h"

#include <math.h>

/* Products of three 64-bit values would overflow even this. They wrap, which keeps the low bits. */
typedef __int128 Int128;
typedef unsigned __int128 Uint128;

static bool apply(Operation operation, Int128 a, Int128 b, Int128 c, Int128 *result) {
    // clang-format off
    switch (operation) {
    case OPERATION_SELECT: *result = a ? b : c; break;
    case OPERATION_LESS: *result = a < b; break;
    case OPERATION_LESS_EQUAL: *result = a <= b; break;
    case OPERATION_EQUAL: *result = a == b; break;
    case OPERATION_NOT_EQUAL: *result = a != b; break;
    case OPERATION_ADD: *result = (Int128)((Uint128)a + (Uint128)b); break;
    case OPERATION_SUBTRACT: *result = (Int128)((Uint128)a - (Uint128)b); break;
    case OPERATION_MULTIPLY: *result = (Int128)((Uint128)a * (Uint128)b); break;
    case OPERATION_NEGATE: *result = (Int128)-(Uint128)a; break;
    case OPERATION_ABS: *result = a < 0 ? (Int128)-(Uint128)a : a; break;
    case OPERATION_RELU: *result = MAX(a, 0); break;
    case OPERATION_ISNAN: *result = 0; break;
    default: return false;
    }
    // clang-format on
    return true;
}

static bool is_supported(const Node *node) {
    if (node->arity > 0)
        return apply(node->operation, 0, 0, 0, &(Int128){0});
    if (!node->digits)
        return node->varies;
    long double literal = strtold(node->digits, NULL);
    return literal == floorl(literal) && literal <= 0x1p64L;
}

bool integer_supports(const Formula *formula, GError **error) {
    for (int i = 0; i < formula->count; i++)
        if (!is_supported(&formula->nodes[i]))
            return fail(error, "on integers it can have only whole numbers, + - *, comparisons, ? "
                               ":, abs, relu and sign");
    return true;
}

void integer_evaluate(const Formula *formula, const Format *input, const uint64_t *x,
                      const uint64_t *y, const Format *output, uint64_t *results, size_t count) {
    uint64_t input_zero = format_bits_to_ordinal(input, 0);
    uint64_t output_zero = format_bits_to_ordinal(output, 0);
    g_autofree Int128 *values = g_new0(Int128, (size_t)formula->count);
    for (int i = 0; i < formula->count; i++)
        if (formula->nodes[i].digits)
            values[i] = (Int128)strtold(formula->nodes[i].digits, NULL);
    for (size_t lane = 0; lane < count; lane++) {
        for (int i = 0; i < formula->count; i++) {
            const Node *node = &formula->nodes[i];
            if (node->arity > 0)
                apply(node->operation, values[node->operands[0]], values[node->operands[1]],
                      values[node->operands[2]], &values[i]);
            else if (node->varies)
                values[i] = (Int128)(node->operation == OPERATION_X ? x : y)[lane] - input_zero;
        }
        Int128 result = values[formula->count - 1];
        if (output->kind == FORMAT_BOOL)
            results[lane] = result != 0;
        else
            results[lane] = ((uint64_t)result + output_zero) & format_last_ordinal(output);
    }
}
