#include "harness/sweep/search.h"

enum { SURVEYS = 32, BEAM = 64, STARTING_REGIONS = 8, STARTING_ROUNDS = 8, MAX_ROUNDS = 200 };

typedef struct {
    Input input;
    double error;
} Member;

typedef struct {
    const Plan *plan;
    uint64_t draws;
    Member members[BEAM + PROBE_SIZE]; /* the beam, best first, and then room for a round */
    size_t size;
} Search;

static uint64_t draw(Search *search) {
    return bits_scramble(++search->draws ^ bits_scramble(search->plan->seed));
}

/* The ordinals from `low` to `high` that the plan has. If there are none, all that it has. */
static uint64_t draw_between(Search *search, uint64_t low, uint64_t high) {
    const Plan *plan = search->plan;
    bool overlaps = low <= plan->last && high >= plan->first;
    low = overlaps ? MAX(low, plan->first) : plan->first;
    high = overlaps ? MIN(high, plan->last) : plan->last;
    return low + random_below(draw(search), high - low + 1);
}

static uint64_t draw_near(Search *search, uint64_t centre) {
    /* Most steps are wide, since a function's error changes its size slowly but its value at once.
     */
    int precision = search->plan->format->precision;
    uint64_t random = draw(search);
    uint64_t narrowing =
        random_below(random, (uint64_t)(random % 4 ? MIN(precision, 12) : precision));
    uint64_t reach = UINT64_C(2) << ((uint64_t)precision - narrowing);
    return draw_between(search, centre - MIN(centre, reach), centre + MIN(~centre, reach));
}

static void find_starting_regions(const Tally *tally, size_t *chosen) {
    g_autofree bool *taken = g_new0(bool, tally->region_count);
    for (size_t i = 0; i < STARTING_REGIONS; i++) {
        chosen[i] = chosen[0] * (i > 0);
        double best = 0;
        for (size_t region = 0; region + 1 < tally->region_count; region++) {
            if (!taken[region] && tally->regions[region].max_error > best) {
                best = tally->regions[region].max_error;
                chosen[i] = region;
            }
        }
        taken[chosen[i]] = true;
    }
}

static Input draw_start(Search *search, const Op *op, const size_t *regions, size_t index) {
    const Plan *plan = search->plan;
    uint64_t low = 0;
    uint64_t high = 0;
    plan_region_bounds(plan, regions[index / 2 % STARTING_REGIONS], &low, &high);
    if (index % 2) {
        low = op_typical(op, draw(search));
        high = low + 0xff;
    }
    uint64_t x = draw_between(search, low, high);
    return (Input){{x, plan->arity == 2 ? plan_partner(plan, x, draw(search)) : 0}};
}

static int compare_members(const void *a, const void *b) {
    const Member *first = a;
    const Member *second = b;
    return first->error != second->error
               ? (first->error < second->error) - (first->error > second->error)
               : input_compare(&first->input, &second->input);
}

static void keep_best(Search *search, const Input *inputs, const double *errors) {
    double threshold = search->size == BEAM ? search->members[BEAM - 1].error : 0;
    for (size_t i = 0; i < PROBE_SIZE; i++)
        if (errors[i] > threshold)
            search->members[search->size++] = (Member){inputs[i], errors[i]};
    qsort(search->members, search->size, sizeof(Member), compare_members);
    size_t kept = 0;
    for (size_t i = 0; i < search->size && kept < BEAM; i++)
        if (kept == 0 || compare_members(&search->members[i], &search->members[kept - 1]) != 0)
            search->members[kept++] = search->members[i];
    search->size = kept;
}

static void add_known(const Search *search, const Op *op, const Case *worst, Input *inputs) {
    if (worst)
        inputs[0] = worst->input;
    for (guint i = 0; i < MIN(op->hard->len, BEAM); i++)
        if (plan_contains(search->plan, g_array_index(op->hard, Input, i)))
            inputs[i + 1] = g_array_index(op->hard, Input, i);
}

/* The kernel's entry must be set up to put what is sought into `errors`. `worst` may be null. */
static bool follow_beam(Station *station, Probe probe, const double *errors, const Case *worst,
                        GError **error) {
    const Sweep *sweep = station->sweep;
    g_autofree Search *search = g_new0(Search, 1);
    search->plan = sweep->plan;
    size_t regions[STARTING_REGIONS] = {0};
    find_starting_regions(probe.tally, regions);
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
        for (size_t i = 0; i < PROBE_SIZE; i++) {
            inputs[i] = starting ? draw_start(search, sweep->op, regions, i)
                                 : search->members[i % search->size].input;
            for (int argument = 0; !starting && argument < sweep->op->arity; argument++)
                inputs[i].at[argument] = draw_near(search, inputs[i].at[argument]);
        }
        if (round == 0)
            add_known(search, sweep->op, worst, inputs);
        qsort(inputs, PROBE_SIZE, sizeof(Input), input_compare);
        probing = station_probe(station, probe, error) != NULL;
        if (probing)
            keep_best(search, inputs, errors);
    }
    return probing;
}

bool search_worst(Station *station, size_t kernel, Tally *tally, GError **error) {
    const Plan *plan = station->sweep->plan;
    Tally own;
    tally_init(&own, plan);
    bool going = true;
    for (uint64_t round = 0; going && round < CLAMP(plan->cells / PROBE_SIZE / 8, 1, SURVEYS);
         round++)
        going = station_survey(station, kernel, plan->seed * SURVEYS + round, &own, error);
    double errors[PROBE_SIZE];
    const Worst *worst = &own.worst[METRIC_ULP_NORMAL];
    Probe probe = {.kernel = kernel, .tally = &own, .use = INPUTS_SEARCHED};
    station->entries[kernel].errors = errors;
    going = going && follow_beam(station, probe, errors, worst->found ? &worst->at : NULL, error);
    station->entries[kernel].errors = NULL;
    tally_merge(tally, &own, plan, station->judge.reference);
    tally_clear(&own);
    return going;
}

bool search_breach(Station *station, size_t kernel, Tally *tally, GError **error) {
    Entry *entry = &station->entries[kernel];
    double shares[PROBE_SIZE];
    bool going = true;
    for (size_t i = 0; going && i < station->sweep->policy->tolerance_count; i++) {
        const Usage *usage = &tally->breaches[i].overall;
        /* Where precise fails nowhere, a tolerance's second form is the same as its first. */
        bool repeats = i >= STATED_TOLERANCES &&
                       tally->breaches[i - STATED_TOLERANCES].overall.share == usage->share;
        if (usage->share < NEAR_LIMIT || usage->share > 1 || repeats ||
            !policy_needs_proof(station->sweep->policy, i, station->sweep->op))
            continue;
        Case worst = usage->worst;
        entry->shares = shares;
        entry->watched = i;
        going = follow_beam(station, (Probe){.kernel = kernel, .tally = tally, .use = INPUTS_HELD},
                            shares, &worst, error);
        entry->shares = NULL;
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

bool search_critical(Station *station, size_t kernel, Tally *tally, GError **error) {
    const Sweep *sweep = station->sweep;
    const Plan *plan = sweep->plan;
    g_autoptr(GArray) inputs =
        critical_inputs(sweep->critical, plan, sweep->kernels[kernel]->constants);
    for (size_t first = 0, count = 0; first < inputs->len; first += count) {
        const Input *some = &g_array_index(inputs, Input, first);
        count = count_together(plan, some, inputs->len - first);
        uint32_t section = plan->arity == 1 ? plan_section(plan, some->at[0]) : SECTION_SEARCH;
        if (plan_owns(plan, section) &&
            !station_probe(station, (Probe){kernel, some, count, tally, INPUTS_CRITICAL, section},
                           error))
            return false;
    }
    return true;
}
