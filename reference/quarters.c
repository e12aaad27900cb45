#include "reference/quarters.h"

#include <glib.h>
#include <mpfr.h>

static void *compute(void *table) {
    Quarters *quarters = table;
    MPFR_DECL_INIT(turns, QUARTERS_EXPONENTS + 256);
    MPFR_DECL_INIT(rest, 256);
    mpfr_const_pi(turns, MPFR_RNDN);
    mpfr_ui_div(turns, 1, turns, MPFR_RNDN);
    mpfr_mul_2si(turns, turns, QUARTERS_LOWEST - 52 - 1, MPFR_RNDN);
    for (int i = 0; i < QUARTERS_EXPONENTS; i++) {
        mpfr_mul_2si(rest, turns, 2, MPFR_RNDN);
        for (int part = 0; part < 3; part++) {
            quarters->parts[part][i] = mpfr_get_d(rest, MPFR_RNDN);
            mpfr_sub_d(rest, rest, quarters->parts[part][i], MPFR_RNDN);
        }
        mpfr_mul_2si(turns, turns, 1, MPFR_RNDN);
        mpfr_frac(turns, turns, MPFR_RNDN);
    }
    return table;
}

const Quarters *quarters_table(void) {
    static Quarters table;
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, compute, &table);
}
