#include "harness/run/merge.h"

#include "harness/judge/row.h"
#include "harness/judge/tally.h"
#include "harness/run/delivery.h"
#include "model/tally_words.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* All of a row of integers is in one shard, which has no tally for it. */
static bool is_split(const Row *row) {
    return format_is_float(row->key.format);
}

static const char *row_mismatch(const Row *a, const Row *b) {
    return model_difference(&row_type, a, b,
                            NAMES("op", "dtype", "variant", "math", "params", "flags", "code",
                                  "evidence", "arguments", "typical", "hard"));
}

static const char *gpu_name(const Results *results) {
    return results->environment.gpu ? results->environment.gpu->name : NULL;
}

/* Names what keeps two shards from being parts of one run, or gives NULL. */
static const char *mismatch(const Results *a, const Results *b) {
    if (a->shard->count != b->shard->count)
        return "number of shards";
    const char *member = model_difference(&results_type, a, b, NAMES("selection", "method"));
    if (!member)
        member = model_difference(
            &environment_type, &a->environment, &b->environment,
            NAMES("ulpscope", "backend", "toolkit", "arch", "profile", "cc", "libc"));
    if (member)
        return member;
    if (g_strcmp0(gpu_name(a), gpu_name(b)) != 0)
        return "GPU";
    if (a->rows.count != b->rows.count)
        return "ops, types or variants";
    for (size_t i = 0; i < a->rows.count && !member; i++)
        member = row_mismatch(&a->rows.at[i], &b->rows.at[i]);
    return member;
}

static bool plan_of(const Row *row, const Selection *selection, Plan *plan, GError **error) {
    return plan_init(plan, row->key.format, MAX(row->arity, 1), selection, error);
}

/* Completes a tally that has been read, and checks it against its row. */
static bool restore_tally(Row *row, const Plan *plan) {
    Tally *tally = row->tally;
    if (!tally || (tally->words && !tally_read_words(tally, plan_region_count(plan))))
        return false;
    for (Metric metric = 0; metric < METRICS; metric++)
        tally->worst[metric].bits = plan_pattern(plan, tally->worst[metric].at.input);
    return tally->inputs == row->accuracy.inputs && tally->misrounded == row->accuracy.misrounded &&
           tally->digest + tally->tail.digest == row->accuracy.digest.value;
}

static void swap_rows(Row *a, Row *b) {
    Row kept = *a;
    *a = *b;
    *b = kept;
}

/* Adds a shard's row to the total so far, which is null for the first shard. One shard has a row's
 * times. */
static bool add_row(Row *total, Row *row, const Results *shard, const char *path, GError **error) {
    g_auto(Plan) plan = {0};
    if (!plan_of(row, &shard->selection, &plan, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    if (is_split(row) && !restore_tally(row, &plan))
        return fail(error, "%s, row %td: its tally is damaged", path, row - shard->rows.at + 1);
    if (!total)
        return true;
    if (!total->cost.timing && (row->cost.timing || row->accuracy.inputs > total->accuracy.inputs))
        swap_rows(total, row);
    if (is_split(row))
        tally_merge(total->tally, row->tally, &plan, NULL);
    return true;
}

static bool read_shard(const char *path, Results *shard, GError **error) {
    if (!results_read(path, shard, error))
        return false;
    if (!shard->shard || shard->shard->index < 1 || shard->shard->index > shard->shard->count)
        return fail(error, "%s is not from a run with --shard", path);
    if (delivery_check(shard, error))
        return true;
    g_prefix_error(error, "%s is incomplete: ", path);
    return false;
}

/* `seen` has the path of each shard so far, by its index. */
static bool add_shard(Results *merged, const char *first_path, const char *path, GHashTable *seen,
                      GError **error) {
    g_auto(Results) shard = {0};
    if (!read_shard(path, &shard, error))
        return false;
    bool is_first = !merged->shard;
    const char *difference = is_first ? NULL : mismatch(merged, &shard);
    if (difference)
        return fail(error, "%s and %s are not parts of one run: they differ in their %s",
                    first_path, path, difference);
    const char *twin = g_hash_table_lookup(seen, &shard.shard->index);
    if (twin)
        return fail(error, "shard %d is given twice: %s and %s", shard.shard->index, twin, path);
    g_hash_table_insert(seen, g_memdup2(&shard.shard->index, sizeof(int)), (char *)path);
    for (size_t i = 0; i < shard.rows.count; i++)
        if (!add_row(is_first ? NULL : &merged->rows.at[i], &shard.rows.at[i], &shard, path, error))
            return false;
    /* All but the rows is taken from shard 1, whatever the order of the files. */
    if (is_first || shard.shard->index == 1) {
        Results before = *merged;
        *merged = shard;
        shard = before;
        if (!is_first) {
            shard.rows = merged->rows;
            merged->rows = before.rows;
        }
    }
    return true;
}

/* The points are the same in every shard. */
static bool conclude(Row *row, const Selection *selection, GError **error) {
    g_clear_pointer(&row->hard, g_free);
    if (!is_split(row))
        return true;
    g_auto(Plan) plan = {0};
    if (!plan_of(row, selection, &plan, error))
        return false;
    Bound bound = accuracy_bound(&row->accuracy);
    g_auto(Accuracy) before = row->accuracy;
    row->accuracy = row_accuracy(&plan, row->key.format, row->tally, &bound);
    row->accuracy.points = before.points;
    memset(&before.points, 0, sizeof before.points);
    g_clear_pointer(&row->tally, tally_free);
    return true;
}

bool merge_shards(char *const *paths, Results *merged, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL);
    for (char *const *path = paths; *path; path++)
        if (!add_shard(merged, paths[0], *path, seen, error))
            return false;
    for (int index = 1; index <= merged->shard->count; index++)
        if (!g_hash_table_contains(seen, &index))
            return fail(error, "shard %d of %d is missing", index, merged->shard->count);
    g_clear_pointer(&merged->shard, g_free);
    FOR_EACH (row, merged->rows)
        if (!conclude(row, &merged->selection, error))
            return false;
    return true;
}
