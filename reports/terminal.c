#include "reports/terminal.h"

#include "reports/figures.h"
#include "reports/results.h"
#include "reports/text.h"

enum { WIDEST_NAME = 20 };

/* A name too long for its column gets a line to itself. */
static void add_line(GString *out, int name_width, int variant_width, const char *const cells[8]) {
    int padding = name_width - (int)g_utf8_strlen(cells[0], -1);
    g_string_append_printf(out, "%s%s%*s %-*s %-9s %10s %10s %10s %14s %10s\n", cells[0],
                           padding < 0 ? "\n" : "", padding < 0 ? name_width : padding, "",
                           variant_width, cells[1], cells[2], cells[3], cells[4], cells[5],
                           cells[6], cells[7]);
}

static void add_table(GString *out, const json_t *rows) {
    int name_width = 4;
    int variant_width = 9;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        int length = (int)g_utf8_strlen(json_text(json_array_get(rows, i), "op"), -1);
        name_width = MIN(MAX(name_width, length), WIDEST_NAME);
        variant_width =
            MAX(variant_width, (int)strlen(json_text(json_array_get(rows, i), "variant")));
    }
    add_line(out, name_width, variant_width,
             (const char *const[]){json_text(json_array_get(rows, 0), "dtype"), "variant",
                                   "evidence", "max ULP", "normal ULP", "misrounded", "streaming",
                                   "compute"});
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        Figure figures[] = {figure_maximum(row, "max_ulp"), figure_maximum(row, "max_ulp_normal"),
                            figure_misrounded(row), figure_streaming(row), figure_compute(row)};
        g_autofree char *same = g_strconcat("= ", json_text(row, "same_as"), NULL);
        add_line(out, name_width, variant_width,
                 (const char *const[]){
                     json_text(row, "op"), json_text(row, "variant"), json_text(row, "evidence"),
                     figures[0].text, figures[1].text, figures[2].text,
                     json_text(row, "same_as") ? same : figures[3].text, figures[4].text});
    }
}

/* One table for each type. */
static void add_tables(GString *out, const json_t *rows) {
    g_autoptr(json_t) by_type = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *dtype = json_text(json_array_get(rows, i), "dtype");
        if (!json_object_get(by_type, dtype))
            json_object_set_new(by_type, dtype, json_array());
        json_array_append(json_object_get(by_type, dtype), json_array_get(rows, i));
    }
    const char *dtype;
    json_t *some;
    json_object_foreach(by_type, dtype, some) {
        add_table(g_string_append_c(out, '\n'), some);
    }
}

static void add_timings(GString *out, const json_t *row, const char *key, const char *label) {
    const json_t *entries = json_object_get(json_object_get(row, "timing"), key);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        text_wrap(out, 2, "%s %13s %s", label,
                  g_str_equal(key, "by_size") ? figure_count(json_number(entry, "elements")).text
                                              : json_text(entry, "layout"),
                  figure_rate(entry).text);
    }
}

static void add_legend(GString *out, const json_t *rows) {
    bool estimated = false;
    bool counted = false;
    bool timed = false;
    bool same = false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        estimated |= g_str_equal(json_text(row, "evidence"), "estimated");
        counted |= json_member(row, "instructions") != NULL;
        timed |= json_member(row, "timing") != NULL;
        same |= json_member(row, "same_as") != NULL;
    }
    text_wrap(
        out, 0, "\nnormal ULP leaves out subnormal inputs and results.%s%s%s%s",
        same ? " = marks the same code." : "",
        estimated ? " estimated: the emulator's bits may differ from a GPU's." : "",
        counted ? " instr: PTX instructions executed per element; a count, not a time." : "",
        timed ? " streaming: elements per second and share of copy bandwidth. compute: time per "
                "element, less the loop's. ~: not stable to 1%."
              : "");
}

static void add_point(GString *out, const json_t *row, const json_t *point, const char *label) {
    g_autofree char *text = figure_case(row, point);
    g_autofree char *error =
        g_strdup_printf(": %s ULP", figure_number(json_object_get(point, "ulp"), 6).text);
    const char *fault = json_text(point, "fault");
    text_wrap(out, 2, "%s%s%s%s%s", label, text, json_member(point, "ulp") ? error : "",
              fault ? ", " : "", fault ? fault : "");
}

static void add_findings(GString *out, const json_t *row) {
    const json_t *warnings = json_object_get(row, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        text_wrap(out, 2, "warning: %s", json_string_value(json_array_get(warnings, i)));
    const json_t *points = json_object_get(row, "points");
    for (size_t i = 0; json_flag(row, "listed") && i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        add_point(out, row, point, "");
        if (json_member(point, "tail"))
            add_point(out, row, json_member(point, "tail"), "in the tail, ");
    }
    if (json_flag(row, "listed"))
        return;
    const json_t *worst = json_member(row, "worst");
    if (worst && results_has_errors(row)) {
        g_autofree char *text = figure_case(row, worst);
        text_wrap(out, 2, "worst: %s", text);
    }
    const json_t *bounds = json_object_get(row, "bounds");
    for (size_t i = 0; i < json_array_size(bounds); i++) {
        g_autofree char *text = figure_bound(row, json_array_get(bounds, i));
        text_wrap(out, 2, "%s", text);
    }
    g_autofree char *tail = figure_tail(row);
    g_autofree char *undecided = figure_undecided(row);
    if (tail)
        text_wrap(out, 2, "%s", tail);
    if (undecided)
        text_wrap(out, 2, "%s", undecided);
    const json_t *faults = json_object_get(row, "faults");
    for (size_t i = 0; i < json_array_size(faults); i++) {
        const json_t *fault = json_array_get(faults, i);
        g_autofree char *count = figure_fault_count(fault);
        g_autofree char *ranges = figure_fault_ranges(row, fault);
        g_autofree char *example = figure_case(row, json_object_get(fault, "example"));
        text_wrap(out, 2, "%s at %s: %s", json_text(fault, "kind"), count, ranges);
        text_wrap(out, 6, "%s", example);
    }
}

static void add_details(GString *out, const json_t *rows) {
    const json_t *first = json_array_get(rows, 0);
    g_autofree char *formula = figure_formula(first);
    g_autofree char *inputs = figure_inputs(first);
    text_wrap(out, 0, "%s, %s: %s; %s", json_text(first, "op"), json_text(first, "dtype"), formula,
              inputs);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autoptr(GString) findings = g_string_new(NULL);
        if (json_text(row, "same_as"))
            continue;
        add_findings(findings, row);
        add_timings(findings, row, "by_size", "size  ");
        add_timings(findings, row, "by_layout", "layout");
        if (findings->len > 0)
            g_string_append_printf(out, " %s (%s)\n%s", json_text(row, "variant"),
                                   json_text(row, "evidence"), findings->str);
    }
    g_string_append_c(out, '\n');
}

void terminal_add_skipped(GString *out, const json_t *document) {
    const json_t *skipped = json_object_get(document, "skipped");
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        const json_t *entry = json_array_get(skipped, i);
        text_wrap(out, 0, "%s %s, %s, was skipped: %s", json_text(entry, "op"),
                  json_text(entry, "variant"), json_text(entry, "dtype"),
                  json_text(entry, "reason"));
    }
}

/* The table comes last, so that it is what stays on the screen. */
char *terminal_render(const json_t *document) {
    GString *out = g_string_new(NULL);
    const json_t *rows = json_object_get(document, "results");
    g_autoptr(json_t) groups = results_by_op(document);
    for (size_t i = 0; i < json_array_size(groups); i++)
        add_details(out, json_array_get(groups, i));
    terminal_add_skipped(out, document);
    const json_t *shard = json_member(document, "shard");
    if (shard)
        text_wrap(out, 0,
                  "This is shard %.0f of %.0f. Its figures are of a part of the inputs; `merge` "
                  "gives the whole.",
                  json_number(shard, "index"), json_number(shard, "count"));
    if (json_array_size(rows) > 0) {
        g_autofree char *target = figure_target(json_object_get(document, "environment"));
        if (target)
            text_wrap(out, 0, "%s", target);
        add_tables(out, rows);
        add_legend(out, rows);
    }
    return g_string_free(out, FALSE);
}
