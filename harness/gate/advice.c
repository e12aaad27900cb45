#include "harness/gate/advice.h"

#include "reports/results.h"

#include <math.h>

const char advice_variants[] = "precise,intrinsic,ftz,fast-div,fast-sqrt,no-substitution,"
                               "substitution,substitution-div,no-ftz,fast-math";

enum { CHOSEN, TORCH }; /* the tolerances of a row */

typedef enum { SAFE, SAFE_IN_RANGE, TOO_CLOSE, UNSAFE } Verdict;

static const char *const verdict_names[] = {"safe", "safe-in-range", "too-close", "unsafe"};

static json_t *tolerance_of(const json_t *row, size_t which) {
    return json_array_get(json_object_get(row, "tolerances"), which);
}

/* How a row fares at the inputs that precise passes. Verdicts and blame rest on this. */
static json_t *added_by(const json_t *row, size_t which) {
    return json_member(tolerance_of(row, which), "added");
}

/* SAFE, TOO_CLOSE or UNSAFE, for one set of inputs. */
static Verdict weigh(const json_t *usage, bool estimated) {
    double share = json_number(usage, "share");
    if (!usage)
        return UNSAFE;
    if (estimated && fabs(share - 1) <= 0.25)
        return TOO_CLOSE;
    return share <= 1 ? SAFE : UNSAFE;
}

/* `standing` is one of the row's tolerances, or what it adds. */
static Verdict verdict_on(const json_t *rows, const json_t *row, const json_t *standing) {
    bool estimated = json_member(row, "estimated_because") ||
                     json_member(results_variant(rows, "precise"), "estimated_because");
    Verdict overall = weigh(json_member(standing, "overall"), estimated);
    Verdict typical = weigh(json_member(standing, "typical"), estimated);
    if (overall != UNSAFE)
        return overall;
    return typical == SAFE ? SAFE_IN_RANGE : typical;
}

static Verdict verdict_of(const json_t *rows, const json_t *row, size_t which) {
    return verdict_on(rows, row, added_by(row, which));
}

static json_t *beyond_of(const json_t *rows, const char *variant) {
    return json_member(added_by(results_variant(rows, variant), CHOSEN), "beyond");
}

static bool exceeds(const json_t *rows, const char *variant) {
    return beyond_of(rows, variant) != NULL;
}

static double count_beyond(const json_t *rows, const char *variant) {
    return json_number(beyond_of(rows, variant), "count");
}

static bool differ(const json_t *rows, const char *one, const char *other) {
    return !json_equal(json_object_get(results_variant(rows, one), "digest"),
                       json_object_get(results_variant(rows, other), "digest"));
}

/* Whether adding a part to `without` breaks the tolerance. If that is broken already, any change
 * moves some inputs across its edge, so it takes more faults, or a tenth more inputs. */
static bool worsens(const json_t *rows, const char *with, const char *without) {
    return exceeds(rows, with) && (!exceeds(rows, without) ||
                                   results_count_faults(results_variant(rows, with)) >
                                       results_count_faults(results_variant(rows, without)) ||
                                   count_beyond(rows, with) > 1.1 * count_beyond(rows, without));
}

/* If no part is to blame alone, all that change a result are. */
static json_t *blame_of(const json_t *rows) {
    static const struct {
        const char *name, *with, *without;
    } parts[] = {{"ftz", "ftz", "precise"},
                 {"prec-div", "substitution-div", "substitution"},
                 {"prec-sqrt", "fast-sqrt", "precise"},
                 {"substitution", "substitution", "precise"}};
    json_t *blame = json_array();
    for (int alone = 1;
         alone >= 0 && json_array_size(blame) == 0 && worsens(rows, "fast-math", "precise");
         alone--)
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            if ((alone ? worsens : differ)(rows, parts[i].with, parts[i].without))
                json_array_append_new(blame, json_string(parts[i].name));
    return blame;
}

/* In nanoseconds, or else in instructions, or 0 if neither is known. A correctly rounded division
 * or root is one instruction of PTX, but about eight of machine code. */
static double cost_of(const json_t *row, const char *end) {
    const json_t *time = results_time(row, "compute") ? results_time(row, "compute")
                                                      : results_time(row, "streaming");
    const json_t *counts = json_member(row, "instructions");
    return time ? json_number(time, end)
                : json_number(counts, "total") + 7 * json_number(counts, "divide");
}

/* The cheapest of the variants that are at least as good as `worst` for all the ops, or NULL.
 * What is advised must meet the tolerance, also where precise does not. */
static const char *cheapest(const json_t *groups, Verdict worst, bool by_flags) {
    const json_t *first = json_array_get(groups, 0);
    const char *best = NULL;
    double to_beat = INFINITY;
    for (size_t i = 0; i < json_array_size(first); i++) {
        const char *variant = json_text(json_array_get(first, i), "variant");
        bool good = !g_str_has_prefix(variant, "cpu") && !g_str_equal(variant, "as-built") &&
                    !(by_flags && g_str_equal(variant, "intrinsic"));
        double low = 0;
        double high = 0;
        for (size_t j = 0; good && j < json_array_size(groups); j++) {
            const json_t *rows = json_array_get(groups, j);
            const json_t *row = results_variant(rows, variant);
            good = verdict_on(rows, row, tolerance_of(row, CHOSEN)) <= worst;
            low += cost_of(row, "low");
            high += cost_of(row, "high");
        }
        if (good && high * LEAST_GAIN < to_beat) {
            best = variant;
            to_beat = low;
        }
    }
    return best;
}

static json_t *choice_json(const json_t *rows, const char *variant) {
    const json_t *row = variant ? results_variant(rows, variant) : NULL;
    return row ? json_pack("{ss sO sO}", "variant", variant, "flags", json_object_get(row, "flags"),
                           "source", json_object_get(row, "source"))
               : json_null();
}

/* A fault among normal numbers, or an error beyond the loosest limit that OpenCL sets. */
static bool is_badly_wrong(const json_t *row) {
    const json_t *faults = json_object_get(row, "faults");
    bool wrong = json_number(row, "max_ulp_normal") > 16;
    for (size_t i = 0; i < json_array_size(faults); i++)
        wrong |= !g_str_has_prefix(json_text(json_array_get(faults, i), "kind"), "flushed");
    return wrong;
}

/* The fast math that the user's flags have, and how they fare. */
static json_t *today_json(const json_t *rows) {
    const json_t *row = results_variant(rows, "as-built");
    g_autoptr(json_t) parts = results_fast_math_flags(row);
    if (json_array_size(parts) == 0)
        return json_null();
    return json_pack("{sO ss ss}", "flags", parts, "verdict",
                     verdict_names[verdict_of(rows, row, CHOSEN)], "torch_verdict",
                     verdict_names[verdict_of(rows, row, TORCH)]);
}

static json_t *advise(json_t *rows) {
    const json_t *precise = results_variant(rows, "precise");
    const json_t *fast = results_variant(rows, "fast-math");
    g_autoptr(json_t) alone = json_pack("[O]", rows);
    // clang-format off
    return json_pack("{sO sO ss sO so sO sO sO ss sb s{so? so?} so so so sb sO sO}",
        "op", json_object_get(fast, "op"), "dtype", json_object_get(fast, "dtype"),
        "verdict", verdict_names[verdict_of(rows, fast, CHOSEN)],
        "safe_ranges", json_object_get(tolerance_of(fast, CHOSEN), "within"), "blame", blame_of(rows),
        "tolerance", json_object_get(tolerance_of(fast, CHOSEN), "tolerance"),
        "evidence", json_object_get(json_member(precise, "estimated_because") ? precise : fast, "evidence"),
        "exhaustive", json_object_get(fast, "exhaustive"),
        "torch_verdict", verdict_names[verdict_of(rows, fast, TORCH)], "precise_is_wrong", is_badly_wrong(precise),
        "speed_up", "streaming", results_speed_up(precise, fast, "streaming"), "compute", results_speed_up(precise, fast, "compute"),
        "cheapest", choice_json(rows, cheapest(alone, SAFE, false)),
        "cheapest_in_range", choice_json(rows, cheapest(alone, SAFE_IN_RANGE, false)),
        "today", today_json(rows), "precise_is_beyond", json_member(tolerance_of(precise, CHOSEN), "beyond") != NULL,
        "typical", json_object_get(fast, "typical"), "typical_source", json_object_get(fast, "typical_source"));
    // clang-format on
}

static const char *obstacle(const json_t *rows) {
    g_auto(GStrv) needed = g_strsplit(advice_variants, ",", 0);
    for (char **variant = needed; *variant; variant++)
        if (!results_variant(rows, *variant) && !g_str_equal(*variant, "intrinsic"))
            return "it was not measured under every part of fast math";
    return json_member(tolerance_of(results_variant(rows, "fast-math"), CHOSEN), "overall")
               ? NULL
               : "no input was held to the tolerance";
}

bool advice_add(json_t *document, GError **error) {
    g_autoptr(json_t) groups = results_by_op(document);
    json_t *advice = json_array();
    json_object_update_new(document, json_pack("{so sn}", "advice", advice, "recommendation"));
    bool whole =
        json_array_size(groups) > 0 && json_array_size(json_object_get(document, "failures")) == 0;
    Verdict worst = SAFE;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        json_t *rows = json_array_get(groups, i);
        if (obstacle(rows)) {
            whole = whole && fail(error, "there is no advice on %s: %s",
                                  json_text(json_array_get(rows, 0), "op"), obstacle(rows));
            continue;
        }
        json_array_append_new(advice, advise(rows));
        worst = MAX(worst, verdict_of(rows, results_variant(rows, "fast-math"), CHOSEN));
    }
    const json_t *first = json_array_get(groups, 0);
    const char *choices[] = {whole ? cheapest(groups, SAFE, true) : NULL,
                             whole ? cheapest(groups, SAFE_IN_RANGE, true) : NULL};
    if (whole)
        json_object_set_new(
            document, "recommendation",
            json_pack(
                "{ss sO? sO?}", "verdict", verdict_names[worst], "flags",
                choices[0] ? json_object_get(results_variant(first, choices[0]), "flags") : NULL,
                "flags_in_range",
                choices[1] ? json_object_get(results_variant(first, choices[1]), "flags") : NULL));
    return whole;
}
