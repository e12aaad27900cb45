#include "harness/backends/inspection.h"

#include "base/strings.h"
#include "harness/backends/annotation.h"
#include "harness/backends/backend.h"
#include "harness/backends/cuda_kernel.h"
#include "harness/backends/emulated.h"
#include "harness/backends/user_kernel.h"

/* The opcode with its modifiers, as in MUFU.EX2. */
static char *mnemonic_of(const char *line) {
    line += strspn(line, " ");
    if (*line == '@')
        line += strcspn(line, " ");
    line += strspn(line, " ");
    return g_strndup(line, strcspn(line, " ;"));
}

/* How often each mnemonic that matches stands in the code, in the order of first appearance. */
static void add_mnemonics(GString *out, const char *label, const Image *image,
                          const char *pattern) {
    g_autoptr(GRegex) wanted = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) mnemonics = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) counts = g_array_new(FALSE, TRUE, sizeof(size_t));
    for (size_t i = 0; i < image_instruction_count(image); i++) {
        g_autofree char *mnemonic = mnemonic_of(image->listing[i]);
        guint place = mnemonics->len;
        if (!g_regex_match(wanted, mnemonic, 0, NULL))
            continue;
        if (!g_ptr_array_find_with_equal_func(mnemonics, mnemonic, g_str_equal, &place)) {
            g_ptr_array_add(mnemonics, g_steal_pointer(&mnemonic));
            g_array_set_size(counts, mnemonics->len);
        }
        g_array_index(counts, size_t, place)++;
    }
    g_string_append_printf(out, "%-13s", label);
    for (guint i = 0; i < mnemonics->len; i++)
        g_string_append_printf(out, "%s%zu %s", i > 0 ? ", " : "", g_array_index(counts, size_t, i),
                               (const char *)mnemonics->pdata[i]);
    g_string_append(out, mnemonics->len > 0 ? "\n" : "none\n");
}

static void add_instructions(GString *out, const Instructions *instructions, bool net) {
    g_string_append_printf(out, "executed     %.4g instructions for each typical element, %s",
                           instructions->total, net ? "beyond a copy's" : "without moves");
    for (CostKind kind = 0; kind < COST_KINDS; kind++)
        if (instructions->counts[kind] > 0)
            g_string_append_printf(out, "; %s %.4g", cost_names[kind], instructions->counts[kind]);
    g_string_append_c(out, '\n');
}

/* Gives the frequency of each instruction, or NULL. The emulator is safe to run here: it checks
 * every access, and gives up on an endless loop. */
static double *add_counts(GString *out, const Problem *problem, const Candidate *candidate,
                          const Target *target) {
    bool users_own = candidate->kind == SOURCE_FILE;
    g_autoptr(GError) failure = NULL;
    g_auto(Cost) cost = {0};
    double *frequencies = NULL;
    Kernel kernel;
    if (kernel_load(&kernel, problem, candidate, target, &failure) &&
        kernel_measure(&kernel, false, &cost, &failure))
        frequencies =
            emulator_frequencies(users_own ? user_kernel_inner(&kernel) : &kernel, &failure);
    if (frequencies)
        add_instructions(out, cost.instructions, !users_own);
    else
        g_string_append_printf(out, "executed     not counted: %s\n", failure->message);
    if (kernel.doubt)
        g_string_append_printf(out, "estimated    %s\n", kernel.doubt);
    kernel_unload(&kernel, NULL);
    return frequencies;
}

static bool add_code(GString *out, Kernel *kernel, const Target *target, GError **error) {
    const Candidate *candidate = kernel->candidate;
    g_auto(CudaCode) code = {0};
    g_autoptr(Image) image = NULL;
    g_autoptr(Image) twin = NULL;
    if (!kernel_compile(kernel, target, &code, error) || !emulator_check_arch(code.arch, error) ||
        !cuda_code_load(&code, &image, &twin, error))
        return false;
    g_string_append_printf(out, "compiler     %s, for %s\n", code.compiler ? code.compiler : "none",
                           code.arch.name);
    add_mnemonics(out, "approximate", image, "^MUFU\\b");
    add_mnemonics(out, "flushing", image, "\\.FTZ\\b");
    g_autofree double *frequencies = add_counts(out, kernel->problem, candidate, target);
    for (size_t i = 0; i < strings_count(kernel->warnings); i++)
        g_string_append_printf(out, "warning      %s\n", kernel->warnings[i]);

    g_autoptr(GError) failure = NULL;
    g_autoptr(LineTable) table =
        line_table_new(kernel->problem, candidate, target->arch, image, &failure);
    const char *unowned = "on no line of yours";
    if (!table) {
        g_string_append_printf(out, "lines        none: %s\n", failure->message);
        unowned = "the kernel";
    } else if (candidate->kind != SOURCE_FILE) {
        unowned = "around the expression";
    }
    annotation_add(out, image, table, frequencies, unowned);
    return true;
}

static bool add_section(GString *out, const Problem *problem, const Candidate *candidate,
                        const Target *target, GError **error) {
    g_string_append_printf(out, "%s== %s, %s, %s\n", out->len > 0 ? "\n" : "", problem->name,
                           problem_input_format(problem)->name, candidate->name);
    if (candidate->lack) {
        g_string_append_printf(out, "skipped      %s\n", candidate->lack);
        return true;
    }
    g_autofree char *flags = strings_join(candidate->flags_as_typed, " ");
    g_string_append_printf(out, "source       %s\nflags        %s\n", candidate->source,
                           *flags ? flags : "the compiler's defaults");
    if (candidate->on_host)
        return true;
    Candidate alone = *candidate;
    alone.kernel.compiled_with = NULL;
    Kernel kernel = {.problem = problem, .candidate = &alone};
    bool added = add_code(out, &kernel, target, error);
    return kernel_unload(&kernel, error) && added;
}

bool inspection_add(GString *out, const Problem *problem, const Candidate *candidate,
                    const Target *target, GError **error) {
    if (candidate->kind != SOURCE_CHAIN)
        return add_section(out, problem, candidate, target, error);
    FOR_EACH (step, candidate->steps) {
        if (!add_section(out, step->problem, &step->candidate, target, error))
            return false;
    }
    return true;
}
