#include "harness/inputs/critical.h"

#include "harness/inputs/landmarks.h"
#include "reference/exact/exact.h"
#include "reference/formula/graph.h"

/* Code rounds before it compares, so its flip can be some way from the formula's. But if so, the
 * inputs next to the formula's are already on the wrong side. */
enum { REACH = 2 };

enum { MAX_COMPARISONS = 32, MAX_FLIPS = 32, MAX_CONSTANTS = 1024, MAX_CROSSED = 64 };

static void add_ordinal(GArray *ordinals, uint64_t ordinal) {
    g_array_append_val(ordinals, ordinal);
}

static int compare_ordinals(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Exact for floats, and for integers up to 2^53. */
static double value_at(const Format *format, uint64_t ordinal) {
    if (format_is_float(format))
        return format_value(format, ordinal);
    return (double)((__int128)ordinal - format_bits_to_ordinal(format, 0));
}

static uint64_t negated(const Format *format, uint64_t ordinal) {
    return format_ordinal(format, -value_at(format, ordinal));
}

/* Whether a condition holds, along one argument. */
typedef struct {
    const Plan *plan;
    Exact *exact;
    int cost;        /* of one evaluation, in nodes */
    int64_t *budget; /* in nodes too, and shared by all walks */
    Input input;
    int axis;
} Walk;

enum { UNTOLD = -1 };

static int outcome_at(Walk *walk, uint64_t ordinal) {
    enum { LEVELS = 2 };
    walk->input.at[walk->axis] = ordinal;
    double x = value_at(walk->plan->format, walk->input.at[0]);
    double y = value_at(walk->plan->format, walk->input.at[1]);
    for (int level = 0; level < LEVELS && (*walk->budget > 0); level++) {
        *walk->budget -= walk->cost;
        Ball ball = exact_enclose(walk->exact, level, x, x, y).ball;
        if (ball.radius < BALL_UNKNOWN)
            return ball.head != 0;
    }
    return UNTOLD;
}

static uint64_t bisect(Walk *walk, uint64_t low, uint64_t high) {
    int at_low = outcome_at(walk, low);
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        if (outcome_at(walk, middle) == at_low)
            low = middle;
        else
            high = middle;
    }
    return high;
}

/* An even grid, and the constants: abs(x - 3) < 0.01 flips twice between two points of any grid. */
static GArray *find_stops(const Plan *plan, const GArray *constants) {
    size_t count = plan->arity == 1 ? 1024 : 128;
    uint64_t low = MAX(plan->first, format_ordinal(plan->format, -INFINITY));
    uint64_t high = MIN(plan->last, format_ordinal(plan->format, INFINITY));
    GArray *stops = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = 0; i <= count; i++)
        add_ordinal(stops, low + (uint64_t)((unsigned __int128)(high - low) * i / count));
    for (guint i = 0; i < constants->len; i++)
        add_ordinal(stops, CLAMP(g_array_index(constants, uint64_t, i), low, high));
    g_array_sort(stops, compare_ordinals);
    return stops;
}

/* A periodic function flips without end, so the walk goes out from the stop nearest zero. */
static void find_flips(Walk *walk, const GArray *stops, GArray *flips) {
    const uint64_t *at = (const uint64_t *)stops->data;
    uint64_t zero = format_ordinal(walk->plan->format, 0);
    size_t start = 0;
    while (start + 1 < stops->len && at[start] < zero)
        start++;
    for (int upward = 0; upward < 2; upward++) {
        size_t steps = upward ? stops->len - 1 - start : start;
        int before = outcome_at(walk, at[start]);
        for (size_t step = 1, found = 0; step <= steps && found < MAX_FLIPS / 2; step++) {
            size_t i = upward ? start + step : start - step;
            int now = outcome_at(walk, at[i]);
            if (now != before && now != UNTOLD && before != UNTOLD) {
                add_ordinal(flips, bisect(walk, at[i - (size_t)upward], at[i + !upward]));
                found++;
            }
            before = now;
        }
    }
}

static bool has_operation(const Formula *formula, Operation operation) {
    for (int i = 0; i < formula->count; i++)
        if (formula->nodes[i].operation == operation)
            return true;
    return false;
}

static void walk_along(Critical *critical, const Problem *problem, Walk *walk, const GArray *stops,
                       bool other_matters) {
    enum { PARTNERS = 4 };
    if (!other_matters) {
        find_flips(walk, stops, critical->values);
        return;
    }
    for (uint64_t i = 1; i <= PARTNERS; i++) {
        g_autoptr(GArray) flips = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        walk->input.at[!walk->axis] = problem_typical(problem, bits_scramble(i));
        find_flips(walk, stops, flips);
        for (guint j = 0; j < flips->len; j++) {
            walk->input.at[walk->axis] = g_array_index(flips, uint64_t, j);
            g_array_append_val(critical->pairs, walk->input);
        }
    }
}

/* A condition on the operands u and v of one of the formula's nodes. It has no nodes if the graph
 * is too large to take it. */
static Formula *condition_on(const Formula *formula, const char *text, int u, int v) {
    GArray *graph = graph_from(formula);
    return graph_finish(graph, graph_expand(graph, text, u, v, 0));
}

static Walk walk_new(const Plan *plan, const Formula *condition, int64_t *budget) {
    return (Walk){.plan = plan,
                  .exact = exact_new(condition, format_find("f64", NULL)),
                  .cost = condition->count,
                  .budget = budget};
}

static void add_flips(Critical *critical, const Problem *problem, const Plan *plan,
                      const GArray *stops, Formula *owned, int64_t *budget) {
    g_autoptr(Formula) condition = owned;
    const bool uses[] = {has_operation(condition, OPERATION_X), condition->uses_y};
    Walk walk = walk_new(plan, condition, budget);
    for (walk.axis = 0; walk.axis < MAX_ARITY; walk.axis++)
        if (uses[walk.axis])
            walk_along(critical, problem, &walk, stops, uses[!walk.axis]);
    exact_free(walk.exact);
}

/* From a quotient of 2^24 up, neighbouring inputs are a jump apart, so a sample meets plenty. */
static void mark_jumps(Critical *critical, const Formula *formula, const Plan *plan,
                       const Node *remainder, int64_t *budget) {
    g_autoptr(Formula) condition =
        condition_on(formula, "(2*abs(u) >= abs(v)) * (abs(u) < 2^24*abs(v))",
                     remainder->operands[0], remainder->operands[1]);
    if (condition->count == 0)
        return;
    Walk walk = walk_new(plan, condition, budget);
    for (size_t region = 0; region + 1 < plan_region_count(plan); region++) {
        uint64_t low = 0;
        uint64_t high = 0;
        plan_region_bounds(plan, region, &low, &high);
        critical->jumps[region] |= outcome_at(&walk, low) == 1 || outcome_at(&walk, high) == 1;
    }
    exact_free(walk.exact);
}

/* What flips where an operation has a step, a corner or a pole. */
static const char *const conditions[OPERATION_COUNT] = {
    [OPERATION_LESS] = "u < v",   [OPERATION_LESS_EQUAL] = "u < v",
    [OPERATION_EQUAL] = "u < v",  [OPERATION_NOT_EQUAL] = "u < v",
    [OPERATION_DIVIDE] = "v < 0", [OPERATION_ABS] = "u < 0",
    [OPERATION_RELU] = "u < 0",   [OPERATION_FMOD] = "2 * abs(fmod(u, v)) < abs(v)"};

static void add_all_flips(Critical *critical, const Problem *problem, const Plan *plan) {
    const Formula *formula = truth_graph(problem->truth);
    g_autoptr(GArray) stops = find_stops(plan, critical->values);
    /* A few seconds of MPFR, which only a huge formula uses up. */
    int64_t budget = 1 << 21;
    for (int i = 0, walks = 0; i < formula->count && walks < MAX_COMPARISONS; i++) {
        const Node *node = &formula->nodes[i];
        const char *text = conditions[node->operation];
        if (!text || !node->varies)
            continue;
        add_flips(critical, problem, plan, stops,
                  condition_on(formula, text, node->operands[0], node->operands[1]), &budget);
        if (node->operation == OPERATION_FMOD && plan->arity == 1)
            mark_jumps(critical, formula, plan, node, &budget);
        walks++;
    }
    add_flips(critical, problem, plan, stops, condition_on(formula, "u < 0", formula->count - 1, 0),
              &budget);
}

void critical_init(Critical *critical, const Problem *problem, const Plan *plan) {
    *critical = (Critical){.values = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                           .pairs = g_array_new(FALSE, FALSE, sizeof(Input))};
    if (plan->coverage == COVER_LISTED || problem->method == METHOD_FIRST)
        return;
    add_ordinal(critical->values, plan->first);
    add_ordinal(critical->values, plan->last);
    for (size_t i = 0; i < problem->parameter_count; i++)
        add_ordinal(critical->values, format_ordinal(plan->format, problem->parameters[i].value));
    const Formula *formula = truth_graph(problem->truth);
    if (!formula)
        return;
    Exact *exact = exact_new(formula, format_find("f64", NULL));
    for (int i = 0; i < formula->count; i++) {
        if (formula->nodes[i].varies)
            continue;
        double value = exact_constant(exact, i).head;
        add_ordinal(critical->values, format_ordinal(plan->format, value));
        add_ordinal(critical->values, format_ordinal(plan->format, -value));
    }
    exact_free(exact);
    add_all_flips(critical, problem, plan);
}

void critical_clear(Critical *critical) {
    g_clear_pointer(&critical->values, g_array_unref);
    g_clear_pointer(&critical->pairs, g_array_unref);
}

/* The values and their neighbours, each once, as inputs of one argument that are in the range. */
static GArray *around(const Plan *plan, const GArray *values, uint64_t reach) {
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    for (guint i = 0; i < values->len; i++)
        inputs_add_around(inputs, g_array_index(values, uint64_t, i), reach);
    Plan single = *plan;
    single.arity = 1;
    inputs_tidy(inputs, &single);
    return inputs;
}

static void add_both_ways(GArray *inputs, uint64_t one, uint64_t other) {
    const Input pairs[] = {{{one, other}}, {{other, one}}};
    g_array_append_vals(inputs, pairs, G_N_ELEMENTS(pairs));
}

/* Code has special cases such as x == 2 && y == 0.5. */
static void pair_constants(GArray *inputs, const Critical *critical, const GArray *values) {
    enum { MAX_PAIRED = 256 }; /* each constant comes with both signs */
    const uint64_t *constants = &g_array_index(values, uint64_t, critical->values->len);
    size_t count = MIN(values->len - critical->values->len, MAX_PAIRED);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            add_both_ways(inputs, constants[i], constants[j]);
}

/* Each value goes with some others of all kinds, and with the formula's. The code's constants
 * follow those in `values`. */
static GArray *pair_up(const Critical *critical, const Plan *plan, const GArray *values) {
    enum { PARTNERS = 12 };
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    g_autoptr(GArray) singles = around(plan, values, 1);
    g_autoptr(GArray) crossed = around(plan, critical->values, 1);
    for (guint i = 0; i < singles->len; i++) {
        uint64_t value = g_array_index(singles, Input, i).at[0];
        add_both_ways(inputs, value, value);
        add_both_ways(inputs, value, format_ordinal(plan->format, 1));
        for (uint64_t j = 1; j <= PARTNERS; j++)
            add_both_ways(inputs, value,
                          plan_partner(plan, value, bits_scramble(value + (j << 40))));
        for (guint j = 0; j < MIN(crossed->len, MAX_CROSSED); j++)
            add_both_ways(inputs, value, g_array_index(crossed, Input, j).at[0]);
    }
    if (values->len > critical->values->len)
        pair_constants(inputs, critical, values);
    for (guint i = 0; i < critical->pairs->len; i++) {
        Input flip = g_array_index(critical->pairs, Input, i);
        for (uint64_t step = 0; step <= UINT64_C(2) * REACH; step++) {
            const Input near[] = {{{flip.at[0] - REACH + step, flip.at[1]}},
                                  {{flip.at[0], flip.at[1] - REACH + step}}};
            g_array_append_vals(inputs, near, G_N_ELEMENTS(near));
        }
    }
    inputs_tidy(inputs, plan);
    return inputs;
}

GArray *critical_inputs(const Critical *critical, const Plan *plan, const GArray *constants) {
    if (critical->values->len == 0)
        return g_array_new(FALSE, FALSE, sizeof(Input));
    g_autoptr(GArray) values = g_array_copy(critical->values);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (guint i = 0; i < constants->len && g_hash_table_size(seen) < MAX_CONSTANTS; i++) {
        uint64_t *constant = &g_array_index(constants, uint64_t, i);
        if (g_hash_table_add(seen, constant)) {
            add_ordinal(values, *constant);
            add_ordinal(values, negated(plan->format, *constant));
        }
    }
    return plan->arity == 1 ? around(plan, values, REACH) : pair_up(critical, plan, values);
}
