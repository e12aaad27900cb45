#include "model/fault.h"

#include "model/schema.h"

const char *const fault_names[FAULT_KINDS] = {NULL,
                                              "lost-nan",
                                              "flushed-input",
                                              "spurious-nan",
                                              "spurious-inf",
                                              "lost-inf",
                                              "flushed-output",
                                              "spurious-zero",
                                              "wrong-sign",
                                              "undecided-nan"};

FaultKind fault_named(const char *name) {
    FaultKind kind = FAULT_KINDS - 1;
    while (kind != FAULT_NONE && !g_str_equal(name, fault_names[kind]))
        kind--;
    return kind;
}

const Fault *faults_find(const Faults *faults, FaultKind kind) {
    FOR_EACH (fault, *faults)
        if (fault->kind == kind)
            return fault;
    return NULL;
}

/* The flags of ranges are stored in a list beside them. */
static WRITE(scattered_write) {
    json_t *array = json_array();
    FOR_EACH (range, *(const Ranges *)value)
        json_array_append_new(array, json_boolean(range->scattered));
    return array;
}

static READ(scattered_read) {
    Ranges *ranges = value;
    if (!json_is_array(json) || json_array_size(json) != ranges->count)
        return schema_reject(cursor, "is not a list as long as that of the ranges");
    for (size_t i = 0; i < ranges->count; i++)
        if (!flag_type.read(&flag_type, json_array_get(json, i), &ranges->at[i].scattered, cursor))
            return schema_within_element(cursor, i);
    return true;
}

static const Type scattered_type = {sizeof(Ranges), scattered_write, .read = scattered_read};

static bool for_pairs_of_floats(const void *record, const Cursor *cursor) {
    return for_floats(record, cursor) && case_arity(&((const InputSet *)record)->example) == 2;
}

#define SELF InputSet
RECORD(input_set_type, COUNT("count", count, OR_NULL, .when = for_floats),
       LIST("ranges", ranges[0], Range, &range_type, OR_NULL, .when = for_floats),
       FIELD("scattered", ranges[0], Ranges, &scattered_type, OR_NULL, .when = for_floats),
       LIST("ranges_y", ranges[1], Range, &range_type, OR_NULL, .when = for_pairs_of_floats),
       FIELD("scattered_y", ranges[1], Ranges, &scattered_type, OR_NULL,
             .when = for_pairs_of_floats),
       FIELD("example", example, Case, &case_type, REQUIRED));
#undef SELF

static bool check_fault(void *record, Cursor *cursor) {
    const Fault *fault = record;
    return fault->inputs.ranges[0].count > 0 || schema_reject(cursor, "has no ranges");
}

#define SELF Fault
CHECKED_RECORD(fault_type, check_fault, ENUM("kind", kind, FaultKind, fault_names, REQUIRED),
               INLINE(inputs, InputSet, &input_set_type));
#undef SELF
