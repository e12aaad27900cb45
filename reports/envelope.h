/* A row's "envelope": how large its errors are, in cells that are much finer than its regions.
 *
 * One large error hides all smaller ones in its region, and an improvement hides a regression in
 * the count of misrounded results. The envelope keeps them apart. It has tracks, each with a level
 * for each cell; a level that rises means that something there got worse. docs/formats.md has the
 * text form, and harness/sweep/envelope.h fills it in. */
#pragma once

#include "base/json.h"

#include <stdint.h>

enum { ENVELOPE_CELLS = 1 << 15, PLANE_SIDE = 128 };

/* The first two are for one argument, and the others for two. */
typedef enum { TRACK_ULP, TRACK_ABSOLUTE, TRACK_PLANE, TRACK_SUM_X, TRACK_SUM_Y, TRACKS } Track;

extern const char *const track_names[TRACKS];

/* That of a cell with nothing to note. It is below all others. */
enum { NO_LEVEL = INT16_MIN };

/* Lines of text for ENVELOPE_CELLS levels, or NULL if there are none. */
json_t *track_write(const int16_t *levels);

/* `lines` may be null. Says whether they could be read. */
bool track_read(const json_t *lines, int16_t *levels);

/* Whether a row's envelope, if it has one, can be read. */
bool envelope_check(const json_t *row);
