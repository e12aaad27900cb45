#include "harness/sweep/tail.h"

#include "harness/sweep/landmarks.h"
#include "reports/results.h"

enum {
    MAX_RESULTS = 8,
    SPREAD = 1024,
    MOST_TO_TAKE_ALL = 1 << 16,
    ALL_COUNTS = (1 << TAIL_COUNTS) - 1
};

/* An input's results in the tail that are not the body's, each with its first place. */
typedef struct {
    size_t count;
    Place places[MAX_RESULTS];
    double results[MAX_RESULTS];
} Others;

bool tail_is_tried(const Kernel *kernel) {
    return kernel->tail_counts[0] > 0 && kernel->op->method > METHOD_FIRST;
}

unsigned tail_counts_for(const Plan *plan, Input input) {
    uint64_t random = bits_scramble(input.at[0] + bits_scramble(input.at[1]));
    return plan->coverage == COVER_LISTED ? ALL_COUNTS : 1U | 2U << random % (TAIL_COUNTS - 1);
}

static void add_other(Others *others, Place place, double result) {
    for (size_t i = 0; i < others->count; i++)
        if (double_bits(result) == double_bits(others->results[i]))
            return;
    if (others->count < MAX_RESULTS) {
        others->places[others->count] = place;
        others->results[others->count++] = result;
    }
}

static bool find_others(Station *station, size_t kernel, Input input, double body, unsigned counts,
                        Others *others, GError **error) {
    const Format *format = station->sweep->plan->format;
    others->count = 0;
    for (size_t i = 0; i < TAIL_COUNTS; i++) {
        size_t copies = station->sweep->kernels[kernel]->tail_counts[i];
        if (!(counts >> i & 1))
            continue;
        const void *outputs = station_evaluate_tail(station, kernel, input, copies, error);
        if (!outputs)
            return false;
        for (size_t index = 0; index < copies; index++) {
            if (index > 0 && format_bits_at(format, outputs, index) ==
                                 format_bits_at(format, outputs, index - 1))
                continue;
            double result = format_value_at(format, outputs, index);
            if (double_bits(result) != double_bits(body))
                add_other(others, (Place){copies, index}, result);
        }
    }
    return true;
}

/* A fault is worse than any error. */
static double badness(const Point *point) {
    if (point->fault != FAULT_NONE)
        return DBL_MAX;
    return isnan(point->error) ? 0 : point->error;
}

static bool examine_others(Station *station, size_t kernel, Input input, const Others *others,
                           Fault sought, Tally *tally, Point *worst, GError **error) {
    for (size_t i = 0; i < others->count; i++) {
        Point point;
        if (!station_examine(station, kernel, input, others->places[i], tally, &point, error))
            return false;
        if (i == 0 || badness(&point) > badness(worst) ||
            (sought != FAULT_NONE && point.fault == sought))
            *worst = point;
    }
    return true;
}

bool tail_examine(Station *station, size_t kernel, Input input, Fault sought, Point *worst,
                  bool *found, GError **error) {
    *found = false;
    if (!tail_is_tried(station->sweep->kernels[kernel]))
        return true;
    const void *body = station_evaluate(station, kernel, &input, 1, error);
    Others others;
    if (!body ||
        !find_others(station, kernel, input, format_value_at(station->sweep->plan->format, body, 0),
                     ALL_COUNTS, &others, error))
        return false;
    *found = others.count > 0;
    return examine_others(station, kernel, input, &others, sought, NULL, worst, error);
}

static void add_spread(GArray *inputs, const Plan *plan, double low, double high) {
    uint64_t first = MAX(plan->first, format_ordinal(plan->format, low));
    uint64_t last = MIN(plan->last, format_ordinal(plan->format, high));
    Input some[SPREAD];
    if (first > last)
        return;
    plan_spread(plan, first, last, plan->seed, some, SPREAD);
    g_array_append_vals(inputs, some, SPREAD);
}

bool tail_takes_all(const Plan *plan) {
    return plan->coverage == COVER_LISTED ||
           (plan->coverage == COVER_ALL && plan->arity == 1 && plan->cells <= MOST_TO_TAKE_ALL);
}

GArray *tail_inputs(const Op *op, const Plan *plan) {
    if (plan->coverage == COVER_LISTED)
        return g_array_copy(plan->landmarks);
    GArray *inputs = landmarks_special(op);
    for (uint64_t i = 0; tail_takes_all(plan) && i < plan->cells; i++)
        inputs_add_around(inputs, plan->first + i, 0);
    add_spread(inputs, plan, -INFINITY, INFINITY);
    add_spread(inputs, plan, -256, -0x1p-8);
    add_spread(inputs, plan, 0x1p-8, 256);
    inputs_tidy(inputs, plan);
    return inputs;
}

/* Those that depend on the formula and the code, thinned out evenly. */
static GArray *further_inputs(const Sweep *sweep, size_t kernel) {
    g_autoptr(GArray) critical =
        critical_inputs(sweep->critical, sweep->plan, sweep->kernels[kernel]->constants);
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    const GArray *sources[] = {critical, sweep->plan->landmarks};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        for (guint j = 0; j < sources[i]->len; j += sources[i]->len / (2 * SPREAD) + 1)
            g_array_append_val(inputs, g_array_index(sources[i], Input, j));
    inputs_tidy(inputs, sweep->plan);
    return inputs;
}

enum { LEADS = 16 };

typedef struct {
    Station *station;
    size_t kernel;
    Tally *tally;
    double largest_loss;
    /* The inputs with the largest errors in the tail, and no fault. */
    Input leads[LEADS];
    double errors[LEADS];
} Search;

static void offer_lead(Search *search, Input input, const Point *point) {
    size_t least = 0;
    for (size_t i = 0; i < LEADS; i++) {
        if (search->errors[i] > 0 && input_compare(&input, &search->leads[i]) == 0)
            return;
        if (search->errors[i] < search->errors[least])
            least = i;
    }
    if (point->fault == FAULT_NONE && point->error > search->errors[least]) {
        search->leads[least] = input;
        search->errors[least] = point->error;
    }
}

static void count_difference(Search *search, Input input, const Others *others, const Point *body,
                             const Point *worst) {
    Tail *tail = &search->tally->tail;
    tail->differing++;
    for (size_t i = 0; i < others->count; i++)
        tail->digest += bits_scramble(bits_scramble(input.at[0] ^ bits_scramble(~input.at[1])) ^
                                      double_bits(others->results[i]));
    double loss = badness(worst) - badness(body);
    tail->worse += loss > 0;
    if (loss > search->largest_loss) {
        search->largest_loss = loss;
        tail->example = (Case){input, worst->got, worst->want};
    }
    if (worst->fault == FAULT_NONE)
        tail->largest_loss = MAX(tail->largest_loss, loss);
}

static bool try_input(Search *search, Input input, double body_result, bool counted,
                      GError **error) {
    Station *station = search->station;
    Others others;
    Point body;
    Point worst;
    if (!find_others(station, search->kernel, input, body_result,
                     tail_counts_for(station->sweep->plan, input), &others, error))
        return false;
    search->tally->tail.inputs += counted;
    if (others.count == 0)
        return true;
    if (!examine_others(station, search->kernel, input, &others, FAULT_NONE, search->tally, &worst,
                        error) ||
        (counted && !station_examine(station, search->kernel, input, IN_BODY, NULL, &body, error)))
        return false;
    offer_lead(search, input, &worst);
    if (counted)
        count_difference(search, input, &others, &body, &worst);
    return true;
}

static bool try_inputs(Search *search, const GArray *inputs, bool counted, GError **error) {
    const Sweep *sweep = search->station->sweep;
    for (size_t first = 0; first < inputs->len; first += PROBE_SIZE) {
        const Input *some = &g_array_index(inputs, Input, first);
        size_t count = MIN(inputs->len - first, PROBE_SIZE);
        const void *outputs = station_evaluate(search->station, search->kernel, some, count, error);
        if (!outputs)
            return false;
        double bodies[PROBE_SIZE];
        format_widen(sweep->plan->format, outputs, bodies, count);
        for (size_t i = 0; i < count; i++) {
            if (!try_input(search, some[i], bodies[i], counted, error))
                return false;
            if (sweep->progress)
                sweep->progress(1);
        }
    }
    return true;
}

/* Tries inputs at random distances from the leads, from some binades down to a small part of one.
 */
static bool follow_leads(Search *search, GError **error) {
    enum { ROUNDS = 24, PER_LEAD = 32 };
    const Plan *plan = search->station->sweep->plan;
    uint64_t draws = plan->seed << 32;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(Input));
        for (size_t i = 0; i < (size_t)LEADS * PER_LEAD; i++) {
            Input input = search->leads[i % LEADS];
            for (int argument = 0; argument < plan->arity; argument++) {
                uint64_t reach = UINT64_C(4) << (plan->format->precision - 1 -
                                                 (int)(bits_scramble(++draws) % 8));
                input.at[argument] += random_below(bits_scramble(++draws), 2 * reach) - reach;
            }
            if (search->errors[i % LEADS] > 0)
                g_array_append_val(inputs, input);
        }
        inputs_tidy(inputs, plan);
        if (!try_inputs(search, inputs, false, error))
            return false;
    }
    return true;
}

bool tail_search(Station *station, size_t kernel, Tally *tally, GError **error) {
    if (!tail_is_tried(station->sweep->kernels[kernel]))
        return true;
    g_autoptr(GArray) counted = tail_inputs(station->sweep->op, station->sweep->plan);
    Search search = {.station = station, .kernel = kernel, .tally = tally};
    if (!try_inputs(&search, counted, true, error))
        return false;
    if (tail_takes_all(station->sweep->plan))
        return true;
    g_autoptr(GArray) further = further_inputs(station->sweep, kernel);
    return try_inputs(&search, further, false, error) && follow_leads(&search, error);
}
