#include "harness/inputs/landmarks.h"

#include "reference/truth.h"

enum { NEAR = 2, NEAR_THRESHOLD = 64, MAX_THRESHOLDS = 64, PROBES_PER_BINADE = 2 };

void inputs_add_around(GArray *inputs, uint64_t centre, uint64_t reach) {
    for (Input input = {{centre - reach}}; input.at[0] != centre + reach + 1; input.at[0]++)
        g_array_append_val(inputs, input);
}

/* Both signs of each value, in order if the values are. */
static GArray *signed_values(const Format *format, const double *values, size_t count) {
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    for (size_t i = 0; i < count; i++) {
        Input negative = {{format_ordinal(format, -values[i])}};
        g_array_prepend_val(inputs, negative);
        inputs_add_around(inputs, format_ordinal(format, values[i]), 0);
    }
    if (format_is_float(format))
        inputs_add_around(inputs, format_ordinal(format, NAN), 0);
    return inputs;
}

/* Frees its argument. */
static GArray *pairs_of(GArray *singles) {
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Input));
    for (guint i = 0; i < singles->len * singles->len; i++) {
        Input pair = {{g_array_index(singles, Input, i / singles->len).at[0],
                       g_array_index(singles, Input, i % singles->len).at[0]}};
        g_array_append_val(pairs, pair);
    }
    g_array_unref(singles);
    return pairs;
}

static GArray *limits_of(const Format *format) {
    if (!format_is_float(format))
        return signed_values(format, (const double[]){0, 1, INFINITY}, 3);
    double normal = ldexp(1, format->emin);
    double smallest = ldexp(normal, 1 - format->precision);
    double largest = format_value(format, format_ordinal(format, INFINITY) - 1);
    const double values[] = {0, smallest, normal - smallest, normal, 1, largest, INFINITY};
    return signed_values(format, values, G_N_ELEMENTS(values));
}

GArray *landmarks_special(const Problem *problem) {
    const Format *format = problem_input_format(problem);
    if (problem->arity == 1)
        return limits_of(format);
    return pairs_of(signed_values(format, (const double[]){0, 1, INFINITY}, 3));
}

/* The class of the result in the format, as fpclassify gives it. */
static int classify(const Problem *problem, Reference *reference, Truth *truth, uint64_t ordinal) {
    double x = format_value(problem_input_format(problem), ordinal);
    reference_evaluate(reference, &x, &x, 1, truth);
    double size = fabs(truth->want[0]);
    double smallest_normal = ldexp(1, problem_output_format(problem)->emin);
    return size > 0 && size < smallest_normal ? FP_SUBNORMAL : fpclassify(size);
}

static void add_thresholds(GArray *inputs, const Problem *problem) {
    const Format *format = problem_input_format(problem);
    g_autoptr(Reference) reference = reference_new(problem->truth, problem_output_format(problem));
    g_autofree Truth *truth = g_new(Truth, 1);
    uint64_t step = (UINT64_C(1) << (format->precision - 1)) / PROBES_PER_BINADE;
    uint64_t end = format_ordinal(format, INFINITY);
    uint64_t low = format_ordinal(format, -INFINITY);
    int low_class = classify(problem, reference, truth, low);
    for (int found = 0; low < end && found < MAX_THRESHOLDS;) {
        uint64_t high = low + MIN(step, end - low);
        int high_class = classify(problem, reference, truth, high);
        /* Ends at a change of class. The next round goes on from there, and finds any other. */
        while (high_class != low_class && high - low > 1) {
            uint64_t middle = low + (high - low) / 2;
            int middle_class = classify(problem, reference, truth, middle);
            if (middle_class == low_class) {
                low = middle;
            } else {
                high = middle;
                high_class = middle_class;
            }
        }
        if (high_class != low_class) {
            inputs_add_around(inputs, high, NEAR_THRESHOLD);
            found++;
        }
        low = high;
        low_class = high_class;
    }
}

static GArray *find_pairs(const Format *format) {
    GArray *singles = limits_of(format);
    const double others[] = {0.5,
                             1,
                             2,
                             3,
                             10,
                             ldexp(1, format->precision),
                             ldexp(1, format->emax / 2),
                             ldexp(1, format->emin / 2),
                             0x1p126,
                             INFINITY};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(others); i++)
        inputs_add_around(singles, format_ordinal(format, i % 2 ? -others[i / 2] : others[i / 2]),
                          1);
    return pairs_of(singles);
}

static GArray *find_singles(const Problem *problem) {
    const Format *format = problem_input_format(problem);
    GArray *inputs = limits_of(format);
    for (int i = -256; i <= 256; i++) {
        inputs_add_around(inputs, format_ordinal(format, i / 2.0), NEAR);
        inputs_add_around(inputs, format_ordinal(format, i * G_PI_2), NEAR);
    }
    if (!format_is_float(format))
        return inputs;
    int fraction_bits = format->precision - 1;
    for (uint64_t binade = 0; binade <= format_last_ordinal(format) >> fraction_bits; binade++)
        inputs_add_around(inputs, binade << fraction_bits, NEAR);
    add_thresholds(inputs, problem);
    return inputs;
}

void landmarks_add(Plan *plan, const Problem *problem) {
    g_autoptr(GArray) common =
        problem->arity == 1 ? find_singles(problem) : find_pairs(plan->format);
    plan_add_landmarks(plan, common);
    g_autoptr(GArray) named = g_array_new(FALSE, FALSE, sizeof(Input));
    g_array_append_vals(named, problem->hard.at, (guint)problem->hard.count);
    if (problem->arity == 1)
        for (size_t i = 0; i < problem->parameter_count; i++)
            inputs_add_around(named, format_ordinal(plan->format, problem->parameters[i].value),
                              NEAR);
    inputs_tidy(named, plan);
    for (guint i = 0; i < named->len; i++)
        if (!plan_samples(plan, g_array_index(named, Input, i)))
            g_array_append_val(plan->hints, g_array_index(named, Input, i));
    plan_add_landmarks(plan, plan->hints);
}
