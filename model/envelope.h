/* A row's envelope: how large its errors are, in cells that are much finer than its regions.
 *
 * One large error hides all smaller ones in its region, and an improvement hides a regression in
 * the count of misrounded results. The envelope keeps them apart. It has tracks, each with a level
 * for each cell; a level that rises means that something there got worse. docs/formats.md has the
 * text form, and harness/judge/envelope.h fills it in. */
#pragma once

#include "model/type.h"

enum { ENVELOPE_CELLS = 1 << 15, PLANE_SIDE = 128 };

/* The first two are for one argument, and the others for two. */
typedef enum { TRACK_ULP, TRACK_ABSOLUTE, TRACK_PLANE, TRACK_SUM_X, TRACK_SUM_Y, TRACKS } Track;

/* Applies a macro to the name and number of each. */
#define TRACK_FIELDS(X)                                                                            \
    X("ulp", TRACK_ULP), X("abs", TRACK_ABSOLUTE), X("plane", TRACK_PLANE),                        \
        X("sum_x", TRACK_SUM_X), X("sum_y", TRACK_SUM_Y)

/* That of a cell with nothing to note. It is below all others. */
enum { NO_LEVEL = INT16_MIN };

/* Neighbouring cells of one level. */
typedef struct {
    uint16_t first, last;
    int16_t level;
} LevelRun;

/* Ascending, and without the cells of NO_LEVEL. */
typedef LIST_OF(LevelRun) Levels;

/* To and from an array of ENVELOPE_CELLS levels. */
Levels levels_pack(const int16_t *cells);
void levels_unpack(const Levels *levels, int16_t *cells);

typedef struct {
    uint64_t from, to; /* the ordinals at the ends of the range */
    int shift;         /* a cell has the ordinals that are equal after this shift to the right */
    MaybeCount plane_shift; /* the same for TRACK_PLANE, with two arguments */
    Levels tracks[TRACKS];
} Envelope;

extern const Type envelope_type;
