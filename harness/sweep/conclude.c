#include "harness/sweep/conclude.h"

#include "harness/sweep/edges.h"
#include "harness/sweep/landmarks.h"
#include "harness/sweep/part.h"
#include "harness/sweep/row.h"
#include "harness/sweep/search.h"
#include "harness/sweep/tail.h"

bool conclude_searches(Station *station, size_t kernel, Tally *tally, GError **error) {
    const Sweep *sweep = station->sweep;
    const Plan *plan = sweep->plan;
    bool searches = plan_owns(plan, SECTION_SEARCH);
    /* The digest of `want` tells whether the function has changed, which a hint does not do. */
    for (guint i = 0; searches && i < plan->hints->len; i++)
        tally->want_digest -=
            judge_digest_want(&station->judge, g_array_index(plan->hints, Input, i));
    /* Code can be wrong at one jump and right all around it, which leaves a sample no hint. */
    for (size_t region = 0; region < tally->region_count; region++)
        for (size_t i = 0; sweep->critical->jumps[region] && i < sweep->policy->tolerance_count;
             i++)
            tally->breaches[i].near[region] |= NEAR_OVERALL | NEAR_TYPICAL;
    if ((plan_is_sample(plan) && !search_critical(station, kernel, tally, error)) ||
        (searches && sweep_searches(sweep) && !search_worst(station, kernel, tally, error)))
        return false;
    if (plan_is_sample(plan) && plan->arity == 1 && !edges_sharpen(station, kernel, tally, error))
        return false;
    return (!searches || tail_search(station, kernel, tally, error)) &&
           (!sweep_searches(sweep) || search_breach(station, kernel, tally, error));
}

static json_t *point_json(const Plan *plan, Input input, const Point *point) {
    Case example = {input, point->got, point->want};
    json_t *entry = point->undecided ? row_undecided(plan, example) : row_example(plan, example);
    json_object_update_new(entry,
                           json_pack("{so ss?}", "ulp",
                                     isnan(point->error) ? json_null() : json_real(point->error),
                                     "fault", fault_names[point->fault]));
    return entry;
}

/* The inputs of --at, or else the special values that were selected. */
static bool add_points(json_t *points, Station *station, size_t kernel, GError **error) {
    const Plan *plan = station->sweep->plan;
    g_autoptr(GArray) inputs = plan->coverage == COVER_LISTED
                                   ? g_array_ref(plan->landmarks)
                                   : landmarks_special(station->sweep->op);
    for (guint i = 0; i < inputs->len; i++) {
        Input input = g_array_index(inputs, Input, i);
        Point point;
        Point in_tail;
        bool differs = false;
        if (!plan_contains(plan, input))
            continue;
        if (!station_examine(station, kernel, input, IN_BODY, NULL, &point, error) ||
            !tail_examine(station, kernel, input, FAULT_NONE, &in_tail, &differs, error))
            return false;
        json_t *entry = point_json(plan, input, &point);
        if (differs)
            json_object_set_new(entry, "tail", point_json(plan, input, &in_tail));
        json_array_append_new(points, entry);
    }
    return true;
}

static bool look_up_examples(Station *station, size_t kernel, Tally *tally, GError **error) {
    for (Fault kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++) {
        Case *example = &tally->faults[kind].example;
        Point point;
        if (!tally->faults[kind].found)
            continue;
        if (!station_examine(station, kernel, example->input, IN_BODY, NULL, &point, error) ||
            (point.fault != kind &&
             !tail_examine(station, kernel, example->input, kind, &point, &(bool){0}, error)))
            return false;
        example->got = point.got;
        example->want = point.want;
    }
    return true;
}

json_t *conclude_row(Station *station, size_t kernel, Tally *tally, GError **error) {
    const Sweep *sweep = station->sweep;
    const Plan *plan = sweep->plan;
    g_autoptr(json_t) points = json_array();
    if (!look_up_examples(station, kernel, tally, error) ||
        !add_points(points, station, kernel, error))
        return NULL;
    for (Metric metric = 0; metric < METRICS; metric++)
        worst_resolve(&tally->worst[metric], station->judge.reference);

    json_t *part = plan->is_part ? part_write(tally, plan) : NULL;
    const Entry *entry = &station->entries[kernel];
    json_t *row = row_accuracy(plan, tally, entry->bound);
    json_object_update_new(row, json_pack("{sO so*}", "points", points, "tally", part));
    if (sweep->policy->purpose != PURPOSE_RUN)
        json_object_update_new(row, row_policy(plan, tally, sweep->policy, entry->variant,
                                               sweep->kernels[kernel] == sweep->advised));
    return row;
}
