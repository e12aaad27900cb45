#include "reports/comparison.h"
#include "reports/figures.h"
#include "reports/findings.h"
#include "reports/sections.h"

static void add_change(Page *page, const json_t *entry) {
    bool worse = case_has(entry, LEVEL_WORSE);
    bool better = case_has(entry, LEVEL_BETTER);
    page_cell(page);
    if (worse)
        page_span(page, SPAN_BAD, "worse");
    page_text(page, " ");
    if (better)
        page_span(page, SPAN_GOOD, "better");
    if (json_flag(entry, "identical") || !(worse || better))
        page_span(page, SPAN_NOTE, "%s",
                  json_flag(entry, "identical") ? " same bits" : "other bits");
}

static void add_pair(Page *page, json_t *a, json_t *b) {
    static const char *const headings[] = {"Op", "Variant",        "Evidence, B", "#Normal ULP, A",
                                           "#B", "#Misrounded, A", "#B",          "#Compute, A",
                                           "#B", "B, somewhere",   NULL};
    g_autoptr(json_t) cases = comparison_cases(a, b);
    g_autofree char *text = comparison_text(cases);
    if (!text) {
        page_paragraph(page, "");
        page_text(page, "They have no op, type and variant in common.");
        return;
    }
    page_table(page, headings);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *after = json_array_get(cases, i);
        if (json_flag(after, "untested"))
            continue;
        const json_t *before =
            comparison_partner(after, json_object_get(b, "results"), json_object_get(a, "results"));
        page_row(page, i == 0 || !json_equal(json_object_get(after, "op"),
                                             json_object_get(json_array_get(cases, i - 1), "op")));
        page_value(page, "%s", json_text(after, "op"));
        page_span(page, SPAN_NOTE, " %s", json_text(after, "dtype"));
        cells_variant(page, after);
        if (!json_equal(json_object_get(before, "evidence"), json_object_get(after, "evidence")))
            page_span(page, SPAN_NOTE, " A: %s", json_text(before, "evidence"));
        cell_maximum(page, before, "max_ulp_normal");
        cell_maximum(page, after, "max_ulp_normal");
        page_value(page, "%s", figure_misrounded(before).text);
        page_value(page, "%s", figure_misrounded(after).text);
        page_value(page, "%s", figure_compute(before).text);
        page_value(page, "%s", figure_compute(after).text);
        add_change(page, after);
    }
    page_fold(page, "What changed, by input region");
    page_code(page, text);
    page_unfold(page);
}

void section_comparison(Page *page, json_t *documents) {
    void *first = json_object_iter(documents);
    for (void *other = json_object_iter_next(documents, first); other;
         other = json_object_iter_next(documents, other)) {
        page_heading(page, 2, NULL);
        page_text(page, "From %s (A) to %s (B)", json_object_iter_key(first),
                  json_object_iter_key(other));
        add_pair(page, json_object_iter_value(first), json_object_iter_value(other));
    }
}
