#include "model/results.h"

#include "model/schema.h"

void omissions_add(Omissions *omissions, const RowKey *key, const char *reason) {
    LIST_ADD(*omissions, {row_key_copy(key), g_strdup(reason)});
}

Omission *omissions_find(const Omissions *omissions, const RowKey *key) {
    FOR_EACH (omission, *omissions)
        if (row_key_equal(&omission->key, key))
            return omission;
    return NULL;
}

char *const *reruns_find(const Reruns *reruns, const char *op) {
    FOR_EACH (rerun, *reruns)
        if (g_str_equal(rerun->op, op))
            return rerun->words;
    return NULL;
}

const Advice *results_advice(const Results *results, const RowKey *key) {
    FOR_EACH (advice, results->advice)
        if (advice->format == key->format && g_str_equal(advice->op, key->op))
            return advice;
    return NULL;
}

#define SELF Omission
RECORD(skipped_type, INLINE(key, RowKey, &row_key_type), TEXT("reason", reason, REQUIRED));
RECORD(failure_type, INLINE(key, RowKey, &row_key_type), TEXT("error", reason, REQUIRED));
#undef SELF

const Type reruns_type = {sizeof(Reruns), METHODS_OF(schema_dictionary), .of = &texts_type};

#define SELF Shard
static RECORD(shard_type, INT("index", index, REQUIRED), INT("count", count, REQUIRED));
#undef SELF

static bool has_later_method(const void *record, [[maybe_unused]] const Cursor *cursor) {
    return ((const Results *)record)->method > METHOD_FIRST;
}

static bool is_advised(const void *record, [[maybe_unused]] const Cursor *cursor) {
    return ((const Results *)record)->advised;
}

static bool finish_results(void *record, [[maybe_unused]] Cursor *cursor) {
    Results *results = record;
    results->method = MAX(results->method, METHOD_FIRST);
    return true;
}

#define SELF Results
CHECKED_RECORD(results_type, finish_results, VERSION("format", RESULTS_FORMAT),
               INT("method", method, OR_ABSENT, .when = has_later_method),
               FIELD("environment", environment, Environment, &environment_type, REQUIRED),
               FIELD("selection", selection, Selection, &selection_type, REQUIRED),
               FIELD("results", rows, Rows, &rows_type, REQUIRED),
               LIST("skipped", skipped, Omission, &skipped_type, OR_NULL),
               LIST("failures", failures, Omission, &failure_type, REQUIRED),
               FIELD("reruns", reruns, Reruns, &reruns_type, OR_NULL),
               POINTER("shard", shard, Shard, &shard_type, OR_ABSENT),
               FIELD("advice", advised, bool, &is_present_type, OR_ABSENT),
               LIST("advice", advice, Advice, &advice_type, OR_NULL, .when = is_advised),
               POINTER("recommendation", recommendation, Recommendation, &recommendation_type,
                       OR_NULL, .when = is_advised));
#undef SELF

bool results_read(const char *path, Results *results, GError **error) {
    g_autoptr(json_t) document = schema_load(path, "results file", error);
    if (!document)
        return false;
    if (schema_read(&results_type, document, results, error))
        return true;
    g_prefix_error(error, "%s is not a results file that can be read: ", path);
    return false;
}
