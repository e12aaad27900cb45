#include "reference/screen/reduction.h"

#include <glib.h>
#include <mpfr.h>

/* Each row uses up one bit of `turns`, so the last still has 256 good ones. */
static void *compute(void *data) {
    ReductionTable *table = data;
    MPFR_DECL_INIT(turns, REDUCTION_ROWS + 256);
    MPFR_DECL_INIT(rest, 256);
    mpfr_const_pi(turns, MPFR_RNDN);
    mpfr_ui_div(turns, 1, turns, MPFR_RNDN);
    mpfr_mul_2si(turns, turns, REDUCTION_LOWEST - 52 - 1, MPFR_RNDN);
    for (int row = 0; row < REDUCTION_ROWS; row++) {
        mpfr_mul_2si(rest, turns, 2, MPFR_RNDN);
        for (int term = 0; term < 3; term++) {
            table->terms[term][row] = mpfr_get_d(rest, MPFR_RNDN);
            mpfr_sub_d(rest, rest, table->terms[term][row], MPFR_RNDN);
        }
        mpfr_mul_2si(turns, turns, 1, MPFR_RNDN);
        mpfr_frac(turns, turns, MPFR_RNDN);
    }
    return table;
}

const ReductionTable *reduction_table(void) {
    static ReductionTable table;
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, compute, &table);
}
