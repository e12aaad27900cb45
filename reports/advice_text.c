#include "reports/advice_text.h"

#include "reports/figures.h"
#include "reports/results.h"
#include "reports/text.h"

static void add_precise_faults(GString *out, const json_t *precise) {
    text_wrap(out, 2,
              "First: precise itself is badly wrong, so fix the code before you weigh fast math.");
    const json_t *faults = json_object_get(precise, "faults");
    for (size_t i = 0; i < json_array_size(faults); i++) {
        const json_t *fault = json_array_get(faults, i);
        g_autofree char *ranges = figure_fault_ranges(precise, fault);
        text_wrap(out, 4, "%s at %s", json_text(fault, "kind"), ranges);
    }
    if (json_member(precise, "worst_normal")) {
        g_autofree char *worst = figure_case(precise, json_member(precise, "worst_normal"));
        text_wrap(out, 4, "%s ULP: %s", figure_maximum(precise, "max_ulp_normal").text, worst);
    }
}

static void add_ranges(GString *out, const json_t *advice, const json_t *fast) {
    const json_t *tolerance = json_array_get(json_object_get(fast, "tolerances"), 0);
    const json_t *beyond = json_member(tolerance, "beyond");
    if (!beyond)
        return;
    g_autoptr(json_t) safe = json_pack("{sO}", "ranges", json_object_get(advice, "safe_ranges"));
    g_autofree char *within = figure_fault_ranges(fast, safe);
    g_autofree char *outside = figure_fault_ranges(fast, beyond);
    const json_t *typical = json_member(json_member(tolerance, "typical"), "example");
    g_autofree char *example =
        figure_case(fast, typical ? typical : json_object_get(beyond, "example"));
    g_autofree char *blame = json_join(json_object_get(advice, "blame"), ", ");
    text_wrap(out, 2, "within:   %s", *within ? within : "no whole range of x");
    text_wrap(out, 2, "beyond:   %s", outside);
    text_wrap(out, 12, "%s", example);
    text_wrap(out, 2, "blame:    %s",
              *blame ? blame : "none; precise is beyond the tolerance as well");
}

static void add_gain(GString *out, const json_t *advice, const json_t *precise,
                     const json_t *fast) {
    const json_t *ratios = json_object_get(advice, "speed_up");
    const json_t *counts = json_member(precise, "instructions");
    if (counts)
        text_wrap(
            out, 2,
            "cost:     %.3g PTX instructions, against %.3g for precise%s; a count, not a time",
            json_number(json_member(fast, "instructions"), "total"), json_number(counts, "total"),
            json_number(counts, "divide") > 0 ? ", with a slow division or root among them" : "");
    else
        text_wrap(out, 2, "speed-up: streaming %s; compute-bound %s",
                  figure_gain(json_member(ratios, "streaming")).text,
                  figure_gain(json_member(ratios, "compute")).text);
}

/* What is to be pasted stays on one line. */
static void add_choice(GString *out, const char *label, const json_t *choice) {
    g_autofree char *flags = json_join(json_object_get(choice, "flags"), " ");
    const char *variant = json_text(choice, "variant");
    g_string_append_printf(out, "  %s%s\n", label,
                           !variant                            ? "nothing meets the tolerance"
                           : g_str_equal(variant, "intrinsic") ? json_text(choice, "source")
                           : g_str_equal(variant, "precise")   ? "the code and flags as they are"
                                                               : flags);
}

const json_t *advice_find(const json_t *document, const json_t *row) {
    const json_t *all = json_object_get(document, "advice");
    for (size_t i = 0; i < json_array_size(all); i++)
        if (results_same_op(json_array_get(all, i), row))
            return json_array_get(all, i);
    return NULL;
}

char *advice_details(const json_t *document, const json_t *rows) {
    const json_t *advice = advice_find(document, json_array_get(rows, 0));
    const json_t *precise = results_variant(rows, "precise");
    const json_t *fast = results_variant(rows, "fast-math");
    if (!advice || !precise || !fast)
        return NULL;
    GString *out = g_string_new(NULL);
    const json_t *typical = json_object_get(fast, "typical");
    g_autofree char *inputs = figure_inputs(fast);
    g_autofree char *range = g_strdup_printf(" (%s:%s, subnormals aside)",
                                             figure_value(fast, json_array_get(typical, 0)).text,
                                             figure_value(fast, json_array_get(typical, 1)).text);
    if (json_flag(advice, "precise_is_wrong"))
        add_precise_faults(out, precise);
    const char *verdict = json_text(advice, "verdict");
    text_wrap(out, 2, "verdict:  %s%s, on %s (%s)", verdict,
              g_str_equal(verdict, "safe-in-range") ? range : "", inputs,
              json_text(advice, "evidence"));
    text_wrap(out, 2, "held to:  %s; under torch's assert_close it is %s",
              json_text(advice, "tolerance"), json_text(advice, "torch_verdict"));
    add_ranges(out, advice, fast);
    add_gain(out, advice, precise, fast);
    add_choice(out, "use:      ", json_member(advice, "cheapest"));
    if (!json_equal(json_object_get(advice, "cheapest"),
                    json_object_get(advice, "cheapest_in_range")))
        add_choice(out, "in range: ", json_member(advice, "cheapest_in_range"));
    return g_string_free(out, FALSE);
}

char *advice_recommendation(const json_t *document) {
    const json_t *recommendation = json_member(document, "recommendation");
    if (!recommendation)
        return NULL;
    const json_t *always = json_member(recommendation, "flags");
    const json_t *in_range = json_member(recommendation, "flags_in_range");
    const json_t *rows = json_object_get(document, "results");
    const json_t *plain = json_object_get(json_array_get(rows, 0), "flags");
    g_autofree char *flags = json_join(always, " ");
    g_autofree char *flags_in_range = json_join(in_range, " ");
    bool safe = g_strcmp0(json_text(recommendation, "verdict"), "safe") == 0;
    GString *text = g_string_new(safe ? "--use_fast_math is safe for these ops."
                                      : "Leave --use_fast_math off for this build.");
    if (!always)
        g_string_append(text, " No flags bring all of them within the tolerance.");
    else if (!json_equal(always, plain))
        g_string_append_printf(text, " The least that gives the %s gain is: %s.",
                               safe ? "whole" : "safe", flags);
    else if (safe)
        g_string_append(text, " It brings no gain that was measured.");
    if (in_range && !json_equal(in_range, always) && !json_equal(in_range, plain))
        g_string_append_printf(
            text, " If inputs stay in their typical ranges and subnormals do not matter, use: %s.",
            flags_in_range);
    bool sampled = false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        sampled |= !json_flag(json_array_get(rows, i), "exhaustive");
    return g_string_free(
        g_string_append(text, sampled ? " This rests on samples of the inputs." : ""), FALSE);
}

char *advice_render(const json_t *document) {
    GString *out = g_string_new(NULL);
    g_autoptr(json_t) groups = results_by_op(document);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *row = json_array_get(json_array_get(groups, i), 0);
        g_autofree char *details = advice_details(document, json_array_get(groups, i));
        g_autofree char *formula = figure_formula(row);
        if (!details)
            continue;
        text_wrap(out, 0, "%s, %s: %s", json_text(row, "op"), json_text(row, "dtype"), formula);
        g_string_append_printf(out, "%s\n", details);
    }
    g_autofree char *target = figure_target(json_object_get(document, "environment"));
    g_autofree char *recommendation = advice_recommendation(document);
    if (recommendation) {
        text_wrap(out, 0, "%s", target);
        text_wrap(out, 0, "\nRecommendation: %s", recommendation);
    }
    return g_string_free(out, FALSE);
}
