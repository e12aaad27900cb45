#include "harness/gate/gate.h"

#include "reports/baseline.h"
#include "reports/figures.h"
#include "reports/findings.h"
#include "reports/results.h"

static json_t *case_new(json_t *cases, const json_t *row) {
    json_t *entry =
        json_pack("{sO sO sO sO* s[]}", "op", json_object_get(row, "op"), "dtype",
                  json_object_get(row, "dtype"), "variant", json_object_get(row, "variant"),
                  "evidence", json_object_get(row, "evidence"), "findings");
    json_array_append_new(cases, entry);
    return entry;
}

/* Says whether any input was held to a tolerance. */
static bool hold_to_budget(json_t *findings, const json_t *row) {
    const json_t *tolerances = json_object_get(row, "tolerances");
    bool tested = false;
    for (size_t i = 0; i < json_array_size(tolerances); i++) {
        const json_t *tolerance = json_array_get(tolerances, i);
        const json_t *beyond = json_member(tolerance, "beyond");
        g_autofree char *ranges = figure_fault_ranges(row, beyond);
        if (beyond)
            finding_add(findings, LEVEL_WORSE, json_object_get(beyond, "example"),
                        "beyond %s, or with a fault%s%s", json_text(tolerance, "tolerance"),
                        *ranges ? ", at " : "", ranges);
        tested |= json_member(tolerance, "overall") != NULL;
    }
    return tested;
}

static void add_notes(json_t *findings, const json_t *row) {
    const json_t *warnings = json_object_get(row, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        finding_add(findings, LEVEL_NOTE, NULL, "warning: %s",
                    json_string_value(json_array_get(warnings, i)));
    if (json_text(row, "estimated_because"))
        finding_add(findings, LEVEL_NOTE, NULL, "estimated, since %s",
                    json_text(row, "estimated_because"));
    g_autofree char *undecided = figure_undecided(row);
    g_autofree char *tail = figure_tail(row);
    if (undecided)
        finding_add(findings, LEVEL_NOTE, NULL, "%s", undecided);
    if (tail)
        finding_add(findings, LEVEL_NOTE, NULL, "%s", tail);
}

/* What today's method finds in code that is unchanged since a baseline of an earlier one. */
static void add_as_notes(json_t *findings, const json_t *others) {
    for (size_t i = 0; i < json_array_size(others); i++) {
        const json_t *other = json_array_get(others, i);
        if (finding_level(other) == LEVEL_WORSE)
            finding_add(findings, LEVEL_NOTE, NULL,
                        "the bits are the baseline's, which is from an earlier release; renew it "
                        "with --update. This release finds: %s",
                        json_text(other, "text"));
    }
}

static const json_t *baseline_row(const Gate *gate, const json_t *row) {
    return results_find(json_object_get(gate->baseline, "results"), row, json_text(row, "variant"));
}

static void hold_to_times(json_t *findings, const Gate *gate, const json_t *document,
                          const json_t *row) {
    const json_t *before = baseline_row(gate, row);
    const char *device = baseline_device(document, row);
    if (!json_member(before, "timing"))
        return;
    if (json_member(row, "timing") && device &&
        g_strcmp0(device, baseline_device(gate->baseline, before)) == 0)
        difference_of_timing(findings, before, row);
    else
        finding_add(findings, LEVEL_NOTE, NULL,
                    "times were not compared, since this run has none from the baseline's device");
}

bool gate_is_slower(const Gate *gate, const json_t *document, const json_t *row) {
    g_autoptr(json_t) entry = json_pack("{s[]}", "findings");
    hold_to_times(json_object_get(entry, "findings"), gate, document, row);
    return case_has(entry, LEVEL_WORSE);
}

static bool is_estimated(const json_t *row) {
    return g_str_equal(json_text(row, "evidence"), "estimated");
}

static uint64_t digest_of(const json_t *object) {
    return json_text(object, "digest") ? g_ascii_strtoull(json_text(object, "digest"), NULL, 16)
                                       : 0;
}

/* The first method tried no tails. */
static bool has_earlier_bits(const Gate *gate, const json_t *before, const json_t *row) {
    return before && results_method(gate->baseline) < METHOD &&
           json_number(before, "inputs") == json_number(row, "inputs") &&
           digest_of(before) == digest_of(row) - digest_of(json_member(row, "tail"));
}

bool gate_finds_unchanged(const Gate *gate, const json_t *row) {
    const json_t *before = baseline_row(gate, row);
    return has_earlier_bits(gate, before, row) && !difference_of_sample(before, row);
}

/* A results file has the parameters, and a baseline of the first method has neither them nor a
 * digest of `want`. But the same bits fare differently only under another function, or other
 * exemptions. */
static bool has_other_function(const Gate *gate, const json_t *before, const json_t *row) {
    if (json_text(before, "want_digest"))
        return difference_of_function(before, row);
    const json_t *parameters = json_member(before, "params");
    return (parameters && !json_equal(parameters, json_object_get(row, "params"))) ||
           (has_earlier_bits(gate, before, row) && !json_flag(row, "exempts"));
}

static void hold_to_baseline(json_t *findings, const Gate *gate, const json_t *before,
                             const json_t *row) {
    if (gate_finds_unchanged(gate, row)) {
        g_autoptr(json_t) others = json_array();
        difference_of_accuracy(others, before, row, true);
        add_as_notes(findings, others);
        return;
    }
    if (has_other_function(gate, before, row)) {
        finding_add(findings, LEVEL_WORSE, NULL,
                    "the function has changed: its `math` or a parameter gives other values than "
                    "in the baseline. If that is meant, use --update");
        return;
    }
    bool same = difference_is_none(before, row);
    if (is_estimated(before) != is_estimated(row)) {
        finding_add(findings, same ? LEVEL_NOTE : LEVEL_WORSE, NULL,
                    "these figures are %s and the baseline's are %s; %s",
                    json_text(row, "evidence"), json_text(before, "evidence"),
                    same ? "the bits are the same"
                         : "they cannot be held to each other, so keep a baseline for each");
        return;
    }
    difference_of_accuracy(findings, before, row, true);
    if (!same)
        finding_add(findings, gate->identical ? LEVEL_WORSE : LEVEL_NOTE, NULL,
                    "the bits have changed");
}

/* Without a tolerance, a waiver is needed while it hides errors beyond the baseline's largest. */
static void note_waiver(json_t *uses, const json_t *row, const json_t *before) {
    const json_t *waivers = json_object_get(row, "waivers");
    bool has_tolerance = json_array_size(json_object_get(row, "tolerances")) > 0;
    for (size_t i = 0; i < json_array_size(waivers); i++) {
        const json_t *waiver = json_array_get(waivers, i);
        const char *text = json_text(waiver, "waiver");
        bool needed = json_flag(waiver, "needed") || json_flag(uses, text) ||
                      (!has_tolerance &&
                       json_number(waiver, "max_ulp") > MAX(json_number(before, "max_ulp"), 0.5));
        json_object_set_new(uses, text, json_boolean(needed));
    }
}

static void report_waivers(json_t *cases, json_t *uses, const char *given) {
    g_auto(GStrv) texts = g_strsplit(given ? given : "", ";", 0);
    for (char **text = texts; *text; text++)
        if (*g_strstrip(*text) && !json_object_get(uses, *text))
            json_object_set_new(uses, *text, json_null());
    const char *text;
    json_t *needed;
    json_object_foreach(uses, text, needed) {
        if (!json_is_true(needed))
            finding_add(
                json_object_get(json_array_get(cases, json_array_size(cases) - 1), "findings"),
                LEVEL_NOTE, NULL, "the waiver '%s' %s", text,
                json_is_null(needed) ? "fits no op and variant of this run"
                                     : "is no longer needed in any row");
    }
}

static void add_skipped(json_t *cases, const Gate *gate, const json_t *document) {
    const json_t *all = json_object_get(document, "skipped");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *skipped = json_array_get(all, i);
        const char *variant = json_text(skipped, "variant");
        if (results_find(cases, skipped, variant) ||
            !(gate->variants_named || g_str_equal(variant, ALL_VARIANTS)))
            continue;
        json_t *entry = case_new(cases, skipped);
        json_object_set_new(entry, "untested", json_true());
        finding_add(json_object_get(entry, "findings"), LEVEL_NOTE, NULL, "it was skipped: %s",
                    json_text(skipped, "reason"));
    }
}

static void add_absent(json_t *cases, const Gate *gate, const json_t *document) {
    const json_t *failures = json_object_get(document, "failures");
    for (size_t i = 0; i < json_array_size(failures); i++)
        json_object_set(case_new(cases, json_array_get(failures, i)), "error",
                        json_object_get(json_array_get(failures, i), "error"));
    const json_t *expected = json_object_get(gate->baseline, "results");
    for (size_t i = 0; i < json_array_size(expected); i++) {
        const json_t *row = json_array_get(expected, i);
        const json_t *skipped =
            results_find(json_object_get(document, "skipped"), row, json_text(row, "variant"));
        if (!results_find(cases, row, json_text(row, "variant")))
            finding_add(
                json_object_get(case_new(cases, row), "findings"), LEVEL_WORSE, NULL,
                "this row of the baseline is missing: %s",
                skipped ? json_text(skipped, "reason")
                        : "it was not selected. Your own ops come from --ops or the command line");
    }
}

json_t *gate_judge(const Gate *gate, const json_t *document) {
    json_t *cases = json_array();
    g_autoptr(json_t) uses = json_object();
    const json_t *rows = json_object_get(document, "results");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *before = baseline_row(gate, row);
        json_t *entry = case_new(cases, row);
        json_t *findings = json_object_get(entry, "findings");
        bool tested = hold_to_budget(findings, row);
        if (results_displaces(row, before)) {
            finding_add(
                findings, LEVEL_WORSE, NULL,
                "this is the built-in op, and the baseline has your own of that name, which "
                "comes from --ops or the command line");
        } else if (before) {
            hold_to_baseline(findings, gate, before, row);
            hold_to_times(findings, gate, document, row);
        } else if (gate->baseline) {
            finding_add(findings, LEVEL_NOTE, NULL, "this row is not in the baseline");
        }
        add_as_notes(findings, json_object_get(row, "found_today"));
        if (!json_text(row, "same_as") || findings_have(findings, LEVEL_WORSE))
            add_notes(findings, row);
        bool decided = json_number(row, "undecided") < json_number(row, "inputs");
        json_object_set_new(entry, "untested", json_boolean(!decided || !(tested || before)));
        note_waiver(uses, row, before);
    }
    add_absent(cases, gate, document);
    add_skipped(cases, gate, document);
    if (json_array_size(rows) > 0)
        report_waivers(cases, uses, gate->waivers);
    return cases;
}
