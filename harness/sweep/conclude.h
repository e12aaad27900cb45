/* The end of a sweep: all that still needs the kernel or MPFR. After it a tally is plain data. */
#pragma once

#include "harness/sweep/thread.h"
#include "model/row.h"

/* Searches, makes fault edges exact, and tries the tail. */
bool conclude_searches(SweepThread *thread, size_t kernel, Tally *tally, GError **error);

/* Resolves the maxima, looks up the examples, and fills in the row as sweep_run says. */
bool conclude_row(SweepThread *thread, size_t kernel, Tally *tally, Row *row, GError **error);
