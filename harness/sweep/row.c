#include "harness/sweep/row.h"

#include "harness/sweep/landmarks.h"

static json_t *count_json(uint64_t count) {
    return json_integer((json_int_t)count);
}

static json_t *value_json(double value) {
    return json_string(format_hex(value).text);
}

static json_t *ordinal_json(const Plan *plan, uint64_t ordinal) {
    return value_json(format_value(plan->format, ordinal));
}

static json_t *case_json(double x, double got, double want) {
    return json_pack("{s[o] so so}", "input", value_json(x), "got", value_json(got), "want",
                     value_json(want));
}

static json_t *maximum_json(Worst *worst, Reference *reference) {
    return worst->found ? json_real(worst_resolve(worst, reference)) : json_null();
}

static json_t *worst_json(const Worst *worst) {
    return worst->found ? case_json(worst->x, worst->got, worst->want) : json_null();
}

/* Rounding the terms could take the mean of a few errors past the largest. */
static json_t *mean_json(Tally *tally, Reference *reference) {
    if (tally->finite == 0)
        return json_null();
    double mean = mpfr_get_d(tally->error_sum, MPFR_RNDN) / (double)tally->finite;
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

static json_t *regions_json(const Tally *tally, const Plan *plan) {
    json_t *regions = json_array();
    for (size_t i = 0; i < tally->region_count; i++) {
        const Region *region = &tally->regions[i];
        if (region->inputs == 0 && !region->has_error)
            continue;
        uint64_t low = 0;
        uint64_t high = 0;
        plan_region_bounds(plan, i, &low, &high);
        double error = floor(region->max_error / ERROR_RESOLUTION) * ERROR_RESOLUTION;
        json_array_append_new(
            regions, json_pack("{so so so so so}", "from", ordinal_json(plan, low), "to",
                               ordinal_json(plan, high), "inputs", count_json(region->inputs),
                               "misrounded", count_json(region->misrounded), "max_ulp",
                               region->has_error ? json_real(error) : json_null()));
    }
    return regions;
}

static json_t *fault_json(const FaultSet *set, Fault kind, const Plan *plan, const Point *example) {
    json_t *ranges = json_array();
    json_t *scattered = json_array();
    for (guint i = 0; i < set->spans->len; i++) {
        const Span *span = &g_array_index(set->spans, Span, i);
        json_array_append_new(ranges, json_pack("[oo]", ordinal_json(plan, span->first),
                                                ordinal_json(plan, span->last)));
        json_array_append_new(scattered, json_boolean(span->scattered));
    }
    if (set->at_nan) {
        json_array_append_new(ranges, json_pack("[ss]", "nan", "nan"));
        json_array_append_new(scattered, json_false());
    }
    return json_pack("{ss so so so so}", "kind", fault_names[kind], "count", count_json(set->count),
                     "ranges", ranges, "scattered", scattered, "example",
                     case_json(example->x, example->got, example->want));
}

static bool add_faults(json_t *faults, Station *station, size_t kernel, GError **error) {
    const Plan *plan = station->sweep->plan;
    for (Fault kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++) {
        const FaultSet *set = &station->tallies[kernel].faults[kind];
        Point example;
        if (!set->found)
            continue;
        if (!station_examine(station, kernel, format_bits_to_ordinal(plan->format, set->example),
                             &example, error))
            return false;
        json_array_append_new(faults, fault_json(set, kind, plan, &example));
    }
    return true;
}

/* The inputs of --at, or else the special values that were selected. */
static bool add_points(json_t *points, Station *station, size_t kernel, GError **error) {
    const Plan *plan = station->sweep->plan;
    g_autoptr(GArray) ordinals =
        plan->stride == 0 ? g_array_ref(plan->landmarks) : landmarks_special(plan->format);
    for (guint i = 0; i < ordinals->len; i++) {
        uint64_t ordinal = g_array_index(ordinals, uint64_t, i);
        Point point;
        if (!plan_contains(plan, ordinal))
            continue;
        if (!station_examine(station, kernel, ordinal, &point, error))
            return false;
        json_t *entry = case_json(point.x, point.got, point.want);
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

json_t *row_accuracy(Station *station, size_t kernel, GError **error) {
    const Plan *plan = station->sweep->plan;
    Reference *reference = station->judge.reference;
    Tally *tally = &station->tallies[kernel];
    Worst *worst = tally->worst;
    g_autoptr(json_t) faults = json_array();
    g_autoptr(json_t) points = json_array();
    if (!add_faults(faults, station, kernel, error) || !add_points(points, station, kernel, error))
        return NULL;

    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"inputs", count_json(tally->inputs)},
        {"exhaustive", json_boolean(plan->stride == 1)},
        {"listed", json_boolean(plan->stride == 0)},
        {"undecided", count_json(tally->undecided)},
        {"max_ulp", maximum_json(&worst[METRIC_ULP], reference)},
        {"max_ulp_normal", maximum_json(&worst[METRIC_ULP_NORMAL], reference)},
        {"max_steps", worst[METRIC_ULP].found ? count_json(tally->max_steps) : json_null()},
        {"max_abs", maximum_json(&worst[METRIC_ABSOLUTE], reference)},
        {"mean_ulp", mean_json(tally, reference)},
        {"misrounded", count_json(tally->misrounded)},
        {"worst", worst_json(&worst[METRIC_ULP])},
        {"worst_normal", worst_json(&worst[METRIC_ULP_NORMAL])},
        {"worst_abs", worst_json(&worst[METRIC_ABSOLUTE])},
        {"faults", json_incref(faults)},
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
