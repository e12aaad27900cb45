#include "reports/terminal.h"

#include "reports/borrowed.h"
#include "reports/figures.h"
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

static void add_table(GString *out, const Rows *rows, const Format *format) {
    int name_width = 4;
    int variant_width = 9;
    FOR_EACH (row, *rows) {
        name_width = MAX(name_width, (int)g_utf8_strlen(row->key.op, -1));
        variant_width = MAX(variant_width, (int)strlen(row->key.variant));
    }
    name_width = MIN(name_width, WIDEST_NAME);
    g_string_append_c(out, '\n');
    add_line(out, name_width, variant_width,
             (const char *const[]){format->name, "variant", "evidence", "max ULP", "normal ULP",
                                   "misrounded", "streaming", "compute"});
    FOR_EACH (row, *rows) {
        g_autofree char *streaming = row->same_as ? g_strconcat("= ", row->same_as, NULL)
                                                  : g_strdup(figure_streaming(row).text);
        add_line(out, name_width, variant_width,
                 (const char *const[]){row->key.op, row->key.variant, evidence_names[row->evidence],
                                       figure_maximum(row, METRIC_ULP).text,
                                       figure_maximum(row, METRIC_ULP_NORMAL).text,
                                       figure_misrounded(row).text, streaming,
                                       figure_compute(row).text});
    }
}

/* One table for each type, in the order of their first rows. */
static void add_tables(GString *out, const Rows *rows) {
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    FOR_EACH (first, *rows) {
        const Format *format = first->key.format;
        if (!g_hash_table_add(shown, (void *)format))
            continue;
        g_auto(BorrowedRows) of_type = {0};
        FOR_EACH (row, *rows)
            if (row->key.format == format)
                LIST_ADD(of_type, *row);
        add_table(out, &of_type, format);
    }
}

static void add_legend(GString *out, const Rows *rows) {
    bool estimated = false;
    bool counted = false;
    bool timed = false;
    bool same = false;
    FOR_EACH (row, *rows) {
        estimated |= row->evidence == EVIDENCE_ESTIMATED;
        counted |= row->cost.instructions != NULL;
        timed |= row->cost.timing != NULL;
        same |= row->same_as != NULL;
    }
    text_wrap(
        out, 0, "\nnormal ULP leaves out subnormal inputs and results.%s%s%s%s",
        same ? " = marks the same code." : "",
        estimated ? " estimated: the emulator's bits may differ from a GPU's." : "",
        counted ? " instr: instructions executed per element; a count, not a time." : "",
        timed ? " streaming: elements per second and share of copy bandwidth. compute: time per "
                "element, less the loop's. ~: not stable to 1%."
              : "");
}

static void add_point(GString *out, const Point *point, const char *label) {
    g_autofree char *example = figure_case(&point->example);
    g_autoptr(GString) text = g_string_new(example);
    if (point->ulp.known)
        g_string_append_printf(text, ": %s ULP", figure_number(point->ulp, 6).text);
    if (point->fault != FAULT_NONE)
        g_string_append_printf(text, ", %s", fault_names[point->fault]);
    text_wrap(out, 2, "%s%s", label, text->str);
}

static void add_given_inputs(GString *out, const Accuracy *accuracy) {
    FOR_EACH (point, accuracy->points) {
        add_point(out, point, "");
        if (point->tail)
            add_point(out, point->tail, "in the tail, ");
    }
}

static void add_errors(GString *out, const Row *row) {
    const Accuracy *accuracy = &row->accuracy;
    if (accuracy->worst[METRIC_ULP] && accuracy_has_errors(accuracy)) {
        g_autofree char *worst = figure_case(accuracy->worst[METRIC_ULP]);
        text_wrap(out, 2, "worst: %s", worst);
    }
    FOR_EACH (check, accuracy->bounds) {
        g_autofree char *bound = figure_bound(check);
        text_wrap(out, 2, "%s", bound);
    }
    g_autofree char *tail = figure_tail(row);
    g_autofree char *undecided = figure_undecided(row);
    if (tail)
        text_wrap(out, 2, "%s", tail);
    if (undecided)
        text_wrap(out, 2, "%s", undecided);
    FOR_EACH (fault, accuracy->faults) {
        g_autofree char *count = figure_fault_count(&fault->inputs);
        g_autofree char *ranges = figure_fault_ranges(&fault->inputs);
        g_autofree char *example = figure_case(&fault->inputs.example);
        text_wrap(out, 2, "%s at %s: %s", fault_names[fault->kind], count, ranges);
        text_wrap(out, 6, "%s", example);
    }
}

static void add_full_timing(GString *out, const Timing *timing) {
    FOR_EACH (size, timing->by_size)
        text_wrap(out, 2, "size   %13s %s", figure_count(size->elements).text,
                  figure_rate(size).text);
    FOR_EACH (layout, timing->by_layout)
        text_wrap(out, 2, "layout %13s %s", layout_names[layout->layout], figure_rate(layout).text);
}

static void add_variant(GString *out, const Row *row) {
    g_autoptr(GString) details = g_string_new(NULL);
    for (char **warning = row->warnings; warning && *warning; warning++)
        text_wrap(details, 2, "warning: %s", *warning);
    if (row->accuracy.listed)
        add_given_inputs(details, &row->accuracy);
    else
        add_errors(details, row);
    if (row->cost.timing)
        add_full_timing(details, row->cost.timing);
    g_autofree char *variant = figure_variant(row);
    if (details->len > 0)
        g_string_append_printf(out, " %s\n%s", variant, details->str);
}

static void add_op(GString *out, const Rows *rows) {
    const Row *first = &rows->at[0];
    g_autofree char *formula = figure_formula(first);
    g_autofree char *inputs = figure_inputs(first);
    text_wrap(out, 0, "%s, %s: %s; %s", first->key.op, first->key.format->name, formula, inputs);
    FOR_EACH (row, *rows)
        if (!row->same_as)
            add_variant(out, row);
    g_string_append_c(out, '\n');
}

void terminal_add_skipped(GString *out, const Results *results) {
    FOR_EACH (skipped, results->skipped)
        text_wrap(out, 0, "%s %s, %s, was skipped: %s", skipped->key.op, skipped->key.variant,
                  skipped->key.format->name, skipped->reason);
}

/* The table comes last, so that it is what stays on the screen. */
char *terminal_render(const Results *results) {
    GString *out = g_string_new(NULL);
    g_auto(Groups) groups = rows_by_op(&results->rows);
    FOR_EACH (rows, groups)
        add_op(out, rows);
    terminal_add_skipped(out, results);
    if (results->shard)
        text_wrap(out, 0,
                  "This is shard %d of %d. Its figures are of a part of the inputs; `merge` "
                  "gives the whole.",
                  results->shard->index, results->shard->count);
    if (results->rows.count > 0) {
        g_autofree char *target = figure_target(&results->environment);
        if (target)
            text_wrap(out, 0, "%s", target);
        add_tables(out, &results->rows);
        add_legend(out, &results->rows);
    }
    return g_string_free(out, FALSE);
}
