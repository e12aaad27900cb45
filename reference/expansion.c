#include "reference/expansion.h"

#include "reference/graph.h"
#include "reference/jet.h"

typedef struct {
    const Jet *jet; /* null if there is none */
    bool known;
    bool cancels; /* here or in an operand */
} Entry;

typedef struct {
    Zone zone;
    JetSpace *space;
    GArray *graph; /* the formula, and then the nodes that rules add */
    Entry *entries;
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
    return jet_sign(operands[0]) != 0 ? operands[1] : jet_is_zero(operands[0]) ? operands[2] : NULL;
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
        return left.operation == OPERATION_LOG && right.operation == OPERATION_LOG &&
                       jet_sign(jet_of(expander, right.operands[0])) > 0
                   ? "log(u/v)"
                   : NULL;
    default:
        return NULL;
    }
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
        return node_at(expander, node.operands[1]).varies ? NULL
                                                          : jet_power(space, node.operation, a, b);
    case OPERATION_SQRT:
    case OPERATION_CBRT:
        return jet_power(
            space, node.operation, a,
            jet_of_text(expander, node.operation == OPERATION_SQRT ? "0.5" : "1/3", node));
    case OPERATION_EXP:
    case OPERATION_EXP2:
    case OPERATION_EXP10:
        return jet_exponential(space, node.operation, a,
                               jet_of_text(expander,
                                           node.operation == OPERATION_EXP    ? "1"
                                           : node.operation == OPERATION_EXP2 ? "log(2)"
                                                                              : "log(10)",
                                           node));
    case OPERATION_SIN:
    case OPERATION_COS:
    case OPERATION_SINH:
    case OPERATION_COSH:
        return jet_wave(space, node.operation, a);
    default:
        /* The slopes of the other functions are formulas in u alone. */
        return node.arity == 2 || node.operation == OPERATION_AROUND || jet_order(a) < 0
                   ? NULL
                   : jet_integral(space, node.operation, a,
                                  jet_of_text(expander, graph_partial(node.operation, 0), node));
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
        return jet_variable(expander->space, expander->zone.negative, expander->zone.far);
    const Jet *operands[3] = {NULL};
    /* The formula as written has the same series as any other form of it. */
    for (int i = node.operation == OPERATION_EITHER ? 2 : 0; i < node.arity; i++) {
        operands[i] = jet_of(expander, node.operands[i]);
        *cancels |= expander->entries[node.operands[i]].cancels;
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
    const Jet *jet = text     ? jet_of_text(expander, text, node)
                     : a && b ? apply(expander, node, a, b)
                              : NULL;
    *cancels |= jet && a && b && loses_term(node, jet, a, b);
    return jet;
}

static const Jet *jet_of(Expander *expander, int index) {
    if (index == GRAPH_FAILED)
        return NULL;
    Entry *entry = &expander->entries[index];
    if (!entry->known) {
        entry->known = true;
        entry->jet = expand(expander, node_at(expander, index), &entry->cancels);
    }
    return entry->jet;
}

Expansion *expansions_find(const Formula *formula, Zone zone, int terms, bool all) {
    g_autofree Entry *entries = g_new0(Entry, GRAPH_MAX_NODES);
    Expander expander = {zone, jet_space_new(zone.reach, terms), graph_from(formula), entries};
    jet_of(&expander, formula->count - 1);
    Expansion *expansions = NULL;
    for (int i = 0; i < formula->count; i++) {
        if (!entries[i].cancels && !all)
            continue;
        expansions = expansions ? expansions : g_new0(Expansion, (size_t)formula->count);
        if (entries[i].jet && !jet_is_zero(entries[i].jet)) {
            expansions[i].order = jet_order(entries[i].jet);
            expansions[i].count = jet_coefficients(entries[i].jet, expansions[i].coefficients);
        }
    }
    jet_space_free(expander.space);
    formula_free(graph_finish(expander.graph, GRAPH_FAILED));
    return expansions;
}
