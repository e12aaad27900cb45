/* What several sections of a report have in common: the cells of their tables, the names that they
 * link to, and the rows that they show. */
#pragma once

#include "model/results.h"
#include "reports/borrowed.h"
#include "reports/page.h"

/* Where each op's section is. A large report has a page for each, so that its index stays quick. */
typedef struct {
    size_t first; /* the number of the document's first op */
    bool apart;
} Links;

/* The name of an op's anchor or page. */
char *section_name(size_t number);

/* Of `advise`'s rows, those that are not just a part of fast math. Of any other's, all. */
BorrowedRows section_main_rows(const Results *results, const Rows *rows);

/* `index` is that of the row's op in its document. */
void cell_op(Page *page, const Row *row, Links links, size_t index);
void cells_variant(Page *page, const Row *row); /* its name, and its evidence */
void cell_maximum(Page *page, const Row *row, Metric metric);
void cell_max_steps(Page *page, const Row *row);
void cell_faults(Page *page, const Row *row);
