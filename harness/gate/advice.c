#include "harness/gate/advice.h"

#include "base/strings.h"
#include "harness/gate/blame.h"
#include "harness/gate/speed_up.h"

#include <math.h>

const char advice_variants[] = "precise,intrinsic,ftz,fast-div,fast-sqrt,no-substitution,"
                               "substitution,substitution-div,no-ftz,fast-math";

/* Throughout, `rows` are the variants of one op and type. */

/* Safe, too close or unsafe, for one set of inputs. */
static Verdict verdict_on_use(const ToleranceUse *use, bool estimated) {
    if (!use)
        return VERDICT_UNSAFE;
    if (estimated && fabs(use->share - 1) <= 0.25)
        return VERDICT_TOO_CLOSE;
    return use->share <= 1 ? VERDICT_SAFE : VERDICT_UNSAFE;
}

/* `outcome` is one of the row's, or null. */
static Verdict verdict_on(const Rows *rows, const Row *row, const ToleranceOutcome *outcome) {
    if (!outcome)
        return VERDICT_UNSAFE;
    bool estimated = row->estimated_because || rows_variant(rows, "precise")->estimated_because;
    Verdict overall = verdict_on_use(outcome->overall, estimated);
    if (overall != VERDICT_UNSAFE)
        return overall;
    Verdict typical = verdict_on_use(outcome->typical, estimated);
    return typical == VERDICT_SAFE ? VERDICT_SAFE_IN_RANGE : typical;
}

/* A verdict rests on how a row fares at the inputs that precise passes. */
static Verdict verdict_of(const Rows *rows, const Row *row, size_t tolerance) {
    const ToleranceCheck *check = standing_tolerance(&row->standing, tolerance);
    return verdict_on(rows, row, check ? check->added : NULL);
}

/* How a row fares at all inputs, or NULL. */
static const ToleranceOutcome *chosen_outcome(const Row *row) {
    const ToleranceCheck *check = standing_tolerance(&row->standing, TOLERANCE_CHOSEN);
    return check ? &check->all : NULL;
}

/* In nanoseconds, or else in instructions, or 0 if neither is known. */
static Estimate cost_of(const Row *row) {
    const Estimate *time = timing_in(row->cost.timing, REGIME_COMPUTE);
    if (!time)
        time = timing_in(row->cost.timing, REGIME_STREAMING);
    if (time)
        return *time;
    const Instructions *instructions = row->cost.instructions;
    double count = instructions ? instructions->total : 0;
    return (Estimate){count, count, count};
}

/* Adds up a variant's costs, unless it is worse than `worst` for some op. What is advised must meet
 * the tolerance, also where precise does not. */
static bool total_cost(const Groups *groups, const char *variant, Verdict worst, Estimate *total) {
    FOR_EACH (rows, *groups) {
        const Row *row = rows_variant(rows, variant);
        if (!row || verdict_on(rows, row, chosen_outcome(row)) > worst)
            return false;
        Estimate cost = cost_of(row);
        total->low += cost.low;
        total->high += cost.high;
    }
    return true;
}

/* A build can only change its flags, while one op can also change its source. */
static bool may_be_advised(const Row *row, bool by_flags) {
    const char *variant = row->key.variant;
    if (row->evidence == EVIDENCE_CPU || g_str_equal(variant, "as-built"))
        return false;
    return !by_flags || !g_str_equal(variant, "intrinsic");
}

/* The cheapest of the variants that are at least as good as `worst` for all the ops: its row of the
 * first op, or NULL. */
static const Row *cheapest(const Groups *groups, Verdict worst, bool by_flags) {
    const Row *best = NULL;
    double to_beat = INFINITY;
    FOR_EACH (row, groups->at[0]) {
        Estimate cost = {0};
        if (may_be_advised(row, by_flags) && total_cost(groups, row->key.variant, worst, &cost) &&
            cost.high * LEAST_GAIN < to_beat) {
            best = row;
            to_beat = cost.low;
        }
    }
    return best;
}

/* Never null, since that would mean that no flags will do. */
static GStrv copy_flags(const Row *row) {
    return row->flags ? g_strdupv(row->flags) : g_new0(char *, 1);
}

static Choice *choose_variant(const Rows *rows, Verdict worst) {
    Rows only = *rows;
    const Row *row = cheapest(&(Groups){&only, 1}, worst, false);
    if (!row)
        return NULL;
    Choice *choice = g_new(Choice, 1);
    *choice = (Choice){g_strdup(row->key.variant), copy_flags(row), g_strdup(row->source)};
    return choice;
}

static GStrv choose_flags(const Groups *groups, Verdict worst) {
    const Row *row = cheapest(groups, worst, true);
    return row ? copy_flags(row) : NULL;
}

/* A fault among normal numbers, or an error beyond the loosest limit that OpenCL sets. */
static bool is_badly_wrong(const Row *row) {
    FOR_EACH (fault, row->accuracy.faults)
        if (fault->kind != FAULT_FLUSHED_INPUT && fault->kind != FAULT_FLUSHED_OUTPUT)
            return true;
    return row->accuracy.max[METRIC_ULP_NORMAL].value > 16;
}

static AsBuilt *as_built_new(const Rows *rows) {
    const Row *row = rows_variant(rows, "as-built");
    g_auto(GStrv) flags = row ? row_fast_math_flags(row) : NULL;
    if (strings_count(flags) == 0)
        return NULL;
    AsBuilt *as_built = g_new(AsBuilt, 1);
    *as_built = (AsBuilt){.flags = g_steal_pointer(&flags),
                          .verdict = verdict_of(rows, row, TOLERANCE_CHOSEN),
                          .torch_verdict = verdict_of(rows, row, TOLERANCE_TORCH)};
    return as_built;
}

Evidence advice_evidence(const Row *precise, const Row *fast) {
    return precise->estimated_because ? precise->evidence : fast->evidence;
}

static Advice advise(const Rows *rows) {
    const Row *precise = rows_variant(rows, "precise");
    const Row *fast = rows_variant(rows, "fast-math");
    const ToleranceCheck *chosen = &fast->standing.tolerances.at[TOLERANCE_CHOSEN];
    const ToleranceOutcome *of_precise = chosen_outcome(precise);
    Advice advice = {.op = g_strdup(fast->key.op),
                     .format = fast->key.format,
                     .verdict = verdict_of(rows, fast, TOLERANCE_CHOSEN),
                     .torch_verdict = verdict_of(rows, fast, TOLERANCE_TORCH),
                     .blame = blame_fast_math(rows),
                     .tolerance = g_strdup(chosen->tolerance),
                     .evidence = advice_evidence(precise, fast),
                     .exhaustive = fast->accuracy.exhaustive,
                     .precise_is_wrong = is_badly_wrong(precise),
                     .precise_is_beyond = of_precise && of_precise->beyond,
                     .speed_up = speed_ups_between(precise, fast),
                     .cheapest = choose_variant(rows, VERDICT_SAFE),
                     .cheapest_in_range = choose_variant(rows, VERDICT_SAFE_IN_RANGE),
                     .today = as_built_new(rows),
                     .typical = fast->typical,
                     .typical_source = fast->typical_source};
    FOR_EACH (range, chosen->within)
        LIST_ADD(advice.safe_ranges, *range);
    return advice;
}

/* Why the rows allow no verdict, or NULL. */
static const char *find_obstacle(const Rows *rows) {
    g_auto(GStrv) needed = g_strsplit(advice_variants, ",", 0);
    for (char **variant = needed; *variant; variant++)
        if (!rows_variant(rows, *variant) && !g_str_equal(*variant, "intrinsic"))
            return "it was not measured under every part of fast math";
    const ToleranceOutcome *outcome = chosen_outcome(rows_variant(rows, "fast-math"));
    return outcome && outcome->overall ? NULL : "no input was held to the tolerance";
}

static Recommendation *recommendation_new(const Results *results, const Groups *groups) {
    Recommendation *recommendation = g_new0(Recommendation, 1);
    FOR_EACH (advice, results->advice)
        recommendation->verdict = MAX(recommendation->verdict, advice->verdict);
    recommendation->flags = choose_flags(groups, VERDICT_SAFE);
    recommendation->flags_in_range = choose_flags(groups, VERDICT_SAFE_IN_RANGE);
    return recommendation;
}

bool advice_add(Results *results, GError **error) {
    g_auto(Groups) groups = rows_by_op(&results->rows);
    bool complete = groups.count > 0 && results->failures.count == 0;
    results->advised = true;
    FOR_EACH (rows, groups) {
        const char *obstacle = find_obstacle(rows);
        if (!obstacle)
            LIST_ADD(results->advice, advise(rows));
        else if (complete)
            complete = fail(error, "there is no advice on %s: %s", rows->at->key.op, obstacle);
    }
    if (complete)
        results->recommendation = recommendation_new(results, &groups);
    return complete;
}
