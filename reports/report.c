#include "reports/report.h"

#include "reports/csv.h"
#include "reports/section_answer.h"
#include "reports/section_comparison.h"
#include "reports/sections.h"

enum { MOST_OPS_ON_ONE_PAGE = 32 };

typedef struct {
    const Documents *documents;
    const Assessments *assessments;
    bool apart; /* each op has a page of its own */
    Page index;
    Plots plots;
    Folder folder;
} Report;

static size_t count_ops(const Document *document) {
    g_auto(Groups) groups = rows_by_op(&document->results.rows);
    return groups.count;
}

static void add_title(Report *report, const char *title, const Document *document) {
    page_heading(&report->index, 2, NULL);
    if (report->documents->count > 1)
        page_text(&report->index, "%s in %s", title, document->name);
    else
        page_text(&report->index, "%s", title);
}

static void add_answers(Report *report) {
    page_heading(&report->index, 1, NULL);
    page_text(&report->index, "May I turn fast math on?");
    Links links = {0, report->apart};
    for (size_t i = 0; i < report->documents->count; i++) {
        const Document *document = &report->documents->at[i];
        if (report->documents->count > 1)
            add_title(report, "The answer", document);
        section_answer(&report->index, &document->results, &report->assessments->at[i].answer,
                       links);
        links.first += count_ops(document);
    }
}

static void add_lack_of_plots(Page *page, const char *why) {
    page_paragraph(page, "");
    page_span(page, SPAN_DOUBTFUL, "This report has no plots");
    page_text(page, ": %s.", why);
}

static void add_comparisons(Report *report) {
    const Documents *documents = report->documents;
    for (size_t i = 1; i < documents->count; i++)
        section_comparison(&report->index, documents->at[0].name, documents->at[i].name,
                           &report->assessments->at[i].comparison);
}

static void add_overviews(Report *report) {
    Links links = {0, report->apart};
    FOR_EACH (document, *report->documents) {
        add_title(report, "All variants", document);
        section_overview(&report->index, &report->plots, &document->results, links);
        links.first += count_ops(document);
    }
    section_legend(&report->index);
}

static void add_op_page(Report *report, const Document *document, const Rows *rows, size_t number) {
    g_autofree char *name = section_name(number);
    g_auto(Page) page;
    page_init(&page, rows->at[0].key.op);
    page_paragraph(&page, "");
    page_link(&page, "index", false, "All ops");
    page_span(&page, SPAN_NOTE, " From %s", document->name);
    section_op(&page, &report->plots, &document->results, rows, number);
    page_save(&page, &report->folder, name);
}

static void add_ops(Report *report) {
    size_t number = 0;
    FOR_EACH (document, *report->documents) {
        g_auto(Groups) groups = rows_by_op(&document->results.rows);
        if (!report->apart)
            add_title(report, "Each op", document);
        FOR_EACH (rows, groups) {
            if (report->apart)
                add_op_page(report, document, rows, number);
            else
                section_op(&report->index, &report->plots, &document->results, rows, number);
            number++;
        }
    }
}

bool report_write(const Documents *documents, const Assessments *assessments, const char *directory,
                  const char *why_no_plots, GError **error) {
    size_t ops = 0;
    FOR_EACH (document, *documents)
        ops += count_ops(document);
    Report report = {documents, assessments, .apart = ops > MOST_OPS_ON_ONE_PAGE};
    folder_init(&report.folder, directory);
    page_init(&report.index, "ulpscope report");
    plots_init(&report.plots, !why_no_plots);
    add_answers(&report);
    if (why_no_plots)
        add_lack_of_plots(&report.index, why_no_plots);
    add_comparisons(&report);
    add_overviews(&report);
    add_ops(&report);
    g_autofree char *csv = csv_render(documents);
    page_save(&report.index, &report.folder, "index");
    folder_add(&report.folder, "results.csv", csv);
    plots_save(&report.plots, &report.folder);
    bool written =
        folder_write(&report.folder, error) && plots_draw(&report.plots, directory, error);
    folder_clear(&report.folder);
    plots_clear(&report.plots);
    page_clear(&report.index);
    return written;
}
