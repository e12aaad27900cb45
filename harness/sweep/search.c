#include "harness/sweep/search.h"

enum { SURVEYS = 32, BEAM = 64, STARTING_REGIONS = 8, STARTING_ROUNDS = 8, MAX_ROUNDS = 200 };

typedef struct {
    Input input;
    double error;
} BeamMember;

typedef struct {
    const Plan *plan;
    uint64_t draws;
    BeamMember members[BEAM + PROBE_SIZE]; /* the beam, best first, and then room for a round */
    size_t size;
} Beam;

static uint64_t draw(Beam *search) {
    return bits_scramble(++search->draws ^ bits_scramble(search->plan->seed));
}

/* The ordinals from `low` to `high` that the plan has. If there are none, all that it has. */
static uint64_t draw_between(Beam *search, uint64_t low, uint64_t high) {
    const Plan *plan = search->plan;
    bool overlaps = low <= plan->last && high >= plan->first;
    low = overlaps ? MAX(low, plan->first) : plan->first;
    high = overlaps ? MIN(high, plan->last) : plan->last;
    return low + random_below(draw(search), high - low + 1);
}

static uint64_t draw_near(Beam *search, uint64_t centre) {
    /* Most steps are wide, since a function's error changes its size slowly but its value at once.
     */
    int precision = search->plan->format->precision;
    uint64_t random = draw(search);
    uint64_t narrowing =
        random_below(random, (uint64_t)(random % 4 ? MIN(precision, 12) : precision));
    uint64_t reach = UINT64_C(2) << ((uint64_t)precision - narrowing);
    return draw_between(search, centre - MIN(centre, reach), centre + MIN(~centre, reach));
}

static void find_starting_regions(const Plan *plan, const Tally *tally, size_t *chosen) {
    g_autofree bool *taken = g_new0(bool, plan_region_count(plan));
    for (size_t i = 0; i < STARTING_REGIONS; i++) {
        chosen[i] = chosen[0] * (i > 0);
        double best = 0;
        for (size_t region = 0; region + 1 < plan_region_count(plan); region++) {
            if (!taken[region] && tally->regions[region].max_error > best) {
                best = tally->regions[region].max_error;
                chosen[i] = region;
            }
        }
        taken[chosen[i]] = true;
    }
}

static Input draw_start(Beam *search, const Problem *problem, const size_t *regions, size_t index) {
    const Plan *plan = search->plan;
    uint64_t low = 0;
    uint64_t high = 0;
    plan_region_bounds(plan, regions[index / 2 % STARTING_REGIONS], &low, &high);
    if (index % 2) {
        low = problem_typical(problem, draw(search));
        high = low + 0xff;
    }
    uint64_t x = draw_between(search, low, high);
    return (Input){{x, plan->arity == 2 ? plan_partner(plan, x, draw(search)) : 0}};
}

static Input draw_follower(Beam *search, size_t index) {
    Input input = search->members[index % search->size].input;
    for (int argument = 0; argument < search->plan->arity; argument++)
        input.at[argument] = draw_near(search, input.at[argument]);
    return input;
}

static int compare_members(const void *a, const void *b) {
    const BeamMember *first = a;
    const BeamMember *second = b;
    return first->error != second->error
               ? (first->error < second->error) - (first->error > second->error)
               : input_compare(&first->input, &second->input);
}

static void keep_best(Beam *search, const Input *inputs, const double *errors) {
    double threshold = search->size == BEAM ? search->members[BEAM - 1].error : 0;
    for (size_t i = 0; i < PROBE_SIZE; i++)
        if (errors[i] > threshold)
            search->members[search->size++] = (BeamMember){inputs[i], errors[i]};
    qsort(search->members, search->size, sizeof(BeamMember), compare_members);
    size_t kept = 0;
    for (size_t i = 0; i < search->size && kept < BEAM; i++)
        if (kept == 0 || compare_members(&search->members[i], &search->members[kept - 1]) != 0)
            search->members[kept++] = search->members[i];
    search->size = kept;
}

static void add_known(const Beam *search, const Problem *problem, const Witness *worst,
                      Input *inputs) {
    if (worst)
        inputs[0] = worst->input;
    for (size_t i = 0; i < MIN(problem->hard.count, BEAM); i++)
        if (plan_contains(search->plan, problem->hard.at[i]))
            inputs[i + 1] = problem->hard.at[i];
}

/* The kernel's evaluation must be set up to put what is sought into `errors`. `worst` may be null.
 */
static bool follow_beam(SweepThread *thread, InputProbe probe, const double *errors,
                        const Witness *worst, GError **error) {
    const Sweep *sweep = thread->sweep;
    g_autofree Beam *search = g_new0(Beam, 1);
    search->plan = sweep->plan;
    size_t regions[STARTING_REGIONS] = {0};
    find_starting_regions(sweep->plan, probe.tally, regions);
    Input inputs[PROBE_SIZE];
    probe.inputs = inputs;
    probe.count = PROBE_SIZE;
    probe.section = SECTION_SEARCH;
    /* The effort follows the sample's size. Results that are all correctly rounded need little. */
    uint64_t rounds = CLAMP(sweep->plan->cells / PROBE_SIZE / 2, STARTING_ROUNDS + 1, MAX_ROUNDS);
    bool probing = true;
    for (uint64_t round = 0; probing && round < rounds; round++) {
        bool starting = round < STARTING_ROUNDS;
        if (!starting && (search->size == 0 || search->members[0].error <= 0.5))
            break;
        for (size_t i = 0; i < PROBE_SIZE; i++)
            inputs[i] = starting ? draw_start(search, sweep->problem, regions, i)
                                 : draw_follower(search, i);
        if (round == 0)
            add_known(search, sweep->problem, worst, inputs);
        qsort(inputs, PROBE_SIZE, sizeof(Input), input_compare);
        probing = thread_probe(thread, probe, error) != NULL;
        if (probing)
            keep_best(search, inputs, errors);
    }
    return probing;
}

bool search_worst(SweepThread *thread, size_t kernel, Tally *tally, GError **error) {
    const Plan *plan = thread->sweep->plan;
    g_autoptr(Tally) own = tally_new();
    bool going = true;
    for (uint64_t round = 0; going && round < CLAMP(plan->cells / PROBE_SIZE / 8, 1, SURVEYS);
         round++)
        going = thread_survey(thread, kernel, plan->seed * SURVEYS + round, own, error);
    double errors[PROBE_SIZE];
    const Worst *worst = &own->worst[METRIC_ULP_NORMAL];
    InputProbe probe = {.kernel = kernel, .tally = own, .use = INPUTS_SEARCHED};
    thread->kernels[kernel].evaluation.errors = errors;
    going = going && follow_beam(thread, probe, errors, worst->found ? &worst->at : NULL, error);
    thread->kernels[kernel].evaluation.errors = NULL;
    tally_merge(tally, own, plan, thread->judge.reference);

    return going;
}

bool search_breach(SweepThread *thread, size_t kernel, Tally *tally, GError **error) {
    Evaluation *evaluation = &thread->kernels[kernel].evaluation;
    double shares[PROBE_SIZE];
    bool going = true;
    for (size_t i = 0; going && i < thread->sweep->policy->tolerance_count; i++) {
        const ShareTally *usage = &tally->tolerances[i].overall;
        /* Where precise fails nowhere, a tolerance's second form is the same as its first. */
        bool repeats = i >= STATED_TOLERANCES &&
                       tally->tolerances[i - STATED_TOLERANCES].overall.share == usage->share;
        if (usage->share < NEAR_LIMIT || usage->share > 1 || repeats ||
            !policy_needs_proof(thread->sweep->policy, i, thread->sweep->problem))
            continue;
        Witness worst = usage->worst;
        evaluation->shares = shares;
        evaluation->watched = i;
        going = follow_beam(thread,
                            (InputProbe){.kernel = kernel, .tally = tally, .use = INPUTS_CHECKED},
                            shares, &worst, error);
        evaluation->shares = NULL;
    }
    return going;
}

/* Neighbours are judged together, so that a fault among them gets its range. Pairs have no ranges
 * that could go wrong. */
static size_t count_together(const Plan *plan, const Input *inputs, size_t left) {
    size_t count = 1;
    while (count < MIN(left, PROBE_SIZE) &&
           (plan->arity == 2 || inputs[count].at[0] == inputs[count - 1].at[0] + 1))
        count++;
    return count;
}

bool search_critical(SweepThread *thread, size_t kernel, Tally *tally, GError **error) {
    const Sweep *sweep = thread->sweep;
    const Plan *plan = sweep->plan;
    g_autoptr(GArray) inputs =
        critical_inputs(thread->critical, plan, sweep->kernels[kernel]->constants);
    for (size_t first = 0, count = 0; first < inputs->len; first += count) {
        const Input *some = &g_array_index(inputs, Input, first);
        count = count_together(plan, some, inputs->len - first);
        uint32_t section = plan->arity == 1 ? plan_section(plan, some->at[0]) : SECTION_SEARCH;
        if (plan_owns(plan, section) &&
            !thread_probe(
                thread, (InputProbe){kernel, some, count, tally, INPUTS_CRITICAL, section}, error))
            return false;
    }
    return true;
}
