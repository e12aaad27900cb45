#include "harness/backends/places.h"

#include <inttypes.h>

char *place_instruction(const Image *image, size_t index) {
    static const char with_target[] = "^((?:@\\S+ +)?(?:BRA|BSSY|CALL\\.REL|RET\\.REL|LEPC|WARPSYNC"
                                      "\\.COLLECTIVE)\\b.* )0x([0-9a-f]+)$";
    const char *line = image->listing[index];
    char *text = g_strstrip(g_strndup(line, strcspn(line, ";")));
    g_auto(GStrv) parts = g_regex_split_simple(with_target, text, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3)
        return text;
    g_free(text);
    uint64_t target = g_ascii_strtoull(parts[2], NULL, 16);
    return g_strdup_printf("%s0x%" PRIx64, parts[1], target - MIN(target, image->origin));
}

char *place_of_line(SourceLine line) {
    g_autofree char *current = g_get_current_dir();
    g_autofree char *folder = g_strconcat(current, "/", NULL);
    size_t skipped = g_str_has_prefix(line.file, folder) ? strlen(folder) : 0;
    g_autofree char *file = g_utf8_make_valid(line.file + skipped, -1);
    return g_strdup_printf("%s:%u", file, line.number);
}

/* The table may be null. */
static void add_place(GString *out, LineTable *table, const Image *image, uint32_t address) {
    enum { MAX_CHARACTERS = 160 };
    SourceLine line = table ? line_table_own(table, address) : (SourceLine){0};
    size_t index = address / INSTRUCTION_BYTES;
    if (!line.file) {
        g_autofree char *instruction =
            index < image_instruction_count(image) ? place_instruction(image, index) : NULL;
        g_string_append_printf(out, "address 0x%x", address);
        if (instruction)
            g_string_append_printf(out, ": `%s`", instruction);
        return;
    }
    g_autofree char *place = place_of_line(line);
    g_string_append(out, place);
    const char *text = line_table_text(table, line);
    if (text) {
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        glong length = g_utf8_strlen(valid, -1);
        g_autofree char *shown = g_utf8_substring(valid, 0, MIN(length, MAX_CHARACTERS));
        g_string_append_printf(out, ": `%s%s`", shown, length > MAX_CHARACTERS ? "..." : "");
    }
}

void place_error(GError **error, const Kernel *kernel, const char *arch, const Image *image,
                 Culprit culprit) {
    if (!error || !*error || culprit.address == NO_ADDRESS)
        return;
    /* Several threads tend to meet the same fault. The first compiles, and fills the cache. */
    static GMutex compiling;
    g_mutex_lock(&compiling);
    g_autoptr(LineTable) table =
        line_table_new(kernel->problem, kernel->candidate, arch, image, NULL);
    g_mutex_unlock(&compiling);

    GString *message = g_string_new((*error)->message);
    g_string_append(message, ", at ");
    add_place(message, table, image, culprit.address);
    if (culprit.other != NO_ADDRESS) {
        g_string_append(message, "; the other is at ");
        add_place(message, table, image, culprit.other);
    }
    g_free((*error)->message);
    (*error)->message = g_string_free(message, FALSE);
}
