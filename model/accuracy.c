#include "model/accuracy.h"

#include "base/strings.h"
#include "model/schema.h"

uint64_t accuracy_count_faults(const Accuracy *accuracy) {
    uint64_t count = 0;
    FOR_EACH (fault, accuracy->faults)
        count += MAX(fault->inputs.count, 1);
    return count;
}

Bound accuracy_bound(const Accuracy *accuracy) {
    Bound bound = {0};
    FOR_EACH (check, accuracy->bounds)
        bound.clauses[bound.count++] = check->clause;
    return bound;
}

#define CASE(name, member, ...) POINTER(name, member, Case, &case_type, __VA_ARGS__)

static WRITE(clause_write) {
    return json_string(((const Clause *)value)->text);
}

static READ(clause_read) {
    return (json_is_string(json) && clause_parse(json_string_value(json), value)) ||
           schema_reject(cursor, "is not a clause of a bound");
}

static const Type clause_type = {sizeof(Clause), clause_write, .read = clause_read};
static const char *const bound_units[] = {"steps", "absolute", "relative"};

#define SELF BoundCheck
static RECORD(bound_check_type, FIELD("documented", clause, Clause, &clause_type, REQUIRED),
              ENUM("unit", clause.unit, BoundUnit, bound_units, REQUIRED),
              REAL("measured", measured, OR_NULL), FLAG("holds", holds, OR_NULL),
              COUNT("exceeded", exceeded, OR_NULL), CASE("example", example, OR_NULL));
#undef SELF

#define SELF Tail
RECORD(tail_type, COUNT("inputs", inputs, REQUIRED), COUNT("differing", differing, REQUIRED),
       COUNT("worse", worse, REQUIRED), REAL("largest_loss", largest_loss, REQUIRED),
       FIELD("digest", digest, uint64_t, &word_type, REQUIRED),
       CASE("example", example, OR_ABSENT));
#undef SELF

#define SELF Bin
static RECORD(bin_type, MAYBE_REAL("up_to", up_to, OR_NULL), COUNT("count", count, REQUIRED));
#undef SELF

#define SELF RegionWorst
static RECORD(region_worst_type, INLINE(example, Case, &case_type), REAL("ulp", ulp, REQUIRED));
#undef SELF

#define SELF Region
static RECORD(region_type, FIELD("from", from, Value, &value_type, REQUIRED),
              FIELD("to", to, Value, &value_type, REQUIRED), COUNT("inputs", inputs, OR_NULL),
              COUNT("misrounded", misrounded, OR_NULL), MAYBE_REAL("max_ulp", max_ulp, OR_NULL),
              POINTER("worst", worst, RegionWorst, &region_worst_type, OR_ABSENT));
#undef SELF

static bool check_map(void *record, Cursor *cursor) {
    const ErrorMap *map = record;
    size_t side = strings_count(map->cells);
    bool sound = side > 0 && map->edges.count == side + 1;
    for (size_t i = 0; i < side; i++)
        sound &= strlen(map->cells[i]) == side && strspn(map->cells[i], ".0123456789abc!") == side;
    return sound || schema_reject(cursor, "does not have a cell between each pair of its edges");
}

#define SELF ErrorMap
static CHECKED_RECORD(error_map_type, check_map, LIST("edges", edges, Value, &value_type, REQUIRED),
                      TEXTS("cells", cells, REQUIRED));
#undef SELF

#define SELF Point
static RECORD(point_type, INLINE(example, Case, &case_type),
              MAYBE_REAL("ulp", ulp, OR_NULL, .when = for_floats),
              ENUM("fault", fault, FaultKind, fault_names, OR_NULL, .when = for_floats),
              POINTER("tail", tail, Point, &point_type, OR_ABSENT));
#undef SELF

static bool check_accuracy(void *record, Cursor *cursor) {
    const Accuracy *accuracy = record;
    return accuracy->bounds.count <= BOUND_MAX_CLAUSES ||
           schema_reject(cursor, "has a bound of more than %d clauses", BOUND_MAX_CLAUSES);
}

#define SELF Accuracy
CHECKED_RECORD(accuracy_type, check_accuracy, COUNT("inputs", inputs, REQUIRED),
               FLAG("exhaustive", exhaustive, REQUIRED), FLAG("listed", listed, OR_NULL),
               COUNT("undecided", undecided, REQUIRED),
               CASE("undecided_example", undecided_example, OR_ABSENT),
               MAYBE_REAL("max_ulp", max[METRIC_ULP], REQUIRED_OR_NULL),
               MAYBE_REAL("max_ulp_normal", max[METRIC_ULP_NORMAL], REQUIRED_OR_NULL),
               FIELD("max_steps", max_steps, MaybeCount, &maybe_count_type, OR_NULL),
               MAYBE_REAL("max_abs", max[METRIC_ABSOLUTE], OR_NULL),
               MAYBE_REAL("mean_ulp", mean_ulp, OR_NULL), COUNT("misrounded", misrounded, REQUIRED),
               CASE("worst", worst[METRIC_ULP], OR_NULL),
               CASE("worst_normal", worst[METRIC_ULP_NORMAL], OR_NULL),
               CASE("worst_abs", worst[METRIC_ABSOLUTE], OR_NULL),
               LIST("faults", faults, Fault, &fault_type, REQUIRED),
               LIST("bounds", bounds, BoundCheck, &bound_check_type, REQUIRED),
               DIGEST("digest", digest, OR_NULL), DIGEST("want_digest", want_digest, OR_ABSENT),
               POINTER("tail", tail, Tail, &tail_type, OR_ABSENT),
               POINTER("envelope", envelope, Envelope, &envelope_type, OR_ABSENT),
               LIST("histogram", histogram, Bin, &bin_type, REQUIRED),
               LIST("regions", regions, Region, &region_type, REQUIRED),
               POINTER("map", map, ErrorMap, &error_map_type, OR_ABSENT),
               LIST("points", points, Point, &point_type, REQUIRED));
#undef SELF
