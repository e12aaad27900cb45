#include "harness/sweep/tail.h"

#include "harness/sweep/landmarks.h"
#include "reports/results.h"

enum { MAX_RESULTS = 8, SPREAD = 1024 };

/* An input's results in the tail that are not the body's, each with its first place. */
typedef struct {
    size_t count;
    size_t places[MAX_RESULTS];
    double results[MAX_RESULTS];
} Others;

static double result_at(const Format *format, const void *outputs, size_t index) {
    double result = 0;
    format_widen(format, (const char *)outputs + index * format->size, &result, 1);
    return result;
}

static bool has_tail(const Station *station, size_t kernel) {
    return station->sweep->kernels[kernel]->tail_count > 0 &&
           station->sweep->op->method > METHOD_FIRST;
}

static bool find_others(Station *station, size_t kernel, Input input, double body, Others *others,
                        GError **error) {
    const void *outputs = station_evaluate_tail(station, kernel, input, error);
    others->count = 0;
    for (size_t place = 0; outputs && place < station->sweep->kernels[kernel]->tail_count;
         place++) {
        double result = result_at(station->sweep->plan->format, outputs, place);
        bool known = double_bits(result) == double_bits(body);
        for (size_t i = 0; i < others->count; i++)
            known |= double_bits(result) == double_bits(others->results[i]);
        if (!known && others->count < MAX_RESULTS) {
            others->places[others->count] = place;
            others->results[others->count++] = result;
        }
    }
    return outputs != NULL;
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
    if (!has_tail(station, kernel))
        return true;
    const void *body = station_evaluate(station, kernel, &input, 1, error);
    Others others;
    if (!body || !find_others(station, kernel, input,
                              result_at(station->sweep->plan->format, body, 0), &others, error))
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

GArray *tail_inputs(const Op *op, const Plan *plan) {
    if (plan->coverage == COVER_LISTED)
        return g_array_copy(plan->landmarks);
    GArray *inputs = landmarks_special(op);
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
    for (size_t i = 0; plan_is_sample(sweep->plan) && i < G_N_ELEMENTS(sources); i++)
        for (guint j = 0; j < sources[i]->len; j += sources[i]->len / (2 * SPREAD) + 1)
            g_array_append_val(inputs, g_array_index(sources[i], Input, j));
    inputs_tidy(inputs, sweep->plan);
    return inputs;
}

typedef struct {
    Station *station;
    size_t kernel;
    Tally *tally;
    double largest_loss;
} Search;

static bool try_input(Search *search, Input input, double body_result, bool counted,
                      GError **error) {
    Others others;
    Point body;
    Point worst;
    if (!find_others(search->station, search->kernel, input, body_result, &others, error))
        return false;
    Tail *tail = &search->tally->tail;
    tail->inputs += counted;
    if (others.count == 0)
        return true;
    if (!station_examine(search->station, search->kernel, input, IN_BODY, NULL, &body, error) ||
        !examine_others(search->station, search->kernel, input, &others, FAULT_NONE, search->tally,
                        &worst, error))
        return false;
    if (!counted)
        return true;
    tail->differing++;
    for (size_t i = 0; i < others.count; i++)
        tail->digest += bits_scramble(bits_scramble(input.at[0] ^ bits_scramble(~input.at[1])) ^
                                      double_bits(others.results[i]));
    double loss = badness(&worst) - badness(&body);
    tail->worse += loss > 0;
    if (loss > search->largest_loss) {
        search->largest_loss = loss;
        tail->example = (Case){input, worst.got, worst.want};
    }
    if (worst.fault == FAULT_NONE)
        tail->largest_loss = MAX(tail->largest_loss, loss);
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

bool tail_search(Station *station, size_t kernel, Tally *tally, GError **error) {
    if (!has_tail(station, kernel))
        return true;
    g_autoptr(GArray) counted = tail_inputs(station->sweep->op, station->sweep->plan);
    g_autoptr(GArray) further = further_inputs(station->sweep, kernel);
    Search search = {station, kernel, tally, 0};
    return try_inputs(&search, counted, true, error) && try_inputs(&search, further, false, error);
}
