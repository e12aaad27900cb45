#include "reports/report.h"

#include "reports/csv.h"
#include "reports/results.h"
#include "reports/sections.h"

enum { MOST_OPS_ON_ONE_PAGE = 32 };

typedef struct {
    Page index;
    Plots plots;
    json_t *documents;
    Folder folder;
    bool apart;
} Report;

static size_t count_ops(const json_t *document) {
    g_autoptr(json_t) groups = results_by_op(document);
    return json_array_size(groups);
}

static void add_title(Report *report, const char *title, const char *name) {
    bool several = json_object_size(report->documents) > 1;
    page_heading(&report->index, 2, NULL);
    page_text(&report->index, "%s%s%s", title, several ? " in " : "", several ? name : "");
}

static void add_op_page(Report *report, const char *source, const json_t *document,
                        const json_t *rows, size_t number) {
    g_autofree char *name = section_name(number);
    g_auto(Page) page;
    page_init(&page, json_text(json_array_get(rows, 0), "op"));
    page_paragraph(&page, "");
    page_link(&page, "index", false, "All ops");
    page_span(&page, SPAN_NOTE, " From %s", source);
    section_op(&page, &report->plots, document, rows, number);
    page_save(&page, &report->folder, name);
}

static void add_ops(Report *report) {
    size_t number = 0;
    const char *name;
    json_t *document;
    json_object_foreach(report->documents, name, document) {
        g_autoptr(json_t) groups = results_by_op(document);
        if (!report->apart)
            add_title(report, "Each op", name);
        for (size_t i = 0; i < json_array_size(groups); i++, number++)
            if (!report->apart)
                section_op(&report->index, &report->plots, document, json_array_get(groups, i),
                           number);
            else
                add_op_page(report, name, document, json_array_get(groups, i), number);
    }
}

static void add_summaries(Report *report, const char *why_no_plots) {
    Page *page = &report->index;
    const char *name;
    json_t *document;
    page_heading(page, 1, NULL);
    page_text(page, "May I turn fast math on?");
    Links links = {0, report->apart};
    json_object_foreach(report->documents, name, document) {
        if (json_object_size(report->documents) > 1)
            add_title(report, "The answer", name);
        section_answer(page, document, links);
        links.first += count_ops(document);
    }
    if (why_no_plots) {
        page_paragraph(page, "");
        page_span(page, SPAN_DOUBTFUL, "This report has no plots");
        page_text(page, ": %s.", why_no_plots);
    }
    section_comparison(page, report->documents);
    links.first = 0;
    json_object_foreach(report->documents, name, document) {
        add_title(report, "All variants", name);
        section_overview(page, &report->plots, document, links);
        links.first += count_ops(document);
    }
    section_legend(page);
}

bool report_write(json_t *documents, const char *directory, const char *why_no_plots,
                  GError **error) {
    size_t ops = 0;
    const char *name;
    json_t *document;
    json_object_foreach(documents, name, document) {
        ops += count_ops(document);
    }
    Report report = {.documents = documents, .apart = ops > MOST_OPS_ON_ONE_PAGE};
    folder_init(&report.folder, directory);
    page_init(&report.index, "ulpscope report");
    plots_init(&report.plots, !why_no_plots);
    add_summaries(&report, why_no_plots);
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
