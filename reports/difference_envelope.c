#include "reports/difference_envelope.h"

#include "reference/format.h"
#include "reports/envelope.h"

#include <math.h>

enum { SHOWN = 3 };

typedef struct {
    json_t *findings;
    const Format *format;
    const json_t *envelope;
    Track track;
    int16_t then[ENVELOPE_CELLS], now[ENVELOPE_CELLS];
} Tracks;

/* An absolute error is noted only where the error in ULP is large, and that has its own track. */
static bool has_risen(const Tracks *tracks, size_t cell) {
    return tracks->now[cell] > tracks->then[cell] &&
           (tracks->track != TRACK_ABSOLUTE || tracks->then[cell] != NO_LEVEL);
}

/* The ordinal at which a cell starts, within the range and short of NaN. */
static uint64_t edge_of(const Tracks *tracks, size_t cell, bool last) {
    uint64_t lowest = g_ascii_strtoull(json_text(tracks->envelope, "from"), NULL, 16);
    uint64_t highest = g_ascii_strtoull(json_text(tracks->envelope, "to"), NULL, 16);
    int shift =
        (int)json_number(tracks->envelope, tracks->track == TRACK_PLANE ? "plane_shift" : "shift");
    uint64_t edge = (((lowest >> shift) + cell + last) << shift) - last;
    edge = CLAMP(edge, lowest, highest);
    return CLAMP(edge, format_ordinal(tracks->format, -INFINITY),
                 format_ordinal(tracks->format, INFINITY));
}

static char *describe(const Tracks *tracks, int then, int now) {
    bool in_ulps = tracks->track == TRACK_ULP || tracks->track == TRACK_PLANE;
    if (in_ulps && now > tracks->format->precision)
        return g_strdup("has a fault that it did not have");
    if (in_ulps)
        return g_strdup_printf("has errors above %.3g ULP, and had none above %.3g",
                               ldexp(1, now - 1), ldexp(1, MAX(then, 1)));
    if (tracks->track == TRACK_ABSOLUTE)
        return g_strdup_printf("has absolute errors above %.3g, and had none above %.3g",
                               ldexp(1, now - 1), ldexp(1, then));
    return g_strdup("has larger errors, or more faults");
}

static char *range_of(const Tracks *tracks, size_t first, size_t last) {
    return g_strdup_printf("%s:%s",
                           format_decimal(tracks->format, edge_of(tracks, first, false)).text,
                           format_decimal(tracks->format, edge_of(tracks, last, true)).text);
}

static void report_in_plane(const Tracks *tracks, size_t cell) {
    g_autofree char *of_x = range_of(tracks, cell / PLANE_SIDE, cell / PLANE_SIDE);
    g_autofree char *of_y = range_of(tracks, cell % PLANE_SIDE, cell % PLANE_SIDE);
    g_autofree char *text = describe(tracks, tracks->then[cell], tracks->now[cell]);
    finding_add(tracks->findings, LEVEL_WORSE, NULL, "x in %s with y in %s %s", of_x, of_y, text);
}

/* `steepest` is the cell that rose most. */
static void report(const Tracks *tracks, size_t first, size_t last, size_t steepest) {
    if (tracks->track == TRACK_PLANE) {
        report_in_plane(tracks, steepest);
        return;
    }
    const Format *format = tracks->format;
    const char *seek = tracks->track == TRACK_ABSOLUTE ? "worst_abs" : "worst";
    if (tracks->track == TRACK_ULP && tracks->now[steepest] > format->precision)
        seek = "faults";
    g_autoptr(json_t) example =
        json_pack("{ss s[ss]}", "seek", seek, "range",
                  format_spell(format, edge_of(tracks, steepest, false)).text,
                  format_spell(format, edge_of(tracks, steepest, true)).text);
    g_autofree char *text = describe(tracks, tracks->then[steepest], tracks->now[steepest]);
    g_autofree char *range = range_of(tracks, first, last);
    finding_add(tracks->findings, LEVEL_WORSE, tracks->track < TRACK_SUM_X ? example : NULL,
                "%c in %s %s", tracks->track == TRACK_SUM_Y ? 'y' : 'x', range, text);
}

static int rise_of(const Tracks *tracks, size_t cell) {
    return tracks->now[cell] - (tracks->then[cell] == NO_LEVEL ? 0 : tracks->then[cell]);
}

/* Says whether the track has risen anywhere. */
static bool compare_track(const Tracks *tracks) {
    size_t found = 0;
    for (size_t cell = 0; cell < ENVELOPE_CELLS; cell++) {
        if (!has_risen(tracks, cell))
            continue;
        size_t first = cell;
        size_t steepest = cell;
        while (cell + 1 < ENVELOPE_CELLS && has_risen(tracks, cell + 1))
            if (rise_of(tracks, ++cell) > rise_of(tracks, steepest))
                steepest = cell;
        if (found++ < SHOWN)
            report(tracks, first, cell, steepest);
    }
    if (found > SHOWN)
        finding_add(tracks->findings, LEVEL_WORSE, NULL, "and so in %zu more ranges",
                    found - SHOWN);
    return found > 0;
}

void difference_of_envelopes(json_t *findings, const json_t *before, const json_t *after) {
    static const char *const layout[] = {"from", "to", "shift"};
    const json_t *then = json_member(before, "envelope");
    const json_t *now = json_member(after, "envelope");
    for (size_t i = 0; i < G_N_ELEMENTS(layout); i++)
        if (!json_equal(json_object_get(then, layout[i]), json_object_get(now, layout[i])))
            return;
    if (json_equal(then, now))
        return;
    g_autofree Tracks *tracks = g_new(Tracks, 1);
    tracks->findings = findings;
    tracks->format = format_find(json_text(after, "dtype"), NULL);
    tracks->envelope = now;
    for (tracks->track = 0; tracks->track < TRACKS; tracks->track++) {
        track_read(json_object_get(then, track_names[tracks->track]), tracks->then);
        track_read(json_object_get(now, track_names[tracks->track]), tracks->now);
        if (compare_track(tracks))
            return;
    }
}
