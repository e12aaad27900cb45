#include "reference/screen/screen.h"

#include "reference/formula/graph.h"
#include "reference/screen/operations.h"

/* For f64, the functions that have no wide loop, in terms of those that have. An identity need not
 * be good everywhere, since the tighter of the two results is kept. */
static const char *const identities[OPERATION_COUNT] = {
    [OPERATION_POWER] = "exp(v * log(u))",
    [OPERATION_HYPOT] =
        "abs(u) < abs(v) ? abs(v) * sqrt(1 + (u/v)*(u/v)) : abs(u) * sqrt(1 + (v/u)*(v/u))",
    [OPERATION_TANH] = "1 - 2 / (exp(2*u) + 1)",
    [OPERATION_CBRT] = "(u < 0 ? -1 : 1) * exp(log(abs(u)) / 3)",
    [OPERATION_EXP2] = "exp(u * log(2))",
    [OPERATION_EXP10] = "exp(u * log(10))",
    [OPERATION_EXPM1] = "exp(u) - 1",
    [OPERATION_LOG2] = "log(u) / log(2)",
    [OPERATION_LOG10] = "log(u) / log(10)",
    [OPERATION_LOG1P] = "u < 0x1p900 ? log(1 + u) : log(u) + around(0x1p-899)",
    [OPERATION_TAN] = "sin(u) / cos(u)",
    [OPERATION_ASIN] = "atan2(u, sqrt((1 - u) * (1 + u)))",
    [OPERATION_ACOS] = "atan2(sqrt((1 - u) * (1 + u)), u)",
    [OPERATION_ATAN] = "atan2(u, 1)",
    [OPERATION_SINH] = "(exp(u) - 1/exp(u)) / 2",
    [OPERATION_COSH] = "(exp(u) + 1/exp(u)) / 2",
    [OPERATION_ASINH] = "(u < 0 ? -1 : 1) * (log(abs(u)) + log(1 + sqrt(1 + (1/u)*(1/u))))",
    [OPERATION_ACOSH] = "log(u) + log(1 + sqrt(1 - (1/u)*(1/u)))",
    [OPERATION_ATANH] = "log((1 + u) / (1 - u)) / 2",
};

struct Screen {
    Formula *formula; /* the given nodes, and then those of identities */
    int root;
    int *alternatives; /* by node: its identity, or GRAPH_FAILED */
    OperationLoops loops;
    const SelectionLoops *selection;
    const PowerLoops *powers;
    const WideLoops *wide; /* null if doubles are wide enough */
    SeriesCache *series;
    BallBlock *blocks;        /* by node, and then one for scratch */
    const BallBlock **values; /* of this block of inputs; null until needed */

    const double *x, *y;
    size_t count;
    bool cancels;
};

/* Repeated products are quicker than a logarithm, and no looser. */
static bool is_small_power(const GArray *graph, Node node) {
    Node exponent = g_array_index(graph, Node, node.operands[1]);
    double value = exponent.digits ? g_ascii_strtod(exponent.digits, NULL) : exponent.value;
    return node.operation == OPERATION_POWER && value != 0 && value == rint(value) &&
           fabs(value) <= 64;
}

static void add_identities(Screen *screen, const Formula *formula) {
    GArray *graph = graph_from(formula);
    GArray *alternatives = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < graph->len; i++) {
        Node node = g_array_index(graph, Node, i);
        const char *identity = screen->wide && node.varies ? identities[node.operation] : NULL;
        int alternative = GRAPH_FAILED;
        if (identity && !is_small_power(graph, node))
            alternative = graph_expand(graph, identity, node.operands[0], node.operands[1], 0);
        g_array_append_val(alternatives, alternative);
    }
    screen->alternatives = (int *)g_array_free(alternatives, FALSE);
    screen->formula = g_new(Formula, 1);
    *screen->formula = (Formula){.count = (int)graph->len, .uses_y = formula->uses_y};
    screen->formula->nodes = (Node *)g_array_free(graph, FALSE);
}

Screen *screen_new(const Formula *formula, const Format *format, SeriesCache *series) {
    Screen *screen = g_new(Screen, 1);
    *screen = (Screen){.root = formula->count - 1,
                       .selection = ISA_PICK(selection_loops),
                       .powers = ISA_PICK(power_loops),
                       .wide = format->size == sizeof(double) ? ISA_PICK(wide_loops) : NULL,
                       .series = series};
    for (Operation operation = 0; operation < OPERATION_COUNT; operation++)
        screen->loops[operation] = operation_loop(operation);
    add_identities(screen, formula);
    formula = screen->formula;
    screen->blocks = g_aligned_alloc0((size_t)formula->count + 1, sizeof(BallBlock), 64);
    screen->values = g_new(const BallBlock *, (size_t)formula->count);
    Exact *exact = exact_new(formula, format);
    for (int i = 0; i < formula->count; i++) {
        if (formula->nodes[i].varies)
            continue;
        Ball constant = exact_constant(exact, i);
        for (size_t lane = 0; lane < BLOCK; lane++)
            ball_store(&screen->blocks[i], lane, constant);
    }
    exact_free(exact);
    return screen;
}

void screen_free(Screen *screen) {
    formula_free(screen->formula);
    g_free(screen->alternatives);
    g_aligned_free(screen->blocks);
    g_free((void *)screen->values);
    g_free(screen);
}

static const BallBlock *value_of(Screen *screen, int index);

static const BallBlock *choose(Screen *screen, const Node *node, BallBlock *result) {
    const BallBlock *condition = value_of(screen, node->operands[0]);
    size_t yes = 0;
    size_t no = 0;
    screen->selection->count_truths(condition, screen->count, &yes, &no);
    bool either = node->operation == OPERATION_EITHER;
    if (either ? yes == 0 : no == screen->count)
        return value_of(screen, node->operands[2]);
    const BallBlock *first = value_of(screen, node->operands[1]);
    if (yes == screen->count &&
        !(either && screen->selection->count_unknown(first, screen->count) > 0))
        return first;
    screen->loops[node->operation](result, condition, first, value_of(screen, node->operands[2]),
                                   screen->count);
    return result;
}

static void widen(Screen *screen, int index, const BallBlock *a, const BallBlock *b) {
    BallBlock *result = &screen->blocks[index];
    BallBlock *scratch = &screen->blocks[screen->formula->count];
    ScreenLoop loop = screen->wide->loops[screen->formula->nodes[index].operation];
    int alternative = screen->alternatives[index];
    if ((!loop && alternative == GRAPH_FAILED) || !screen->wide->is_loose(result, screen->count))
        return;
    if (loop)
        loop(scratch, a, b, a, screen->count);
    screen->wide->keep_tighter(result, loop ? scratch : value_of(screen, alternative),
                               screen->count);
}

/* A series is summed in doubles, which for f64 serves only where its first term is nearly all. */
static bool use_series(const Screen *screen, int index, Truncation *series) {
    return screen->cancels && series_of_node(screen->series, index, series) &&
           (!screen->wide || series->radius < 0x1p-68 * fabs(series->lead.head));
}

static const BallBlock *evaluate(Screen *screen, int index) {
    const Node *node = &screen->formula->nodes[index];
    BallBlock *result = &screen->blocks[index];
    Truncation series;
    if (!node->varies)
        return result;
    if (node->arity == 0) {
        memcpy(result->head, node->operation == OPERATION_X ? screen->x : screen->y,
               screen->count * sizeof(double));
    } else if (use_series(screen, index, &series)) {
        screen->powers->sum(result, &series, screen->x, screen->count);
    } else if (node->arity == 3) {
        return choose(screen, node, result);
    } else {
        const BallBlock *a = value_of(screen, node->operands[0]);
        const BallBlock *b = node->arity == 2 ? value_of(screen, node->operands[1]) : a;
        screen->loops[node->operation](result, a, b, a, screen->count);
        if (screen->wide)
            widen(screen, index, a, b);
        else if (index == screen->root && node->operation == OPERATION_POWER &&
                 screen->formula->uses_y)
            screen->powers->saturate(result, a, b, screen->count);
    }
    return result;
}

static const BallBlock *value_of(Screen *screen, int index) {
    if (!screen->values[index])
        screen->values[index] = evaluate(screen, index);
    return screen->values[index];
}

const BallBlock *screen_evaluate(Screen *screen, const double *x, const double *y, size_t count) {
    /* Finding a series costs as much as MPFR does on some hundred inputs. */
    enum { MIN_INPUTS = 16 };
    screen->x = x;
    screen->y = y;
    screen->count = count;
    screen->cancels = count >= MIN_INPUTS && series_select(screen->series, x[0], x[count - 1]);
    memset((void *)screen->values, 0, (size_t)screen->formula->count * sizeof(void *));
    return value_of(screen, screen->root);
}

const BallBlock *screen_shifted(Screen *screen, const double *x, size_t count, int *shift) {
    Truncation series;
    if (!series_leading(screen->series, x[0], x[count - 1], &series) || ABS(series.order) > 8 ||
        ABS(ilogb(series.lead.head)) > 100)
        return NULL;
    int exponent = ilogb(x[0]) / 2 * 2;
    double scaled[BLOCK];
    for (size_t i = 0; i < count; i++)
        scaled[i] = x[i] * power_of_two(-exponent / 2) * power_of_two(-exponent / 2);
    *shift = exponent / 2 * series.order * (series.far ? -1 : 1);
    BallBlock *scratch = &screen->blocks[screen->formula->count];
    screen->powers->sum(scratch, &series, scaled, count);
    return scratch;
}
