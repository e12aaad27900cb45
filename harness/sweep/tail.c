#include "harness/sweep/tail.h"

#include "harness/inputs/tail_inputs.h"
#include "harness/judge/integers.h"

enum {
    MAX_RESULTS = 8,

    ALL_COUNTS = (1 << TAIL_COUNTS) - 1
};

/* An input's results in the tail that are not the body's, each with its first place. */
typedef struct {
    size_t count;
    TailPlace places[MAX_RESULTS];
    Number results[MAX_RESULTS];
} TailResults;

static bool tail_is_tried(const Kernel *kernel) {
    return kernel->tail_counts[0] > 0 && kernel->problem->method > METHOD_FIRST;
}

/* The counts at which to launch an input, as a bit for each of a kernel's tail_counts. A listed
 * input gets them all, and any other the first and one more. */
static unsigned tail_counts_for(const Plan *plan, Input input) {
    uint64_t random = bits_scramble(input.at[0] + bits_scramble(input.at[1]));
    return plan->coverage == COVER_LISTED ? ALL_COUNTS : 1U | 2U << random % (TAIL_COUNTS - 1);
}

/* All NaNs are one to the judge, so the bits tell results apart. */
static bool are_same(Number a, Number b) {
    return a.ordinal == b.ordinal;
}

static void add_other(TailResults *others, TailPlace place, Number result) {
    for (size_t i = 0; i < others->count; i++)
        if (are_same(result, others->results[i]))
            return;
    if (others->count < MAX_RESULTS) {
        others->places[others->count] = place;
        others->results[others->count++] = result;
    }
}

static bool find_others(SweepThread *thread, size_t kernel, Input input, Number body,
                        unsigned counts, TailResults *others, GError **error) {
    const Format *format = thread->judge.output;
    others->count = 0;
    for (size_t i = 0; i < TAIL_COUNTS; i++) {
        size_t copies = thread->sweep->kernels[kernel]->tail_counts[i];
        if (!(counts >> i & 1))
            continue;
        const void *outputs = thread_evaluate_tail(thread, kernel, input, copies, error);
        if (!outputs)
            return false;
        for (size_t index = 0; index < copies; index++) {
            if (index > 0 && format_bits_at(format, outputs, index) ==
                                 format_bits_at(format, outputs, index - 1))
                continue;
            Number result = judge_output(&thread->judge, outputs, index);
            if (!are_same(result, body))
                add_other(others, (TailPlace){copies, index}, result);
        }
    }
    return true;
}

/* A fault is worse than any error. */
static long double badness(const Examination *point) {
    if (point->fault != FAULT_NONE)
        return DBL_MAX;
    return isnan(point->error) ? 0 : point->error;
}

static bool examine_others(SweepThread *thread, size_t kernel, Input input,
                           const TailResults *others, FaultKind sought, Tally *tally,
                           Examination *worst, GError **error) {
    for (size_t i = 0; i < others->count; i++) {
        Examination point;
        if (!thread_examine(thread, kernel, input, others->places[i], tally, &point, error))
            return false;
        if (i == 0 || badness(&point) > badness(worst) ||
            (sought != FAULT_NONE && point.fault == sought))
            *worst = point;
    }
    return true;
}

bool tail_examine(SweepThread *thread, size_t kernel, Input input, FaultKind sought,
                  Examination *worst, bool *found, GError **error) {
    *found = false;
    if (!tail_is_tried(thread->sweep->kernels[kernel]))
        return true;
    const void *body = thread_evaluate(thread, kernel, &input, 1, error);
    TailResults others;
    if (!body || !find_others(thread, kernel, input, judge_output(&thread->judge, body, 0),
                              ALL_COUNTS, &others, error))
        return false;
    *found = others.count > 0;
    return examine_others(thread, kernel, input, &others, sought, NULL, worst, error);
}

/* Those that depend on the formula and the code, thinned out evenly. */
static GArray *further_inputs(const SweepThread *thread, size_t kernel) {
    const Sweep *sweep = thread->sweep;
    g_autoptr(GArray) critical =
        critical_inputs(thread->critical, sweep->plan, sweep->kernels[kernel]->constants);
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    const GArray *sources[] = {critical, sweep->plan->landmarks};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        for (guint j = 0; j < sources[i]->len; j += sources[i]->len / (2 * TAIL_SPREAD) + 1)
            g_array_append_val(inputs, g_array_index(sources[i], Input, j));
    inputs_tidy(inputs, sweep->plan);
    return inputs;
}

enum { LEADS = 16 };

typedef struct {
    SweepThread *thread;
    size_t kernel;
    Tally *tally;
    double largest_loss;
    /* The inputs with the largest errors in the tail, and no fault. */
    Input leads[LEADS];
    double errors[LEADS];
} TailSearch;

static void offer_lead(TailSearch *search, Input input, const Examination *point) {
    size_t least = 0;
    for (size_t i = 0; i < LEADS; i++) {
        if (search->errors[i] > 0 && input_compare(&input, &search->leads[i]) == 0)
            return;
        if (search->errors[i] < search->errors[least])
            least = i;
    }
    if (point->fault == FAULT_NONE && (double)point->error > search->errors[least]) {
        search->leads[least] = input;
        search->errors[least] = (double)point->error;
    }
}

static void count_difference(TailSearch *search, Input input, const TailResults *others,
                             const Examination *body, const Examination *worst) {
    TailTally *tail = &search->tally->tail;
    tail->differing++;
    if (!sweep_is_of_floats(search->thread->sweep)) {
        tail->worse += worst->error > body->error;
        tail->digest += integers_hash(input, ~worst->got.ordinal);
        return;
    }
    for (size_t i = 0; i < others->count; i++)
        tail->digest += bits_scramble(bits_scramble(input.at[0] ^ bits_scramble(~input.at[1])) ^
                                      double_bits(others->results[i].real));
    double loss = (double)badness(worst) - (double)badness(body);
    tail->worse += loss > 0;
    if (loss > search->largest_loss) {
        search->largest_loss = loss;
        tail->example = (Witness){input, worst->got, worst->want};
    }
    if (worst->fault == FAULT_NONE)
        tail->largest_loss = MAX(tail->largest_loss, loss);
}

static bool try_input(TailSearch *search, Input input, Number body_result, bool counted,
                      GError **error) {
    SweepThread *thread = search->thread;
    TailResults others;
    Examination body;
    Examination worst;
    if (!find_others(thread, search->kernel, input, body_result,
                     tail_counts_for(thread->sweep->plan, input), &others, error))
        return false;
    search->tally->tail.inputs += counted;
    if (others.count == 0)
        return true;
    if (!examine_others(thread, search->kernel, input, &others, FAULT_NONE, search->tally, &worst,
                        error) ||
        (counted && !thread_examine(thread, search->kernel, input, IN_BODY, NULL, &body, error)))
        return false;
    offer_lead(search, input, &worst);
    if (counted)
        count_difference(search, input, &others, &body, &worst);
    return true;
}

static bool try_inputs(TailSearch *search, const GArray *inputs, bool counted, GError **error) {
    const Sweep *sweep = search->thread->sweep;
    for (size_t first = 0; first < inputs->len; first += PROBE_SIZE) {
        const Input *some = &g_array_index(inputs, Input, first);
        size_t count = MIN(inputs->len - first, PROBE_SIZE);
        const void *outputs = thread_evaluate(search->thread, search->kernel, some, count, error);
        if (!outputs)
            return false;
        Number bodies[PROBE_SIZE];
        for (size_t i = 0; i < count; i++)
            bodies[i] = judge_output(&search->thread->judge, outputs, i);
        /* No search looks for the worst integer, so the body's results here are worth having. */
        InputProbe probe = {search->kernel,  some,          count, search->tally,
                            INPUTS_SEARCHED, SECTION_SEARCH};
        if (!sweep_is_of_floats(sweep) && !thread_probe(search->thread, probe, error))
            return false;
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
static bool follow_leads(TailSearch *search, GError **error) {
    enum { ROUNDS = 24, PER_LEAD = 32 };
    const Plan *plan = search->thread->sweep->plan;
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

bool tail_search(SweepThread *thread, size_t kernel, Tally *tally, GError **error) {
    if (!tail_is_tried(thread->sweep->kernels[kernel]))
        return true;
    g_autoptr(GArray) counted = tail_inputs(thread->sweep->problem, thread->sweep->plan);
    TailSearch search = {.thread = thread, .kernel = kernel, .tally = tally};
    if (!try_inputs(&search, counted, true, error))
        return false;
    if (tail_takes_all(thread->sweep->plan) || !sweep_is_of_floats(thread->sweep))
        return true;
    g_autoptr(GArray) further = further_inputs(thread, kernel);
    return try_inputs(&search, further, false, error) && follow_leads(&search, error);
}
