#include "reports/envelope.h"

const char *const track_names[TRACKS] = {"ulp", "abs", "plane", "sum_x", "sum_y"};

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

json_t *track_write(const int16_t *levels) {
    g_autoptr(json_t) lines = json_array();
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
    return json_array_size(lines) > 0 ? g_steal_pointer(&lines) : NULL;
}

static bool read_line(const char *line, int16_t *levels) {
    char *at = NULL;
    uint64_t cell = g_ascii_strtoull(line, &at, 10);
    if (at == line || *at++ != ':' || cell >= ENVELOPE_CELLS)
        return false;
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

bool track_read(const json_t *lines, int16_t *levels) {
    for (size_t cell = 0; cell < ENVELOPE_CELLS; cell++)
        levels[cell] = NO_LEVEL;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *line = json_string_value(json_array_get(lines, i));
        if (!line || !read_line(line, levels))
            return false;
    }
    return !lines || json_is_array(lines);
}

bool envelope_check(const json_t *row) {
    const json_t *envelope = json_member(row, "envelope");
    if (!envelope)
        return true;
    g_autofree int16_t *levels = g_new(int16_t, ENVELOPE_CELLS);
    double shift = json_number(envelope, "shift");
    double plane_shift = json_number(envelope, "plane_shift");
    bool sound = json_text(envelope, "from") && json_text(envelope, "to") &&
                 MIN(shift, plane_shift) >= 0 && MAX(shift, plane_shift) < 64;
    for (Track track = 0; sound && track < TRACKS; track++) {
        const json_t *lines = json_object_get(envelope, track_names[track]);
        sound = !lines || track_read(lines, levels);
    }
    return sound;
}
