/* How one variant stands against its tolerances and waivers: the part of a row that `advise` and
 * `check` add. */
#pragma once

#include "model/fault.h"

/* The largest share of a tolerance that some inputs use. Above 1 they are beyond it. */
typedef struct {
    double share;
    Case *example; /* null unless they are */
} ToleranceUse;

typedef struct {
    ToleranceUse *overall; /* null if no input was checked against the tolerance */
    ToleranceUse *typical; /* the same for the typical range */
    InputSet *beyond;      /* null if all inputs pass */
} ToleranceOutcome;

typedef struct {
    char *tolerance; /* in words */
    ToleranceOutcome all;
    Ranges within;           /* of x, in which all inputs pass */
    ToleranceOutcome *added; /* for advice: at the inputs that `precise` passes */
} ToleranceCheck;

/* What a waiver hides. */
typedef struct {
    char *waiver; /* as it was typed */
    bool needed;  /* an input beyond the tolerance, or if there is none, a fault */
    double max_ulp;
} WaiverCheck;

/* The tolerances of a row of advice. */
enum { TOLERANCE_CHOSEN, TOLERANCE_TORCH };

typedef struct {
    LIST_OF(ToleranceCheck) tolerances;
    LIST_OF(WaiverCheck) waivers;
    MaybeFlag exempts; /* whether some inputs are exempt; unknown in the rows of `run` */
} Standing;

MODEL_TYPE(Standing, standing)

/* NULL if there are not that many. */
static inline const ToleranceCheck *standing_tolerance(const Standing *standing, size_t index) {
    return index < standing->tolerances.count ? &standing->tolerances.at[index] : NULL;
}
