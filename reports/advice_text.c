#include "reports/advice_text.h"

#include "reports/figures.h"
#include "reports/results.h"
#include "reports/terminal.h"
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

static json_t *chosen_tolerance(const json_t *row) {
    return json_array_get(json_object_get(row, "tolerances"), 0);
}

/* A typical input if one fails, since that matters most. */
static void add_example(GString *out, const json_t *row, const json_t *standing) {
    const json_t *typical = json_member(json_member(standing, "typical"), "example");
    g_autofree char *example = figure_case(
        row, typical ? typical : json_member(json_member(standing, "beyond"), "example"));
    text_wrap(out, 12, "%s", example);
}

static void add_precise_failures(GString *out, const json_t *precise) {
    const json_t *beyond = json_member(chosen_tolerance(precise), "beyond");
    if (!beyond)
        return;
    g_autofree char *ranges = figure_fault_ranges(precise, beyond);
    text_wrap(out, 2, "precise:  fails, which is never held against fast math, at %s", ranges);
    add_example(out, precise, chosen_tolerance(precise));
}

static void add_ranges(GString *out, const json_t *advice, const json_t *fast) {
    const json_t *tolerance = chosen_tolerance(fast);
    const json_t *added = json_member(tolerance, "added");
    const json_t *standing = added ? added : tolerance;
    const json_t *beyond = json_member(standing, "beyond");
    if (!beyond)
        return;
    g_autoptr(json_t) safe = json_pack("{sO}", "ranges", json_object_get(advice, "safe_ranges"));
    g_autofree char *within = figure_fault_ranges(fast, safe);
    g_autofree char *outside = figure_fault_ranges(fast, beyond);
    g_autofree char *blame = json_join(json_object_get(advice, "blame"), ", ");
    text_wrap(out, 2, "within:   %s", *within ? within : "no whole range of x was shown to pass");
    text_wrap(out, 2, "beyond:   %s", outside);
    add_example(out, fast, standing);
    text_wrap(out, 2, "blame:    %s",
              *blame ? blame : "none; precise is beyond the tolerance as well");
}

/* Each once, whichever variants have it. */
static void add_warnings(GString *out, const json_t *rows) {
    g_autoptr(json_t) seen = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *warnings = json_object_get(json_array_get(rows, i), "warnings");
        for (size_t j = 0; j < json_array_size(warnings); j++) {
            const char *warning = json_string_value(json_array_get(warnings, j));
            if (warning && !json_object_get(seen, warning))
                text_wrap(out, 2, "warning:  %s", warning);
            json_object_set_new(seen, warning, json_true());
        }
    }
}

static void add_today(GString *out, const json_t *advice) {
    const json_t *today = json_member(advice, "today");
    g_autofree char *flags = json_join(json_object_get(today, "flags"), " ");
    if (json_text(today, "verdict"))
        text_wrap(out, 2, "today:    the build uses %s, which is %s", flags,
                  json_text(today, "verdict"));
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
static void add_choice(GString *out, const char *label, const json_t *advice, const char *key) {
    const json_t *choice = json_member(advice, key);
    g_autofree char *flags = json_join(json_object_get(choice, "flags"), " ");
    const char *variant = json_text(choice, "variant");
    const char *text = flags;
    if (!variant)
        text = "nothing meets the tolerance";
    else if (g_str_equal(variant, "intrinsic"))
        text = json_text(choice, "source");
    else if (g_str_equal(variant, "precise"))
        text = json_member(advice, "today") ? "the code as it is, without those flags"
                                            : "the code and flags as they are";
    bool also_drop = json_member(advice, "today") && g_strcmp0(variant, "intrinsic") == 0;
    g_string_append_printf(out, "  %s%s%s\n", label, text,
                           also_drop ? ", without those flags" : "");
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
    g_autofree char *inputs = figure_inputs(fast);
    g_autofree char *typical = figure_typical(fast);
    g_autofree char *range = g_strdup_printf(" (%s, subnormals aside)", typical);
    g_autofree char *undecided = figure_undecided(fast);
    add_warnings(out, rows);
    if (json_flag(advice, "precise_is_wrong"))
        add_precise_faults(out, precise);
    const char *verdict = json_text(advice, "verdict");
    text_wrap(out, 2, "verdict:  %s%s, on %s (%s)", verdict,
              g_str_equal(verdict, "safe-in-range") ? range : "", inputs,
              json_text(advice, "evidence"));
    const char *torch = json_text(advice, "torch_verdict");
    bool fails_as_precise =
        g_strcmp0(torch, "safe") == 0 &&
        json_member(json_array_get(json_object_get(fast, "tolerances"), 1), "beyond");
    text_wrap(out, 2, "held to:  %s; under torch's assert_close it is %s%s",
              json_text(advice, "tolerance"), torch,
              fails_as_precise ? " wherever precise is" : "");
    if (undecided)
        text_wrap(out, 2, "%s", undecided);
    add_precise_failures(out, precise);
    add_ranges(out, advice, fast);
    add_gain(out, advice, precise, fast);
    add_today(out, advice);
    add_choice(out, "use:      ", advice, "cheapest");
    if (!json_equal(json_object_get(advice, "cheapest"),
                    json_object_get(advice, "cheapest_in_range")))
        add_choice(out, "in range: ", advice, "cheapest_in_range");
    return g_string_free(out, FALSE);
}

/* Whether the advice on some op has a member, and if `text` is not null, with that value. */
static bool some_advice_has(const json_t *document, const char *key, const char *text) {
    const json_t *all = json_object_get(document, "advice");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *member = json_member(json_array_get(all, i), key);
        if (text ? g_strcmp0(json_string_value(member), text) == 0
                 : member && !json_is_false(member))
            return true;
    }
    return false;
}

static const char *opening_of(const json_t *document, bool safe) {
    if (!safe)
        return some_advice_has(document, "today", NULL)
                   ? "The build has fast math today, or a part of it. It should not have all of "
                     "--use_fast_math."
                   : "Leave --use_fast_math off for this build.";
    return some_advice_has(document, "precise_is_beyond", NULL)
               ? "--use_fast_math is safe for these ops wherever precise is."
               : "--use_fast_math is safe for these ops.";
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
    GString *text = g_string_new(opening_of(document, safe));
    if (!always)
        g_string_append(text, " No flags bring all of them within the tolerance.");
    else if (!json_equal(always, plain))
        g_string_append_printf(text, " The least that gives the %s gain is: %s.",
                               safe ? "whole" : "safe", flags);
    else if (safe)
        g_string_append(text, " It brings no gain that was measured.");
    if (in_range && !json_equal(in_range, always) && !json_equal(in_range, plain))
        g_string_append_printf(
            text,
            " If inputs stay in their typical ranges%s and subnormals do not matter, use: %s.",
            some_advice_has(document, "typical_source", "assumed")
                ? ", which are only assumed for your code,"
                : "",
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
    terminal_add_skipped(out, document);
    g_autofree char *target = figure_target(json_object_get(document, "environment"));
    g_autofree char *recommendation = advice_recommendation(document);
    if (recommendation) {
        text_wrap(out, 0, "%s", target);
        text_wrap(out, 0, "\nRecommendation: %s", recommendation);
    }
    return g_string_free(out, FALSE);
}
