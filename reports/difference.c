#include "reports/difference.h"

#include "reference/format.h"
#include "reports/difference_envelope.h"
#include "reports/figures.h"
#include "reports/results.h"

#include <math.h>

void finding_add(json_t *findings, Level level, const json_t *example, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    json_array_append_new(findings,
                          json_pack("{si so sO*}", "level", (int)level, "text",
                                    json_vsprintf(pattern, arguments), "example", example));
    va_end(arguments);
}

bool findings_have(const json_t *findings, Level level) {
    bool found = false;
    for (size_t i = 0; i < json_array_size(findings); i++)
        found |= finding_level(json_array_get(findings, i)) == level;
    return found;
}

bool difference_of_function(const json_t *before, const json_t *after) {
    return json_text(before, "want_digest") && json_text(after, "want_digest") &&
           !g_str_equal(json_text(before, "want_digest"), json_text(after, "want_digest"));
}

bool difference_is_none(const json_t *before, const json_t *after) {
    return json_number(before, "inputs") == json_number(after, "inputs") &&
           json_text(after, "digest") &&
           json_equal(json_object_get(before, "digest"), json_object_get(after, "digest"));
}

/* A baseline keeps errors to three decimals, or seven digits. */
static bool is_above(double error, double other) {
    return error > other * (1 + 1e-6) + 0.0006;
}

typedef struct {
    json_t *findings;
    const json_t *before, *after;
    double slack; /* in counts: the inputs that only one of the rows has */
} Comparing;

static void compare_maxima(const Comparing *comparing) {
    static const char *const keys[][3] = {
        {"max_ulp_normal", "worst_normal", " among normal numbers"}, {"max_ulp", "worst", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        double before = json_number(comparing->before, keys[i][0]);
        double after = json_number(comparing->after, keys[i][0]);
        bool repeats = i > 0 && before == json_number(comparing->before, keys[0][0]) &&
                       after == json_number(comparing->after, keys[0][0]);
        bool worse = is_above(after, before);
        if (!repeats && (worse || is_above(before, after)))
            finding_add(comparing->findings, worse ? LEVEL_WORSE : LEVEL_BETTER,
                        worse ? json_member(comparing->after, keys[i][1]) : NULL,
                        "the largest error%s went from %.6g to %.6g ULP", keys[i][2], before,
                        after);
    }
}

static json_t *fault_of(const json_t *row, const char *kind) {
    return json_find(json_object_get(row, "faults"), "kind", kind);
}

/* An end of one of the fault's ranges that the other's do not cover. Ends always have the fault. */
static json_t *end_outside(const json_t *fault, const json_t *other) {
    const json_t *ranges = json_object_get(fault, "ranges");
    const json_t *covers = json_object_get(other, "ranges");
    for (size_t i = 0; i < 2 * json_array_size(ranges); i++) {
        json_t *end = json_array_get(json_array_get(ranges, i / 2), i % 2);
        double x = results_value(end);
        bool covered = false;
        for (size_t j = 0; j < json_array_size(covers); j++) {
            double low = results_value(json_array_get(json_array_get(covers, j), 0));
            double high = results_value(json_array_get(json_array_get(covers, j), 1));
            covered |= isnan(x) ? isnan(low) : low <= x && x <= high;
        }
        if (!covered)
            return end;
    }
    return NULL;
}

static void compare_fault(const Comparing *comparing, const json_t *fault, bool same_selection) {
    const char *kind = json_text(fault, "kind");
    const json_t *old = fault_of(comparing->before, kind);
    g_autofree char *ranges = figure_fault_ranges(comparing->after, fault);
    /* The first method did not look at what came out where the formula has no value. */
    bool unknown =
        g_str_equal(kind, "undecided-nan") && !json_text(comparing->before, "want_digest");
    if (!old)
        finding_add(comparing->findings, unknown ? LEVEL_NOTE : LEVEL_WORSE,
                    json_object_get(fault, "example"), "%s is %s, at %s", kind,
                    unknown ? "not recorded in the earlier file" : "new", ranges);
    if (!old || !same_selection)
        return;
    double growth = json_number(fault, "count") - json_number(old, "count");
    /* For two arguments the ranges move with the searches, and the envelope does their work. */
    bool by_range = !json_member(fault, "ranges_y") || !json_member(comparing->before, "envelope");
    json_t *end = by_range ? end_outside(fault, old) : NULL;
    bool wider = end || growth > comparing->slack;
    g_autoptr(json_t) at_end =
        end && !json_member(fault, "ranges_y") ? json_pack("{s[O]}", "input", end) : NULL;
    /* What a search finds widens the ranges, and is in no count. */
    g_autofree char *counts = growth == 0
                                  ? g_strdup("")
                                  : g_strdup_printf(": %s inputs, from %s",
                                                    figure_count(json_number(fault, "count")).text,
                                                    figure_count(json_number(old, "count")).text);
    if (wider || (by_range && end_outside(old, fault)) || -growth > comparing->slack)
        finding_add(comparing->findings, wider ? LEVEL_WORSE : LEVEL_BETTER,
                    !wider   ? NULL
                    : at_end ? at_end
                             : json_object_get(fault, "example"),
                    "%s is %s%s; now at %s", kind, wider ? "wider" : "narrower", counts, ranges);
}

static void compare_faults(const Comparing *comparing, bool same_selection) {
    const json_t *now = json_object_get(comparing->after, "faults");
    for (size_t i = 0; i < json_array_size(now); i++)
        compare_fault(comparing, json_array_get(now, i), same_selection);
    const json_t *then = json_object_get(comparing->before, "faults");
    for (size_t i = 0; i < json_array_size(then); i++)
        if (!fault_of(comparing->after, json_text(json_array_get(then, i), "kind")))
            finding_add(comparing->findings, LEVEL_BETTER, NULL, "%s is gone",
                        json_text(json_array_get(then, i), "kind"));
}

/* Neighbouring regions that changed the same way. Each array has the figure before, and after. */
typedef struct {
    Level level;
    uint64_t from, to;
    const json_t *first, *last;
    double counts[2], errors[2];
    const json_t *example;
    double rise; /* of the error, in the region of the example */
} Stretch;

/* The sample's own maximum does not move with the searches. Older results have only the other. */
static void read_errors(const json_t *const regions[2], double errors[2]) {
    bool sampled = (!regions[0] || json_member(regions[0], "worst")) &&
                   (!regions[1] || json_member(regions[1], "worst"));
    for (int i = 0; i < 2; i++)
        errors[i] = sampled ? json_number(json_member(regions[i], "worst"), "ulp")
                            : json_number(regions[i], "max_ulp");
}

static void add_stretch(GArray *stretches, const Comparing *comparing, const json_t *before,
                        const json_t *after) {
    const Format *format = format_find(json_text(comparing->after, "dtype"), NULL);
    const json_t *region = after ? after : before;
    Stretch stretch = {
        .first = region,
        .last = region,
        .counts = {json_number(before, "misrounded"), json_number(after, "misrounded")},
        .from = format_ordinal(format, results_value(json_object_get(region, "from"))),
        .to = format_ordinal(format, results_value(json_object_get(region, "to"))),
        .example = json_member(after, "worst")};
    read_errors((const json_t *[]){before, after}, stretch.errors);
    stretch.rise = stretch.errors[1] - stretch.errors[0];
    double growth = stretch.counts[1] - stretch.counts[0];
    bool worse =
        growth > comparing->slack || (before && is_above(stretch.errors[1], stretch.errors[0]));
    stretch.level = worse ? LEVEL_WORSE : LEVEL_BETTER;
    if (worse || -growth > comparing->slack ||
        (after && is_above(stretch.errors[0], stretch.errors[1])))
        g_array_append_val(stretches, stretch);
}

static int compare_stretches(const void *a, const void *b) {
    const Stretch *first = a;
    const Stretch *second = b;
    return first->level != second->level
               ? (int)first->level - (int)second->level
               : (first->from > second->from) - (first->from < second->from);
}

static void extend(Stretch *stretch, const Stretch *next) {
    stretch->to = next->to;
    stretch->last = next->last;
    for (int i = 0; i < 2; i++) {
        stretch->counts[i] += next->counts[i];
        stretch->errors[i] = MAX(stretch->errors[i], next->errors[i]);
    }
    stretch->example = next->rise > stretch->rise ? next->example : stretch->example;
    stretch->rise = MAX(stretch->rise, next->rise);
}

/* The regions with something misrounded, by their start. In the others no error is above 1/2. */
static json_t *index_regions(const json_t *row) {
    json_t *index = json_object();
    const json_t *regions = json_object_get(row, "regions");
    for (size_t i = 0; i < json_array_size(regions); i++) {
        json_t *region = json_array_get(regions, i);
        if (json_number(region, "misrounded") > 0 && json_text(region, "from"))
            json_object_set(index, json_text(region, "from"), region);
    }
    return index;
}

static void report_stretch(const Comparing *comparing, const Stretch *stretch) {
    json_t *from = json_object_get(stretch->first, "from");
    json_t *to = json_object_get(stretch->last, "to");
    bool worse = stretch->level == LEVEL_WORSE;
    g_autoptr(json_t) example = worse ? json_copy((json_t *)stretch->example) : NULL;
    if (example && !is_above(stretch->rise, 0) && !isnan(results_value(from)))
        json_object_set_new(example, "range", json_pack("[OO]", from, to));
    finding_add(comparing->findings, stretch->level, example,
                "x in %s:%s has %s misrounded, from %s, with errors up to %.4g ULP, from %.4g",
                figure_value(comparing->after, from).text, figure_value(comparing->after, to).text,
                figure_count(stretch->counts[1]).text, figure_count(stretch->counts[0]).text,
                fmax(stretch->errors[1], 0.5), fmax(stretch->errors[0], 0.5));
}

static void report_stretches(const Comparing *comparing, GArray *stretches) {
    enum { SHOWN = 6 };
    Stretch *all = (Stretch *)stretches->data;
    guint kept = 0;
    g_array_sort(stretches, compare_stretches);
    for (guint i = 0; i < stretches->len; i++) {
        if (kept > 0 && all[kept - 1].level == all[i].level && all[kept - 1].to + 1 == all[i].from)
            extend(&all[kept - 1], &all[i]);
        else
            all[kept++] = all[i];
    }
    for (guint i = 0, place = 0; i < kept; i++) {
        const Stretch *stretch = &all[i];
        bool last = i + 1 == kept || all[i + 1].level != stretch->level;
        if (place < SHOWN)
            report_stretch(comparing, stretch);
        else if (last)
            finding_add(comparing->findings, stretch->level, NULL, "and so in %u more ranges of x",
                        place + 1 - SHOWN);
        place = last ? 0 : place + 1;
    }
}

static void compare_regions(const Comparing *comparing) {
    g_autoptr(json_t) then = index_regions(comparing->before);
    g_autoptr(json_t) now = index_regions(comparing->after);
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    const char *from;
    json_t *region;
    json_object_foreach(now, from, region) {
        add_stretch(stretches, comparing, json_object_get(then, from), region);
        json_object_del(then, from);
    }
    json_object_foreach(then, from, region) {
        add_stretch(stretches, comparing, region, NULL);
    }
    report_stretches(comparing, stretches);
}

static void compare_count(const Comparing *comparing, const char *key, const json_t *example) {
    double before = json_number(comparing->before, key);
    double after = json_number(comparing->after, key);
    if (fabs(after - before) > comparing->slack)
        finding_add(comparing->findings, after > before ? LEVEL_WORSE : LEVEL_BETTER,
                    after > before ? example : NULL, "%s inputs are %s, from %s",
                    figure_count(after).text, key, figure_count(before).text);
}

bool difference_of_sample(const json_t *before, const json_t *after) {
    double decided = json_number(before, "undecided") - json_number(after, "undecided");
    double growth = json_number(after, "misrounded") - json_number(before, "misrounded");
    g_autoptr(json_t) findings = json_array();
    if (decided == 0 && json_member(json_array_get(json_object_get(before, "regions"), 0), "from"))
        compare_regions(&(Comparing){findings, before, after, 0});
    return growth < 0 || growth > decided || json_array_size(findings) > 0;
}

/* A kernel without a tail is like one whose tail gives what its body does. */
static void compare_tails(const Comparing *comparing) {
    const json_t *then = json_member(comparing->before, "tail");
    const json_t *now = json_member(comparing->after, "tail");
    g_autofree char *text = g_strdup_printf("the tail is worse than the body at %s inputs, from %s",
                                            figure_count(json_number(now, "worse")).text,
                                            figure_count(json_number(then, "worse")).text);
    if (json_number(now, "worse") > json_number(then, "worse"))
        finding_add(comparing->findings, LEVEL_WORSE, json_member(now, "example"), "%s", text);
    else if (is_above(json_number(now, "largest_loss"), json_number(then, "largest_loss")))
        finding_add(comparing->findings, LEVEL_WORSE, json_member(now, "example"),
                    "the tail is worse than the body by up to %.4g ULP, from %.4g",
                    json_number(now, "largest_loss"), json_number(then, "largest_loss"));
    else if (json_number(now, "worse") < json_number(then, "worse"))
        finding_add(comparing->findings, LEVEL_BETTER, NULL, "%s", text);
}

void difference_of_accuracy(json_t *findings, const json_t *before, const json_t *after,
                            bool same_selection) {
    Comparing comparing = {findings, before, after,
                           fabs(json_number(after, "inputs") - json_number(before, "inputs"))};
    if (!same_selection || comparing.slack > 0)
        finding_add(findings, LEVEL_NOTE, NULL,
                    "the inputs are not the same, so %s cannot be compared",
                    same_selection ? "bits" : "bits and regions");
    compare_faults(&comparing, same_selection);
    if (same_selection) {
        compare_regions(&comparing);
        compare_count(&comparing, "undecided", json_member(after, "undecided_example"));
        compare_tails(&comparing);
        /* Integers have no regions. */
        if (json_array_size(json_object_get(after, "regions")) == 0)
            compare_count(&comparing, "misrounded", json_member(after, "worst"));
    }
    compare_maxima(&comparing);
    /* The envelope is there for what all of those miss. */
    if (same_selection && !findings_have(findings, LEVEL_WORSE))
        difference_of_envelopes(findings, before, after);
}

void difference_of_timing(json_t *findings, const json_t *before, const json_t *after) {
    static const char *const regimes[][2] = {{"streaming", "streaming"},
                                             {"compute", "compute-bound"}};
    /* A processor shares its cores, caches and memory with whatever else runs. */
    bool on_cpu = g_strcmp0(json_text(after, "evidence"), "cpu") == 0;
    double noise = on_cpu ? 2 : 1.05;
    for (size_t i = on_cpu; i < G_N_ELEMENTS(regimes); i++) {
        const json_t *then = results_time(before, regimes[i][0]);
        const json_t *now = results_time(after, regimes[i][0]);
        bool slower = json_number(now, "low") > noise * json_number(then, "high");
        if (then && now && (slower || noise * json_number(now, "high") < json_number(then, "low")))
            finding_add(findings, slower ? LEVEL_WORSE : LEVEL_BETTER, NULL,
                        "the %s time went from %s to %s an element", regimes[i][1],
                        figure_time(json_number(then, "median")).text,
                        figure_time(json_number(now, "median")).text);
    }
}
