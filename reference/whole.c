#include "reference/whole.h"

#include <math.h>

/* Products of three 64-bit values would overflow even this. They wrap, which keeps the low bits. */
typedef __int128 Whole;
typedef unsigned __int128 Wrapping;

static bool apply(Operation operation, Whole a, Whole b, Whole c, Whole *result) {
    // clang-format off
    switch (operation) {
    case OPERATION_SELECT: *result = a ? b : c; break;
    case OPERATION_LESS: *result = a < b; break;
    case OPERATION_LESS_EQUAL: *result = a <= b; break;
    case OPERATION_EQUAL: *result = a == b; break;
    case OPERATION_NOT_EQUAL: *result = a != b; break;
    case OPERATION_ADD: *result = (Whole)((Wrapping)a + (Wrapping)b); break;
    case OPERATION_SUBTRACT: *result = (Whole)((Wrapping)a - (Wrapping)b); break;
    case OPERATION_MULTIPLY: *result = (Whole)((Wrapping)a * (Wrapping)b); break;
    case OPERATION_NEGATE: *result = (Whole)-(Wrapping)a; break;
    case OPERATION_ABS: *result = a < 0 ? (Whole)-(Wrapping)a : a; break;
    case OPERATION_RELU: *result = MAX(a, 0); break;
    case OPERATION_ISNAN: *result = 0; break;
    default: return false;
    }
    // clang-format on
    return true;
}

bool whole_supports(const Formula *formula, GError **error) {
    for (int i = 0; i < formula->count; i++) {
        const Node *node = &formula->nodes[i];
        long double literal = node->digits ? strtold(node->digits, NULL) : 0.5L;
        bool whole = literal == floorl(literal) && literal <= 0x1p64L;
        if (!(node->arity == 0 ? node->varies || whole
                               : apply(node->operation, 0, 0, 0, &(Whole){0})))
            return fail(error, "on integers it can have only whole numbers, + - *, comparisons, ? "
                               ":, abs, relu and sign");
    }
    return true;
}

void whole_evaluate(const Formula *formula, const Format *format, const uint64_t *x,
                    const uint64_t *y, uint64_t *results, size_t count) {
    uint64_t zero = format_bits_to_ordinal(format, 0);
    g_autofree Whole *values = g_new0(Whole, (size_t)formula->count);
    for (int i = 0; i < formula->count; i++)
        values[i] = formula->nodes[i].digits ? (Whole)strtold(formula->nodes[i].digits, NULL) : 0;
    for (size_t lane = 0; lane < count; lane++) {
        for (int i = 0; i < formula->count; i++) {
            const Node *node = &formula->nodes[i];
            if (node->arity > 0)
                apply(node->operation, values[node->operands[0]], values[node->operands[1]],
                      values[node->operands[2]], &values[i]);
            else if (node->varies)
                values[i] = (Whole)(node->operation == OPERATION_X ? x : y)[lane] - zero;
        }
        Whole result = values[formula->count - 1];
        results[lane] = format->kind == FORMAT_BOOL
                            ? result != 0
                            : ((uint64_t)result + zero) & format_last_ordinal(format);
    }
}
