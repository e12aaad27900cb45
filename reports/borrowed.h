/* Some of the rows of a list, which need not be neighbours there.
 *
 * They are shallow copies, so they serve wherever Rows are only read, for as long as the originals
 * last. Add one with LIST_ADD(some, *row). */
#pragma once

#include "model/row.h"

typedef Rows BorrowedRows;

static inline void borrowed_rows_clear(BorrowedRows *rows) {
    g_free(rows->at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BorrowedRows, borrowed_rows_clear)
