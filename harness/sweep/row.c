#include "harness/sweep/row.h"

#include "harness/sweep/tail.h"
#include "harness/sweep/within.h"

static json_t *count_json(uint64_t count) {
    return json_integer((json_int_t)MIN(count, INT64_MAX));
}

static json_t *ordinal_json(const Plan *plan, uint64_t ordinal) {
    return json_string(format_spell(plan->format, ordinal).text);
}

json_t *row_case(const Plan *plan, Input input, uint64_t got, uint64_t want) {
    json_t *arguments = json_array();
    for (int i = 0; i < plan->arity; i++)
        json_array_append_new(arguments, ordinal_json(plan, input.at[i]));
    bool has_nan = false;
    for (int i = 0; i < plan->arity; i++)
        has_nan |= format_is_float(plan->format) && plan_is_nan(plan, input.at[i]);
    g_autofree char *exactly = has_nan ? input_spell(plan->format, plan->arity, input) : NULL;
    return json_pack("{so ss* so so}", "input", arguments, "at",
                     exactly && strchr(exactly, '(') ? exactly : NULL, "got",
                     ordinal_json(plan, got), "want", ordinal_json(plan, want));
}

json_t *row_example(const Plan *plan, Case example) {
    return row_case(plan, example.input, format_ordinal(plan->format, example.got),
                    format_ordinal(plan->format, example.want));
}

json_t *row_undecided(const Plan *plan, Case example) {
    json_t *entry = row_example(plan, example);
    json_object_set_new(entry, "want", json_null());
    return entry;
}

json_t *row_digest(uint64_t digest) {
    return json_sprintf("%016" G_GINT64_MODIFIER "x", digest);
}

/* A result is never blamed where NaN is due and comes, so that pair stands for an undecided NaN. */
static json_t *blamed_json(const Plan *plan, Case example) {
    return isnan(example.got) && isnan(example.want) ? row_undecided(plan, example)
                                                     : row_example(plan, example);
}

static json_t *maximum_json(const Worst *worst) {
    return worst->found ? json_real(worst->low) : json_null();
}

static json_t *worst_json(const Plan *plan, const Worst *worst) {
    return worst->found ? row_example(plan, worst->at) : json_null();
}

/* Rounding the terms could take the mean of a few errors past the largest. */
static json_t *mean_json(const Tally *tally) {
    if (tally->finite == 0)
        return json_null();
    MPFR_DECL_INIT(quotient, DBL_MANT_DIG);
    mpfr_div_ui(quotient, tally->error_sum, tally->finite, MPFR_RNDN);
    return json_real(fmin(mpfr_get_d(quotient, MPFR_RNDN), tally->worst[METRIC_ULP].low));
}

static json_t *histogram_json(const Tally *tally) {
    json_t *bins = json_array();
    for (size_t i = 0; i <= HISTOGRAM_EDGES; i++) {
        bool last = i == HISTOGRAM_EDGES;
        uint64_t count =
            (i > 0 ? tally->above[i - 1] : tally->finite) - (last ? 0 : tally->above[i]);
        json_array_append_new(bins, json_pack("{so so}", "up_to",
                                              last ? json_null() : json_real(histogram_edges[i]),
                                              "count", count_json(count)));
    }
    return bins;
}

static double region_error(const Region *region) {
    return region->has_error ? error_to_resolution(region->max_error) : -1;
}

static json_t *region_worst_json(const Plan *plan, const Region *region) {
    if (region->misrounded == 0)
        return NULL;
    json_t *worst = row_example(plan, region->worst);
    json_object_set_new(worst, "ulp", json_real(error_to_resolution(region->worst_error)));
    return worst;
}

/* Neighbours with the same maximum and nothing misrounded are given as one. */
static json_t *regions_json(const Tally *tally, const Plan *plan) {
    json_t *regions = json_array();
    for (size_t i = 0; i < tally->region_count; i++) {
        Region region = tally->regions[i];
        if (region.inputs == 0 && !region.has_error)
            continue;
        uint64_t low = 0;
        uint64_t high = 0;
        plan_region_bounds(plan, i, &low, &high);
        for (; i + 2 < tally->region_count; i++) {
            const Region *next = &tally->regions[i + 1];
            if (region.misrounded + next->misrounded > 0 || next->inputs == 0 ||
                region_error(next) != region_error(&region))
                break;
            region_merge(&region, *next);
            plan_region_bounds(plan, i + 1, &(uint64_t){0}, &high);
        }
        json_array_append_new(
            regions, json_pack("{so so so so so so*}", "from", ordinal_json(plan, low), "to",
                               ordinal_json(plan, high), "inputs", count_json(region.inputs),
                               "misrounded", count_json(region.misrounded), "max_ulp",
                               region.has_error ? json_real(region_error(&region)) : json_null(),
                               "worst", region_worst_json(plan, &region)));
    }
    return regions;
}

static void add_ranges(json_t *fault, const FaultSet *set, const Plan *plan, int argument) {
    json_t *ranges = json_array();
    json_t *scattered = json_array();
    for (guint i = 0; i < set->spans[argument]->len; i++) {
        const Span *span = &g_array_index(set->spans[argument], Span, i);
        json_array_append_new(ranges, json_pack("[oo]", ordinal_json(plan, span->first),
                                                ordinal_json(plan, span->last)));
        json_array_append_new(scattered,
                              json_boolean(span->scattered && span->first != span->last));
    }
    if (set->at_nan[argument]) {
        json_array_append_new(ranges, json_pack("[ss]", "nan", "nan"));
        json_array_append_new(scattered, json_false());
    }
    json_object_set_new(fault, argument ? "ranges_y" : "ranges", ranges);
    json_object_set_new(fault, argument ? "scattered_y" : "scattered", scattered);
}

static json_t *set_json(const Plan *plan, FaultSet *set, Case example) {
    json_t *fault = json_pack("{so}", "count", count_json(set->count));
    faults_condense(set, plan->format);
    for (int argument = 0; argument < plan->arity; argument++)
        add_ranges(fault, set, plan, argument);
    json_object_set_new(fault, "example", blamed_json(plan, example));
    return fault;
}

static json_t *faults_json(const Plan *plan, Tally *tally) {
    json_t *faults = json_array();
    for (Fault kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++) {
        FaultSet *set = &tally->faults[kind];
        if (!set->found)
            continue;
        json_t *fault = json_pack("{ss}", "kind", fault_names[kind]);
        json_object_update_new(fault, set_json(plan, set, set->example));
        json_array_append_new(faults, fault);
    }
    return faults;
}

static json_t *bounds_json(const Plan *plan, const Tally *tally, const Bound *bound) {
    static const char *const units[] = {"steps", "absolute", "relative"};
    json_t *bounds = json_array();
    for (size_t i = 0; i < bound->count; i++) {
        const Compliance *compliance = &tally->compliance[i];
        json_array_append_new(
            bounds,
            json_pack("{ss ss sf sb so so}", "documented", bound->clauses[i].text, "unit",
                      units[bound->clauses[i].unit], "measured", compliance->largest, "holds",
                      !compliance->found, "exceeded", count_json(compliance->exceeded), "example",
                      compliance->found ? row_example(plan, compliance->example) : json_null()));
    }
    return bounds;
}

/* A tail that has results of its own was tried on too few inputs to say where its failures end. */
static json_t *within_json(const Plan *plan, Breach *breach, const Tail *tail, bool exact) {
    g_autoptr(GArray) stretches = within_ranges(plan, breach, exact);
    json_t *ranges = json_array();
    for (guint i = 0; i < stretches->len && !(tail->differing > 0 && breach->beyond.found); i++) {
        Stretch stretch = g_array_index(stretches, Stretch, i);
        json_array_append_new(ranges, json_pack("[oo]", ordinal_json(plan, stretch.low),
                                                ordinal_json(plan, stretch.high)));
    }
    return ranges;
}

static json_t *usage_json(const Plan *plan, const Usage *usage) {
    return usage->tested ? json_pack("{sf so*}", "share", lesser(usage->share, 1e300), "example",
                                     usage->share > 1 ? blamed_json(plan, usage->worst) : NULL)
                         : json_null();
}

static json_t *breach_json(const Plan *plan, Breach *breach) {
    json_t *beyond = breach->overall.share > 1
                         ? set_json(plan, &breach->beyond, breach->overall.worst)
                         : json_null();
    return json_pack("{so so so}", "overall", usage_json(plan, &breach->overall), "typical",
                     usage_json(plan, &breach->typical), "beyond", beyond);
}

json_t *row_policy(const Plan *plan, Tally *tally, const Policy *policy, const Variant *variant,
                   bool advised) {
    json_t *tolerances = json_array();
    for (size_t i = 0; i < policy_stated_count(policy); i++) {
        json_t *tolerance = json_pack("{ss}", "tolerance", policy->tolerances[i].text);
        json_object_update_new(tolerance, breach_json(plan, &tally->breaches[i]));
        json_object_set_new(
            tolerance, "within",
            within_json(plan, &tally->breaches[i], &tally->tail, advised && i == 0));
        if (policy_needs_precise(policy))
            json_object_set_new(tolerance, "added",
                                breach_json(plan, &tally->breaches[STATED_TOLERANCES + i]));
        json_array_append_new(tolerances, tolerance);
    }
    return json_pack("{so so sb}", "tolerances", tolerances, "waivers",
                     row_waivers(policy, variant, tally->waivers), "exempts",
                     policy_exempts(policy));
}

json_t *row_waivers(const Policy *policy, const Variant *variant, const WaiverUse *uses) {
    json_t *waivers = json_array();
    for (size_t i = 0; i < policy->waiver_count; i++)
        if (!policy->waivers[i].variant || policy->waivers[i].variant == variant)
            json_array_append_new(waivers, json_pack("{ss sb sf}", "waiver",
                                                     policy->waivers[i].text, "needed",
                                                     uses[i].needed, "max_ulp", uses[i].max_error));
    return waivers;
}

bool row_is_exhaustive(const Plan *plan, const Tail *tail) {
    return plan->coverage == COVER_ALL && (tail->differing == 0 || tail_takes_all(plan));
}

json_t *row_tail(const Tail *tail) {
    if (tail->inputs == 0)
        return NULL;
    return json_pack("{so so so sf so}", "inputs", count_json(tail->inputs), "differing",
                     count_json(tail->differing), "worse", count_json(tail->worse), "largest_loss",
                     tail->largest_loss, "digest", row_digest(tail->digest));
}

static json_t *tail_json(const Plan *plan, const Tail *tail) {
    json_t *object = row_tail(tail);
    if (tail->worse > 0)
        json_object_set_new(object, "example", blamed_json(plan, tail->example));
    return object;
}

json_t *row_accuracy(const Plan *plan, Tally *tally, const Bound *bound) {
    const Worst *worst = tally->worst;
    /* Shards of the first method lack these. */
    bool complete = tally->want_digest != 0;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"inputs", count_json(tally->inputs)},
        {"exhaustive", json_boolean(row_is_exhaustive(plan, &tally->tail) && plan->shards == 1)},
        {"listed", json_boolean(plan->coverage == COVER_LISTED)},
        {"undecided", count_json(tally->undecided)},
        {"undecided_example",
         complete && tally->undecided > 0 ? row_undecided(plan, tally->first_undecided) : NULL},
        {"max_ulp", maximum_json(&worst[METRIC_ULP])},
        {"max_ulp_normal", maximum_json(&worst[METRIC_ULP_NORMAL])},
        {"max_steps", worst[METRIC_ULP].found ? count_json(tally->max_steps) : json_null()},
        {"max_abs", maximum_json(&worst[METRIC_ABSOLUTE])},
        {"mean_ulp", mean_json(tally)},
        {"misrounded", count_json(tally->misrounded)},
        {"worst", worst_json(plan, &worst[METRIC_ULP])},
        {"worst_normal", worst_json(plan, &worst[METRIC_ULP_NORMAL])},
        {"worst_abs", worst_json(plan, &worst[METRIC_ABSOLUTE])},
        {"faults", faults_json(plan, tally)},
        {"bounds", bounds_json(plan, tally, bound)},
        {"digest", row_digest(tally->digest + tally->tail.digest)},
        {"want_digest", complete ? row_digest(tally->want_digest) : NULL},
        {"tail", tail_json(plan, &tally->tail)},
        {"envelope", complete ? envelope_json(&tally->envelope, plan) : NULL},
        {"histogram", histogram_json(tally)},
        {"regions", regions_json(tally, plan)},
        {"map", map_json(&tally->map, plan)},
    };
    json_t *row = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (fields[i].value)
            json_object_set_new(row, fields[i].key, fields[i].value);
    return row;
}
