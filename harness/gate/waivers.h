/* Finds the waivers that no row of a run needs, so that they can be deleted. */
#pragma once

#include "model/finding.h"

typedef struct {
    char *waiver; /* as it was typed */
    enum { WAIVER_FITS_NOTHING, WAIVER_UNNEEDED, WAIVER_NEEDED } need;
} WaiverNeed;

typedef LIST_OF(WaiverNeed) WaiverNeeds;

/* Takes in the waivers of one row. `before` is the baseline's row, and may be null. */
void waiver_needs_add(WaiverNeeds *needs, const Row *before, const Row *row);

/* Adds a note for each that no row needs, and for each of the values of --waive that fits none. */
void waiver_needs_report(WaiverNeeds *needs, char *const *given, Findings *findings);

void waiver_needs_clear(WaiverNeeds *needs);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WaiverNeeds, waiver_needs_clear)
