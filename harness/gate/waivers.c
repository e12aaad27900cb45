#include "harness/gate/waivers.h"

#include "base/strings.h"

static WaiverNeed *find_or_add(WaiverNeeds *needs, const char *waiver) {
    FOR_EACH (entry, *needs)
        if (g_str_equal(entry->waiver, waiver))
            return entry;
    LIST_ADD(*needs, {g_strdup(waiver), WAIVER_FITS_NOTHING});
    return &needs->at[needs->count - 1];
}

/* Without a tolerance, a waiver is needed while it hides errors beyond the baseline's largest. */
void waiver_needs_add(WaiverNeeds *needs, const Row *before, const Row *row) {
    bool has_tolerance = row->standing.tolerances.count > 0;
    double largest = before ? MAX(before->accuracy.max[METRIC_ULP].value, 0.5) : 0.5;
    FOR_EACH (check, row->standing.waivers) {
        WaiverNeed *entry = find_or_add(needs, check->waiver);
        if (check->needed || (!has_tolerance && check->max_ulp > largest))
            entry->need = WAIVER_NEEDED;
        else if (entry->need != WAIVER_NEEDED)
            entry->need = WAIVER_UNNEEDED;
    }
}

void waiver_needs_report(WaiverNeeds *needs, char *const *given, Findings *findings) {
    /* One value may have several waivers. */
    g_autofree char *joined = strings_join(given, ";");
    g_auto(GStrv) waivers = g_strsplit(joined, ";", 0);
    for (char **waiver = waivers; *waiver; waiver++)
        if (*g_strstrip(*waiver))
            find_or_add(needs, *waiver);
    FOR_EACH (entry, *needs)
        if (entry->need != WAIVER_NEEDED)
            findings_add(findings, FINDING_NOTE, "the waiver '%s' %s", entry->waiver,
                         entry->need == WAIVER_FITS_NOTHING ? "fits no op and variant of this run"
                                                            : "is no longer needed in any row");
}

void waiver_needs_clear(WaiverNeeds *needs) {
    FOR_EACH (entry, *needs)
        g_free(entry->waiver);
    g_free(needs->at);
    *needs = (WaiverNeeds){0};
}
