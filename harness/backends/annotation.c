#include "harness/backends/annotation.h"

#include "harness/backends/places.h"

/* An instruction, and the heading that it stands under: its line, or else its function. */
typedef struct {
    size_t index;
    SourceLine line;
    const DeviceFunction *function; /* null for the kernel itself */
} Annotated;

typedef LIST_OF(Annotated) AnnotatedList;

static const DeviceFunction *function_at(const Image *image, uint32_t address) {
    const DeviceFunction *found = NULL;
    FOR_EACH (function, image->functions)
        if (function->address <= address && (!found || function->address > found->address))
            found = function;
    return found;
}

static int compare_numbers(size_t a, size_t b) {
    return (a > b) - (a < b);
}

static int compare_headings(const Annotated *a, const Annotated *b) {
    if (a->line.file && b->line.file) {
        int by_file = strcmp(a->line.file, b->line.file);
        return by_file != 0 ? by_file : compare_numbers(a->line.number, b->line.number);
    }
    if (a->line.file || b->line.file)
        return a->line.file ? -1 : 1;
    return compare_numbers(a->function ? a->function->address : 0,
                           b->function ? b->function->address : 0);
}

static int compare_annotated(const void *first, const void *second) {
    const Annotated *a = first;
    const Annotated *b = second;
    int by_heading = compare_headings(a, b);
    return by_heading != 0 ? by_heading : compare_numbers(a->index, b->index);
}

/* The assembler ends a function's code with a branch to itself, and fills the rest with NOPs. Says
 * whether the instruction is one of those, given whether the one before is. */
static bool is_padding(const Image *image, size_t index, bool after_padding) {
    g_autofree char *text = place_instruction(image, index);
    g_autofree char *to_itself = g_strdup_printf("BRA 0x%zx", index * INSTRUCTION_BYTES);
    return g_str_equal(text, to_itself) || (after_padding && g_str_equal(text, "NOP"));
}

static AnnotatedList annotate(const Image *image, const LineTable *table) {
    AnnotatedList list = {0};
    bool padding = false;
    for (size_t i = 0; i < image_instruction_count(image); i++) {
        uint32_t address = (uint32_t)(i * INSTRUCTION_BYTES);
        padding = is_padding(image, i, padding);
        if (!padding)
            LIST_ADD(list, {i, table ? line_table_own(table, address) : (SourceLine){0},
                            function_at(image, address)});
    }
    if (list.count > 0)
        qsort(list.at, list.count, sizeof *list.at, compare_annotated);
    return list;
}

static void add_heading(GString *out, const Annotated *first, LineTable *table,
                        const char *unowned) {
    if (first->line.file) {
        g_autofree char *place = place_of_line(first->line);
        const char *text = line_table_text(table, first->line);
        g_string_append_printf(out, "%s%s%s\n", place, text ? ": " : "", text ? text : "");
    } else if (first->function) {
        g_string_append_printf(out, "the function %s\n", first->function->name);
    } else {
        g_string_append_printf(out, "%s\n", unowned);
    }
}

void annotation_add(GString *out, const Image *image, LineTable *table, const double *frequencies,
                    const char *unowned) {
    AnnotatedList list = annotate(image, table);
    g_string_append_printf(out, "\n%11s  address  instruction\n", frequencies ? "per element" : "");
    FOR_EACH (each, list) {
        if (each == list.at || compare_headings(each - 1, each) != 0)
            add_heading(out, each, table, unowned);
        char frequency[16] = "";
        if (frequencies)
            g_snprintf(frequency, sizeof frequency, "%.4g", frequencies[each->index]);
        g_autofree char *text = place_instruction(image, each->index);
        g_string_append_printf(out, "%11s   0x%04zx  %s\n", frequency,
                               each->index * INSTRUCTION_BYTES, text);
    }
    g_free(list.at);
}
