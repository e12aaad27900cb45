#include "harness/sweep/conclude.h"

#include "harness/sweep/edges.h"
#include "harness/sweep/landmarks.h"
#include "harness/sweep/part.h"
#include "harness/sweep/row.h"
#include "harness/sweep/search.h"

/* The inputs of --at, or else the special values that were selected. */
static bool add_points(json_t *points, Station *station, size_t kernel, GError **error) {
    const Plan *plan = station->sweep->plan;
    g_autoptr(GArray) inputs = plan->coverage == COVER_LISTED
                                   ? g_array_ref(plan->landmarks)
                                   : landmarks_special(station->sweep->op);
    for (guint i = 0; i < inputs->len; i++) {
        Input input = g_array_index(inputs, Input, i);
        Point point;
        if (!plan_contains(plan, input))
            continue;
        if (!station_examine(station, kernel, input, &point, error))
            return false;
        json_t *entry = row_example(plan, (Case){input, point.got, point.want});
        if (point.undecided)
            json_object_set_new(entry, "want", json_null());
        json_object_update_new(entry,
                               json_pack("{so ss?}", "ulp",
                                         isnan(point.error) ? json_null() : json_real(point.error),
                                         "fault", fault_names[point.fault]));
        json_array_append_new(points, entry);
    }
    return true;
}

static bool look_up_examples(Station *station, size_t kernel, Tally *tally, GError **error) {
    for (FaultSet *set = tally->faults; set < tally->faults + FAULT_KINDS; set++) {
        Point point = {0};
        if (set->found && !station_examine(station, kernel, set->example.input, &point, error))
            return false;
        set->example.got = point.got;
        set->example.want = point.want;
    }
    return true;
}

json_t *conclude(Station *station, size_t kernel, Tally *tally, GError **error) {
    const Sweep *sweep = station->sweep;
    const Plan *plan = sweep->plan;
    g_autoptr(json_t) points = json_array();
    if ((sweep_searches(sweep) && plan_owns(plan, SECTION_SEARCH) &&
         !search_worst(station, kernel, tally, error)) ||
        (plan_is_sample(plan) && plan->arity == 1 &&
         !edges_sharpen(station, kernel, tally, error)) ||
        !look_up_examples(station, kernel, tally, error) ||
        !add_points(points, station, kernel, error))
        return NULL;
    for (Metric metric = 0; metric < METRICS; metric++)
        worst_resolve(&tally->worst[metric], station->judge.reference);

    json_t *part = plan->is_part ? part_write(tally) : NULL;
    const Entry *entry = &station->entries[kernel];
    json_t *row = row_accuracy(plan, tally, entry->bound);
    json_object_update_new(row, json_pack("{sO so*}", "points", points, "tally", part));
    if (sweep->policy->purpose != PURPOSE_RUN)
        json_object_update_new(row, row_policy(plan, tally, sweep->policy, entry->variant));
    return row;
}
