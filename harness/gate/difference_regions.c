#include "harness/gate/difference_regions.h"

#include "reports/figures.h"

#include <math.h>

enum { SHOWN = 6 }; /* of the ranges that are worse, and of those that are better */

typedef struct {
    uint64_t misrounded;
    double max_ulp;
} RegionFigures;

/* Neighbouring regions that changed the same way. */
typedef struct {
    Range range;
    RegionFigures before, after;
    const RegionWorst *worst; /* of the region whose error rose most; may be null */
    double rise;              /* of that error */
} RegionChange;

typedef LIST_OF(RegionChange) RegionChanges;

/* A null region has nothing misrounded. */
static RegionFigures figures_of(const Region *region, bool sampled) {
    if (!region)
        return (RegionFigures){0};
    return (RegionFigures){region->misrounded,
                           sampled ? region->worst->ulp : region->max_ulp.value};
}

/* One of the two may be null. */
static RegionChange change_between(const Region *before, const Region *after) {
    /* The sample's own maximum does not move with the searches. Older results have only the other.
     */
    bool sampled = (!before || before->worst) && (!after || after->worst);
    const Region *region = after ? after : before;
    g_assert(region);
    RegionChange change = {.range = {.low = region->from, .high = region->to},
                           .before = figures_of(before, sampled),
                           .after = figures_of(after, sampled),
                           .worst = after ? after->worst : NULL};
    change.rise = change.after.max_ulp - change.before.max_ulp;
    return change;
}

typedef struct {
    RegionChanges worse, better;
} SortedChanges;

static void sorted_changes_clear(SortedChanges *changes) {
    g_free(changes->worse.at);
    g_free(changes->better.at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SortedChanges, sorted_changes_clear)

static void compare_region(const Contrast *contrast, const Region *before, const Region *after,
                           SortedChanges *changes) {
    RegionChange change = change_between(before, after);
    RegionFigures then = change.before;
    RegionFigures now = change.after;
    if (count_is_above(contrast, now.misrounded, then.misrounded) ||
        (before && error_is_above(now.max_ulp, then.max_ulp)))
        LIST_ADD(changes->worse, change);
    else if (count_is_above(contrast, then.misrounded, now.misrounded) ||
             (after && error_is_above(then.max_ulp, now.max_ulp)))
        LIST_ADD(changes->better, change);
}

static void add_figures(RegionFigures *sum, RegionFigures more) {
    sum->misrounded += more.misrounded;
    sum->max_ulp = MAX(sum->max_ulp, more.max_ulp);
}

static void extend(RegionChange *change, const RegionChange *next) {
    change->range.high = next->range.high;
    add_figures(&change->before, next->before);
    add_figures(&change->after, next->after);
    if (next->rise > change->rise) {
        change->worst = next->worst;
        change->rise = next->rise;
    }
}

static int compare_starts(const void *a, const void *b) {
    uint64_t first = ((const RegionChange *)a)->range.low.ordinal;
    uint64_t second = ((const RegionChange *)b)->range.low.ordinal;
    return (first > second) - (first < second);
}

static void join_neighbours(RegionChanges *changes) {
    if (changes->count == 0)
        return;
    qsort(changes->at, changes->count, sizeof *changes->at, compare_starts);
    size_t last = 0;
    for (size_t i = 1; i < changes->count; i++) {
        if (changes->at[last].range.high.ordinal + 1 == changes->at[i].range.low.ordinal)
            extend(&changes->at[last], &changes->at[i]);
        else
            changes->at[++last] = changes->at[i];
    }
    changes->count = last + 1;
}

/* If no error rose, the worst case need not be one of those that changed. */
static Example example_for(const RegionChange *change) {
    if (!change->worst)
        return example_of(NULL);
    Example example = example_of(&change->worst->example);
    if (!error_is_above(change->rise, 0) && !isnan(value_real(change->range.low))) {
        example.kind = EXAMPLE_WORST_IN_RANGE;
        example.range = change->range;
    }
    return example;
}

/* Where nothing is misrounded, no error is above 1/2. */
static void report_change(const Contrast *contrast, const RegionChange *change, bool worse) {
    g_autofree char *text = g_strdup_printf(
        "x in %s:%s has %s misrounded, from %s, with errors up to %.4g ULP, from %.4g",
        figure_value(change->range.low).text, figure_value(change->range.high).text,
        figure_count(change->after.misrounded).text, figure_count(change->before.misrounded).text,
        fmax(change->after.max_ulp, 0.5), fmax(change->before.max_ulp, 0.5));
    contrast_add(contrast, worse, example_for(change), text);
}

static void report_changes(const Contrast *contrast, RegionChanges *changes, bool worse) {
    join_neighbours(changes);
    for (size_t i = 0; i < MIN(changes->count, SHOWN); i++)
        report_change(contrast, &changes->at[i], worse);
    if (changes->count > SHOWN)
        findings_add(contrast->findings, worse ? FINDING_WORSE : FINDING_BETTER,
                     "and so in %zu more ranges of x", changes->count - SHOWN);
}

/* The regions with something misrounded, by the ordinal of their start. */
static GHashTable *index_regions(const Accuracy *accuracy) {
    GHashTable *index = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH (region, accuracy->regions)
        if (region->misrounded > 0)
            g_hash_table_insert(index, &region->from.ordinal, region);
    return index;
}

static const Region *look_up(GHashTable *index, const Region *like) {
    return g_hash_table_lookup(index, &like->from.ordinal);
}

void difference_of_regions(const Contrast *contrast) {
    g_autoptr(GHashTable) then = index_regions(contrast->before);
    g_autoptr(GHashTable) now = index_regions(contrast->after);
    g_auto(SortedChanges) changes = {0};
    FOR_EACH (region, contrast->after->regions)
        if (look_up(now, region) == region)
            compare_region(contrast, look_up(then, region), region, &changes);
    FOR_EACH (region, contrast->before->regions)
        if (look_up(then, region) == region && !look_up(now, region))
            compare_region(contrast, region, NULL, &changes);
    report_changes(contrast, &changes.worse, true);
    report_changes(contrast, &changes.better, false);
}
