#include "reference/formula/rescale.h"

#include "reference/formula/form.h"

#include <math.h>

enum { MAX_CHOICES = 3 };

typedef struct {
    Form scale;
    int factor;
} ScaledNode;

typedef struct {
    GArray *graph;
    int result;
    int base; /* a literal, or GRAPH_FAILED for e */
    ScaledNode *values;
    Form positive[MAX_CHOICES + 1]; /* the answers so far, and then the open question */
    int choices;
    bool asking;
    bool far;    /* the arguments are so large that a function's first terms are all it has */
    bool gained; /* the new form can be evaluated where the old one cannot */
} Rescaler;

static Node node_at(const Rescaler *rescaler, int index) {
    return g_array_index(rescaler->graph, Node, index);
}

static int expand(const Rescaler *rescaler, const char *text, int u, int v) {
    return graph_expand(rescaler->graph, text, u, v, rescaler->base);
}

static int unscaled(const Rescaler *rescaler, ScaledNode value) {
    if (value.scale.count == 0)
        return value.factor;
    int power = expand(rescaler, rescaler->base == GRAPH_FAILED ? "exp(u)" : "w^u",
                       form_node(rescaler->graph, &value.scale), 0);
    if (value.factor == expand(rescaler, "1", 0, 0))
        return power;
    return expand(rescaler, "u * v", value.factor, power);
}

static bool is_positive(Rescaler *rescaler, const Form *form) {
    for (int i = 0; i < rescaler->choices; i++)
        if (form_ratio(form, &rescaler->positive[i]) != 0)
            return form_ratio(form, &rescaler->positive[i]) > 0;
    if (!rescaler->asking && form_fits(form) && rescaler->choices < MAX_CHOICES) {
        rescaler->asking = true;
        rescaler->positive[rescaler->choices] = *form;
    }
    return true;
}

static bool has_term(const Form *form, int node) {
    if (!form_fits(form))
        return false;
    for (int i = 0; i < form->count; i++)
        if (form->nodes[i] == node)
            return true;
    return false;
}

/* x - (x + small) is -small, once x has come out of a logarithm. Only a finite term may cancel, as
 * that of the first choice is. */
static int cancel_terms(const Rescaler *rescaler, int sum, int a, int b, double sign) {
    Form left = form_of(rescaler->graph, a, 1);
    Form right = form_of(rescaler->graph, b, sign);
    Form both = form_add(left, &right, 1);
    int term = rescaler->choices > 0 ? rescaler->positive[0].nodes[0] : GRAPH_FAILED;
    bool cancels = has_term(&left, term) && has_term(&right, term) && !has_term(&both, term);
    bool nothing_else_does = form_fits(&both) && both.count == left.count + right.count - 2;
    return cancels && nothing_else_does ? form_node(rescaler->graph, &both) : sum;
}

static ScaledNode add(Rescaler *rescaler, ScaledNode a, ScaledNode b, double sign) {
    Form difference = form_add(a.scale, &b.scale, -1);
    Form scale = difference.count == 0 || is_positive(rescaler, &difference) ? a.scale : b.scale;
    int left = unscaled(rescaler, (ScaledNode){form_add(a.scale, &scale, -1), a.factor});
    int right = unscaled(rescaler, (ScaledNode){form_add(b.scale, &scale, -1), b.factor});
    int sum = expand(rescaler, sign > 0 ? "u + v" : "u - v", left, right);
    rescaler->gained |= rescaler->far && a.scale.count > 0 && b.scale.count > 0;
    return (ScaledNode){scale, cancel_terms(rescaler, sum, left, right, sign)};
}

static ScaledNode one(const Rescaler *rescaler) {
    return (ScaledNode){.factor = expand(rescaler, "1", 0, 0)};
}

static int unscaled_node(const Rescaler *rescaler, int node) {
    return unscaled(rescaler, rescaler->values[node]);
}

/* erfc(sign * argument). The series is asymptotic, and the first term left out bounds its error
 * (Abramowitz and Stegun, 7.1.23). */
static ScaledNode complement(Rescaler *rescaler, int argument, double sign) {
    Form form = form_of(rescaler->graph, argument, sign);
    int u = expand(rescaler, sign < 0 ? "-u" : "u", argument, 0);
    if (!rescaler->far || rescaler->base != GRAPH_FAILED || !is_positive(rescaler, &form))
        return (ScaledNode){.factor = expand(rescaler, "erfc(u)", u, 0)};
    return (ScaledNode){
        form_of(rescaler->graph, expand(rescaler, "u^2", argument, 0), -1),
        expand(rescaler,
               "u > 4 ? (1 - v*(1 - 3*v*(1 - 5*v*(1 - 7*v*(1 - 9*v*(1 - 11*v*(1 - 13*v*(1 + "
               "around(15*v))))))))) / (u * sqrt(pi)) : 0/0",
               u, expand(rescaler, "0.5 / u^2", u, 0))};
}

/* A multiple of 1 + erf(u) or 1 + tanh(u), or of 1 minus either, without its cancellation. */
static bool is_saturating(Rescaler *rescaler, int sum, ScaledNode *value) {
    Form form = form_of(rescaler->graph, sum, 1);
    if (form.count != 2)
        return false;
    int i = form_weight(rescaler->graph, form.nodes[0]) != 0;
    Node function = node_at(rescaler, form.nodes[i]);
    double multiple = form.weights[!i] * form_weight(rescaler->graph, form.nodes[!i]);
    bool is_tanh = function.operation == OPERATION_TANH && rescaler->base == GRAPH_FAILED;
    if (fabs(form.weights[i]) != fabs(multiple) || multiple < 0 ||
        !(is_tanh || function.operation == OPERATION_ERF))
        return false;
    int u = unscaled_node(rescaler, function.operands[0]);
    double sign = form.weights[i] / multiple;
    if (is_tanh) {
        ScaledNode power = {form_of(rescaler->graph, u, -2 * sign), one(rescaler).factor};
        ScaledNode divisor = add(rescaler, one(rescaler), power, 1);
        *value = (ScaledNode){form_add((Form){0}, &divisor.scale, -1),
                              expand(rescaler, "2 / u", divisor.factor, 0)};
    } else {
        *value = complement(rescaler, u, -sign);
    }
    Form scaled = form_of(rescaler->graph, value->factor, multiple);
    if (multiple != 1)
        value->factor = form_node(rescaler->graph, &scaled);
    rescaler->gained = true;
    return true;
}

/* Whether a function whose series starts with its argument can be taken for that argument. */
static bool is_vanishing(Rescaler *rescaler, ScaledNode argument, ScaledNode *value) {
    if (!rescaler->far || argument.scale.count == 0 || is_positive(rescaler, &argument.scale))
        return false;
    *value =
        (ScaledNode){argument.scale, expand(rescaler, "abs(v) < 0.5 ? u * (1 + around(v)) : 0/0",
                                            argument.factor, unscaled(rescaler, argument))};
    return true;
}

/* The base of exp2 or exp10, as a literal. */
static int literal_base(const Rescaler *rescaler, Operation operation) {
    return expand(rescaler, operation == OPERATION_EXP2 ? "2" : "10", 0, 0);
}

/* The node that is the exponent, if this is a power of the base or is made of such. */
static int exponent_of(const Rescaler *rescaler, Node node) {
    switch (node.varies ? node.operation : OPERATION_COUNT) {
    case OPERATION_EXP:
    case OPERATION_EXPM1:
    case OPERATION_SINH:
    case OPERATION_COSH:
        return rescaler->base == GRAPH_FAILED ? node.operands[0] : GRAPH_FAILED;
    case OPERATION_EXP2:
    case OPERATION_EXP10:
        return rescaler->base == literal_base(rescaler, node.operation) ? node.operands[0]
                                                                        : GRAPH_FAILED;
    case OPERATION_POWER:
        return rescaler->base == node.operands[0] ? node.operands[1] : GRAPH_FAILED;
    default:
        return GRAPH_FAILED;
    }
}

static ScaledNode exponential(Rescaler *rescaler, Operation operation, int exponent) {
    ScaledNode rising = {form_of(rescaler->graph, exponent, 1), one(rescaler).factor};
    if (operation == OPERATION_EXPM1)
        return add(rescaler, rising, one(rescaler), -1);
    if (operation != OPERATION_SINH && operation != OPERATION_COSH)
        return rising;
    ScaledNode twice =
        add(rescaler, rising, (ScaledNode){form_of(rescaler->graph, exponent, -1), rising.factor},
            operation == OPERATION_SINH ? -1 : 1);
    return (ScaledNode){twice.scale, expand(rescaler, "u / 2", twice.factor, 0)};
}

/* The value of f(argument), for an f without a rule of its own. */
static ScaledNode opaque(const Rescaler *rescaler, Node node) {
    for (int i = 0; i < node.arity; i++)
        node.operands[i] = unscaled_node(rescaler, node.operands[i]);
    return (ScaledNode){.factor = graph_add(rescaler->graph, node)};
}

static ScaledNode logarithm(Rescaler *rescaler, Node node) {
    ScaledNode a = rescaler->values[node.operands[0]];
    Node sum = node_at(rescaler, node.operands[0]);
    int literal_one = one(rescaler).factor;
    ScaledNode value;
    if (node.operation == OPERATION_LOG1P && is_vanishing(rescaler, a, &value))
        return value;
    if (node.operation == OPERATION_LOG && sum.operation == OPERATION_ADD &&
        (sum.operands[0] == literal_one || sum.operands[1] == literal_one) &&
        is_vanishing(rescaler, rescaler->values[sum.operands[sum.operands[0] == literal_one]],
                     &value))
        return (ScaledNode){value.scale, expand(rescaler, "u + 0", value.factor, 0)};

    Operation operation = node.operation == OPERATION_LOG1P ? OPERATION_LOG : node.operation;
    if (node.operation == OPERATION_LOG1P)
        a = add(rescaler, a, one(rescaler), 1);
    if (a.scale.count == 0)
        return opaque(rescaler, node);
    int base = rescaler->base == GRAPH_FAILED ? expand(rescaler, "exp(1)", 0, 0) : rescaler->base;
    int scale = form_node(rescaler->graph, &a.scale);
    if (operation != OPERATION_LOG || rescaler->base != GRAPH_FAILED)
        scale = expand(rescaler, "u * v", scale,
                       graph_operation(rescaler->graph, operation, 1, base, 0));
    rescaler->gained = true;
    return (ScaledNode){.factor =
                            expand(rescaler, "u + v", scale,
                                   graph_operation(rescaler->graph, operation, 1, a.factor, 0))};
}

/* For an operation under which the scales add, with these weights. */
static ScaledNode homogeneous(Rescaler *rescaler, Node node, double first, double second) {
    const ScaledNode *a = &rescaler->values[node.operands[0]];
    const ScaledNode *b = &rescaler->values[node.operands[1]];
    node.operands[0] = a->factor;
    Form scale = form_add((Form){0}, &a->scale, first);
    if (node.arity == 2)
        node.operands[1] = b->factor;
    if (second != 0) {
        rescaler->gained |= second * form_ratio(&a->scale, &b->scale) < 0 ||
                            (second < 0 && a->scale.count > 0 && b->scale.count > 0);
        scale = form_add(scale, &b->scale, second);
    }
    return (ScaledNode){scale, graph_add(rescaler->graph, node)};
}

static ScaledNode rescale_node(Rescaler *rescaler, int index) {
    Node node = node_at(rescaler, index);
    if (!node.varies || node.arity == 0)
        return (ScaledNode){.factor = index};
    ScaledNode a = rescaler->values[node.operands[0]];
    ScaledNode value;
    if (exponent_of(rescaler, node) != GRAPH_FAILED)
        return exponential(rescaler, node.operation,
                           unscaled_node(rescaler, exponent_of(rescaler, node)));
    double weight = form_weight(rescaler->graph, node.operands[1]);
    switch (node.operation) {
    case OPERATION_ADD:
    case OPERATION_SUBTRACT:
        if (is_saturating(rescaler, index, &value))
            return value;
        return add(rescaler, a, rescaler->values[node.operands[1]],
                   node.operation == OPERATION_ADD ? 1 : -1);
    case OPERATION_MULTIPLY:
    case OPERATION_DIVIDE:
        return homogeneous(rescaler, node, 1, node.operation == OPERATION_DIVIDE ? -1 : 1);
    case OPERATION_NEGATE:
    case OPERATION_ABS:
    case OPERATION_SQRT:
        return homogeneous(rescaler, node, node.operation == OPERATION_SQRT ? 0.5 : 1, 0);
    case OPERATION_POWER:
        return weight != 0 ? homogeneous(rescaler, node, weight, 0) : opaque(rescaler, node);
    case OPERATION_LOG:
    case OPERATION_LOG2:
    case OPERATION_LOG10:
    case OPERATION_LOG1P:
        return logarithm(rescaler, node);
    case OPERATION_ERFC:
        return complement(rescaler, unscaled(rescaler, a), 1);
    case OPERATION_TANH:
    case OPERATION_SIN:
    case OPERATION_ATAN:
        return is_vanishing(rescaler, a, &value) ? value : opaque(rescaler, node);
    default:
        return opaque(rescaler, node);
    }
}

static int either(const Rescaler *rescaler, int condition, int preferred, int otherwise) {
    return graph_add(rescaler->graph, (Node){.operation = OPERATION_EITHER,
                                             .arity = 3,
                                             .operands = {condition, preferred, otherwise}});
}

static int rewrite(Rescaler *rescaler) {
    rescaler->asking = false;
    for (int i = 0; i <= rescaler->result && !rescaler->asking; i++)
        rescaler->values[i] = rescale_node(rescaler, i);
    if (!rescaler->asking)
        return unscaled(rescaler, rescaler->values[rescaler->result]);
    Form *question = &rescaler->positive[rescaler->choices++];
    int condition = expand(rescaler, "u > 0", form_node(rescaler->graph, question), 0);
    int above = rewrite(rescaler);
    *question = form_add((Form){0}, question, -1);
    int below = rewrite(rescaler);
    rescaler->choices--;
    return either(rescaler, condition, above, below);
}

/* The base of the first exponential, as Rescaler has it. */
static int find_base(const Rescaler *rescaler) {
    for (int i = 0; i <= rescaler->result; i++) {
        Node node = node_at(rescaler, i);
        if (exponent_of(rescaler, node) != GRAPH_FAILED)
            break;
        if (node.varies && (node.operation == OPERATION_EXP2 || node.operation == OPERATION_EXP10))
            return literal_base(rescaler, node.operation);
        if (node.varies && node.operation == OPERATION_POWER &&
            form_weight(rescaler->graph, node.operands[0]) > 1)
            return node.operands[0];
    }
    return GRAPH_FAILED;
}

/* The sum of the sizes of all exponents. Those within tanh and erf count too, unless they come from
 * other exponentials, whose overflow would leave the sum unknown. */
static int total_exponent(const Rescaler *rescaler) {
    g_autofree bool *exponential = g_new0(bool, (size_t)rescaler->result + 1);
    int total = GRAPH_FAILED;
    for (int i = 0; i <= rescaler->result; i++) {
        Node node = node_at(rescaler, i);
        int exponent = exponent_of(rescaler, node);
        exponential[i] = exponent != GRAPH_FAILED;
        for (int j = 0; j < node.arity; j++)
            exponential[i] |= exponential[node.operands[j]];
        Operation operation = node.varies && !exponential[i] ? node.operation : OPERATION_COUNT;
        if (operation == OPERATION_ERF || operation == OPERATION_ERFC ||
            operation == OPERATION_TANH)
            exponent =
                expand(rescaler, operation == OPERATION_TANH ? "u" : "u^2", node.operands[0], 0);
        if (exponent != GRAPH_FAILED)
            total =
                expand(rescaler, total == GRAPH_FAILED ? "abs(u)" : "v + abs(u)", exponent, total);
    }
    return total;
}

int graph_rescale(GArray *graph, int result) {
    static const char *const conditions[] = {"u > 4 ? u < inf : 0", "u > 600 ? u < inf : 0"};
    g_autofree ScaledNode *values = g_new0(ScaledNode, (size_t)result + 1);
    Rescaler rescaler = {.graph = graph, .result = result, .base = GRAPH_FAILED, .values = values};
    /* With these in place, no rule meets a node that a full graph has refused. */
    if (expand(&rescaler, "0 + 1 + 2 + 10", 0, 0) == GRAPH_FAILED)
        return result;
    rescaler.base = find_base(&rescaler);
    int total = total_exponent(&rescaler);
    if (total == GRAPH_FAILED)
        return result;
    for (size_t far = 0; far < G_N_ELEMENTS(conditions); far++) {
        rescaler.far = far;
        rescaler.gained = false;
        int better = either(&rescaler, expand(&rescaler, conditions[far], total, 0),
                            rewrite(&rescaler), result);
        if (rescaler.gained && better != GRAPH_FAILED)
            result = better;
    }
    return result;
}
