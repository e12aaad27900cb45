/* The parts of a report's pages. `rows` are the variants of one op and type. */
#pragma once

#include "reports/page.h"
#include "reports/plots.h"

/* Where each op's section is. A large report has a page for each, so that its index stays quick. */
typedef struct {
    size_t first; /* the number of the document's first op */
    bool apart;
} Links;

/* May fast math go on? One sentence, and a line for each op. */
void section_answer(Page *page, const json_t *document, Links links);

/* Every row in brief, the costs of all ops side by side, and how they were measured. */
void section_overview(Page *page, Plots *plots, const json_t *document, Links links);
void section_legend(Page *page);

/* `documents` maps names to documents. The others are held against the first. */
void section_comparison(Page *page, json_t *documents);

void section_op(Page *page, Plots *plots, const json_t *document, const json_t *rows,
                size_t number);

/* What several sections write. */
void cell_op(Page *page, const json_t *row, Links links, size_t index);
void cells_variant(Page *page, const json_t *row); /* its name, and its evidence */
void cell_maximum(Page *page, const json_t *row, const char *key);
void cell_faults(Page *page, const json_t *row);

/* The name of an op's anchor or page. */
char *section_name(size_t number);

/* Of `advise`'s rows, those that are not just a part of fast math. Of any other's, all. */
json_t *section_main_rows(const json_t *document, const json_t *rows);
