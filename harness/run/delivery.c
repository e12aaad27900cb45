#include "harness/run/delivery.h"

#include "base/output.h"
#include "reports/text.h"

#include <stdio.h>

static bool is_same_failure(const Omission *a, const Omission *b) {
    return g_str_equal(a->key.op, b->key.op) && g_str_equal(a->reason, b->reason);
}

/* Variants that failed alike share one message. */
static char *describe_failures(const Omissions *failures) {
    GString *text = g_string_new(NULL);
    for (size_t first = 0, end = 0; first < failures->count; first = end) {
        const Omission *failure = &failures->at[first];
        g_string_append_printf(text, "%s%s %s", first > 0 ? "\nulpscope: " : "", failure->key.op,
                               failure->key.variant);
        end = first + 1;
        while (end < failures->count && is_same_failure(failure, &failures->at[end]))
            g_string_append_printf(text, ", %s", failures->at[end++].key.variant);
        g_string_append_printf(text, " %s not measured: %s", end - first > 1 ? "were" : "was",
                               failure->reason);
    }
    return g_string_free(text, FALSE);
}

bool delivery_check(const Results *results, GError **error) {
    if (results->failures.count > 0) {
        g_autofree char *text = describe_failures(&results->failures);
        return fail(error, "%s", text);
    }
    if (results->rows.count > 0)
        return true;
    if (results->skipped.count == 0)
        return fail(error, "nothing was measured");
    return fail(error, "nothing was measured: %s", results->skipped.at[0].reason);
}

/* The file comes first, in case the text goes to a pipe that has closed. If the file cannot be
 * written after all, the text still shows what was measured. */
bool delivery_write(const Results *results, const char *path, const char *text, Journal *journal,
                    GError **error) {
    bool to_stdout = g_strcmp0(path, "-") == 0;
    bool kept = path && !to_stdout && !output_is_free(path) && results->rows.count == 0;
    if (kept)
        fprintf(stderr, "ulpscope: %s is left as it was, since nothing was measured\n", path);
    bool saved = !path || kept || model_save(&results_type, results, path, error);
    if (saved && !kept && journal && results->failures.count == 0)
        journal_remove(journal);
    bool shown = to_stdout || text_print(text, saved ? error : NULL);
    return saved && shown;
}
