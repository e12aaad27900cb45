#include "harness/sweep/landmarks.h"

#include "reference/reference.h"

enum { NEAR = 2, NEAR_THRESHOLD = 64, MAX_THRESHOLDS = 64, PROBES_PER_BINADE = 2 };

GArray *landmarks_special(const Format *format) {
    uint64_t zero = format_ordinal(format, 0);
    uint64_t normal = format_ordinal(format, ldexp(1, format->emin));
    uint64_t infinity = format_ordinal(format, INFINITY);
    uint64_t positive[] = {zero,         zero + 1, normal - 1, normal, format_ordinal(format, 1),
                           infinity - 1, infinity};
    GArray *ordinals = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = 0; i < G_N_ELEMENTS(positive); i++) {
        uint64_t negative = format_last_ordinal(format) - positive[i];
        g_array_prepend_val(ordinals, negative);
        g_array_append_val(ordinals, positive[i]);
    }
    uint64_t nan = format_ordinal(format, NAN);
    return g_array_append_val(ordinals, nan);
}

/* An ordinal that wraps around is beyond the format, and the plan drops it. */
static void add_around(GArray *ordinals, uint64_t centre, uint64_t reach) {
    for (uint64_t ordinal = centre - reach; ordinal != centre + reach + 1; ordinal++)
        g_array_append_val(ordinals, ordinal);
}

/* The class of the result in the format, as fpclassify gives it. */
static int classify(const Op *op, Reference *reference, Truth *truth, uint64_t ordinal) {
    double x = format_value(op->format, ordinal);
    reference_evaluate(reference, &x, 1, truth);
    double size = fabs(truth->want[0]);
    return size > 0 && size < ldexp(1, op->format->emin) ? FP_SUBNORMAL : fpclassify(size);
}

static void add_thresholds(GArray *ordinals, const Op *op) {
    const Format *format = op->format;
    g_autoptr(Reference) reference = reference_new(op->formula, format);
    g_autofree Truth *truth = g_new(Truth, 1);
    uint64_t step = (UINT64_C(1) << (format->precision - 1)) / PROBES_PER_BINADE;
    uint64_t end = format_ordinal(format, INFINITY);
    uint64_t low = format_ordinal(format, -INFINITY);
    int low_class = classify(op, reference, truth, low);
    for (int found = 0; low < end && found < MAX_THRESHOLDS;) {
        uint64_t high = MIN(low + step, end);
        int high_class = classify(op, reference, truth, high);
        /* Ends at a change of class. The next round goes on from there, and finds any other. */
        while (high_class != low_class && high - low > 1) {
            uint64_t middle = low + (high - low) / 2;
            int middle_class = classify(op, reference, truth, middle);
            if (middle_class == low_class) {
                low = middle;
            } else {
                high = middle;
                high_class = middle_class;
            }
        }
        if (high_class != low_class) {
            add_around(ordinals, high, NEAR_THRESHOLD);
            found++;
        }
        low = high;
        low_class = high_class;
    }
}

GArray *landmarks_find(const Op *op) {
    const Format *format = op->format;
    GArray *ordinals = landmarks_special(format);
    int fraction_bits = format->precision - 1;
    for (uint64_t binade = 0; binade <= format_last_ordinal(format) >> fraction_bits; binade++)
        add_around(ordinals, binade << fraction_bits, NEAR);
    for (size_t i = 0; i < op->parameter_count; i++)
        add_around(ordinals, format_ordinal(format, op->parameters[i].value), NEAR);
    for (int i = -256; i <= 256; i++) {
        add_around(ordinals, format_ordinal(format, i / 2.0), NEAR);
        add_around(ordinals, format_ordinal(format, i * G_PI_2), NEAR);
    }
    add_thresholds(ordinals, op);
    return ordinals;
}
