#include "harness/run/recheck.h"

#include "harness/run/runner.h"
#include "reports/figures.h"

enum { TIMING_RETRIES = 3, SAMPLES_IN_RANGE = 1 << 19 };

static void remove_failure(Omissions *failures, const RowKey *key) {
    Omission *failure = omissions_find(failures, key);
    if (!failure)
        return;
    model_clear(&failure_type, failure);
    const Omission *end = failures->at + failures->count--;
    memmove(failure, failure + 1, (size_t)(end - failure - 1) * sizeof *failure);
}

static void swap_timings(Row *a, Row *b) {
    Timing *timing = a->cost.timing;
    a->cost.timing = b->cost.timing;
    b->cost.timing = timing;
}

/* Takes over `earlier`. The times stay those of the row that it replaces. */
static void replace_row(Results *results, Row *earlier) {
    remove_failure(&results->failures, &earlier->key);
    Row *row = rows_find(&results->rows, &earlier->key, earlier->key.variant);
    if (row) {
        swap_timings(row, earlier);
        row_clear(row);
    } else {
        row = LIST_NEW(results->rows);
    }
    *row = *earlier;
    *earlier = (Row){0};
}

void recheck_unchanged(const Run *run, Gate *gate, Results *results) {
    if (!gate->baseline || gate->baseline->method == METHOD)
        return;
    g_auto(RowOutcomes) outcomes = gate_judge(gate, results);
    FOR_EACH (outcome, outcomes) {
        g_auto(Row) earlier = {0};
        if (!outcome_is_failure(outcome) ||
            !runner_remeasure(run, &outcome->key, &run->selection, gate->baseline->method, false,
                              &earlier) ||
            !gate_finds_unchanged(gate, &earlier))
            continue;
        replace_row(results, &earlier);
        LIST_ADD(gate->superseded, *outcome);
        *outcome = (RowOutcome){0};
    }
}

/* Measures a row at one input, as --at spells it. */
static bool remeasure_at(const Run *run, const RowKey *key, char *input, int method, bool timed,
                         Row *row) {
    Selection selection = run->selection;
    selection.at = (char *[]){input, NULL};
    return runner_remeasure(run, key, &selection, method, timed, row);
}

/* Times do not depend on the selection, so one input will do. */
static void retime(const Run *run, int method, Row *row) {
    g_autoptr(GString) input = g_string_new("1");
    for (int i = 1; i < row->arity; i++)
        g_string_append(input, ",1");
    g_auto(Row) again = {0};
    if (remeasure_at(run, &row->key, input->str, method, true, &again))
        swap_timings(row, &again);
}

void recheck_slowdowns(const Run *run, const Gate *gate, Results *results) {
    FOR_EACH (row, results->rows) {
        for (int retry = 0; retry < TIMING_RETRIES; retry++) {
            if (!gate_is_slower(gate, results, row))
                break;
            retime(run, gate->baseline->method, row);
        }
    }
}

/* 0 for an index beyond either end. */
static double misrounded_share(const Regions *regions, size_t index) {
    if (index >= regions->count)
        return 0;
    const Region *region = &regions->at[index];
    return (double)region->misrounded / (double)MAX(region->inputs, 1);
}

/* A baseline does not say which inputs of a region were right. But a change in a narrow band makes
 * one of the region's 512 subregions stand out from those two places away. */
static const Case *find_band(const Regions *regions) {
    const RegionWorst *found = NULL;
    double sharpest = 0.05;
    for (size_t i = 0; i < regions->count; i++) {
        double around = MAX(misrounded_share(regions, i - 2), misrounded_share(regions, i + 2));
        double excess = misrounded_share(regions, i) - around;
        if (excess > sharpest) {
            sharpest = excess;
            found = regions->at[i].worst;
        }
    }
    return found ? &found->example : NULL;
}

static const Case *find_sought(const Accuracy *accuracy, SoughtCase sought) {
    if (sought == SOUGHT_FAULT)
        return accuracy->faults.count > 0 ? &accuracy->faults.at[0].inputs.example : NULL;
    return accuracy->worst[sought == SOUGHT_WORST_ULP ? METRIC_ULP : METRIC_ABSOLUTE];
}

static void search_range(const Run *run, const RowKey *key, Example *example) {
    g_autofree char *range = g_strdup_printf("%s:%s", value_spell(example->range.low).text,
                                             value_spell(example->range.high).text);
    Selection selection = {.samples = {SAMPLES_IN_RANGE, true},
                           .seed = run->selection.seed,
                           .range = range,
                           .params = run->selection.params};
    g_auto(Row) row = {0};
    if (!runner_remeasure(run, key, &selection, METHOD, false, &row))
        return;
    const Case *found = example->kind == EXAMPLE_TO_SEEK
                            ? find_sought(&row.accuracy, example->sought)
                            : find_band(&row.accuracy.regions);
    if (found)
        *example = example_of(found);
}

/* The fault may be only in a kernel's tail. */
static void look_up_input(const Run *run, const RowKey *key, Example *example) {
    g_autofree char *input = case_spell_input(&example->shown);
    g_auto(Row) row = {0};
    if (!remeasure_at(run, key, input, METHOD, false, &row) || row.accuracy.points.count == 0)
        return;
    const Point *point = &row.accuracy.points.at[0];
    if (point->fault == FAULT_NONE && point->tail && point->tail->fault != FAULT_NONE)
        point = point->tail;
    *example = example_of(&point->example);
}

static void improve_example(const Run *run, const RowKey *key, Example *example) {
    /* With more arguments, a range of x says too little about where to look. */
    bool may_be_in_band =
        example->kind == EXAMPLE_WORST_IN_RANGE && case_arity(&example->shown) == 1;
    if (example->kind == EXAMPLE_TO_LOOK_UP)
        look_up_input(run, key, example);
    else if (example->kind == EXAMPLE_TO_SEEK || may_be_in_band)
        search_range(run, key, example);
}

void recheck_examples(const Run *run, RowOutcomes *outcomes) {
    FOR_EACH (outcome, *outcomes) {
        FOR_EACH (finding, outcome->findings) {
            improve_example(run, &outcome->key, &finding->example);
            if (example_has_input(&finding->example))
                finding->command =
                    figure_command(&run->reruns, &outcome->key, &finding->example.shown);
        }
    }
}
