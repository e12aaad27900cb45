/* Gathers the envelope that reports/envelope.h describes. Errors up to 2 ULP are left out. */
#pragma once

#include "harness/sweep/plan.h"
#include "reports/envelope.h"

typedef struct {
    /* By cell, or null while there is nothing to note. For one argument, the bits of the largest
     * error in ULP and of the largest absolute one. For two, those of the largest error in the
     * plane, and the sums of the errors' levels. */
    uint64_t *tracks[TRACKS];
} Envelope;

/* Inputs of one stretch of x, from `start` on. */
typedef struct {
    const Batch *batch;
    size_t start, count;
    const double *x, *y, *errors, *ulps; /* by lane */
    const uint8_t *kinds;                /* by lane; null if no input has a fault */
    bool critical;                       /* and not counted */
} Errors;

void envelope_add(Envelope *envelope, const Plan *plan, const Errors *errors);
void envelope_merge(Envelope *envelope, const Envelope *other, const Plan *plan);
void envelope_clear(Envelope *envelope);

/* The cells of a track, which are allocated on first use. */
uint64_t *envelope_track(Envelope *envelope, Track track, const Plan *plan);
size_t envelope_cells(const Plan *plan, Track track);

json_t *envelope_json(const Envelope *envelope, const Plan *plan);
