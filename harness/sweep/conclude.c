#include "harness/sweep/conclude.h"

#include "harness/inputs/landmarks.h"
#include "harness/judge/row.h"
#include "harness/sweep/edges.h"

#include "harness/sweep/search.h"
#include "harness/sweep/tail.h"

/* Code can be wrong at one jump and right all around it, which leaves a sample no hint. */
static void doubt_jumps(const SweepThread *thread, Tally *tally) {
    for (size_t region = 0; region < plan_region_count(thread->sweep->plan); region++)
        if (thread->critical->jumps[region])
            for (size_t i = 0; i < thread->sweep->policy->tolerance_count; i++)
                tally->tolerances[i].near[region] |= NEAR_OVERALL | NEAR_TYPICAL;
}

bool conclude_searches(SweepThread *thread, size_t kernel, Tally *tally, GError **error) {
    const Sweep *sweep = thread->sweep;
    const Plan *plan = sweep->plan;
    bool searches = plan_owns(plan, SECTION_SEARCH);
    /* The digest of `want` tells whether the function has changed, which a hint does not do. */
    if (searches)
        for (guint i = 0; i < plan->hints->len; i++)
            tally->want_digest -=
                judge_digest_want(&thread->judge, g_array_index(plan->hints, Input, i));
    doubt_jumps(thread, tally);
    if ((plan_is_sample(plan) && !search_critical(thread, kernel, tally, error)) ||
        (searches && sweep_searches(sweep) && !search_worst(thread, kernel, tally, error)))
        return false;
    if (plan_is_sample(plan) && plan->arity == 1 && !edges_sharpen(thread, kernel, tally, error))
        return false;
    return (!searches || tail_search(thread, kernel, tally, error)) &&
           (!sweep_searches(sweep) || search_breach(thread, kernel, tally, error));
}

static Point point_of(const Judge *judge, Input input, const Examination *result) {
    Point point = {.example = row_case(judge->plan, judge->output,
                                       (Witness){input, result->got, result->want}),
                   .fault = result->fault};
    if (result->undecided)
        point.example.want = (Value){0};
    if (format_is_float(judge->output) && !isnan(result->error))
        point.ulp = (MaybeReal){(double)result->error, true};
    return point;
}

/* The inputs of --at, or else for floats the special values that were selected. */
static bool add_points(Accuracy *accuracy, SweepThread *thread, size_t kernel, GError **error) {
    const Plan *plan = thread->sweep->plan;
    bool listed = plan->coverage == COVER_LISTED;
    if (!listed && !sweep_is_of_floats(thread->sweep))
        return true;
    g_autoptr(GArray) inputs =
        listed ? g_array_ref(plan->landmarks) : landmarks_special(thread->sweep->problem);
    for (guint i = 0; i < inputs->len; i++) {
        Input input = g_array_index(inputs, Input, i);
        Examination in_body;
        Examination in_tail;
        bool differs = false;
        if (!plan_contains(plan, input))
            continue;
        if (!thread_examine(thread, kernel, input, IN_BODY, NULL, &in_body, error) ||
            !tail_examine(thread, kernel, input, FAULT_NONE, &in_tail, &differs, error))
            return false;
        Point *point = LIST_NEW(accuracy->points);
        *point = point_of(&thread->judge, input, &in_body);
        if (differs) {
            point->tail = g_new(Point, 1);
            *point->tail = point_of(&thread->judge, input, &in_tail);
        }
    }
    return true;
}

static bool look_up_examples(SweepThread *thread, size_t kernel, Tally *tally, GError **error) {
    for (FaultKind kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++) {
        Witness *example = &tally->faults[kind].example;
        Examination point;
        if (!tally->faults[kind].found)
            continue;
        if (!thread_examine(thread, kernel, example->input, IN_BODY, NULL, &point, error) ||
            (point.fault != kind &&
             !tail_examine(thread, kernel, example->input, kind, &point, &(bool){0}, error)))
            return false;
        example->got = point.got;
        example->want = point.want;
    }
    return true;
}

bool conclude_row(SweepThread *thread, size_t kernel, Tally *tally, Row *row, GError **error) {
    const Sweep *sweep = thread->sweep;
    const Candidate *candidate = sweep->kernels[kernel]->candidate;
    const Format *output = thread->judge.output;
    if (!look_up_examples(thread, kernel, tally, error))
        return false;
    for (Metric metric = 0; metric < METRICS; metric++)
        worst_resolve(&tally->worst[metric], thread->judge.reference);
    if (sweep->plan->is_shard)
        row->tally = tally_copy_stored(tally);
    row->accuracy = row_accuracy(sweep->plan, output, tally, &candidate->bound);
    if (sweep->policy->purpose != PURPOSE_RUN)
        row->standing = row_standing(sweep->plan, output, tally, sweep->policy, candidate,
                                     sweep->kernels[kernel] == sweep->advised);
    return add_points(&row->accuracy, thread, kernel, error);
}
