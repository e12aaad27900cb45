#include "reports/advice_text.h"

#include "base/strings.h"
#include "reports/figures.h"
#include "reports/terminal.h"
#include "reports/text.h"

/* Each once, whichever variants have it. */
static void add_warnings(GString *out, const Rows *rows) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (row, *rows)
        for (char **warning = row->warnings; warning && *warning; warning++)
            if (g_hash_table_add(seen, *warning))
                text_wrap(out, 2, "warning:  %s", *warning);
}

static void add_precise_faults(GString *out, const Row *precise) {
    text_wrap(out, 2,
              "First: precise itself is badly wrong, so fix the code before you weigh fast math.");
    FOR_EACH (fault, precise->accuracy.faults) {
        g_autofree char *ranges = figure_fault_ranges(&fault->inputs);
        text_wrap(out, 4, "%s at %s", fault_names[fault->kind], ranges);
    }
    if (precise->accuracy.worst[METRIC_ULP_NORMAL]) {
        g_autofree char *worst = figure_case(precise->accuracy.worst[METRIC_ULP_NORMAL]);
        text_wrap(out, 4, "%s ULP: %s", figure_maximum(precise, METRIC_ULP_NORMAL).text, worst);
    }
}

static void add_verdict(GString *out, const Advice *advice, const Row *fast) {
    g_autofree char *inputs = figure_inputs(fast);
    g_autofree char *typical = figure_typical(fast);
    g_autofree char *range = g_strdup_printf(" (%s, subnormals aside)", typical);
    text_wrap(out, 2, "verdict:  %s%s, on %s (%s)", verdict_names[advice->verdict],
              advice->verdict == VERDICT_SAFE_IN_RANGE ? range : "", inputs,
              evidence_names[advice->evidence]);
    const ToleranceCheck *torch = standing_tolerance(&fast->standing, TOLERANCE_TORCH);
    bool fails_as_precise = advice->torch_verdict == VERDICT_SAFE && torch && torch->all.beyond;
    text_wrap(out, 2, "held to:  %s; under torch's assert_close it is %s%s", advice->tolerance,
              verdict_names[advice->torch_verdict], fails_as_precise ? " wherever precise is" : "");
    g_autofree char *undecided = figure_undecided(fast);
    if (undecided)
        text_wrap(out, 2, "%s", undecided);
}

/* Of the inputs beyond a tolerance, a typical one if there is one, since that matters most. */
static void add_example(GString *out, const ToleranceOutcome *outcome) {
    const Case *typical = outcome->typical ? outcome->typical->example : NULL;
    g_autofree char *example = figure_case(typical ? typical : &outcome->beyond->example);
    text_wrap(out, 12, "%s", example);
}

static void add_precise_failures(GString *out, const Row *precise) {
    const ToleranceCheck *check = standing_tolerance(&precise->standing, TOLERANCE_CHOSEN);
    if (!check || !check->all.beyond)
        return;
    g_autofree char *ranges = figure_fault_ranges(check->all.beyond);
    text_wrap(out, 2, "precise:  fails, which is never held against fast math, at %s", ranges);
    add_example(out, &check->all);
}

static void add_ranges(GString *out, const Advice *advice, const Row *fast) {
    const ToleranceCheck *check = standing_tolerance(&fast->standing, TOLERANCE_CHOSEN);
    if (!check)
        return;
    const ToleranceOutcome *outcome = check->added ? check->added : &check->all;
    if (!outcome->beyond)
        return;
    g_autofree char *within = figure_ranges(&advice->safe_ranges);
    g_autofree char *beyond = figure_fault_ranges(outcome->beyond);
    g_autofree char *blame = strings_join(advice->blame, ", ");
    text_wrap(out, 2, "within:   %s", *within ? within : "no whole range of x was shown to pass");
    text_wrap(out, 2, "beyond:   %s", beyond);
    add_example(out, outcome);
    text_wrap(out, 2, "blame:    %s",
              *blame ? blame : "none; precise is beyond the tolerance as well");
}

static void add_gain(GString *out, const Advice *advice, const Row *precise, const Row *fast) {
    const Instructions *before = precise->cost.instructions;
    const Instructions *after = fast->cost.instructions;
    if (before && after)
        text_wrap(out, 2,
                  "cost:     %.3g instructions, against %.3g for precise; a count, not a time",
                  after->total, before->total);
    else
        text_wrap(out, 2, "speed-up: streaming %s; compute-bound %s",
                  figure_gain(advice->speed_up.in[REGIME_STREAMING]).text,
                  figure_gain(advice->speed_up.in[REGIME_COMPUTE]).text);
}

static void add_today(GString *out, const AsBuilt *today) {
    g_autofree char *flags = strings_join(today->flags, " ");
    text_wrap(out, 2, "today:    the build uses %s, which is %s", flags,
              verdict_names[today->verdict]);
}

/* Null flags are the same as no others. */
static bool same_flags(char *const *a, char *const *b) {
    return a && b && g_strv_equal((const char *const *)a, (const char *const *)b);
}

static bool same_choice(const Choice *a, const Choice *b) {
    if (!a || !b)
        return a == b;
    return g_str_equal(a->variant, b->variant);
}

static char *describe_choice(const Advice *advice, const Choice *choice) {
    if (!choice)
        return g_strdup("nothing meets the tolerance");
    if (g_str_equal(choice->variant, "intrinsic"))
        return g_strconcat(choice->source, advice->today ? ", without those flags" : "", NULL);
    if (g_str_equal(choice->variant, "precise"))
        return g_strdup(advice->today ? "the code as it is, without those flags"
                                      : "the code and flags as they are");
    return strings_join(choice->flags, " ");
}

/* What is to be pasted stays on one line. */
static void add_choice(GString *out, const char *label, const Advice *advice,
                       const Choice *choice) {
    g_autofree char *text = describe_choice(advice, choice);
    g_string_append_printf(out, "  %s%s\n", label, text);
}

char *advice_details(const Results *results, const Rows *rows) {
    const Row *precise = rows_variant(rows, "precise");
    const Row *fast = rows_variant(rows, "fast-math");
    if (!precise || !fast)
        return NULL;
    const Advice *advice = results_advice(results, &fast->key);
    if (!advice)
        return NULL;
    GString *out = g_string_new(NULL);
    add_warnings(out, rows);
    if (advice->precise_is_wrong)
        add_precise_faults(out, precise);
    add_verdict(out, advice, fast);
    add_precise_failures(out, precise);
    add_ranges(out, advice, fast);
    add_gain(out, advice, precise, fast);
    if (advice->today)
        add_today(out, advice->today);
    add_choice(out, "use:      ", advice, advice->cheapest);
    if (!same_choice(advice->cheapest, advice->cheapest_in_range))
        add_choice(out, "in range: ", advice, advice->cheapest_in_range);
    return g_string_free(out, FALSE);
}

/* What a recommendation must mention, since it is true of some op. */
typedef struct {
    bool fast_today, precise_is_beyond, assumed, sampled;
} Caveats;

static Caveats find_caveats(const Results *results) {
    Caveats caveats = {0};
    FOR_EACH (advice, results->advice) {
        caveats.fast_today |= advice->today != NULL;
        caveats.precise_is_beyond |= advice->precise_is_beyond;
        caveats.assumed |= advice->typical_source == TYPICAL_ASSUMED;
    }
    FOR_EACH (row, results->rows)
        caveats.sampled |= !row->accuracy.exhaustive;
    return caveats;
}

static const char *opening_of(bool safe, const Caveats *caveats) {
    if (safe && caveats->precise_is_beyond)
        return "--use_fast_math is safe for these ops wherever precise is.";
    if (safe)
        return "--use_fast_math is safe for these ops.";
    if (caveats->fast_today)
        return "The build has fast math today, or a part of it. It should not have all of "
               "--use_fast_math.";
    return "Leave --use_fast_math off for this build.";
}

/* The flags of `precise`, which is what a build has without fast math. */
static char *const *precise_flags(const Rows *rows) {
    FOR_EACH (row, *rows)
        if (g_str_equal(row->key.variant, "precise"))
            return row->flags;
    return NULL;
}

char *advice_recommendation(const Results *results) {
    const Recommendation *recommendation = results->recommendation;
    if (!recommendation)
        return NULL;
    char *const *always = recommendation->flags;
    char *const *in_range = recommendation->flags_in_range;
    char *const *precise = precise_flags(&results->rows);
    g_autofree char *flags = strings_join(always, " ");
    g_autofree char *flags_in_range = strings_join(in_range, " ");
    bool safe = recommendation->verdict == VERDICT_SAFE;
    Caveats caveats = find_caveats(results);
    GString *text = g_string_new(opening_of(safe, &caveats));
    if (!always)
        g_string_append(text, " No flags bring all of them within the tolerance.");
    else if (!same_flags(always, precise))
        g_string_append_printf(text, " The least that gives the %s gain is: %s.",
                               safe ? "whole" : "safe", flags);
    else if (safe)
        g_string_append(text, " It brings no gain that was measured.");
    if (in_range && !same_flags(in_range, always) && !same_flags(in_range, precise))
        g_string_append_printf(
            text,
            " If inputs stay in their typical ranges%s and subnormals do not matter, use: %s.",
            caveats.assumed ? ", which are only assumed for your code," : "", flags_in_range);
    if (caveats.sampled)
        g_string_append(text, " This rests on samples of the inputs.");
    return g_string_free(text, FALSE);
}

char *advice_render(const Results *results) {
    GString *out = g_string_new(NULL);
    g_auto(Groups) groups = rows_by_op(&results->rows);
    FOR_EACH (rows, groups) {
        g_autofree char *details = advice_details(results, rows);
        if (!details)
            continue;
        const Row *first = &rows->at[0];
        g_autofree char *formula = figure_formula(first);
        text_wrap(out, 0, "%s, %s: %s", first->key.op, first->key.format->name, formula);
        g_string_append_printf(out, "%s\n", details);
    }
    terminal_add_skipped(out, results);
    g_autofree char *target = figure_target(&results->environment);
    g_autofree char *recommendation = advice_recommendation(results);
    if (recommendation && target)
        text_wrap(out, 0, "%s", target);
    if (recommendation)
        text_wrap(out, 0, "\nRecommendation: %s", recommendation);
    return g_string_free(out, FALSE);
}
