#include "harness/backends/trials.h"

#include "base/multiples.h"
#include "harness/backends/launcher.h"

#include <math.h>

enum { MAX_PER_THREAD = 64 };

typedef struct {
    Launcher launcher;
    Habits *habits;
    size_t elements;
    uint64_t before, after; /* an element that the kernel leaves, and one that it writes */
} Trial;

static size_t count_equal(const Trial *trial, size_t first, size_t end, uint64_t bits) {
    const Queue *queue = &trial->launcher.inner;
    const Format *format = kernel_output_format(queue->kernel);
    return format_count_equal(format, bits, (char *)queue->outputs + first * format->size,
                              end - first);
}

/* Runs one block on inputs of several kinds until it writes something, and gives how much. A
 * kernel can leave some inputs as they are, or have nothing to add for them. */
static bool find_writes(Trial *trial, size_t *written, GError **error) {
    static const double inputs[] = {0.75, -0.75, 3, -3, 1000, -1000, 0, NAN};
    Launcher *launcher = &trial->launcher;
    const Kernel *kernel = launcher->inner.kernel;
    const Format *format = kernel_output_format(kernel);
    const Format *input_format = kernel_input_format(kernel, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        uint64_t input =
            isnan(inputs[i]) ? raw_marker(input_format) : format_bits(input_format, inputs[i]);
        raw_fill(input_format, launcher->inputs[0], 0, trial->elements, input);
        trial->before = kernel->signature.in_place ? input : raw_marker(format);
        if (!launcher_run(launcher, trial->elements, trial->elements, 1, trial->before, error))
            return false;
        *written = trial->elements - count_equal(trial, 0, trial->elements, trial->before);
        if (*written > 0)
            break;
    }
    size_t first = 0;
    while (*written > 0 && format_bits_at(format, launcher->inner.outputs, first) == trial->before)
        first++;
    trial->after = format_bits_at(format, launcher->inner.outputs, first);
    return true;
}

static const void *launch_count(Trial *trial, size_t count, uint64_t initial, GError **error) {
    size_t blocks = round_up(count, trial->habits->per_block) / trial->habits->per_block;
    const void *outputs =
        launcher_run(&trial->launcher, trial->elements, count, blocks, initial, error);
    if (!outputs)
        g_prefix_error(error, "with n = %zu: ", count);
    return outputs;
}

/* The same input is in every element. */
static bool check_coverage(Trial *trial, size_t count, GError **error) {
    if (!launch_count(trial, count, trial->before, error))
        return false;
    size_t unwritten = count_equal(trial, 0, count, trial->before);
    if (count_equal(trial, count, trial->elements, trial->before) != trial->elements - count)
        return fail(error, "with n = %zu: out-of-bounds store past the end of the output", count);
    return unwritten == 0 || fail(error, "with n = %zu it wrote no output for %zu element%s", count,
                                  unwritten, unwritten == 1 ? "" : "s");
}

/* Launches on two inputs. An element has the second if its index, with the top bit set, shares a
 * bit with the mask. */
static const void *launch_mixture(Trial *trial, size_t count, size_t mask, GError **error) {
    static const double inputs[2][MAX_ARITY] = {{0.75, 1}, {2.25, 3}};
    Launcher *launcher = &trial->launcher;
    const Kernel *kernel = launcher->inner.kernel;
    for (size_t i = 0; i < count; i++) {
        const double *input = inputs[((i | ~(SIZE_MAX / 2)) & mask) != 0];
        for (int argument = 0; argument < MIN(kernel->problem->arity, MAX_ARITY); argument++) {
            const Format *format = kernel_input_format(kernel, argument);
            format_set_bits_at(format, launcher->inputs[argument], i,
                               format_bits(format, input[argument]));
        }
    }
    return launch_count(trial, count, format_bits(kernel_output_format(kernel), -0.0), error);
}

/* Any two indexes differ in some bit, so an element that reads another's input is found. */
static bool check_independence(Trial *trial, size_t count, GError **error) {
    const Format *format = kernel_output_format(trial->launcher.inner.kernel);
    g_autofree char *alone = g_malloc_n(2 * count, format->size);
    for (size_t second = 0; second < 2; second++) {
        const void *outputs = launch_mixture(trial, count, second ? SIZE_MAX : 0, error);
        if (!outputs)
            return false;
        memcpy(alone + second * count * format->size, outputs, count * format->size);
    }
    for (size_t bit = 1; bit < count; bit *= 2) {
        const void *outputs = launch_mixture(trial, count, bit, error);
        if (!outputs)
            return false;
        for (size_t i = 0; i < count; i++)
            if (format_bits_at(format, outputs, i) !=
                format_bits_at(format, alone, i + (i & bit ? count : 0)))
                return fail(error, "with n = %zu, output %zu depends on another element's input",
                            count, i);
    }
    return true;
}

/* With the marker in its output, a kernel that adds to that gives NaN. */
static bool check_accumulation(const Trial *trial, size_t count, GError **error) {
    const Queue *queue = &trial->launcher.inner;
    const Format *format = kernel_output_format(queue->kernel);
    if (!trial->habits->accumulates)
        return true;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = format_bits_at(format, queue->outputs, i);
        uint64_t ordinal = format_bits_to_ordinal(format, bits);
        if (format_is_float(format) ? !isnan(format_value(format, ordinal)) : bits != trial->after)
            return fail(error, "with n = %zu it adds to some outputs, but not so to output %zu",
                        count, i);
    }
    return true;
}

/* Counts that end early, halfway and late in the first block and in later ones, at every width of
 * vector. */
static bool check_counts(Trial *trial, GError **error) {
    enum { BLOCKS = 3 };
    const Kernel *kernel = trial->launcher.inner.kernel;
    size_t multiple = kernel->signature.multiple;
    size_t full = round_up_to_both(1, trial->habits->per_block, multiple);
    size_t multiples = full / multiple;
    const size_t rests[] = {
        16, 19, 1, 2, 31, multiples / 2 + 3, multiples - MIN(multiples, 16), multiples - 1};
    size_t counts[BLOCKS * G_N_ELEMENTS(rests)];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        counts[count] = (i + 1) % BLOCKS * full + rests[i / BLOCKS] * multiple;
        count += counts[count] > 0 && counts[count] <= trial->elements;
    }
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GError) failure = NULL;
        if (!check_coverage(trial, counts[i], &failure))
            return fail(error,
                        "%s. If the kernel rightly needs its count to be a multiple of some N, say "
                        "so with --multiple N, or the key `multiple`",
                        failure->message);
        if (!check_accumulation(trial, counts[i], error))
            return false;
    }
    /* Where full blocks mix elements up too, the judge shows that as wrong results. */
    if (full > trial->elements || !check_independence(trial, full, NULL))
        return true;
    for (size_t i = 0; i < count; i++)
        if (!check_independence(trial, counts[i], error))
            return false;
    return true;
}

/* `written` is what the latest launch, of one block, wrote. */
static size_t elements_per_block(const Trial *trial, size_t written) {
    size_t threads = signature_threads(&trial->launcher.inner.kernel->signature);
    /* A grid-stride loop covers everything, with any grid. */
    if (written > trial->elements / 2)
        return 4 * threads;
    /* A tile may have any size: threads can share an element, or only help to load. */
    if (written > 0 && count_equal(trial, 0, written, trial->before) == 0)
        return written;
    return round_up(MAX(written, 1), threads);
}

static bool run(Trial *trial, GError **error) {
    const Kernel *kernel = trial->launcher.inner.kernel;
    const Signature *signature = &kernel->signature;
    const Format *format = kernel_output_format(kernel);
    size_t written = 0;
    if (!find_writes(trial, &written, error))
        return false;
    trial->habits->per_block = elements_per_block(trial, written);
    if (written == 0)
        return true;
    if (!signature->in_place) {
        if (!launcher_run(&trial->launcher, trial->elements, trial->elements, 1,
                          format_bits(format, -0.0), error))
            return false;
        trial->habits->accumulates = count_equal(trial, 0, trial->elements, trial->after) == 0;
    }
    return !signature->takes_count || kernel->problem->method == METHOD_FIRST ||
           check_counts(trial, error);
}

bool trials_run(const Kernel *kernel, Habits *habits, GError **error) {
    const Signature *signature = &kernel->signature;
    size_t elements =
        2 * (size_t)MAX_PER_THREAD * MAX(signature_threads(signature), DEFAULT_BLOCK) + 1;
    Trial trial = {.habits = habits,
                   .elements = round_up_to_both(elements, signature->multiple, 64)};
    *habits = (Habits){0};
    bool tried =
        launcher_open(&trial.launcher, kernel, trial.elements, error) && run(&trial, error);
    return launcher_close(&trial.launcher, error) && tried;
}
