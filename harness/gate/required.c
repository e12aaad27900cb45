#include "harness/gate/required.h"

#include "base/strings.h"

static bool covers_all_variants(const Omission *omission) {
    return g_str_equal(omission->key.variant, ALL_VARIANTS);
}

void require_named_rows(Results *results, const Options *options) {
    FOR_EACH (skipped, results->skipped) {
        bool named = covers_all_variants(skipped) ? strings_contain(options->names, skipped->key.op)
                                                  : options->variants != NULL;
        if (!named)
            continue;
        g_autofree char *reason = g_strdup_printf("it was skipped: %s", skipped->reason);
        omissions_add(&results->failures, &skipped->key, reason);
    }
}

static const Row *first_row_of(const Results *results, const char *op) {
    FOR_EACH (row, results->rows)
        if (g_str_equal(row->key.op, op))
            return row;
    return NULL;
}

/* Whether some variant was tried for the key's op and type. */
static bool was_tried(const Results *results, const RowKey *key) {
    FOR_EACH (row, results->rows)
        if (row_key_same_op(&row->key, key))
            return true;
    FOR_EACH (skipped, results->skipped)
        if (row_key_same_op(&skipped->key, key) && !covers_all_variants(skipped))
            return true;
    return false;
}

/* Gives NULL if the baseline's row stays, or the command line leaves it out on purpose. Otherwise
 * it says how to keep it, or to let it go. */
static const char *remedy_for_loss(const Row *before, const Results *results,
                                   ExplicitChoices chosen) {
    const RowKey *key = &before->key;
    const Row *namesake = first_row_of(results, key->op);
    if (row_displaces(namesake, before))
        return "the op of that name is now the built-in one; give yours with --ops";
    if (rows_find(&results->rows, key, key->variant))
        return NULL;
    if (!namesake)
        return chosen.ops ? NULL : "give that op with --ops, or name the ops to keep";
    if (!was_tried(results, key))
        return chosen.dtypes ? NULL : "name the types to keep with --dtype";
    if (chosen.variants && !omissions_find(&results->skipped, key))
        return NULL;
    return "name the variants to keep with --variant";
}

bool require_baseline_rows(const Baseline *baseline, const char *path, const Results *results,
                           ExplicitChoices chosen, GError **error) {
    FOR_EACH (row, baseline->rows) {
        const char *remedy = remedy_for_loss(row, results, chosen);
        if (remedy)
            return fail(error, "%s would lose its rows of %s, such as %s %s; %s", path, row->key.op,
                        row->key.format->name, row->key.variant, remedy);
    }
    return true;
}
