#include "reference/formula/derivative.h"

/* The partial derivatives of w = f(u, v), in forms that do not cancel. An operation without any is
 * piecewise constant. At a kink, abs and relu have the derivative 0. */
static const char *const partials[OPERATION_COUNT][2] = {
    [OPERATION_ADD] = {"1", "1"},
    [OPERATION_SUBTRACT] = {"1", "-1"},
    [OPERATION_MULTIPLY] = {"v", "u"},
    [OPERATION_DIVIDE] = {"1/v", "-w/v"},
    [OPERATION_POWER] = {"v == 0 ? 0 : v * u^(v-1)", "w * log(u)"},
    [OPERATION_ATAN2] = {"v / (u^2 + v^2)", "-u / (u^2 + v^2)"},
    [OPERATION_HYPOT] = {"u/w", "v/w"},
    [OPERATION_FMOD] = {"1", "(w-u)/v"},
    [OPERATION_NEGATE] = {"-1"},
    [OPERATION_ABS] = {"u == 0 ? 0 : sign(u)"},
    [OPERATION_RELU] = {"isnan(u) ? u : u > 0"},
    [OPERATION_SQRT] = {"0.5/w"},
    [OPERATION_CBRT] = {"1 / (3 * w^2)"},
    [OPERATION_EXP] = {"w"},
    [OPERATION_EXP2] = {"w * log(2)"},
    [OPERATION_EXP10] = {"w * log(10)"},
    [OPERATION_EXPM1] = {"exp(u)"},
    [OPERATION_LOG] = {"u < 0 ? nan : 1/abs(u)"},
    [OPERATION_LOG2] = {"u < 0 ? nan : 1 / (abs(u) * log(2))"},
    [OPERATION_LOG10] = {"u < 0 ? nan : 1 / (abs(u) * log(10))"},
    [OPERATION_LOG1P] = {"u < -1 ? nan : 1 / (1 + u)"},
    [OPERATION_SIN] = {"cos(u)"},
    [OPERATION_COS] = {"-sin(u)"},
    [OPERATION_TAN] = {"1 + w^2"},
    [OPERATION_ASIN] = {"1 / sqrt(1 - u^2)"},
    [OPERATION_ACOS] = {"-1 / sqrt(1 - u^2)"},
    [OPERATION_ATAN] = {"1 / (1 + u^2)"},
    [OPERATION_SINH] = {"cosh(u)"},
    [OPERATION_COSH] = {"sinh(u)"},
    [OPERATION_TANH] = {"1 / cosh(u)^2"},
    [OPERATION_ASINH] = {"1 / sqrt(u^2 + 1)"},
    [OPERATION_ACOSH] = {"1 / (sqrt(u - 1) * sqrt(u + 1))"},
    [OPERATION_ATANH] = {"abs(u) > 1 ? nan : 1 / (1 - u^2)"},
    [OPERATION_ERF] = {"2 / sqrt(pi) * exp(-u^2)"},
    [OPERATION_ERFC] = {"-2 / sqrt(pi) * exp(-u^2)"},
};

const char *graph_partial(Operation operation, int operand) {
    return partials[operation][operand];
}

/* Terms that vanish are left out, not multiplied by 0, which would make infinities indeterminate.
 */
static int derive_node(GArray *graph, int index, const int *derivatives, int zero, int one) {
    Node node = g_array_index(graph, Node, index);
    if (node.operation == OPERATION_SELECT) {
        node.operands[1] = derivatives[node.operands[1]];
        node.operands[2] = derivatives[node.operands[2]];
        return node.operands[1] == zero && node.operands[2] == zero ? zero : graph_add(graph, node);
    }
    int sum = zero;
    for (int i = 0; i < node.arity && partials[node.operation][i]; i++) {
        int inner = derivatives[node.operands[i]];
        if (inner == zero)
            continue;
        int term = graph_expand(graph, partials[node.operation][i], node.operands[0],
                                node.operands[1], index);
        if (inner != one)
            term = term == one ? inner : graph_operation(graph, OPERATION_MULTIPLY, 2, term, inner);
        sum = sum == zero ? term : graph_operation(graph, OPERATION_ADD, 2, sum, term);
    }
    return sum;
}

int graph_derive(GArray *graph, int node, Operation variable) {
    int zero = graph_expand(graph, "0", 0, 0, 0);
    int one = graph_expand(graph, "1", 0, 0, 0);
    if (node == GRAPH_FAILED)
        return GRAPH_FAILED;
    g_autofree int *derivatives = g_new(int, (size_t)node + 1);
    for (int i = 0; i <= node; i++)
        if (g_array_index(graph, Node, i).operation == variable)
            derivatives[i] = one;
        else
            derivatives[i] = derive_node(graph, i, derivatives, zero, one);
    return derivatives[node];
}
