#include "harness/gate/difference.h"

#include "harness/gate/difference_envelope.h"
#include "harness/gate/difference_faults.h"
#include "harness/gate/difference_regions.h"
#include "reports/figures.h"

bool difference_of_function(const Row *before, const Row *after) {
    Digest then = before->accuracy.want_digest;
    Digest now = after->accuracy.want_digest;
    return then.known && now.known && then.value != now.value;
}

bool difference_is_none(const Row *before, const Row *after) {
    Digest then = before->accuracy.digest;
    Digest now = after->accuracy.digest;
    return before->accuracy.inputs == after->accuracy.inputs && then.known && now.known &&
           then.value == now.value;
}

bool difference_of_sample(const Row *before, const Row *after) {
    const Accuracy *then = &before->accuracy;
    const Accuracy *now = &after->accuracy;
    if (now->undecided > then->undecided || now->misrounded < then->misrounded)
        return true;
    uint64_t newly_decided = then->undecided - now->undecided;
    if (now->misrounded - then->misrounded > newly_decided)
        return true;
    g_auto(Findings) findings = {0};
    if (newly_decided == 0 && then->regions.count > 0)
        difference_of_regions(&(Contrast){&findings, then, now, .slack = 0});
    return findings.count > 0;
}

static void compare_maximum(const Contrast *contrast, Metric metric, const char *among) {
    double before = contrast->before->max[metric].value;
    double after = contrast->after->max[metric].value;
    bool worse = error_is_above(after, before);
    if (!worse && !error_is_above(before, after))
        return;
    g_autofree char *text =
        g_strdup_printf("the largest error%s went from %.6g to %.6g ULP", among, before, after);
    contrast_add(contrast, worse, example_of(contrast->after->worst[metric]), text);
}

static bool has_one_maximum(const Accuracy *accuracy) {
    return accuracy->max[METRIC_ULP].value == accuracy->max[METRIC_ULP_NORMAL].value;
}

static void compare_maxima(const Contrast *contrast) {
    compare_maximum(contrast, METRIC_ULP_NORMAL, " among normal numbers");
    if (!has_one_maximum(contrast->before) || !has_one_maximum(contrast->after))
        compare_maximum(contrast, METRIC_ULP, "");
}

static void compare_count(const Contrast *contrast, const char *what, uint64_t before,
                          uint64_t after, const Case *example) {
    bool worse = count_is_above(contrast, after, before);
    if (!worse && !count_is_above(contrast, before, after))
        return;
    g_autofree char *text = g_strdup_printf("%s inputs are %s, from %s", figure_count(after).text,
                                            what, figure_count(before).text);
    contrast_add(contrast, worse, example_of(example), text);
}

/* A kernel without a tail is like one whose tail gives what its body does. */
static void compare_tails(const Contrast *contrast) {
    static const Tail none;
    const Tail *then = contrast->before->tail ? contrast->before->tail : &none;
    const Tail *now = contrast->after->tail ? contrast->after->tail : &none;
    bool more_often = now->worse > then->worse;
    if (!more_often && error_is_above(now->largest_loss, then->largest_loss)) {
        g_autofree char *text =
            g_strdup_printf("the tail is worse than the body by up to %.4g ULP, from %.4g",
                            now->largest_loss, then->largest_loss);
        contrast_add(contrast, true, example_of(now->example), text);
    } else if (now->worse != then->worse) {
        g_autofree char *text =
            g_strdup_printf("the tail is worse than the body at %s inputs, from %s",
                            figure_count(now->worse).text, figure_count(then->worse).text);
        contrast_add(contrast, more_often, example_of(now->example), text);
    }
}

/* What only means something on the same selection of inputs. */
static void compare_samples(const Contrast *contrast) {
    const Accuracy *then = contrast->before;
    const Accuracy *now = contrast->after;
    difference_of_regions(contrast);
    compare_count(contrast, "undecided", then->undecided, now->undecided, now->undecided_example);
    compare_tails(contrast);
    /* Integers have no regions. */
    if (now->regions.count == 0)
        compare_count(contrast, "misrounded", then->misrounded, now->misrounded,
                      now->worst[METRIC_ULP]);
}

void difference_of_accuracy(Findings *findings, const Row *before, const Row *after,
                            bool same_selection) {
    const Accuracy *then = &before->accuracy;
    const Accuracy *now = &after->accuracy;
    Contrast contrast = {findings, then, now,
                         .slack = MAX(then->inputs, now->inputs) - MIN(then->inputs, now->inputs)};
    if (!same_selection || contrast.slack > 0)
        findings_add(findings, FINDING_NOTE,
                     "the inputs are not the same, so %s cannot be compared",
                     same_selection ? "bits" : "bits and regions");
    difference_of_faults(&contrast, same_selection);
    if (same_selection)
        compare_samples(&contrast);
    compare_maxima(&contrast);
    /* The envelope is there for what all of those miss. */
    if (same_selection && !findings_first(findings, FINDING_WORSE))
        difference_of_envelopes(&contrast, after->key.format);
}
