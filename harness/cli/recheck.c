#include "harness/cli/recheck.h"

#include "harness/cli/runner.h"
#include "reports/figures.h"
#include "reports/findings.h"
#include "reports/results.h"

/* Measures a row on other inputs, which it takes over. Gives the new row, or NULL. */
static json_t *remeasure(const Agenda *agenda, const json_t *row, json_t *inputs, bool timing) {
    g_autoptr(json_t) jobs = json_pack("[o]", json_deep_copy(agenda_job(agenda, row)));
    json_t *job = json_array_get(jobs, 0);
    json_object_update_new(json_object_get(job, "selection"), inputs);
    if (!job)
        return NULL;
    json_object_update_new(
        job, json_pack("{s[O] sb}", "variants", json_object_get(row, "variant"), "timing", timing));
    Agenda small = *agenda;
    small.jobs = jobs;
    g_autoptr(json_t) document = runner_run(&small, NULL);
    return json_incref(json_array_get(json_object_get(document, "results"), 0));
}

static void remove_entry(json_t *entries, const json_t *like) {
    const json_t *found = results_find(entries, like, json_text(like, "variant"));
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (json_array_get(entries, i) == found)
            json_array_remove(entries, i);
}

static void replace_row(json_t *document, const json_t *entry, json_t *earlier) {
    json_t *rows = json_object_get(document, "results");
    json_t *findings = json_copy(json_object_get(entry, "findings"));
    if (json_text(entry, "error"))
        finding_add(findings, LEVEL_WORSE, NULL, "%s", json_text(entry, "error"));
    json_object_set_new(earlier, "found_today", findings);
    remove_entry(json_object_get(document, "failures"), entry);
    json_t *row = results_find(rows, entry, json_text(entry, "variant"));
    if (!row) {
        json_array_append(rows, earlier);
        return;
    }
    json_object_set(earlier, "timing", json_object_get(row, "timing"));
    json_object_clear(row);
    json_object_update(row, earlier);
}

void recheck_unchanged(const Agenda *agenda, const Gate *gate, json_t *document) {
    if (!gate->baseline || results_method(gate->baseline) == METHOD)
        return;
    g_autoptr(json_t) cases = gate_judge(gate, document);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *entry = json_array_get(cases, i);
        if (!case_has(entry, LEVEL_WORSE) && !json_text(entry, "error"))
            continue;
        g_autoptr(json_t) earlier = remeasure(
            agenda, entry, json_pack("{si}", "method", results_method(gate->baseline)), false);
        if (earlier && gate_finds_unchanged(gate, earlier))
            replace_row(document, entry, earlier);
    }
}

void recheck_slowdowns(const Agenda *agenda, const Gate *gate, const json_t *document) {
    enum { RETRIES = 3 };
    const json_t *rows = json_object_get(document, "results");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const char *input = json_number(row, "arguments") == 2 ? "1,1" : "1";
        for (int retry = 0; retry < RETRIES && gate_is_slower(gate, document, row); retry++) {
            g_autoptr(json_t) again = remeasure(
                agenda, row,
                json_pack("{s[s] si}", "at", input, "method", results_method(gate->baseline)),
                true);
            json_object_set(row, "timing", json_object_get(again, "timing"));
        }
    }
}

static double misrounded_share(const json_t *regions, size_t index) {
    const json_t *region = json_array_get(regions, index);
    return json_number(region, "misrounded") / MAX(json_number(region, "inputs"), 1);
}

/* A baseline does not say which inputs of a region were right. But a change in a narrow band makes
 * one of the region's 512 parts stand out from those two places away. */
static json_t *find_band(const json_t *regions) {
    json_t *found = NULL;
    double sharpest = 0.05;
    for (size_t i = 0; i < json_array_size(regions); i++) {
        double excess = misrounded_share(regions, i) -
                        MAX(misrounded_share(regions, i - 2), misrounded_share(regions, i + 2));
        if (excess > sharpest) {
            sharpest = excess;
            found = json_member(json_array_get(regions, i), "worst");
        }
    }
    return found;
}

static void improve_example(const Agenda *agenda, const json_t *entry, json_t *finding) {
    const json_t *example = json_member(finding, "example");
    g_autofree char *input = json_join(json_object_get(example, "input"), ",");
    g_autofree char *range = json_join(json_object_get(example, "range"), ":");
    const char *seek = json_text(example, "seek");
    if (!json_member(example, "got") && !seek) {
        g_autoptr(json_t) row = remeasure(agenda, entry, json_pack("{s[s]}", "at", input), false);
        json_t *point = json_array_get(json_object_get(row, "points"), 0);
        bool in_tail =
            json_member(json_member(point, "tail"), "fault") && !json_member(point, "fault");
        json_object_set(finding, "example", in_tail ? json_member(point, "tail") : point);
    } else if (*range && !strchr(input, ',')) {
        g_autoptr(json_t) row = remeasure(agenda, entry,
                                          json_pack("{sn sb si ss}", "at", "exhaustive", false,
                                                    "samples", 1 << 19, "range", range),
                                          false);
        json_t *found = seek ? json_member(row, seek) : find_band(json_object_get(row, "regions"));
        json_object_set(finding, "example",
                        json_is_array(found) ? json_member(json_array_get(found, 0), "example")
                                             : found);
    }
}

void recheck_examples(const Agenda *agenda, const json_t *entry) {
    const json_t *findings = json_object_get(entry, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        if (!json_member(finding, "example"))
            continue;
        improve_example(agenda, entry, finding);
        if (!json_member(json_member(finding, "example"), "input"))
            continue;
        g_autofree char *command =
            figure_command(agenda->reruns, entry, json_member(finding, "example"));
        json_object_set_new(finding, "command", json_string(command));
    }
}
