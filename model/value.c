#include "model/value.h"

#include "model/schema.h"

#include <math.h>

double value_real(Value value) {
    return value.format ? format_value(value.format, value.ordinal) : (double)NAN;
}

static bool is_nan(const Format *format, uint64_t ordinal) {
    return format_is_float(format) && isnan(format_value(format, ordinal));
}

bool range_parse(const Format *format, const char *text, uint64_t *low, uint64_t *high,
                 GError **error) {
    g_auto(GStrv) ends = g_strsplit(text, ":", 3);
    if (g_strv_length(ends) != 2)
        return fail(error, "'%s' is not a range; write LO:HI", text);
    if (!format_parse(format, g_strstrip(ends[0]), low, error) ||
        !format_parse(format, g_strstrip(ends[1]), high, error))
        return false;
    if (is_nan(format, *low) || is_nan(format, *high))
        return fail(error, "the range %s has NaN as an end", text);
    return *low <= *high ||
           fail(error, "the range %s is empty: its low end is above its high end", text);
}

/* Code can tell one NaN from another, so an input may name the sign and the fraction's bits. */
static bool argument_parse(const Format *format, const char *text, uint64_t *ordinal,
                           GError **error) {
    const char *payload = strstr(text, "nan(");
    if (!format_parse(format, text, ordinal, error))
        return false;
    if (!payload)
        return true;
    uint64_t fraction = g_ascii_strtoull(payload + strlen("nan("), NULL, 16);
    if (fraction == 0 || fraction >> (format->precision - 1) != 0)
        return fail(error, "'%s' is not a NaN of %s", text, format->name);
    *ordinal = *text == '-' ? format_ordinal(format, -INFINITY) - fraction
                            : format_ordinal(format, INFINITY) + fraction;
    return true;
}

bool input_parse(const Format *format, int arity, const char *text, Input *input, GError **error) {
    g_auto(GStrv) values = g_strsplit(text, ",", 0);
    *input = (Input){0};
    if ((int)g_strv_length(values) != arity)
        return fail(error,
                    "'%s' is not an input of an op that takes %s",
                    text,
                    arity == 1 ? "X" : "X,Y");
    for (int i = 0; i < arity; i++)
        if (!argument_parse(format, g_strstrip(values[i]), &input->at[i], error))
            return false;
    return true;
}

int case_arity(const Case *example) {
    int arity = 0;
    while (arity < MAX_ARITY && example->input[arity].format)
        arity++;
    return arity;
}

static bool is_unusual_nan(Value value) {
    return is_nan(value.format, value.ordinal) &&
           value.ordinal != format_ordinal(value.format, NAN);
}

char *case_spell_input(const Case *example) {
    GString *text = g_string_new(NULL);
    for (int i = 0; i < case_arity(example); i++) {
        Value value = example->input[i];
        uint64_t low = format_ordinal(value.format, -INFINITY);
        uint64_t high = format_ordinal(value.format, INFINITY);
        g_string_append(text, i > 0 ? "," : "");
        if (!is_unusual_nan(value))
            g_string_append(text, value_spell(value).text);
        else if (value.ordinal < low)
            g_string_append_printf(text, "-nan(0x%" G_GINT64_MODIFIER "x)", low - value.ordinal);
        else
            g_string_append_printf(text, "nan(0x%" G_GINT64_MODIFIER "x)", value.ordinal - high);
    }
    return g_string_free(text, FALSE);
}

static WRITE(value_write) {
    const Value *own = value;
    return own->format ? json_string_nocheck(value_spell(*own).text) : NULL;
}

static READ(value_read) {
    Value *own = value;
    own->format = cursor->format;
    return (json_is_string(json) &&
            format_parse(own->format, json_string_value(json), &own->ordinal, NULL)) ||
           schema_reject(cursor, "is not a string that holds a value of %s", own->format->name);
}

const Type value_type = {sizeof(Value), value_write, .read = value_read};

static bool read_values(const json_t *json, Value *values, Cursor *cursor) {
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!value_read(&value_type, json_array_get(json, i), &values[i], cursor))
            return schema_within_element(cursor, i);
    return true;
}

static WRITE(range_write) {
    const Range *range = value;
    if (!range->low.format)
        return NULL;
    return json_pack("[ss]", value_spell(range->low).text, value_spell(range->high).text);
}

static READ(range_read) {
    Range *range = value;
    if (json_array_size(json) != 2)
        return schema_reject(cursor, "is not a list of two ends");
    Value ends[2] = {0};
    if (!read_values(json, ends, cursor))
        return false;
    *range = (Range){.low = ends[0], .high = ends[1]};
    return true;
}

const Type range_type = {sizeof(Range), range_write, .read = range_read};

static WRITE(input_write) {
    const Case *example = value;
    json_t *array = json_array();
    for (int i = 0; i < case_arity(example); i++)
        json_array_append_new(array, value_write(&value_type, &example->input[i], cursor));
    return array;
}

static READ(input_read_values) {
    Case *example = value;

    if (json_array_size(json) == 0 || json_array_size(json) > MAX_ARITY)
        return schema_reject(cursor, "is not a list of 1 to %d values", MAX_ARITY);
    return read_values(json, example->input, cursor);
}

/* "input" spells all NaNs alike, so "at" has the input again if that would lose something. */
static WRITE(at_write) {
    const Case *example = value;
    bool needed = false;
    for (int i = 0; i < case_arity(example); i++)
        needed |= is_unusual_nan(example->input[i]);
    g_autofree char *text = needed ? case_spell_input(example) : NULL;
    return json_string(text);
}

static READ(at_read) {
    Case *example = value;
    Input input;
    if (!json_is_string(json) ||
        !input_parse(cursor->format, case_arity(example), json_string_value(json), &input, NULL))
        return schema_reject(cursor, "is not an input");
    for (int i = 0; i < case_arity(example); i++)
        example->input[i].ordinal = input.at[i];
    return true;
}

#define SELF Case
RECORD(case_type,
       {"input", 0, &(const Type){0, input_write, .read = input_read_values}, .presence = REQUIRED},
       {"at", 0, &(const Type){0, at_write, .read = at_read}, .presence = OR_ABSENT},
       FIELD("got", got, Value, &value_type, REQUIRED),
       FIELD("want", want, Value, &value_type, REQUIRED_OR_NULL));
#undef SELF
