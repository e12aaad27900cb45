#include "reference/screen/expansion.h"

#include "reference/formula/derivative.h"
#include "reference/screen/jet.h"

typedef struct {
    const Jet *jet; /* null if there is none */
    bool known;
    bool cancels; /* here or in an operand */
} NodeJet;

typedef struct {
    SeriesDomain domain;
    JetSpace *space;
    GArray *graph; /* the formula, and then the nodes that rules add */
    NodeJet *nodes;
} Expander;

static const Jet *jet_of(Expander *expander, int index);

static Node node_at(const Expander *expander, int index) {
    return g_array_index(expander->graph, Node, index);
}

/* The jet of a formula in a node's operands, u and v. */
static const Jet *jet_of_text(Expander *expander, const char *text, Node node) {
    return jet_of(expander,
                  graph_expand(expander->graph, text, node.operands[0], node.operands[1], 0));
}

static const Jet *compare(Expander *expander, Node node) {
    int sign = jet_sign(jet_of_text(expander, "u - v", node));
    bool holds =
        node.operation == OPERATION_NOT_EQUAL || (node.operation != OPERATION_EQUAL && sign < 0);
    return sign == 0 ? NULL : jet_number(expander->space, holds);
}

static const Jet *choose(const Jet *const *operands) {
    if (jet_sign(operands[0]) != 0)
        return operands[1];
    return jet_is_zero(operands[0]) ? operands[2] : NULL;
}

/* The same value in terms of simpler operations, where those have a series and this may not. */
static const char *equivalent(Expander *expander, Node node, const Jet *a) {
    Node left = node_at(expander, node.operands[0]);
    Node right = node_at(expander, node.operands[1]);
    switch (node.operation) {
    case OPERATION_ABS:
        return "u < 0 ? -u : u";
    case OPERATION_RELU:
        return "u < 0 ? 0 : u";
    case OPERATION_ISNAN:
        return a ? "0" : NULL;
    case OPERATION_NEGATE:
        return "-1 * u";
    case OPERATION_TAN:
        return "sin(u) / cos(u)";
    case OPERATION_TANH:
        return "sinh(u) / cosh(u)";
    case OPERATION_HYPOT:
        return "sqrt(u*u + v*v)";
    case OPERATION_POWER:
        return right.varies && jet_sign(a) > 0 ? "exp(v * log(u))" : NULL;
    case OPERATION_ATAN:
        return a && jet_order(a) < 0 ? "sign(u) * pi/2 - atan(1/u)" : NULL;
    case OPERATION_SUBTRACT:
        if (left.operation != OPERATION_LOG || right.operation != OPERATION_LOG)
            return NULL;
        return jet_sign(jet_of(expander, right.operands[0])) > 0 ? "log(u/v)" : NULL;
    default:
        return NULL;
    }
}

/* A slope that is written in the function's own value, w, would need the very series that is
 * sought. */
static const Jet *integrate(Expander *expander, Node node, const Jet *a) {
    if (node.arity == 2 || node.operation == OPERATION_AROUND || jet_order(a) < 0)
        return NULL;
    const char *slope = graph_partial(node.operation, 0);
    if (!slope || strchr(slope, 'w'))
        return NULL;
    return jet_integral(expander->space, node.operation, a, jet_of_text(expander, slope, node));
}

static const Jet *apply(Expander *expander, Node node, const Jet *a, const Jet *b) {
    JetSpace *space = expander->space;
    switch (node.operation) {
    case OPERATION_ADD:
    case OPERATION_SUBTRACT:
        return jet_add(space, node.operation, a, b);
    case OPERATION_MULTIPLY:
        return jet_multiply(space, a, b);
    case OPERATION_DIVIDE:
        return jet_divide(space, a, b);
    case OPERATION_POWER:
        if (node_at(expander, node.operands[1]).varies)
            return NULL;
        return jet_power(space, node.operation, a, b);
    case OPERATION_SQRT:
        return jet_power(space, node.operation, a, jet_of_text(expander, "0.5", node));
    case OPERATION_CBRT:
        return jet_power(space, node.operation, a, jet_of_text(expander, "1/3", node));
    case OPERATION_EXP:
        return jet_exponential(space, node.operation, a, jet_of_text(expander, "1", node));
    case OPERATION_EXP2:
        return jet_exponential(space, node.operation, a, jet_of_text(expander, "log(2)", node));
    case OPERATION_EXP10:
        return jet_exponential(space, node.operation, a, jet_of_text(expander, "log(10)", node));
    case OPERATION_SIN:
    case OPERATION_COS:
    case OPERATION_SINH:
    case OPERATION_COSH:
        return jet_wave(space, node.operation, a);
    default:
        return integrate(expander, node, a);
    }
}

/* A ball holds about two terms of a series: one in its head and one in its tail. */
static bool loses_term(Node node, const Jet *result, const Jet *a, const Jet *b) {
    if (jet_is_zero(a) || jet_is_zero(b))
        return false;
    bool sum = node.operation == OPERATION_ADD || node.operation == OPERATION_SUBTRACT;
    if ((sum ? jet_order(a) == jet_order(b) : node.arity == 1 && jet_order(a) == 0) &&
        (jet_order(result) > jet_order(a) || jet_lacks_term(result, 0)))
        return true;
    return jet_lacks_term(result, 1) && !(jet_lacks_term(a, 1) && jet_lacks_term(b, 1));
}

static const Jet *expand(Expander *expander, Node node, bool *cancels) {
    if (node.operation == OPERATION_X)
        return jet_variable(expander->space, expander->domain.negative, expander->domain.far);
    const Jet *operands[3] = {NULL};
    /* The formula as written has the same series as any other form of it. */
    for (int i = node.operation == OPERATION_EITHER ? 2 : 0; i < node.arity; i++) {
        operands[i] = jet_of(expander, node.operands[i]);
        *cancels |= expander->nodes[node.operands[i]].cancels;
    }
    if (node.operation == OPERATION_EITHER)
        return operands[2];
    if (!node.varies)
        return jet_constant(expander->space, &node, operands);
    if (node.operation == OPERATION_SELECT)
        return choose(operands);
    if (node.operation >= OPERATION_LESS && node.operation <= OPERATION_NOT_EQUAL)
        return compare(expander, node);

    const Jet *a = operands[0];
    const Jet *b = node.arity == 2 ? operands[1] : a;
    const char *text = equivalent(expander, node, a);
    if (text && node.operation == OPERATION_SUBTRACT) {
        node.operands[0] = node_at(expander, node.operands[0]).operands[0];
        node.operands[1] = node_at(expander, node.operands[1]).operands[0];
        *cancels = true;
    }
    const Jet *jet = NULL;
    if (text)
        jet = jet_of_text(expander, text, node);
    else if (a && b)
        jet = apply(expander, node, a, b);
    *cancels |= jet && a && b && loses_term(node, jet, a, b);
    return jet;
}

static const Jet *jet_of(Expander *expander, int index) {
    if (index == GRAPH_FAILED)
        return NULL;
    NodeJet *found = &expander->nodes[index];
    if (!found->known) {
        found->known = true;
        found->jet = expand(expander, node_at(expander, index), &found->cancels);
    }
    return found->jet;
}

Expansion *expansions_find(const Formula *formula, SeriesDomain domain, int terms, bool all) {
    g_autofree NodeJet *nodes = g_new0(NodeJet, GRAPH_MAX_NODES);
    Expander expander = {domain, jet_space_new(domain.reach, terms), graph_from(formula), nodes};
    jet_of(&expander, formula->count - 1);
    Expansion *expansions = NULL;
    for (int i = 0; i < formula->count; i++) {
        if (!nodes[i].cancels && !all)
            continue;
        if (!expansions)
            expansions = g_new0(Expansion, (size_t)formula->count);
        if (nodes[i].jet && !jet_is_zero(nodes[i].jet)) {
            expansions[i].order = jet_order(nodes[i].jet);
            expansions[i].count = jet_coefficients(nodes[i].jet, expansions[i].coefficients);
        }
    }
    jet_space_free(expander.space);
    formula_free(graph_finish(expander.graph, GRAPH_FAILED));
    return expansions;
}
