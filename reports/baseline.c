#include "reports/baseline.h"

#include "reference/format.h"
#include "reports/envelope.h"
#include "reports/results.h"

#include <math.h>

enum { REGIONS_PER_LINE = 8 };

static uint64_t ordinal_at(const Format *format, const json_t *region, const char *key) {
    return format_ordinal(format, results_value(json_object_get(region, key)));
}

static void add_cell(GString *line, const json_t *region) {
    double error = json_number(json_member(region, "worst"), "ulp");
    g_string_append_printf(line, error < 1e4 ? " %.0f/%.3f" : " %.0f/%.7g",
                           json_number(region, "misrounded"), error);
}

/* Lines break at fixed places, so that a change in one region leaves the other lines alone. */
static json_t *write_regions(const json_t *row) {
    const Format *format = format_find(json_text(row, "dtype"), NULL);
    const json_t *regions = json_object_get(row, "regions");
    json_t *lines = json_array();
    for (size_t i = 0; i < json_array_size(regions);) {
        const json_t *first = json_array_get(regions, i++);
        const json_t *last = first;
        if (json_number(first, "misrounded") == 0)
            continue;
        uint64_t width = ordinal_at(format, first, "to") - ordinal_at(format, first, "from") + 1;
        g_autoptr(GString) cells = g_string_new(NULL);
        add_cell(cells, first);
        for (const json_t *next; (next = json_array_get(regions, i)); i++, last = next) {
            uint64_t from = ordinal_at(format, next, "from");
            if (json_number(next, "misrounded") == 0 ||
                from != ordinal_at(format, last, "to") + 1 ||
                ordinal_at(format, next, "to") - from + 1 != width ||
                from / width % REGIONS_PER_LINE == 0)
                break;
            add_cell(cells, next);
        }
        json_array_append_new(lines, json_sprintf("%s:%s%s", json_text(first, "from"),
                                                  json_text(last, "to"), cells->str));
    }
    return lines;
}

static json_t *write_faults(const json_t *row) {
    json_t *kinds = json_object();
    const json_t *faults = json_object_get(row, "faults");
    for (size_t i = 0; i < json_array_size(faults); i++) {
        const json_t *fault = json_array_get(faults, i);
        const json_t *ranges = json_object_get(fault, "ranges");
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "%.0f", json_number(fault, "count"));
        for (size_t j = 0; j < 2 * json_array_size(ranges); j++)
            g_string_append_printf(
                line, "%c%s", j % 2 ? ':' : ' ',
                json_string_value(json_array_get(json_array_get(ranges, j / 2), j % 2)));
        json_object_set_new(kinds, json_text(fault, "kind"), json_string(line->str));
    }
    return kinds;
}

static json_t *write_timing(const json_t *row) {
    json_t *timing = json_member(row, "timing") ? json_object() : NULL;
    const char *const regimes[] = {"streaming", "compute"};
    for (size_t i = 0; timing && i < G_N_ELEMENTS(regimes); i++)
        json_object_set_new(timing, regimes[i],
                            json_pack("{sO*}", "ns_per_element", results_time(row, regimes[i])));
    return timing;
}

/* What most rows have nothing to say about. */
static void add_particulars(json_t *brief, const json_t *row) {
    json_t *envelope = json_member(row, "envelope");
    json_t *tail = json_copy(json_member(row, "tail"));
    json_object_del(tail, "example");
    json_object_update_new(brief, json_pack("{sO* so* sO*}", "envelope", envelope, "tail", tail,
                                            "own", json_flag(row, "own") ? json_true() : NULL));
}

static json_t *write_row(const json_t *row) {
    static const char *const kept[] = {"op",       "dtype",          "variant",   "same_as",
                                       "evidence", "inputs",         "undecided", "misrounded",
                                       "max_ulp",  "max_ulp_normal", "digest",    "want_digest"};
    bool repeats = json_text(row, "same_as");
    json_t *brief = json_object();
    for (size_t i = 0; i < (repeats ? 4 : G_N_ELEMENTS(kept)); i++)
        if (json_member(row, kept[i]))
            json_object_set(brief, kept[i], json_object_get(row, kept[i]));
    if (!repeats)
        json_object_update_new(brief,
                               json_pack("{so so so*}", "faults", write_faults(row), "regions",
                                         write_regions(row), "timing", write_timing(row)));
    if (!repeats)
        add_particulars(brief, row);
    return brief;
}

const char *baseline_device(const json_t *document, const json_t *row) {
    const json_t *environment = json_object_get(document, "environment");
    return g_strcmp0(json_text(row, "evidence"), "cpu") == 0
               ? json_text(environment, "cpu")
               : json_text(json_member(environment, "gpu"), "name");
}

json_t *baseline_new(const json_t *results, json_t *options) {
    const json_t *rows = json_object_get(results, "results");
    const json_t *environment = json_object_get(results, "environment");
    const char *gpu = json_text(json_member(environment, "gpu"), "name");
    json_t *briefs = json_array();
    bool timed = false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_array_append_new(briefs, write_row(json_array_get(rows, i)));
        timed |= json_member(json_array_get(rows, i), "timing") != NULL;
    }
    // clang-format off
    return json_pack("{si si sO s{sO* sO* so* sO*} so}", "baseline", BASELINE_FORMAT, "method", results_method(results), "options", options,
        "environment", "toolkit", json_member(environment, "toolkit"), "arch", json_member(environment, "arch"),
        "gpu", gpu ? json_pack("{ss}", "name", gpu) : NULL, "cpu", timed ? json_member(environment, "cpu") : NULL,
        "rows", briefs);
    // clang-format on
}

static bool read_range(const Format *format, const char *text, uint64_t ends[2]) {
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ":", 0);
    return g_strv_length(parts) == 2 && format_parse(format, parts[0], &ends[0], NULL) &&
           format_parse(format, parts[1], &ends[1], NULL) && ends[0] <= ends[1];
}

static bool read_figure(const char *text, char after, double *value) {
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return end != text && *end == after && isfinite(*value) && *value >= 0;
}

static bool read_regions(json_t *regions, const Format *format, const char *line) {
    g_auto(GStrv) words = g_strsplit(line ? line : "", " ", 0);
    uint64_t ends[2];
    if (!read_range(format, words[0], ends) || !words[1])
        return false;
    uint64_t width = (ends[1] - ends[0]) / (g_strv_length(words) - 1) + 1;
    for (char **cell = words + 1; *cell; cell++, ends[0] += width) {
        double count = 0;
        double error = 0;
        if (!read_figure(*cell, '/', &count) || !read_figure(strchr(*cell, '/') + 1, '\0', &error))
            return false;
        json_array_append_new(
            regions, json_pack("{ss ss sf sf s{sf}}", "from", format_spell(format, ends[0]).text,
                               "to", format_spell(format, ends[0] + width - 1).text, "misrounded",
                               count, "max_ulp", error, "worst", "ulp", error));
    }
    return true;
}

static bool read_fault(json_t *faults, const Format *format, const char *kind, const char *line) {
    g_auto(GStrv) words = g_strsplit(line ? line : "", " ", 0);
    double count = 0;
    if (!words[0] || !read_figure(words[0], '\0', &count))
        return false;
    json_t *ranges = json_array();
    json_array_append_new(faults,
                          json_pack("{ss sf so}", "kind", kind, "count", count, "ranges", ranges));
    for (char **range = words + 1; *range; range++) {
        uint64_t ends[2];
        if (!read_range(format, *range, ends))
            return false;
        json_array_append_new(ranges, json_pack("[ss]", format_spell(format, ends[0]).text,
                                                format_spell(format, ends[1]).text));
    }
    return true;
}

static bool read_row(json_t *rows, json_t *brief) {
    const Format *format =
        json_text(brief, "dtype") ? format_find(json_text(brief, "dtype"), NULL) : NULL;
    if (!format || !json_text(brief, "op") || !json_text(brief, "variant"))
        return false;
    json_t *row = json_copy(brief);
    json_array_append_new(rows, row);
    if (json_text(brief, "same_as")) {
        json_t *original = results_find(rows, brief, json_text(brief, "same_as"));
        return original && json_text(original, "digest") &&
               json_object_update_missing(row, original) == 0;
    }
    json_t *regions = json_array();
    json_t *faults = json_array();
    json_object_update_new(row, json_pack("{so so}", "regions", regions, "faults", faults));
    bool sound =
        json_unpack_ex(brief, NULL, JSON_VALIDATE_ONLY, "{ss ss sI sI s[] s{}}", "evidence",
                       "digest", "inputs", "misrounded", "regions", "faults") == 0 &&
        results_check_maxima(brief, NULL) && envelope_check(brief);
    const json_t *lines = json_object_get(brief, "regions");
    for (size_t i = 0; i < json_array_size(lines); i++)
        sound &= read_regions(regions, format, json_string_value(json_array_get(lines, i)));
    const char *kind;
    json_t *line;
    json_object_foreach(json_object_get(brief, "faults"), kind, line) {
        sound &= read_fault(faults, format, kind, json_string_value(line));
    }
    return sound;
}

static bool expand(json_t *baseline, GError **error) {
    const json_t *briefs = json_object_get(baseline, "rows");
    if (json_number(baseline, "baseline") != BASELINE_FORMAT)
        return fail(error, "it has format %.0f, and this ulpscope reads format %d",
                    json_number(baseline, "baseline"), BASELINE_FORMAT);
    if (json_array_size(briefs) == 0 || !json_is_object(json_object_get(baseline, "options")))
        return fail(error, "it lacks rows or options");
    json_t *rows = json_array();
    json_object_set_new(baseline, "results", rows);
    for (size_t i = 0; i < json_array_size(briefs); i++)
        if (!read_row(rows, json_array_get(briefs, i)))
            return fail(error, "row %zu is damaged", i + 1);
    return true;
}

json_t *baseline_read(const char *path, GError **error) {
    g_autoptr(json_t) document = results_load(path, "baseline", error);
    if (!document)
        return NULL;
    bool brief = json_object_get(document, "baseline");
    if (brief ? expand(document, error) : results_check(document, error)) {
        if (!brief)
            json_object_del(document, "options");
        return g_steal_pointer(&document);
    }
    g_prefix_error(error, "%s is not a baseline that can be read: ", path);
    return NULL;
}
