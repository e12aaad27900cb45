/* Reads the text of a formula into a graph, by recursive descent. */
#include "reference/formula/graph.h"

enum { MAX_NESTING = 100 };

typedef struct {
    const char *text;
    const char *at;
    const Vocabulary *vocabulary;
    GArray *nodes;
    int depth;
    GError **error;
    const int *bound; /* the nodes that u, v and w stand for, or null */
} FormulaParser;

/* A name is an operation, or else stands for a formula in its argument u. */
static const struct {
    const char *name;
    Operation operation;
    int arity;
    const char *expansion;
} names[] = {
    {"x", OPERATION_X, 0, NULL},         {"y", OPERATION_Y, 0, NULL},
    {"pi", OPERATION_PI, 0, NULL},       {"inf", 0, 0, "1/0"},
    {"nan", 0, 0, "sqrt(-1)"},           {"abs", OPERATION_ABS, 1, NULL},
    {"acos", OPERATION_ACOS, 1, NULL},   {"acosh", OPERATION_ACOSH, 1, NULL},
    {"asin", OPERATION_ASIN, 1, NULL},   {"asinh", OPERATION_ASINH, 1, NULL},
    {"atan", OPERATION_ATAN, 1, NULL},   {"atanh", OPERATION_ATANH, 1, NULL},
    {"cbrt", OPERATION_CBRT, 1, NULL},   {"cos", OPERATION_COS, 1, NULL},
    {"cosh", OPERATION_COSH, 1, NULL},   {"erf", OPERATION_ERF, 1, NULL},
    {"erfc", OPERATION_ERFC, 1, NULL},   {"exp", OPERATION_EXP, 1, NULL},
    {"exp10", OPERATION_EXP10, 1, NULL}, {"exp2", OPERATION_EXP2, 1, NULL},
    {"expm1", OPERATION_EXPM1, 1, NULL}, {"isnan", OPERATION_ISNAN, 1, NULL},
    {"log", OPERATION_LOG, 1, NULL},     {"log10", OPERATION_LOG10, 1, NULL},
    {"log1p", OPERATION_LOG1P, 1, NULL}, {"log2", OPERATION_LOG2, 1, NULL},
    {"relu", OPERATION_RELU, 1, NULL},   {"sin", OPERATION_SIN, 1, NULL},
    {"sinh", OPERATION_SINH, 1, NULL},   {"sqrt", OPERATION_SQRT, 1, NULL},
    {"tan", OPERATION_TAN, 1, NULL},     {"tanh", OPERATION_TANH, 1, NULL},
    {"fabs", OPERATION_ABS, 1, NULL},    {"sign", 0, 1, "u > 0 ? 1 : u < 0 ? -1 : u"},
    {"atan2", OPERATION_ATAN2, 2, NULL}, {"fmod", OPERATION_FMOD, 2, NULL},
    {"hypot", OPERATION_HYPOT, 2, NULL}, {"pow", OPERATION_POWER, 2, NULL},
};

enum { LEVEL_EQUALITY, LEVEL_ORDER, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_UNARY };

/* A symbol comes before any other that is its prefix. */
static const struct {
    const char *symbol;
    int level;
    Operation operation;
    bool swapped;
} infixes[] = {
    {"==", LEVEL_EQUALITY, OPERATION_EQUAL, false},
    {"!=", LEVEL_EQUALITY, OPERATION_NOT_EQUAL, false},
    {"<=", LEVEL_ORDER, OPERATION_LESS_EQUAL, false},
    {">=", LEVEL_ORDER, OPERATION_LESS_EQUAL, true},
    {"<", LEVEL_ORDER, OPERATION_LESS, false},
    {">", LEVEL_ORDER, OPERATION_LESS, true},
    {"+", LEVEL_SUM, OPERATION_ADD, false},
    {"-", LEVEL_SUM, OPERATION_SUBTRACT, false},
    {"*", LEVEL_PRODUCT, OPERATION_MULTIPLY, false},
    {"/", LEVEL_PRODUCT, OPERATION_DIVIDE, false},
};

static int reject(const FormulaParser *parser, const char *problem) {
    error_set(parser->error, "column %d: %s", (int)(parser->at - parser->text) + 1, problem);
    return GRAPH_FAILED;
}

static void skip_spaces(FormulaParser *parser) {
    while (g_ascii_isspace(*parser->at))
        parser->at++;
}

static bool accept(FormulaParser *parser, const char *symbol) {
    skip_spaces(parser);
    if (!g_str_has_prefix(parser->at, symbol))
        return false;
    parser->at += strlen(symbol);
    return true;
}

static bool expect(FormulaParser *parser, const char *symbol) {
    if (accept(parser, symbol))
        return true;
    g_autofree char *problem = g_strdup_printf("expected '%s'", symbol);
    reject(parser, problem);
    return false;
}

static int parse_conditional(FormulaParser *parser);

static int parse_call(FormulaParser *parser, Node call, const char *expansion) {
    for (int i = 0; i < call.arity; i++) {
        if (!expect(parser, i == 0 ? "(" : ","))
            return GRAPH_FAILED;
        call.operands[i] = parse_conditional(parser);
        if (call.operands[i] == GRAPH_FAILED)
            return GRAPH_FAILED;
    }
    if (call.arity > 0 && !expect(parser, ")"))
        return GRAPH_FAILED;
    return expansion ? graph_expand(parser->nodes, expansion, call.operands[0], 0, 0)
                     : graph_add(parser->nodes, call);
}

static int parse_derivative(FormulaParser *parser) {
    int function = expect(parser, "(") ? parse_conditional(parser) : GRAPH_FAILED;
    if (function == GRAPH_FAILED || !expect(parser, ","))
        return GRAPH_FAILED;
    bool by_y = accept(parser, "y");
    if (!(by_y || expect(parser, "x")) || !expect(parser, ")"))
        return GRAPH_FAILED;
    return parser->vocabulary->derive(parser->nodes, function, by_y ? OPERATION_Y : OPERATION_X);
}

static int parse_name(FormulaParser *parser) {
    const char *start = parser->at;
    while (g_ascii_isalnum(*parser->at) || *parser->at == '_')
        parser->at++;
    g_autofree char *name = g_strndup(start, (size_t)(parser->at - start));
    if (parser->bound && !name[1] && *name >= 'u' && *name <= 'w')
        return parser->bound[*name - 'u'];
    if (parser->bound && g_str_equal(name, "around"))
        return parse_call(parser, (Node){.operation = OPERATION_AROUND, .arity = 1}, NULL);
    if (g_str_equal(name, "diff"))
        return parse_derivative(parser);
    g_autoptr(GString) problem = g_string_new(NULL);
    g_string_printf(problem, "unknown name '%s'; the names are:", name);
    for (size_t i = 0; i < parser->vocabulary->parameter_count; i++) {
        const Parameter *parameter = &parser->vocabulary->parameters[i];
        if (g_str_equal(name, parameter->name))
            return graph_add(parser->nodes,
                             (Node){.operation = OPERATION_PARAMETER, .value = parameter->value});
        g_string_append_printf(problem, " %s", parameter->name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(name, names[i].name))
            return parse_call(parser,
                              (Node){.operation = names[i].operation, .arity = names[i].arity},
                              names[i].expansion);
        g_string_append_printf(problem, " %s", names[i].name);
    }
    parser->at = start;
    return reject(parser, g_string_append(problem, " diff")->str);
}

static int parse_primary(FormulaParser *parser) {
    if (accept(parser, "(")) {
        int inner = parse_conditional(parser);
        return inner != GRAPH_FAILED && expect(parser, ")") ? inner : GRAPH_FAILED;
    }
    if (g_ascii_isalpha(*parser->at) || *parser->at == '_')
        return parse_name(parser);
    char *end = NULL;
    g_ascii_strtod(parser->at, &end);
    if (end == parser->at)
        return reject(parser, "expected a number, a name or '('");
    g_autofree char *digits = g_strndup(parser->at, (size_t)(end - parser->at));
    parser->at = end;
    return graph_add(parser->nodes, (Node){.operation = OPERATION_LITERAL, .digits = digits});
}

/* Every recursion passes through here, which bounds the stack. */
static int nested(FormulaParser *parser, int (*parse)(FormulaParser *)) {
    if (parser->depth == MAX_NESTING)
        return reject(parser, "the formula is nested too deeply");
    parser->depth++;
    int node = parse(parser);
    parser->depth--;
    return node;
}

/* As in mathematics, -x^2 is -(x^2) and 2^3^2 is 2^(3^2). */
static int parse_unary(FormulaParser *parser) {
    if (accept(parser, "-"))
        return graph_operation(parser->nodes, OPERATION_NEGATE, 1, nested(parser, parse_unary), 0);
    if (accept(parser, "+"))
        return nested(parser, parse_unary);
    int base = nested(parser, parse_primary);
    if (base == GRAPH_FAILED || !accept(parser, "^"))
        return base;
    return graph_operation(parser->nodes, OPERATION_POWER, 2, base, nested(parser, parse_unary));
}

static int parse_infix(FormulaParser *parser, int level) {
    if (level == LEVEL_UNARY)
        return parse_unary(parser);
    int left = parse_infix(parser, level + 1);
    while (left != GRAPH_FAILED) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(infixes) &&
               !(infixes[i].level == level && accept(parser, infixes[i].symbol)))
            i++;
        if (i == G_N_ELEMENTS(infixes))
            break;
        int right = parse_infix(parser, level + 1);
        left = infixes[i].swapped
                   ? graph_operation(parser->nodes, infixes[i].operation, 2, right, left)
                   : graph_operation(parser->nodes, infixes[i].operation, 2, left, right);
        /* Comparisons do not chain: C reads 0 < x < 1 differently from mathematics. */
        if (level <= LEVEL_ORDER)
            break;
    }
    return left;
}

static int parse_conditional(FormulaParser *parser) {
    int condition = parse_infix(parser, LEVEL_EQUALITY);
    if (condition == GRAPH_FAILED || !accept(parser, "?"))
        return condition;
    int chosen = nested(parser, parse_conditional);
    if (chosen == GRAPH_FAILED || !expect(parser, ":"))
        return GRAPH_FAILED;
    int otherwise = nested(parser, parse_conditional);
    return graph_add(parser->nodes, (Node){.operation = OPERATION_SELECT,
                                           .arity = 3,
                                           .operands = {condition, chosen, otherwise}});
}

int graph_parse(GArray *graph, const char *text, const Vocabulary *vocabulary, GError **error) {
    FormulaParser parser = {
        .text = text, .at = text, .vocabulary = vocabulary, .nodes = graph, .error = error};
    int result = parse_conditional(&parser);
    skip_spaces(&parser);
    if (result != GRAPH_FAILED && *parser.at)
        return reject(&parser, "expected an operator or the end of the formula");
    return result;
}

int graph_expand(GArray *graph, const char *text, int u, int v, int w) {
    static const Vocabulary none = {0};
    FormulaParser parser = {.text = text,
                            .at = text,
                            .vocabulary = &none,
                            .nodes = graph,
                            .bound = (const int[]){u, v, w}};
    return parse_conditional(&parser);
}
