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

static void add_known(const Search *search, const Op *op, const Tally *tally, Input *inputs) {
    if (tally->worst[METRIC_ULP_NORMAL].found)
        inputs[0] = tally->worst[METRIC_ULP_NORMAL].at.input;
    for (guint i = 0; i < MIN(op->hard->len, BEAM); i++)
        if (plan_contains(search->plan, g_array_index(op->hard, Input, i)))
            inputs[i + 1] = g_array_index(op->hard, Input, i);
}

static bool follow_beam(Station *station, size_t kernel, Tally *tally, GError **error) {
    const Sweep *sweep = station->sweep;
    g_autofree Search *search = g_new0(Search, 1);
    search->plan = sweep->plan;
    size_t regions[STARTING_REGIONS] = {0};
    find_starting_regions(tally, regions);
    Input inputs[PROBE_SIZE];
    double errors[PROBE_SIZE];
    /* The effort follows the sample's size. Results that are all correctly rounded need little. */
    uint64_t rounds = CLAMP(sweep->plan->cells / PROBE_SIZE / 2, STARTING_ROUNDS + 1, MAX_ROUNDS);
    bool probing = true;
    station->entries[kernel].errors = errors;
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
            add_known(search, sweep->op, tally, inputs);
        qsort(inputs, PROBE_SIZE, sizeof(Input), input_compare);
        probing = station_probe(station, kernel, inputs, PROBE_SIZE, tally, error) != NULL;
        if (probing)
            keep_best(search, inputs, errors);
    }
    station->entries[kernel].errors = NULL;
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
    going = going && follow_beam(station, kernel, &own, error);
    tally_merge(tally, &own, plan, station->judge.reference);
    tally_clear(&own);
    return going;
}
