#include "reports/csv.h"

#include "base/strings.h"
#include "reports/figures.h"

/* Each of the functions that write cells puts a comma after each. */

static void add_blanks(GString *out, int count) {
    for (int i = 0; i < count; i++)
        g_string_append_c(out, ',');
}

/* A spreadsheet takes a cell that starts with one of = + - @ for a formula, unless an apostrophe
 * comes first. Where it splits lines at semicolons instead, each of those starts a cell. */
static void add_text(GString *out, const char *text) {
    static const char number[] = "^-?\\d+(\\.\\d+)?(e[-+]\\d+)?\\z";
    g_autoptr(GString) cell = g_string_new(NULL);
    bool starts = !g_regex_match_simple(number, text, 0, 0);
    for (; *text; text++) {
        if (starts && strchr("=+-@", *text))
            g_string_append_c(cell, '\'');
        starts = *text == ';' ||
                 (starts && (g_ascii_isspace(*text) || g_ascii_iscntrl(*text) || *text == '"'));
        g_string_append_c(cell, g_ascii_iscntrl(*text) ? ' ' : *text);
    }
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(out, strpbrk(cell->str, "\",; ") ? "\"%s\"," : "%s,", cell->str);
}

static void add_count(GString *out, uint64_t count) {
    g_string_append_printf(out, "%" G_GUINT64_FORMAT ",", count);
}

/* As a results file spells it: with a point or an exponent, and that has no plus or leading 0. */
static void add_real(GString *out, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.12g", value);
    const char *exponent = strchr(digits, 'e');
    if (exponent)
        g_string_append_printf(out, "%.*se%d,", (int)(exponent - digits), digits,
                               (int)g_ascii_strtoll(exponent + 1, NULL, 10));
    else
        g_string_append_printf(out, "%s%s,", digits, strchr(digits, '.') ? "" : ".0");
}

static void add_maybe_real(GString *out, MaybeReal number) {
    if (number.known)
        add_real(out, number.value);
    else
        add_blanks(out, 1);
}

static void add_estimate(GString *out, const Estimate *estimate) {
    add_real(out, estimate->median);
    add_real(out, estimate->low);
    add_real(out, estimate->high);
}

#define IDENTITY_HEADINGS "file,op,dtype,variant,evidence,verdict,"

static void add_identity(GString *out, const Document *document, const Row *row) {
    const Advice *advice = results_advice(&document->results, &row->key);
    bool has_verdict = advice && g_str_equal(row->key.variant, "fast-math");
    add_text(out, document->name);
    add_text(out, row->key.op);
    add_text(out, row->key.format->name);
    add_text(out, row->key.variant);
    add_text(out, evidence_names[row->evidence]);
    add_text(out, has_verdict ? verdict_names[advice->verdict] : "");
}

#define FIGURE_HEADINGS                                                                            \
    "inputs,exhaustive,undecided,max_ulp,max_ulp_normal,max_steps,max_abs,mean_ulp,misrounded,"

static void add_figures(GString *out, const Accuracy *accuracy) {
    add_count(out, accuracy->inputs);
    add_text(out, accuracy->exhaustive ? "true" : "false");
    add_count(out, accuracy->undecided);
    add_maybe_real(out, accuracy->max[METRIC_ULP]);
    add_maybe_real(out, accuracy->max[METRIC_ULP_NORMAL]);
    if (accuracy->max_steps.known)
        add_count(out, accuracy->max_steps.value);
    else
        add_blanks(out, 1);
    add_maybe_real(out, accuracy->max[METRIC_ABSOLUTE]);
    add_maybe_real(out, accuracy->mean_ulp);
    add_count(out, accuracy->misrounded);
}

#define FINDING_HEADINGS "worst_x,worst_y,faults,"
static_assert(MAX_ARITY == 2, "each argument needs a heading");

static void add_findings(GString *out, const Accuracy *accuracy) {
    const Case *worst = accuracy->worst[METRIC_ULP];
    int arity = worst ? case_arity(worst) : 0;
    for (int i = 0; i < arity; i++)
        add_text(out, figure_value(worst->input[i]).text);
    add_blanks(out, MAX_ARITY - arity);
    g_autoptr(GString) kinds = g_string_new(NULL);
    FOR_EACH (fault, accuracy->faults)
        g_string_append_printf(kinds, "%s%s", kinds->len > 0 ? " " : "", fault_names[fault->kind]);
    add_text(out, kinds->str);
}

#define COST_HEADINGS                                                                              \
    "streaming_ns,streaming_ns_low,streaming_ns_high,copy_share,"                                  \
    "compute_net_ns,compute_net_ns_low,compute_net_ns_high,instructions,"

static void add_cost(GString *out, const Cost *cost) {
    const Timing *timing = cost->timing;
    if (timing) {
        add_estimate(out, &timing->streaming.ns_per_element);
        add_real(out, timing->streaming.copy_share);
    } else {
        add_blanks(out, 4);
    }
    if (timing && timing->compute)
        add_estimate(out, &timing->compute->net_ns_per_element);
    else
        add_blanks(out, 3);
    if (cost->instructions)
        add_real(out, cost->instructions->total);
    else
        add_blanks(out, 1);
}

#define CODE_HEADINGS "math,source,flags,"

static void add_code(GString *out, const Row *row) {
    g_autofree char *flags = strings_join(row->flags, " ");
    add_text(out, row->math);
    add_text(out, row->source);
    add_text(out, flags);
}

/* The line's end takes the place of its last comma. */
static void end_line(GString *out) {
    g_string_append(g_string_truncate(out, out->len - 1), "\r\n");
}

char *csv_render(const Documents *documents) {
    GString *out = g_string_new(
        IDENTITY_HEADINGS FIGURE_HEADINGS FINDING_HEADINGS COST_HEADINGS CODE_HEADINGS);
    end_line(out);
    FOR_EACH (document, *documents) {
        FOR_EACH (row, document->results.rows) {
            add_identity(out, document, row);
            add_figures(out, &row->accuracy);
            add_findings(out, &row->accuracy);
            add_cost(out, &row->cost);
            add_code(out, row);
            end_line(out);
        }
    }
    return g_string_free(out, FALSE);
}
