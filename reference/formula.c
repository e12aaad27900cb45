#include "reference/formula.h"

enum { FAILED = -1 };

typedef struct {
    const char *text;
    const char *at;
    const Parameter *parameters;
    size_t parameter_count;
    GArray *nodes;
    int depth;
    GError **error;
} Parser;

static const struct {
    const char *name;
    Operation operation;
    int arity;
} names[] = {
    {"x", OPERATION_X, 0},         {"pi", OPERATION_PI, 0},   {"abs", OPERATION_ABS, 1},
    {"cos", OPERATION_COS, 1},     {"exp", OPERATION_EXP, 1}, {"fabs", OPERATION_ABS, 1},
    {"isnan", OPERATION_ISNAN, 1}, {"log", OPERATION_LOG, 1}, {"pow", OPERATION_POWER, 2},
    {"relu", OPERATION_RELU, 1},   {"sin", OPERATION_SIN, 1}, {"sqrt", OPERATION_SQRT, 1},
    {"tanh", OPERATION_TANH, 1},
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

static int reject(const Parser *parser, const char *problem) {
    error_set(parser->error, "column %d: %s", (int)(parser->at - parser->text) + 1, problem);
    return FAILED;
}

static void skip_spaces(Parser *parser) {
    while (g_ascii_isspace(*parser->at))
        parser->at++;
}

static bool accept(Parser *parser, const char *symbol) {
    skip_spaces(parser);
    if (!g_str_has_prefix(parser->at, symbol))
        return false;
    parser->at += strlen(symbol);
    return true;
}

static bool expect(Parser *parser, const char *symbol) {
    if (accept(parser, symbol))
        return true;
    g_autofree char *problem = g_strdup_printf("expected '%s'", symbol);
    reject(parser, problem);
    return false;
}

static int emit(Parser *parser, Node node) {
    node.varies = node.operation == OPERATION_X;
    for (int i = 0; i < node.arity; i++) {
        if (node.operands[i] == FAILED)
            return FAILED;
        node.varies |= g_array_index(parser->nodes, Node, node.operands[i]).varies;
    }
    g_array_append_val(parser->nodes, node);
    return (int)parser->nodes->len - 1;
}

static int emit_operation(Parser *parser, Operation operation, int arity, int a, int b) {
    return emit(parser, (Node){.operation = operation, .arity = arity, .operands = {a, b}});
}

static int parse_conditional(Parser *parser);

static int parse_call(Parser *parser, Node call) {
    for (int i = 0; i < call.arity; i++) {
        if (!expect(parser, i == 0 ? "(" : ","))
            return FAILED;
        call.operands[i] = parse_conditional(parser);
        if (call.operands[i] == FAILED)
            return FAILED;
    }
    return call.arity == 0 || expect(parser, ")") ? emit(parser, call) : FAILED;
}

static int parse_name(Parser *parser) {
    const char *start = parser->at;
    while (g_ascii_isalnum(*parser->at) || *parser->at == '_')
        parser->at++;
    g_autofree char *name = g_strndup(start, (size_t)(parser->at - start));
    g_autoptr(GString) problem = g_string_new(NULL);
    g_string_printf(problem, "unknown name '%s'; the names are:", name);
    for (size_t i = 0; i < parser->parameter_count; i++) {
        const Parameter *parameter = &parser->parameters[i];
        if (g_str_equal(name, parameter->name))
            return emit(parser,
                        (Node){.operation = OPERATION_PARAMETER, .value = parameter->value});
        g_string_append_printf(problem, " %s", parameter->name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(name, names[i].name))
            return parse_call(parser,
                              (Node){.operation = names[i].operation, .arity = names[i].arity});
        g_string_append_printf(problem, " %s", names[i].name);
    }
    parser->at = start;
    return reject(parser, problem->str);
}

static int parse_primary(Parser *parser) {
    if (accept(parser, "(")) {
        int inner = parse_conditional(parser);
        return inner != FAILED && expect(parser, ")") ? inner : FAILED;
    }
    if (g_ascii_isalpha(*parser->at) || *parser->at == '_')
        return parse_name(parser);
    char *end = NULL;
    g_ascii_strtod(parser->at, &end);
    if (end == parser->at)
        return reject(parser, "expected a number, a name or '('");
    char *digits = g_strndup(parser->at, (size_t)(end - parser->at));
    parser->at = end;
    return emit(parser, (Node){.operation = OPERATION_LITERAL, .digits = digits});
}

/* Every recursion passes through here, which bounds the stack. */
static int nested(Parser *parser, int (*parse)(Parser *)) {
    if (parser->depth == FORMULA_MAX_DEPTH)
        return reject(parser, "the formula is nested too deeply");
    parser->depth++;
    int node = parse(parser);
    parser->depth--;
    return node;
}

/* As in mathematics, -x^2 is -(x^2) and 2^3^2 is 2^(3^2). */
static int parse_unary(Parser *parser) {
    if (accept(parser, "-"))
        return emit_operation(parser, OPERATION_NEGATE, 1, nested(parser, parse_unary), 0);
    if (accept(parser, "+"))
        return nested(parser, parse_unary);
    int base = nested(parser, parse_primary);
    if (base == FAILED || !accept(parser, "^"))
        return base;
    return emit_operation(parser, OPERATION_POWER, 2, base, nested(parser, parse_unary));
}

static int parse_infix(Parser *parser, int level) {
    if (level == LEVEL_UNARY)
        return parse_unary(parser);
    int left = parse_infix(parser, level + 1);
    while (left != FAILED) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(infixes) &&
               !(infixes[i].level == level && accept(parser, infixes[i].symbol)))
            i++;
        if (i == G_N_ELEMENTS(infixes))
            break;
        int right = parse_infix(parser, level + 1);
        left = infixes[i].swapped ? emit_operation(parser, infixes[i].operation, 2, right, left)
                                  : emit_operation(parser, infixes[i].operation, 2, left, right);
        /* Comparisons do not chain: C reads 0 < x < 1 differently from mathematics. */
        if (level <= LEVEL_ORDER)
            break;
    }
    return left;
}

static int parse_conditional(Parser *parser) {
    int condition = parse_infix(parser, LEVEL_EQUALITY);
    if (condition == FAILED || !accept(parser, "?"))
        return condition;
    int chosen = nested(parser, parse_conditional);
    if (chosen == FAILED || !expect(parser, ":"))
        return FAILED;
    int otherwise = nested(parser, parse_conditional);
    return emit(parser, (Node){.operation = OPERATION_SELECT,
                               .arity = 3,
                               .operands = {condition, chosen, otherwise}});
}

Formula *formula_parse(const char *text, const Parameter *parameters, size_t parameter_count,
                       GError **error) {
    if (strlen(text) > FORMULA_MAX_LENGTH) {
        error_set(error, "the formula is longer than %d characters", FORMULA_MAX_LENGTH);
        return NULL;
    }
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    Parser parser = {text, text, parameters, parameter_count, nodes, 0, error};
    int result = parse_conditional(&parser);
    skip_spaces(&parser);
    if (result != FAILED && *parser.at)
        result = reject(&parser, "expected an operator or the end of the formula");

    g_autoptr(Formula) formula = g_new(Formula, 1);
    formula->count = (int)nodes->len;
    formula->nodes = (Node *)g_array_free(nodes, FALSE);
    return result == FAILED ? NULL : g_steal_pointer(&formula);
}

void formula_free(Formula *formula) {
    for (int i = 0; i < formula->count; i++)
        g_free(formula->nodes[i].digits);
    g_free(formula->nodes);
    g_free(formula);
}
