#include "base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/runner.h"
#include "harness/sweep/part.h"
#include "harness/sweep/row.h"
#include "reports/results.h"
#include "reports/terminal.h"

static const char examples[] = "Example:\n"
                               "  ulpscope run exp --exhaustive --shard 1/2 --json 1.json\n"
                               "  ulpscope run exp --exhaustive --shard 2/2 --json 2.json\n"
                               "  ulpscope merge 1.json 2.json --json exp.json\n";

/* The first of the keys whose members differ, or NULL. */
static const char *differing(const json_t *a, const json_t *b, const char *const *keys) {
    while (*keys && (json_object_get(a, *keys) == json_object_get(b, *keys) ||
                     json_equal(json_object_get(a, *keys), json_object_get(b, *keys))))
        keys++;
    return *keys;
}

/* Names what keeps two shards from being parts of one run, or gives NULL. */
static const char *mismatch(const json_t *a, const json_t *b) {
    const json_t *environments[] = {json_object_get(a, "environment"),
                                    json_object_get(b, "environment")};
    const json_t *rows[] = {json_object_get(a, "results"), json_object_get(b, "results")};
    const char *key = differing(a, b, (const char *const[]){"selection", "method", NULL});
    key = key ? key
              : differing(environments[0], environments[1],
                          (const char *const[]){"ulpscope", "backend", "toolkit", "arch", "profile",
                                                "cc", "libc", NULL});
    if (!key && g_strcmp0(json_text(json_member(environments[0], "gpu"), "name"),
                          json_text(json_member(environments[1], "gpu"), "name")) != 0)
        key = "GPU";
    if (!key && json_array_size(rows[0]) != json_array_size(rows[1]))
        key = "ops, types or variants";
    for (size_t i = 0; !key && i < json_array_size(rows[0]); i++)
        key = differing(json_array_get(rows[0], i), json_array_get(rows[1], i),
                        (const char *const[]){"op", "dtype", "variant", "math", "params", "flags",
                                              "code", "evidence", "arguments", "typical", "hard",
                                              NULL});
    return key;
}

/* `shards` has the documents so far by their number, each with its "path". */
static bool add_shard(json_t *shards, const char *path, GError **error) {
    g_autoptr(json_t) document = results_read(path, error);
    if (!document)
        return false;
    const json_t *shard = json_member(document, "shard");
    const json_t *first = json_object_iter_value(json_object_iter(shards));
    double index = json_number(shard, "index");
    g_autofree char *number = g_strdup_printf("%.0f", index);
    if (index < 1 || index > json_number(shard, "count"))
        return fail(error, "%s is not from a run with --shard", path);
    if (!runner_check(document, error)) {
        g_prefix_error(error, "%s is incomplete: ", path);
        return false;
    }
    const char *difference =
        !first ? NULL
        : json_number(json_member(first, "shard"), "count") != json_number(shard, "count")
            ? "number of shards"
            : mismatch(first, document);
    if (difference)
        return fail(error, "%s and %s are not parts of one run: they differ in their %s",
                    json_text(first, "path"), path, difference);
    if (json_object_get(shards, number))
        return fail(error, "shard %s is given twice: %s and %s", number,
                    json_text(json_object_get(shards, number), "path"), path);
    json_object_set_new(document, "path", json_from_bytes(path));
    json_object_set(shards, number, document);
    return true;
}

static bool add_tally(Tally *total, const Plan *plan, const json_t *shard, size_t index,
                      GError **error) {
    Tally tally;
    tally_init(&tally, plan);
    bool read = part_read(
        &tally, plan,
        json_object_get(json_array_get(json_object_get(shard, "results"), index), "tally"), error);
    if (read)
        tally_merge(total, &tally, plan, NULL);
    else
        g_prefix_error(error, "%s, row %zu: ", json_text(shard, "path"), index + 1);
    tally_clear(&tally);
    return read;
}

static bool merge_tallies(json_t *row, json_t *shards, size_t index, const json_t *selection,
                          GError **error) {
    g_auto(Plan) plan = {0};
    Bound bound = {0};
    if (!plan_init(&plan, format_find(json_text(row, "dtype"), NULL),
                   json_number(row, "arguments") == 2 ? 2 : 1, selection, error) ||
        !results_bound(row, &bound, error))
        return false;
    Tally total;
    tally_init(&total, &plan);
    bool going = true;
    const char *number;
    json_t *shard;
    json_object_foreach(shards, number, shard) {
        going = going && add_tally(&total, &plan, shard, index, error);
    }
    if (going)
        json_object_update_new(row, row_accuracy(&plan, &total, &bound));
    tally_clear(&total);
    return going;
}

/* One shard has a row's times, and all of a row of integers. */
static json_t *merge_row(json_t *shards, size_t index, const json_t *selection, GError **error) {
    json_t *fullest = NULL;
    const char *number;
    json_t *shard;
    json_object_foreach(shards, number, shard) {
        json_t *part = json_array_get(json_object_get(shard, "results"), index);
        if (!json_member(fullest, "timing") &&
            (!fullest || json_member(part, "timing") ||
             json_number(part, "inputs") > json_number(fullest, "inputs")))
            fullest = part;
    }
    g_autoptr(json_t) row = json_copy(fullest);
    json_object_del(row, "tally");
    json_object_del(row, "hard");
    return !format_is_float(format_find(json_text(row, "dtype"), NULL)) ||
                   merge_tallies(row, shards, index, selection, error)
               ? g_steal_pointer(&row)
               : NULL;
}

static json_t *merge(json_t *shards, GError **error) {
    size_t count = (size_t)json_number(
        json_member(json_object_iter_value(json_object_iter(shards)), "shard"), "count");
    for (size_t i = 1; i <= count; i++) {
        g_autofree char *number = g_strdup_printf("%zu", i);
        if (!json_object_get(shards, number)) {
            error_set(error, "shard %zu of %zu is missing", i, count);
            return NULL;
        }
    }
    g_autoptr(json_t) document = json_copy(json_object_get(shards, "1"));
    json_t *rows = json_array();
    size_t row_count = json_array_size(json_object_get(document, "results"));
    json_object_set_new(document, "results", rows);
    json_object_del(document, "shard");
    json_object_del(document, "path");
    for (size_t i = 0; i < row_count; i++)
        if (json_array_append_new(
                rows, merge_row(shards, i, json_object_get(document, "selection"), error)) != 0)
            return NULL;
    return g_steal_pointer(&document);
}

bool command_merge(char **arguments, GError **error) {
    g_autofree char *json = NULL;
    const GOptionEntry entries[] = {{"json", 0, 0, G_OPTION_ARG_FILENAME, &json,
                                     "Write the results; - is standard output", "FILE"},
                                    G_OPTION_ENTRY_NULL};
    g_auto(GStrv) paths = command_parse(
        arguments, "PART.json...", "Joins the shards of a run into exactly the results of one run.",
        examples, entries, error);
    if (!paths || (json && !output_check(json, error)))
        return false;
    if (!*paths)
        return fail(error,
                    "merge needs the shards' results: ulpscope merge PART.json... --json FILE");
    g_autoptr(json_t) shards = json_object();
    for (char **path = paths; *path; path++)
        if (!add_shard(shards, *path, error))
            return false;
    g_autoptr(json_t) document = merge(shards, error);
    g_autofree char *table = document ? terminal_render(document) : NULL;
    return document && runner_deliver(document, json, table, NULL, error);
}
