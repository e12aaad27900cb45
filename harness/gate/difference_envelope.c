#include "harness/gate/difference_envelope.h"

#include "reports/figures.h"

#include <math.h>

enum { SHOWN = 3 };

/* One track of both envelopes. */
typedef struct {
    Findings *findings;
    const Format *format;
    const Envelope *envelope; /* the later one, for where the cells are */
    Track track;
    int16_t then[ENVELOPE_CELLS], now[ENVELOPE_CELLS];
} TrackPair;

/* Neighbouring cells that have risen. */
typedef struct {
    size_t first, last;
    size_t steepest; /* the one that rose most */
} RisenCells;

/* An absolute error is noted only where the error in ULP is large, and that has its own track. */
static bool has_risen(const TrackPair *pair, size_t cell) {
    return pair->now[cell] > pair->then[cell] &&
           (pair->track != TRACK_ABSOLUTE || pair->then[cell] != NO_LEVEL);
}

static int rise_of(const TrackPair *pair, size_t cell) {
    return pair->now[cell] - (pair->then[cell] == NO_LEVEL ? 0 : pair->then[cell]);
}

/* The nearest value that is within the envelope's range, and short of NaN. */
static Value clamp_edge(const TrackPair *pair, uint64_t ordinal) {
    ordinal = CLAMP(ordinal, pair->envelope->from, pair->envelope->to);
    ordinal = CLAMP(ordinal, format_ordinal(pair->format, -INFINITY),
                    format_ordinal(pair->format, INFINITY));
    return (Value){pair->format, ordinal};
}

static Range range_of(const TrackPair *pair, size_t first, size_t last) {
    const Envelope *envelope = pair->envelope;
    int shift = pair->track == TRACK_PLANE ? (int)envelope->plane_shift.value : envelope->shift;
    uint64_t start = envelope->from >> shift;
    return (Range){.low = clamp_edge(pair, (start + first) << shift),
                   .high = clamp_edge(pair, ((start + last + 1) << shift) - 1)};
}

static char *describe_cells(const TrackPair *pair, size_t first, size_t last) {
    Range range = range_of(pair, first, last);
    return g_strdup_printf("%s:%s", figure_value(range.low).text, figure_value(range.high).text);
}

/* In the tracks of errors in ULP, the levels above any error stand for faults. */
static bool has_fault(const TrackPair *pair, size_t cell) {
    return pair->now[cell] > pair->format->precision;
}

static char *describe_rise(const TrackPair *pair, size_t cell) {
    int then = pair->then[cell];
    int now = pair->now[cell];
    if (pair->track == TRACK_SUM_X || pair->track == TRACK_SUM_Y)
        return g_strdup("has larger errors, or more faults");
    if (pair->track == TRACK_ABSOLUTE)
        return g_strdup_printf("has absolute errors above %.3g, and had none above %.3g",
                               ldexp(1, now - 1), ldexp(1, then));
    if (has_fault(pair, cell))
        return g_strdup("has a fault that it did not have");
    return g_strdup_printf("has errors above %.3g ULP, and had none above %.3g", ldexp(1, now - 1),
                           ldexp(1, MAX(then, 1)));
}

/* Only a cell of one argument is a range that can be measured again. */
static Example example_in(const TrackPair *pair, size_t cell) {
    Example example = {.kind = EXAMPLE_TO_SEEK, .range = range_of(pair, cell, cell)};
    if (pair->track == TRACK_ABSOLUTE)
        example.sought = SOUGHT_WORST_ABSOLUTE;
    else if (pair->track == TRACK_ULP)
        example.sought = has_fault(pair, cell) ? SOUGHT_FAULT : SOUGHT_WORST_ULP;
    else
        return example_of(NULL);
    return example;
}

static char *describe_place(const TrackPair *pair, RisenCells cells) {
    if (pair->track != TRACK_PLANE) {
        g_autofree char *range = describe_cells(pair, cells.first, cells.last);
        return g_strdup_printf("%c in %s", pair->track == TRACK_SUM_Y ? 'y' : 'x', range);
    }
    size_t x = cells.steepest / PLANE_SIDE;
    size_t y = cells.steepest % PLANE_SIDE;
    g_autofree char *of_x = describe_cells(pair, x, x);
    g_autofree char *of_y = describe_cells(pair, y, y);
    return g_strdup_printf("x in %s with y in %s", of_x, of_y);
}

static void report(const TrackPair *pair, RisenCells cells) {
    g_autofree char *place = describe_place(pair, cells);
    g_autofree char *rise = describe_rise(pair, cells.steepest);
    Finding *finding = findings_add(pair->findings, FINDING_WORSE, "%s %s", place, rise);
    finding->example = example_in(pair, cells.steepest);
}

static RisenCells risen_from(const TrackPair *pair, size_t first) {
    RisenCells cells = {first, first, first};
    while (cells.last + 1 < ENVELOPE_CELLS && has_risen(pair, cells.last + 1)) {
        cells.last++;
        if (rise_of(pair, cells.last) > rise_of(pair, cells.steepest))
            cells.steepest = cells.last;
    }
    return cells;
}

/* Says whether the track has risen anywhere. */
static bool compare_track(const TrackPair *pair) {
    size_t found = 0;
    for (size_t cell = 0; cell < ENVELOPE_CELLS; cell++) {
        if (!has_risen(pair, cell))
            continue;
        RisenCells cells = risen_from(pair, cell);
        if (found++ < SHOWN)
            report(pair, cells);
        cell = cells.last;
    }
    if (found > SHOWN)
        findings_add(pair->findings, FINDING_WORSE, "and so in %zu more ranges", found - SHOWN);
    return found > 0;
}

void difference_of_envelopes(const Contrast *contrast, const Format *format) {
    const Envelope *then = contrast->before->envelope;
    const Envelope *now = contrast->after->envelope;
    if (!then || !now || then->from != now->from || then->to != now->to ||
        then->shift != now->shift)
        return;
    g_autofree TrackPair *pair = g_new(TrackPair, 1);
    pair->findings = contrast->findings;
    pair->format = format;
    pair->envelope = now;
    for (Track track = 0; track < TRACKS; track++) {
        if (now->tracks[track].count == 0)
            continue;
        pair->track = track;
        levels_unpack(&then->tracks[track], pair->then);
        levels_unpack(&now->tracks[track], pair->now);
        if (compare_track(pair))
            return;
    }
}
