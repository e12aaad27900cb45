#include "reports/findings.h"

#include "reports/figures.h"
#include "reports/text.h"

bool case_has(const json_t *entry, Level level) {
    return findings_have(json_object_get(entry, "findings"), level);
}

typedef enum { PASSED, FAILED, UNTESTED, UNMEASURED, OUTCOMES } Outcome;

static const char *const outcome_names[OUTCOMES] = {"passed", "failed", "held to nothing",
                                                    "not measured"};

static Outcome outcome_of(const json_t *entry) {
    return json_text(entry, "error")      ? UNMEASURED
           : case_has(entry, LEVEL_WORSE) ? FAILED
           : json_flag(entry, "untested") ? UNTESTED
                                          : PASSED;
}

static void count_outcomes(const json_t *cases, size_t counts[OUTCOMES]) {
    for (size_t i = 0; i < json_array_size(cases); i++)
        counts[outcome_of(json_array_get(cases, i))]++;
}

char *findings_summary(const json_t *cases) {
    size_t counts[OUTCOMES] = {0};
    count_outcomes(cases, counts);
    GString *text = g_string_new(NULL);
    for (Outcome outcome = 0; outcome < OUTCOMES; outcome++)
        if (outcome <= FAILED || counts[outcome] > 0)
            g_string_append_printf(text, "%s%zu %s", outcome > 0 ? ", " : "", counts[outcome],
                                   outcome_names[outcome]);
    return g_string_free(text, FALSE);
}

static char *title_of(const json_t *entry) {
    const char *evidence = json_text(entry, "evidence");
    return g_strdup_printf("%s, %s, %s%s%s%s", json_text(entry, "op"), json_text(entry, "dtype"),
                           json_text(entry, "variant"), evidence ? " (" : "",
                           evidence ? evidence : "", evidence ? ")" : "");
}

/* Control characters would be taken for commands by a terminal, and XML cannot hold them. */
static char *finish(GString *text) {
    for (char *at = text->str; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\n')
            *at = ' ';
    return g_string_free(text, FALSE);
}

/* The worst come first. */
static char *details_of(const json_t *entry, const char *worse) {
    const char *const labels[] = {worse, "better", "note"};
    const json_t *findings = json_object_get(entry, "findings");
    size_t count = json_array_size(findings);
    GString *out = g_string_new(NULL);
    if (json_text(entry, "error"))
        g_string_append_printf(out, "  not measured: %s\n", json_text(entry, "error"));
    for (size_t i = 0; i < G_N_ELEMENTS(labels) * count; i++) {
        const json_t *finding = json_array_get(findings, i % count);
        const json_t *example = json_member(finding, "example");
        if (finding_level(finding) != i / count)
            continue;
        text_wrap(out, 2, "%s: %s", labels[i / count], json_text(finding, "text"));
        g_autofree char *shown = json_member(example, "got") ? figure_case(entry, example) : NULL;
        if (shown)
            text_wrap(out, 6, "%s", shown);
        if (json_text(finding, "command"))
            g_string_append_printf(out, "      %s\n", json_text(finding, "command"));
    }
    return finish(out);
}

char *findings_text(const json_t *cases, const char *worse) {
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        g_autofree char *title = title_of(json_array_get(cases, i));
        g_autofree char *details = details_of(json_array_get(cases, i), worse);
        if (*details)
            g_string_append_printf(out, "%s\n%s\n", title, details);
    }
    return finish(out);
}

static const char *first_failure(const json_t *entry) {
    const json_t *findings = json_object_get(entry, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (finding_level(json_array_get(findings, i)) == LEVEL_WORSE)
            return json_text(json_array_get(findings, i), "text");
    return outcome_names[outcome_of(entry)];
}

char *findings_junit(const json_t *cases) {
    static const char *const elements[OUTCOMES] = {"system-out", "failure", "skipped", "error"};
    size_t counts[OUTCOMES] = {0};
    count_outcomes(cases, counts);
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite "
                    "name=\"ulpscope\" tests=\"%zu\" "
                    "failures=\"%zu\" skipped=\"%zu\" errors=\"%zu\">\n",
                    json_array_size(cases), counts[FAILED], counts[UNTESTED], counts[UNMEASURED]);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *entry = json_array_get(cases, i);
        Outcome outcome = outcome_of(entry);
        g_autofree char *name = finish(g_string_new(json_text(entry, "op")));
        g_autofree char *details = details_of(entry, "FAIL");
        g_autofree char *start =
            g_markup_printf_escaped("<testcase classname=\"%s\" name=\"%s %s %s\">", name, name,
                                    json_text(entry, "dtype"), json_text(entry, "variant"));
        g_autofree char *reason = finish(g_string_new(first_failure(entry)));
        g_autofree char *inside =
            outcome != PASSED
                ? g_markup_printf_escaped("<%s message=\"%s\">%s</%s>", elements[outcome], reason,
                                          details, elements[outcome])
            : *details ? g_markup_printf_escaped("<%s>%s</%s>", elements[outcome], details,
                                                 elements[outcome])
                       : g_strdup("");
        g_string_append_printf(out, "%s%s</testcase>\n", start, inside);
    }
    return finish(g_string_append(out, "</testsuite>\n</testsuites>\n"));
}

/* An indented code block needs no escaping, so users' text stays text in it. */
static void add_code_block(GString *out, const json_t *cases, bool failed) {
    g_autoptr(json_t) some = json_array();
    for (size_t i = 0; i < json_array_size(cases); i++) {
        Outcome outcome = outcome_of(json_array_get(cases, i));
        if (failed == (outcome == FAILED || outcome == UNMEASURED))
            json_array_append(some, json_array_get(cases, i));
    }
    g_autofree char *text = findings_text(some, "FAIL");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    if (*lines)
        g_string_append(out, failed ? "\n#### Failures\n\n" : "\n#### Improvements and notes\n\n");
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "%s%s\n", **line ? "    " : "", *line);
}

char *findings_markdown(const json_t *cases, const json_t *environment) {
    g_autofree char *summary = findings_summary(cases);
    g_autofree char *target = figure_target(environment);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "### ulpscope check: %s\n", summary);
    if (target)
        g_string_append_printf(out, "\n    %s\n", g_strdelimit(target, "\r\n", ' '));
    add_code_block(out, cases, true);
    add_code_block(out, cases, false);
    return finish(out);
}
