#include "reports/findings.h"

#include "reports/figures.h"
#include "reports/text.h"

static const char *const status_names[ROW_STATUSES] = {[ROW_PASSED] = "passed",
                                                       [ROW_FAILED] = "failed",
                                                       [ROW_UNTESTED] = "held to nothing",
                                                       [ROW_UNMEASURED] = "not measured"};

char *findings_summary(const RowOutcomes *outcomes) {
    GString *text = g_string_new(NULL);
    for (RowStatus status = 0; status < ROW_STATUSES; status++) {
        size_t count = outcomes_count(outcomes, status);
        if (count > 0 || status == ROW_PASSED || status == ROW_FAILED)
            g_string_append_printf(text, "%s%zu %s", text->len > 0 ? ", " : "", count,
                                   status_names[status]);
    }
    return g_string_free(text, FALSE);
}

/* Control characters would be taken for commands by a terminal, and XML cannot hold them. */
static char *finish(GString *text) {
    for (char *at = text->str; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\n')
            *at = ' ';
    return g_string_free(text, FALSE);
}

static void add_finding(GString *out, const Finding *finding, const char *label) {
    text_wrap(out, 2, "%s: %s", label, finding->text);
    if (example_has_result(&finding->example)) {
        g_autofree char *shown = figure_case(&finding->example.shown);
        text_wrap(out, 6, "%s", shown);
    }
    if (finding->command)
        g_string_append_printf(out, "      %s\n", finding->command);
}

/* The worst come first. */
static char *details_of(const RowOutcome *outcome, const char *worse) {
    const char *const labels[FINDING_KINDS] = {
        [FINDING_WORSE] = worse, [FINDING_BETTER] = "better", [FINDING_NOTE] = "note"};
    GString *out = g_string_new(NULL);
    if (outcome->error)
        g_string_append_printf(out, "  not measured: %s\n", outcome->error);
    for (FindingKind kind = 0; kind < FINDING_KINDS; kind++)
        FOR_EACH (finding, outcome->findings)
            if (finding->kind == kind)
                add_finding(out, finding, labels[kind]);
    return finish(out);
}

static void add_outcome(GString *out, const RowOutcome *outcome, const char *worse) {
    const RowKey *key = &outcome->key;
    g_autofree char *details = details_of(outcome, worse);
    if (!*details)
        return;
    g_string_append_printf(out, "%s, %s, %s", key->op, key->format->name, key->variant);
    if (outcome->evidence.known)
        g_string_append_printf(out, " (%s)", evidence_names[outcome->evidence.value]);
    g_string_append_printf(out, "\n%s\n", details);
}

char *findings_text(const RowOutcomes *outcomes, const char *worse) {
    GString *out = g_string_new(NULL);
    FOR_EACH (outcome, *outcomes)
        add_outcome(out, outcome, worse);
    return finish(out);
}

/* What a <testcase> has inside. */
static char *junit_body(const RowOutcome *outcome) {
    static const char *const elements[ROW_STATUSES] = {
        [ROW_FAILED] = "failure", [ROW_UNTESTED] = "skipped", [ROW_UNMEASURED] = "error"};
    RowStatus status = outcome_status(outcome);
    g_autofree char *details = details_of(outcome, "FAIL");
    if (status == ROW_PASSED && !*details)
        return g_strdup("");
    if (status == ROW_PASSED)
        return g_markup_printf_escaped("<system-out>%s</system-out>", details);
    const Finding *failure = findings_first(&outcome->findings, FINDING_WORSE);
    g_autofree char *reason = finish(g_string_new(failure ? failure->text : status_names[status]));
    return g_markup_printf_escaped("<%s message=\"%s\">%s</%s>", elements[status], reason, details,
                                   elements[status]);
}

char *findings_junit(const RowOutcomes *outcomes) {
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite "
                    "name=\"ulpscope\" tests=\"%zu\" "
                    "failures=\"%zu\" skipped=\"%zu\" errors=\"%zu\">\n",
                    outcomes->count, outcomes_count(outcomes, ROW_FAILED),
                    outcomes_count(outcomes, ROW_UNTESTED),
                    outcomes_count(outcomes, ROW_UNMEASURED));
    FOR_EACH (outcome, *outcomes) {
        const RowKey *key = &outcome->key;
        g_autofree char *name = finish(g_string_new(key->op));
        g_autofree char *start =
            g_markup_printf_escaped("<testcase classname=\"%s\" name=\"%s %s %s\">", name, name,
                                    key->format->name, key->variant);
        g_autofree char *body = junit_body(outcome);
        g_string_append_printf(out, "%s%s</testcase>\n", start, body);
    }
    return finish(g_string_append(out, "</testsuite>\n</testsuites>\n"));
}

/* An indented code block needs no escaping, so users' text stays text in it. */
static void add_code_block(GString *out, const RowOutcomes *outcomes, bool failures) {
    GString *block = g_string_new(NULL);
    FOR_EACH (outcome, *outcomes)
        if (outcome_is_failure(outcome) == failures)
            add_outcome(block, outcome, "FAIL");
    g_autofree char *text = finish(block);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    if (*lines)
        g_string_append(out,
                        failures ? "\n#### Failures\n\n" : "\n#### Improvements and notes\n\n");
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "%s%s\n", **line ? "    " : "", *line);
}

char *findings_markdown(const RowOutcomes *outcomes, const Environment *environment) {
    g_autofree char *summary = findings_summary(outcomes);
    g_autofree char *target = figure_target(environment);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "### ulpscope check: %s\n", summary);
    if (target)
        g_string_append_printf(out, "\n    %s\n", g_strdelimit(target, "\r\n", ' '));
    add_code_block(out, outcomes, true);
    add_code_block(out, outcomes, false);
    return finish(out);
}
