#include "model/baseline_row.h"

#include "model/schema.h"

#include <math.h>

enum { REGIONS_PER_LINE = 8 };

static void add_range(GString *line, Value low, Value high) {
    g_string_append_printf(line, "%s:%s", value_spell(low).text, value_spell(high).text);
}

static bool read_range(const Format *format, const char *text, Range *range) {
    g_auto(GStrv) ends = g_strsplit(text, ":", 0);
    *range = (Range){.low = {format, 0}, .high = {format, 0}};
    return g_strv_length(ends) == 2 && format_parse(format, ends[0], &range->low.ordinal, NULL) &&
           format_parse(format, ends[1], &range->high.ordinal, NULL) &&
           range->low.ordinal <= range->high.ordinal;
}

static bool read_count(const char *text, uint64_t *count) {
    return g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, count, NULL);
}

/* The words of a line, of which there are none unless it is a string. */
static GStrv words_of(const json_t *line) {
    return g_strsplit(json_is_string(line) ? json_string_value(line) : "", " ", 0);
}

/* A line of regions is "LO:HI COUNT/ULP COUNT/ULP ...". The range is split evenly among them. */

static uint64_t width_of(const Region *region) {
    return region->to.ordinal - region->from.ordinal + 1;
}

/* Lines break at fixed places, so that a change in one region leaves the other lines alone. */
static bool continues_line(const Region *previous, const Region *region) {
    uint64_t width = width_of(previous);
    return region->misrounded > 0 && region->from.ordinal == previous->to.ordinal + 1 &&
           width_of(region) == width && region->from.ordinal / width % REGIONS_PER_LINE != 0;
}

static json_t *write_line_of_regions(const Regions *regions) {
    g_autoptr(GString) line = g_string_new(NULL);
    add_range(line, regions->at[0].from, regions->at[regions->count - 1].to);
    FOR_EACH (region, *regions) {
        double error = region->worst ? region->worst->ulp : 0;
        g_string_append_printf(line, " %" G_GUINT64_FORMAT "/", region->misrounded);
        g_string_append_printf(line, error < 1e4 ? "%.3f" : "%.7g", error);
    }
    return json_string(line->str);
}

static WRITE(regions_write) {
    const Regions *regions = value;
    json_t *lines = json_array();
    size_t next = 0;
    while (next < regions->count) {
        Regions line = {&regions->at[next++], 1};
        if (line.at->misrounded == 0)
            continue;
        while (next < regions->count &&
               continues_line(&regions->at[next - 1], &regions->at[next])) {
            line.count++;
            next++;
        }
        json_array_append_new(lines, write_line_of_regions(&line));
    }
    return lines;
}

static bool read_region_figures(const char *word, Region *region) {
    g_auto(GStrv) figures = g_strsplit(word, "/", 0);
    if (g_strv_length(figures) != 2 || !read_count(figures[0], &region->misrounded))
        return false;
    char *end = NULL;
    double error = g_ascii_strtod(figures[1], &end);
    region->max_ulp = (MaybeReal){error, true};
    region->worst = g_new0(RegionWorst, 1);
    region->worst->ulp = error;
    return end != figures[1] && *end == '\0' && isfinite(error) && error >= 0;
}

static bool read_line_of_regions(const Format *format, const json_t *line, Regions *regions) {
    g_auto(GStrv) words = words_of(line);
    Range range;
    if (g_strv_length(words) < 2 || !read_range(format, words[0], &range))
        return false;
    uint64_t from = range.low.ordinal;
    uint64_t width = (range.high.ordinal - from) / (g_strv_length(words) - 1) + 1;
    for (char **word = words + 1; *word; word++, from += width) {
        Region *region = LIST_NEW(*regions);
        region->from = (Value){format, from};
        region->to = (Value){format, from + width - 1};
        if (!read_region_figures(*word, region))
            return false;
    }
    return true;
}

static READ(regions_read) {
    if (!json_is_array(json))
        return schema_reject(cursor, "is not a list");
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!read_line_of_regions(cursor->format, json_array_get(json, i), value))
            return schema_reject(cursor, "is damaged") || schema_within_element(cursor, i);
    return true;
}

static const Type region_lines_type = {sizeof(Regions), regions_write, .read = regions_read};

/* Faults are an object that has "COUNT LO:HI LO:HI ..." for each kind. */

static WRITE(faults_write) {
    json_t *kinds = json_object();
    FOR_EACH (fault, *(const Faults *)value) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "%" G_GUINT64_FORMAT, fault->inputs.count);
        FOR_EACH (range, fault->inputs.ranges[0])
            add_range(g_string_append_c(line, ' '), range->low, range->high);
        json_object_set_new(kinds, fault_names[fault->kind], json_string(line->str));
    }
    return kinds;
}

static bool read_fault_inputs(const Format *format, const json_t *line, InputSet *inputs) {
    g_auto(GStrv) words = words_of(line);
    if (!words[0] || !read_count(words[0], &inputs->count))
        return false;
    for (char **word = words + 1; *word; word++)
        if (!read_range(format, *word, LIST_NEW(inputs->ranges[0])))
            return false;
    return true;
}

static READ(faults_read) {
    if (!json_is_object(json))
        return schema_reject(cursor, "is not an object");
    const char *name;
    json_t *line;
    json_object_foreach((json_t *)json, name, line) {
        Fault *fault = LIST_NEW(*(Faults *)value);
        fault->kind = fault_named(name);
        if (fault->kind == FAULT_NONE || !read_fault_inputs(cursor->format, line, &fault->inputs))
            return schema_reject(cursor, "is damaged") || schema_within_member(cursor, name);
    }
    return true;
}

static const Type fault_lines_type = {sizeof(Faults), faults_write, .read = faults_read};

#define TIME FIELD("ns_per_element", ns_per_element, Estimate, &estimate_type, REQUIRED)

#define SELF Streaming
static RECORD(streaming_time_type, TIME);
#undef SELF

#define SELF ComputeBound
static RECORD(compute_time_type, TIME);
#undef SELF

/* A pointer, which is an empty object where it is null. */
static WRITE(compute_write) {
    json_t *object = schema_pointer_write(type, value, cursor);
    return object ? object : json_object();
}

static READ(compute_read) {
    bool empty = json_is_object(json) && json_object_size(json) == 0;
    return empty || schema_pointer_read(type, json, value, cursor);
}

static const Type compute_type = {
    sizeof(ComputeBound *), compute_write, compute_read, .of = &compute_time_type};

#define SELF Timing
static RECORD(times_type, FIELD("streaming", streaming, Streaming, &streaming_time_type, REQUIRED),
              FIELD("compute", compute, ComputeBound *, &compute_type, OR_NULL));
#undef SELF

static WRITE(tail_write) {
    Tail tail = *(const Tail *)value;
    tail.example = NULL;
    return tail_type.write(&tail_type, &tail, cursor);
}

static READ(tail_read) {
    return tail_type.read(&tail_type, json, value, cursor);
}

static const Type tail_counts_type = {sizeof(Tail), tail_write, .read = tail_read};

static bool is_own(const void *record, [[maybe_unused]] const Cursor *cursor) {
    return ((const Row *)record)->own.value;
}

#define SELF Row
static RECORD(repeated_row_type, INLINE(key, RowKey, &row_key_type),
              TEXT("same_as", same_as, REQUIRED));

static RECORD(measured_row_type, INLINE(key, RowKey, &row_key_type),
              ENUM("evidence", evidence, Evidence, evidence_names, REQUIRED),
              COUNT("inputs", accuracy.inputs, REQUIRED),
              COUNT("undecided", accuracy.undecided, OR_NULL),
              COUNT("misrounded", accuracy.misrounded, REQUIRED),
              MAYBE_REAL("max_ulp", accuracy.max[METRIC_ULP], OR_ABSENT),
              MAYBE_REAL("max_ulp_normal", accuracy.max[METRIC_ULP_NORMAL], OR_ABSENT),
              DIGEST("digest", accuracy.digest, REQUIRED),
              DIGEST("want_digest", accuracy.want_digest, OR_ABSENT),
              FIELD("faults", accuracy.faults, Faults, &fault_lines_type, REQUIRED),
              FIELD("regions", accuracy.regions, Regions, &region_lines_type, REQUIRED),
              POINTER("timing", cost.timing, Timing, &times_type, OR_ABSENT),
              POINTER("envelope", accuracy.envelope, Envelope, &envelope_type, OR_ABSENT),
              POINTER("tail", accuracy.tail, Tail, &tail_counts_type, OR_ABSENT),
              MAYBE_FLAG("own", own, OR_ABSENT, .when = is_own));
#undef SELF

static WRITE(row_write) {
    const Type *form = ((const Row *)value)->same_as ? &repeated_row_type : &measured_row_type;
    return form->write(form, value, cursor);
}

static READ(row_read) {
    bool repeats = json_is_string(json_object_get(json, "same_as"));
    const Type *form = repeats ? &repeated_row_type : &measured_row_type;
    return form->read(form, json, value, cursor);
}

const Type baseline_row_type = {sizeof(Row), row_write, .read = row_read};
