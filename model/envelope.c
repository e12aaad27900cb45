#include "model/envelope.h"

#include "model/schema.h"

Levels levels_pack(const int16_t *cells) {
    Levels levels = {0};
    for (size_t cell = 0; cell < ENVELOPE_CELLS; cell++) {
        if (cells[cell] == NO_LEVEL)
            continue;
        if (levels.count > 0 && cells[cell] == cells[cell - 1])
            levels.at[levels.count - 1].last++;
        else
            LIST_ADD(levels, {(uint16_t)cell, (uint16_t)cell, cells[cell]});
    }
    return levels;
}

void levels_unpack(const Levels *levels, int16_t *cells) {
    for (size_t cell = 0; cell < ENVELOPE_CELLS; cell++)
        cells[cell] = NO_LEVEL;
    FOR_EACH (run, *levels)
        for (size_t cell = run->first; cell <= run->last; cell++)
            cells[cell] = run->level;
}

/* Lines break at fixed places, so that a change in one cell leaves the other lines alone. */
enum { CELLS_PER_LINE = 512 };

static void add_run(GString *line, int level, size_t length) {
    if (level == NO_LEVEL)
        g_string_append(line, " .");
    else
        g_string_append_printf(line, " %d", level);
    if (length > 1)
        g_string_append_printf(line, "x%zu", length);
}

static WRITE(track_write) {
    g_autofree int16_t *levels = g_new(int16_t, ENVELOPE_CELLS);
    levels_unpack(value, levels);
    json_t *lines = json_array();
    for (size_t start = 0; start < ENVELOPE_CELLS; start += CELLS_PER_LINE) {
        size_t first = start;
        size_t end = start + CELLS_PER_LINE;
        while (first < end && levels[first] == NO_LEVEL)
            first++;
        while (first < end && levels[end - 1] == NO_LEVEL)
            end--;
        if (first == end)
            continue;
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "%zu:", first);
        for (size_t next = first; first < end; first = next) {
            while (next < end && levels[next] == levels[first])
                next++;
            add_run(line, levels[first], next - first);
        }
        json_array_append_new(lines, json_string(line->str));
    }
    return lines;
}

static bool read_line(const char *line, int16_t *levels) {
    char *at = NULL;
    uint64_t cell = g_ascii_strtoull(line, &at, 10);
    if (at == line || *at != ':' || cell >= ENVELOPE_CELLS)
        return false;
    at++;
    while (*at == ' ') {
        char *word = at + 1;
        int64_t level = g_ascii_strtoll(word, &at, 10);
        if (*word == '.') {
            level = NO_LEVEL;
            at = word + 1;
        }
        bool read = at != word;
        uint64_t length = *at == 'x' ? g_ascii_strtoull(at + 1, &at, 10) : 1;
        if (!read || level != (int16_t)level || length > ENVELOPE_CELLS - cell)
            return false;
        for (; length > 0; length--)
            levels[cell++] = (int16_t)level;
    }
    return *at == '\0';
}

static READ(track_read) {
    if (!json_is_array(json))
        return schema_reject(cursor, "is not a list");
    g_autofree int16_t *levels = g_new(int16_t, ENVELOPE_CELLS);
    levels_unpack(value, levels);
    for (size_t i = 0; i < json_array_size(json); i++) {
        const char *line = json_string_value(json_array_get(json, i));
        if (!line || !read_line(line, levels))
            return schema_reject(cursor, "is damaged") || schema_within_element(cursor, i);
    }
    *(Levels *)value = levels_pack(levels);
    return true;
}

static const Type track_type = {sizeof(Levels),
                                track_write,
                                track_read,
                                schema_list_clear,
                                schema_list_deepen,
                                .of = &(const Type){.size = sizeof(LevelRun)}};

static bool check_envelope(void *record, Cursor *cursor) {
    const Envelope *envelope = record;
    return (envelope->shift < 64 && envelope->plane_shift.value < 64) ||
           schema_reject(cursor, "has a shift of more than 63 bits");
}

#define SELF Envelope
#define TRACK(name, track) FIELD(name, tracks[track], Levels, &track_type, UNLESS_ZERO)
CHECKED_RECORD(envelope_type, check_envelope,
               FIELD("from", from, uint64_t, &short_word_type, REQUIRED),
               FIELD("to", to, uint64_t, &short_word_type, REQUIRED), INT("shift", shift, REQUIRED),
               FIELD("plane_shift", plane_shift, MaybeCount, &maybe_count_type, OR_ABSENT),
               TRACK_FIELDS(TRACK));
#undef SELF
