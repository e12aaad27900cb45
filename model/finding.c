#include "model/finding.h"

Example example_of(const Case *found) {
    if (!found)
        return (Example){.kind = EXAMPLE_NONE};
    return (Example){.kind = EXAMPLE_FOUND, .shown = *found};
}

Finding *findings_add(Findings *findings, FindingKind kind, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    char *text = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    Finding *finding = LIST_NEW(*findings);
    finding->kind = kind;
    finding->text = text;
    return finding;
}

const Finding *findings_first(const Findings *findings, FindingKind kind) {
    FOR_EACH (finding, *findings)
        if (finding->kind == kind)
            return finding;
    return NULL;
}

void findings_clear(Findings *findings) {
    FOR_EACH (finding, *findings) {
        g_free(finding->text);
        g_free(finding->command);
    }
    g_free(findings->at);
    *findings = (Findings){0};
}

RowStatus outcome_status(const RowOutcome *outcome) {
    if (outcome->error)
        return ROW_UNMEASURED;
    if (outcome_has(outcome, FINDING_WORSE))
        return ROW_FAILED;
    return outcome->untested ? ROW_UNTESTED : ROW_PASSED;
}

RowOutcome *outcomes_add(RowOutcomes *outcomes, const RowKey *key) {
    LIST_ADD(*outcomes, {.key = row_key_copy(key)});
    return &outcomes->at[outcomes->count - 1];
}

RowOutcome *outcomes_add_row(RowOutcomes *outcomes, const Row *row) {
    RowOutcome *outcome = outcomes_add(outcomes, &row->key);
    outcome->evidence.value = row->evidence;
    outcome->evidence.known = true;
    return outcome;
}

const RowOutcome *outcomes_find(const RowOutcomes *outcomes, const RowKey *key) {
    FOR_EACH (outcome, *outcomes)
        if (row_key_equal(&outcome->key, key))
            return outcome;
    return NULL;
}

size_t outcomes_count(const RowOutcomes *outcomes, RowStatus status) {
    size_t count = 0;
    FOR_EACH (outcome, *outcomes)
        count += outcome_status(outcome) == status;
    return count;
}

void outcomes_clear(RowOutcomes *outcomes) {
    FOR_EACH (outcome, *outcomes) {
        row_key_clear(&outcome->key);
        findings_clear(&outcome->findings);
        g_free(outcome->error);
    }
    g_free(outcomes->at);
    *outcomes = (RowOutcomes){0};
}
