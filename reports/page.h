/* A page of the report, written as HTML and as Markdown at once. All that is passed in is plain
 * text, and is escaped here. */
#pragma once

#include "reports/folder.h"

typedef struct {
    GString *html, *markdown;
    const char *closing; /* the HTML that ends the open block; null if there is none */
    bool in_table;
    const char *const *headings;
    size_t column;
} Page;

void page_init(Page *page, const char *title);
void page_clear(Page *page);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

/* Adds NAME.html and NAME.md. */
void page_save(Page *page, Folder *folder, const char *name);

/* Each of these ends the block before it. Spans follow a heading or a paragraph. */
void page_heading(Page *page, int level, const char *anchor); /* the anchor may be null */
void page_paragraph(Page *page, const char *class);
void page_code(Page *page, const char *text);
void page_figure(Page *page, const char *file,
                 const char *caption); /* nothing if there is no file */

/* What comes between these is folded away under a title. */
void page_fold(Page *page, const char *title);
void page_unfold(Page *page);

/* The headings end with NULL, and must last as long as the table. One that starts with # is of a
 * column of numbers, and one with ~ of text that may wrap. Spans follow each cell. */
void page_table(Page *page, const char *const *headings);
void page_row(Page *page, bool ruled);
void page_cell(Page *page);

typedef enum { SPAN_PLAIN, SPAN_NOTE, SPAN_CODE, SPAN_BAD, SPAN_DOUBTFUL, SPAN_GOOD } SpanStyle;

G_GNUC_PRINTF(3, 4) void page_span(Page *page, SpanStyle style, const char *pattern, ...);
void page_break(Page *page);
void page_swatch(Page *page, const char *colour);

/* To the page of that name, or else to an anchor on this one. */
void page_link(Page *page, const char *name, bool is_anchor, const char *text);

#define page_text(page, ...) page_span(page, SPAN_PLAIN, __VA_ARGS__)

/* A cell with one plain span. */
#define page_value(page, ...) (page_cell(page), page_text(page, __VA_ARGS__))
