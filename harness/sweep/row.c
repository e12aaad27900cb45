#include "harness/sweep/row.h"

#include "harness/sweep/landmarks.h"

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
    return json_pack("{so so so}", "input", arguments, "got", ordinal_json(plan, got), "want",
                     ordinal_json(plan, want));
}

static json_t *case_json(const Plan *plan, Input input, double got, double want) {
    return row_case(plan, input, format_ordinal(plan->format, got),
                    format_ordinal(plan->format, want));
}

/* Gives NULL on failure. */
static json_t *example_json(Station *station, size_t kernel, Input input, GError **error) {
    Point point;
    return station_examine(station, kernel, input, &point, error)
               ? case_json(station->sweep->plan, input, point.got, point.want)
               : NULL;
}

static json_t *maximum_json(Worst *worst, Reference *reference) {
    return worst->found ? json_real(worst_resolve(worst, reference)) : json_null();
}

static json_t *worst_json(const Plan *plan, const Worst *worst) {
    return worst->found ? case_json(plan, worst->input, worst->got, worst->want) : json_null();
}

/* Rounding the terms could take the mean of a few errors past the largest. */
static json_t *mean_json(Tally *tally, Reference *reference) {
    if (tally->finite == 0)
        return json_null();
    MPFR_DECL_INIT(quotient, DBL_MANT_DIG);
    mpfr_div_ui(quotient, tally->error_sum, tally->finite, MPFR_RNDN);
    double mean = mpfr_get_d(quotient, MPFR_RNDN);
    return json_real(fmin(mean, worst_resolve(&tally->worst[METRIC_ULP], reference)));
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
    return region->has_error ? rint(region->max_error / ERROR_RESOLUTION) * ERROR_RESOLUTION : -1;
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
            regions, json_pack("{so so so so so}", "from", ordinal_json(plan, low), "to",
                               ordinal_json(plan, high), "inputs", count_json(region.inputs),
                               "misrounded", count_json(region.misrounded), "max_ulp",
                               region.has_error ? json_real(region_error(&region)) : json_null()));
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

static bool add_faults(json_t *faults, Station *station, size_t kernel, const Tally *tally,
                       GError **error) {
    const Plan *plan = station->sweep->plan;
    for (Fault kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++) {
        const FaultSet *set = &tally->faults[kind];
        if (!set->found)
            continue;
        json_t *fault =
            json_pack("{ss so}", "kind", fault_names[kind], "count", count_json(set->count));
        json_array_append_new(faults, fault);
        for (int argument = 0; argument < plan->arity; argument++)
            add_ranges(fault, set, plan, argument);
        if (json_object_set_new(fault, "example",
                                example_json(station, kernel, set->example, error)) != 0)
            return false;
    }
    return true;
}

static bool add_bounds(json_t *bounds, Station *station, size_t kernel, const Tally *tally,
                       GError **error) {
    static const char *const units[] = {"steps", "absolute", "relative"};
    const Bound *bound = station->entries[kernel].bound;
    for (size_t i = 0; i < bound->count; i++) {
        const Compliance *compliance = &tally->compliance[i];
        json_t *example = compliance->found
                              ? example_json(station, kernel, compliance->example, error)
                              : json_null();
        if (!example)
            return false;
        json_array_append_new(
            bounds, json_pack("{ss ss sf sb so so}", "documented", bound->clauses[i].text, "unit",
                              units[bound->clauses[i].unit], "measured", compliance->largest,
                              "holds", !compliance->found, "exceeded",
                              count_json(compliance->exceeded), "example", example));
    }
    return true;
}

/* The inputs of --at, or else the special values that were selected. */
static bool add_points(json_t *points, Station *station, size_t kernel, GError **error) {
    const Plan *plan = station->sweep->plan;
    g_autoptr(GArray) inputs = plan->coverage == COVER_LISTED
                                   ? g_array_ref(plan->landmarks)
                                   : landmarks_special(station->sweep->op);
    for (guint i = 0; i < inputs->len; i++) {
        Input input = g_array_index(inputs, Input, i);
        Point point;
        if (!plan_contains(plan, input))
            continue;
        if (!station_examine(station, kernel, input, &point, error))
            return false;
        json_t *entry = case_json(plan, input, point.got, point.want);
        if (point.undecided)
            json_object_set_new(entry, "want", json_null());
        json_object_update_new(entry,
                               json_pack("{so ss?}", "ulp",
                                         isnan(point.error) ? json_null() : json_real(point.error),
                                         "fault", fault_names[point.fault]));
        json_array_append_new(points, entry);
    }
    return true;
}

json_t *row_accuracy(Station *station, size_t kernel, Tally *tally, GError **error) {
    const Plan *plan = station->sweep->plan;
    Reference *reference = station->judge.reference;
    Worst *worst = tally->worst;
    g_autoptr(json_t) faults = json_array();
    g_autoptr(json_t) bounds = json_array();
    g_autoptr(json_t) points = json_array();
    if (!add_faults(faults, station, kernel, tally, error) ||
        !add_bounds(bounds, station, kernel, tally, error) ||
        !add_points(points, station, kernel, error))
        return NULL;

    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"inputs", count_json(tally->inputs)},
        {"exhaustive", json_boolean(plan->coverage == COVER_ALL)},
        {"listed", json_boolean(plan->coverage == COVER_LISTED)},
        {"undecided", count_json(tally->undecided)},
        {"max_ulp", maximum_json(&worst[METRIC_ULP], reference)},
        {"max_ulp_normal", maximum_json(&worst[METRIC_ULP_NORMAL], reference)},
        {"max_steps", worst[METRIC_ULP].found ? count_json(tally->max_steps) : json_null()},
        {"max_abs", maximum_json(&worst[METRIC_ABSOLUTE], reference)},
        {"mean_ulp", mean_json(tally, reference)},
        {"misrounded", count_json(tally->misrounded)},
        {"worst", worst_json(plan, &worst[METRIC_ULP])},
        {"worst_normal", worst_json(plan, &worst[METRIC_ULP_NORMAL])},
        {"worst_abs", worst_json(plan, &worst[METRIC_ABSOLUTE])},
        {"faults", json_incref(faults)},
        {"bounds", json_incref(bounds)},
        {"digest", json_sprintf("%016" G_GINT64_MODIFIER "x", tally->digest)},
        {"points", json_incref(points)},
        {"histogram", histogram_json(tally)},
        {"regions", regions_json(tally, plan)},
    };
    json_t *row = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(row, fields[i].key, fields[i].value);
    return row;
}
