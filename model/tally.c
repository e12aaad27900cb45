#include "model/tally.h"

#include "model/schema.h"

#include <float.h>

const double histogram_edges[HISTOGRAM_EDGES] = {
    0, 0.25, 0.5, 0.75, 1, 1.5, 2, 4, 16, 256, 4096, 65536};

uint64_t *envelope_tally_track(EnvelopeTally *envelope, Track track) {
    if (!envelope->tracks[track])
        envelope->tracks[track] = g_new0(uint64_t, ENVELOPE_CELLS);
    return envelope->tracks[track];
}

static void sum_init(mpfr_ptr sum) {
    mpfr_init2(sum, DBL_MAX_EXP + 128);
    mpfr_set_zero(sum, 1);
}

static WRITE(sum_write) {
    char text[512];
    mpfr_snprintf(text, sizeof text, "%Ra", (mpfr_srcptr)value);
    return json_string(text);
}

static READ(sum_read) {
    sum_init(value);
    return (json_is_string(json) &&
            mpfr_set_str(value, json_string_value(json), 0, MPFR_RNDN) == 0) ||
           schema_reject(cursor, "is not a string that holds a number");
}

/* One that is all zeros has not been read yet. */
static void sum_clear([[maybe_unused]] const Type *type, void *value) {
    if (mpfr_get_prec((mpfr_srcptr)value) > 0)
        mpfr_clear(value);
}

static void sum_deepen([[maybe_unused]] const Type *type, void *value) {
    mpfr_t original;
    memcpy(original, value, sizeof original);
    sum_init(value);
    mpfr_set((mpfr_ptr)value, original, MPFR_RNDN);
}

static const Type sum_type = {sizeof(mpfr_t), METHODS_OF(sum), .of = NULL};

/* A track has thousands of cells, so it is one string of CELL:WORD, in decimal and in hex. */
static WRITE(cells_write) {
    const uint64_t *cells = *(uint64_t *const *)value;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t cell = 0; cell < ENVELOPE_CELLS; cell++)
        if (cells[cell] != 0)
            g_string_append_printf(text,
                                   "%s%zu:%" G_GINT64_MODIFIER "x",
                                   text->len > 0 ? " " : "",
                                   cell,
                                   cells[cell]);
    return json_string(text->str);
}

static READ(cells_read) {
    uint64_t *cells = *(uint64_t **)value = g_new0(uint64_t, ENVELOPE_CELLS);
    if (!json_is_string(json))
        return schema_reject(cursor, "is not a string");
    g_auto(GStrv) entries = g_strsplit(json_string_value(json), " ", 0);
    for (char **entry = entries; *entry; entry++) {
        char *colon = NULL;
        uint64_t cell = g_ascii_strtoull(*entry, &colon, 10);
        if (cell >= ENVELOPE_CELLS || *colon != ':' ||
            !g_ascii_string_to_unsigned(colon + 1, 16, 0, UINT64_MAX, &cells[cell], NULL))
            return schema_reject(cursor, "is damaged");
    }
    return true;
}

static const Type cells_type = {sizeof(uint64_t *),
                                cells_write,
                                cells_read,
                                schema_pointer_clear,
                                schema_pointer_deepen,
                                .of = &(const Type){.size = ENVELOPE_CELLS * sizeof(uint64_t)}};

/* A line of a map is a hex digit for each cell. */
static WRITE(map_line_write) {
    char text[MAP_SIDE + 1] = "";
    for (size_t i = 0; i < MAP_SIDE; i++)
        text[i] = "0123456789abcdef"[MIN(((const uint8_t *)value)[i], MAP_FAULT)];
    return json_string(text);
}

static READ(map_line_read) {
    const char *text = json_string_value(json);
    if (!text || strlen(text) != MAP_SIDE || strspn(text, "0123456789abcdef") != MAP_SIDE)
        return schema_reject(cursor, "is not a string of %d hex digits", MAP_SIDE);
    for (size_t i = 0; i < MAP_SIDE; i++)
        ((uint8_t *)value)[i] = (uint8_t)g_ascii_xdigit_value(text[i]);
    return true;
}

static const Type map_line_type = {MAP_SIDE, map_line_write, .read = map_line_read};

/* Nothing may be lost, so ordinals and doubles are in hex. What is zero is left out. */
#define WORD(name, member) FIELD(name, member, uint64_t, &short_word_type, UNLESS_ZERO)
#define EXACT(name, member) FIELD(name, member, double, &hex_real_type, UNLESS_ZERO)
#define WITNESS(name, member) FIELD(name, member, Witness, &witness_type, UNLESS_ZERO)
#define ARRAY(name, member, Element, type)                                                         \
    {name,                                                                                         \
     OFFSET_IF(IS_A(MEMBER_OF_SELF(member)[0], Element), member),                                  \
     SPARSE_ARRAY(Element, G_N_ELEMENTS(MEMBER_OF_SELF(member)), type),                            \
     .presence = UNLESS_ZERO}

#define SELF Witness
static RECORD(witness_type, WORD("x", input.at[0]), WORD("y", input.at[1]),
              WORD("got", got.ordinal), WORD("want", want.ordinal));
#undef SELF

static bool finish_worst(void *record, [[maybe_unused]] Cursor *cursor) {
    Worst *worst = record;
    worst->high = worst->low;
    return true;
}

#define SELF Worst
static CHECKED_RECORD(worst_type, finish_worst, FLAG("found", found, UNLESS_ZERO),
                      WITNESS("at", at), EXACT("error", low));
#undef SELF

#define SELF Span
static RECORD(span_type, WORD("first", first), WORD("last", last), WORD("before", before),
              WORD("after", after), FLAG("open_before", open_before, UNLESS_ZERO),
              FLAG("open_after", open_after, UNLESS_ZERO),
              FLAG("scattered", scattered, UNLESS_ZERO));
#undef SELF

#define SELF Hulls
static RECORD(hulls_type, ARRAY("x", of[0], Span, &span_type), ARRAY("y", of[1], Span, &span_type));
#undef SELF

#define SELF FaultTally
static RECORD(fault_tally_type, FLAG("found", found, UNLESS_ZERO),
              COUNT("count", count, UNLESS_ZERO), WITNESS("example", example),
              ARRAY("at_nan", at_nan, bool, &flag_type),
              LIST("spans", spans[0], Span, &span_type, UNLESS_ZERO),
              LIST("spans_y", spans[1], Span, &span_type, UNLESS_ZERO),
              POINTER("hulls", hulls, Hulls, &hulls_type, OR_ABSENT));
#undef SELF

#define SELF BoundTally
static RECORD(bound_tally_type, EXACT("largest", largest), COUNT("exceeded", exceeded, UNLESS_ZERO),
              FLAG("found", found, UNLESS_ZERO), WITNESS("example", example));
#undef SELF

#define SELF RegionTally
static RECORD(region_tally_type, COUNT("inputs", inputs, UNLESS_ZERO),
              COUNT("misrounded", misrounded, UNLESS_ZERO),
              FLAG("has_error", has_error, UNLESS_ZERO), EXACT("max_error", max_error),
              EXACT("worst_error", worst_error), WITNESS("worst", worst));
#undef SELF

#define SELF EnvelopeTally
#define CELLS(name, track) FIELD(name, tracks[track], uint64_t *, &cells_type, UNLESS_ZERO)
static RECORD(envelope_tally_type, TRACK_FIELDS(CELLS));
#undef SELF

#define SELF TailTally
static RECORD(tail_tally_type, COUNT("inputs", inputs, UNLESS_ZERO),
              COUNT("differing", differing, UNLESS_ZERO), COUNT("worse", worse, UNLESS_ZERO),
              WORD("digest", digest), EXACT("largest_loss", largest_loss),
              WITNESS("example", example));
#undef SELF

typedef uint8_t MapLine[MAP_SIDE];

#define SELF Tally
RECORD(stored_tally_type, COUNT("inputs", inputs, UNLESS_ZERO),
       COUNT("undecided", undecided, UNLESS_ZERO), COUNT("misrounded", misrounded, UNLESS_ZERO),
       WORD("digest", digest), WORD("want_digest", want_digest),
       WITNESS("first_undecided", first_undecided), COUNT("finite", finite, UNLESS_ZERO),
       ARRAY("above", above, uint64_t, &count_type),
       FIELD("error_sum", error_sum, mpfr_t, &sum_type, REQUIRED), WORD("max_steps", max_steps),
       ARRAY("worst", worst, Worst, &worst_type),
       ARRAY("regions", regions, RegionTally, &region_tally_type),
       ARRAY("map", map.cells, MapLine, &map_line_type),
       FIELD("envelope", envelope, EnvelopeTally, &envelope_tally_type, UNLESS_ZERO),
       FIELD("tail", tail, TailTally, &tail_tally_type, UNLESS_ZERO),
       ARRAY("faults", faults, FaultTally, &fault_tally_type),
       ARRAY("bounds", bounds, BoundTally, &bound_tally_type), TEXT("words", words, OR_ABSENT),
       TEXT("more", more_words, OR_ABSENT));
#undef SELF

Tally *tally_new(void) {
    Tally *tally = g_new0(Tally, 1);
    sum_init(tally->error_sum);
    return tally;
}

void tally_free(Tally *tally) {
    for (size_t i = 0; i < MAX_TOLERANCES; i++)
        model_clear(&fault_tally_type, &tally->tolerances[i].beyond);
    model_clear(&stored_tally_type, tally);
    g_free(tally);
}

Tally *tally_copy_stored(const Tally *tally) {
    Tally *copy = g_new(Tally, 1);
    model_copy(&stored_tally_type, copy, tally);
    memset(copy->tolerances, 0, sizeof copy->tolerances);
    return copy;
}
