#include "harness/gate/difference_faults.h"

#include "reports/figures.h"

#include <math.h>

/* As numbers, so that -0 and +0 are one. */
static bool ranges_cover(const Ranges *ranges, Value value) {
    double x = value_real(value);
    FOR_EACH (range, *ranges) {
        double low = value_real(range->low);
        if (isnan(x) ? isnan(low) : low <= x && x <= value_real(range->high))
            return true;
    }
    return false;
}

/* An end of a range of x that the other set does not cover, or NULL. Ends always have the fault. */
static const Value *end_outside(const InputSet *inputs, const InputSet *other) {
    FOR_EACH (range, inputs->ranges[0]) {
        if (!ranges_cover(&other->ranges[0], range->low))
            return &range->low;
        if (!ranges_cover(&other->ranges[0], range->high))
            return &range->high;
    }
    return NULL;
}

static void report_new(const Contrast *contrast, const Fault *fault) {
    /* The first method did not look at what came out where the formula has no value. */
    bool unknown = fault->kind == FAULT_UNDECIDED_NAN && !contrast->before->want_digest.known;
    g_autofree char *ranges = figure_fault_ranges(&fault->inputs);
    Finding *finding = findings_add(contrast->findings, unknown ? FINDING_NOTE : FINDING_WORSE,
                                    "%s is %s, at %s", fault_names[fault->kind],
                                    unknown ? "not recorded in the earlier file" : "new", ranges);
    finding->example = example_of(&fault->inputs.example);
}

static char *describe_change(const Fault *fault, const InputSet *then, bool wider) {
    const InputSet *now = &fault->inputs;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s is %s", fault_names[fault->kind], wider ? "wider" : "narrower");
    /* What a search finds widens the ranges, and is in no count. */
    if (now->count != then->count)
        g_string_append_printf(text, ": %s inputs, from %s", figure_count(now->count).text,
                               figure_count(then->count).text);
    g_autofree char *ranges = figure_fault_ranges(now);
    g_string_append_printf(text, "; now at %s", ranges);
    return g_string_free(text, FALSE);
}

static void compare_extents(const Contrast *contrast, const Fault *fault, const InputSet *then) {
    const InputSet *now = &fault->inputs;
    bool one_argument = now->ranges[1].count == 0;
    /* For two arguments the ranges move with the searches, and the envelope does their work. */
    bool by_range = one_argument || !contrast->before->envelope;
    const Value *new_end = by_range ? end_outside(now, then) : NULL;
    bool wider = new_end || count_is_above(contrast, now->count, then->count);
    bool narrower =
        (by_range && end_outside(then, now)) || count_is_above(contrast, then->count, now->count);
    if (!wider && !narrower)
        return;
    Example example = example_of(&now->example);
    if (new_end && one_argument)
        example = (Example){.kind = EXAMPLE_TO_LOOK_UP, .shown.input = {*new_end}};
    g_autofree char *text = describe_change(fault, then, wider);
    contrast_add(contrast, wider, example, text);
}

void difference_of_faults(const Contrast *contrast, bool same_selection) {
    FOR_EACH (fault, contrast->after->faults) {
        const Fault *earlier = faults_find(&contrast->before->faults, fault->kind);
        if (!earlier)
            report_new(contrast, fault);
        else if (same_selection)
            compare_extents(contrast, fault, &earlier->inputs);
    }
    FOR_EACH (fault, contrast->before->faults)
        if (!faults_find(&contrast->after->faults, fault->kind))
            findings_add(contrast->findings, FINDING_BETTER, "%s is gone",
                         fault_names[fault->kind]);
}
