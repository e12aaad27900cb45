#include "model/baseline.h"

#include "model/baseline_row.h"
#include "model/schema.h"

/* The tables here leave out members that a baseline from a results file has, so they serve only for
 * reading and writing. */

#define SELF Gpu
static RECORD(gpu_name_type, TEXT("name", name, REQUIRED));
#undef SELF

#define SELF Environment
static RECORD(tools_type, TEXT("toolkit", toolkit, OR_ABSENT), TEXT("arch", arch, OR_ABSENT),
              POINTER("gpu", gpu, Gpu, &gpu_name_type, OR_ABSENT), TEXT("cpu", cpu, OR_ABSENT));
#undef SELF

#define SELF Baseline
static RECORD(baseline_type, VERSION("baseline", BASELINE_FORMAT), INT("method", method, OR_NULL),
              FIELD("options", options, Options, &stored_options_type, REQUIRED),
              FIELD("environment", environment, Environment, &tools_type, OR_NULL),
              LIST("rows", rows, Row, &baseline_row_type, REQUIRED));
#undef SELF

void baseline_clear(Baseline *baseline) {
    options_clear(&baseline->options);
    environment_clear(&baseline->environment);
    rows_clear(&baseline->rows);
    *baseline = (Baseline){0};
}

Baseline baseline_view(const Results *results, const Options *options) {
    return (Baseline){.method = results->method,
                      .options = *options,
                      .environment = results->environment,
                      .rows = results->rows,
                      .from_results = true};
}

bool baseline_has_timings(const Baseline *baseline) {
    FOR_EACH (row, baseline->rows)
        if (row->cost.timing)
            return true;
    return false;
}

bool baseline_write(const Baseline *baseline, const char *path, GError **error) {
    /* The processor matters only to times, and would make the file differ between machines. */
    Baseline stored = *baseline;
    if (!baseline_has_timings(baseline))
        stored.environment.cpu = NULL;
    return model_save(&baseline_type, &stored, path, error);
}

/* Gives a row the figures of the earlier one that it is the same as. */
static bool fill_in_repeat(Row *row, const Rows *earlier) {
    const Row *original = rows_find(earlier, &row->key, row->same_as);
    if (!original)
        return false;
    row->evidence = original->evidence;
    row->own = original->own;
    row->accuracy = accuracy_copy(&original->accuracy);
    row->cost = cost_copy(&original->cost);
    return true;
}

static bool fail_at_row(size_t number, const char *cause, GError **error) {
    return fail(error, "row %zu is damaged: %s", number, cause);
}

static bool read_stored(const json_t *document, Baseline *baseline, GError **error) {
    double format = json_number_value(json_object_get(document, "baseline"));
    if (format != BASELINE_FORMAT)
        return fail(error,
                    "it has format %.0f, and this ulpscope reads format %d",
                    format,
                    BASELINE_FORMAT);
    if (json_array_size(json_object_get(document, "rows")) == 0 ||
        !json_is_object(json_object_get(document, "options")))
        return fail(error, "it lacks rows or options");
    g_autoptr(GError) damage = NULL;
    if (!schema_read(&baseline_type, document, baseline, &damage)) {
        /* The rows come last, and reading stops at the first that is damaged. */
        if (baseline->rows.count > 0)
            return fail_at_row(baseline->rows.count, damage->message, error);
        return fail(error, "%s", damage->message);
    }
    baseline->method = MAX(baseline->method, METHOD_FIRST);
    for (size_t i = 0; i < baseline->rows.count; i++) {
        Row *row = &baseline->rows.at[i];
        if (row->same_as && !fill_in_repeat(row, &(Rows){baseline->rows.at, i}))
            return fail_at_row(i + 1, "its same_as is not an earlier row", error);
    }
    return true;
}

static bool read_results(const json_t *document, Baseline *baseline, GError **error) {
    g_auto(Results) results = {0};
    if (!schema_read(&results_type, document, &results, error))
        return false;
    Options options = options_infer(&results);
    *baseline = baseline_view(&results, &options);
    /* The baseline owns these from here on. */
    results.environment = (Environment){0};
    results.rows = (Rows){0};
    return true;
}

bool baseline_read(const char *path, Baseline *baseline, GError **error) {
    g_autoptr(json_t) document = schema_load(path, "baseline", error);
    if (!document)
        return false;
    bool read = json_object_get(document, "baseline") ? read_stored(document, baseline, error)
                                                      : read_results(document, baseline, error);
    if (!read)
        g_prefix_error(error, "%s is not a baseline that can be read: ", path);
    return read;
}
