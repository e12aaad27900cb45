#include "reports/comparison.h"

#include "reports/findings.h"
#include "reports/text.h"

char *comparison_text(const RowOutcomes *outcomes) {
    g_autoptr(GString) identical = g_string_new(NULL);
    size_t compared = 0;
    size_t worse = 0;
    size_t better = 0;
    FOR_EACH (outcome, *outcomes) {
        const RowKey *key = &outcome->key;
        compared += !outcome->untested;
        worse += outcome_has(outcome, FINDING_WORSE);
        better += outcome_has(outcome, FINDING_BETTER);
        if (outcome->identical)
            g_string_append_printf(identical, "%s%s %s %s", identical->len > 0 ? ", " : "", key->op,
                                   key->format->name, key->variant);
    }
    if (compared == 0)
        return NULL;
    g_autofree char *details = findings_text(outcomes, "worse");
    GString *out = g_string_new(details);
    text_wrap(out, 0, "Bit-identical: %s", identical->len > 0 ? identical->str : "none");
    text_wrap(out, 0, "Of %zu rows, B is worse somewhere in %zu, and better somewhere in %zu.",
              compared, worse, better);
    return g_string_free(out, FALSE);
}
