#include "harness/backends/inspection.h"

#include "base/process.h"
#include "base/strings.h"
#include "harness/backends/backend.h"
#include "harness/backends/cuda_kernel.h"
#include "harness/emulator/emulator.h"

static void add_mnemonics(GString *out, const char *label, const Census *census,
                          const char *pattern) {
    g_string_append_printf(out, "%-13s", label);
    size_t start = out->len;
    FOR_EACH (counted, *census) {
        if (g_regex_match_simple(pattern, counted->mnemonic, 0, 0))
            g_string_append_printf(out, "%s%zu %s", out->len > start ? ", " : "", counted->count,
                                   counted->mnemonic);
    }
    g_string_append(out, out->len > start ? "\n" : "none\n");
}

static void add_instructions(GString *out, const Instructions *instructions) {
    g_string_append_printf(out, "executed     %.4g PTX instructions for each typical element",
                           instructions->total);
    for (CostKind kind = 0; kind < COST_KINDS; kind++)
        if (instructions->counts[kind] > 0)
            g_string_append_printf(out, "; %s %.4g", cost_names[kind], instructions->counts[kind]);
    g_string_append_c(out, '\n');
}

/* The emulator is safe to run here: it checks every access, and gives up on an endless loop. */
static void add_counts(GString *out, const Problem *problem, const Candidate *candidate,
                       const Target *target) {
    g_autoptr(GError) failure = NULL;
    g_auto(Cost) cost = {0};
    Kernel kernel;
    if (kernel_load(&kernel, problem, candidate, target, &failure) &&
        kernel_measure(&kernel, false, &cost, &failure))
        add_instructions(out, cost.instructions);
    else
        g_string_append_printf(out, "executed     not counted: %s\n", failure->message);
    if (kernel.doubt)
        g_string_append_printf(out, "estimated    %s\n", kernel.doubt);
    for (size_t i = 0; i < strings_count(kernel.warnings); i++)
        g_string_append_printf(out, "warning      %s\n", kernel.warnings[i]);
    kernel_unload(&kernel, NULL);
}

/* The module without its other kernels. */
static char *own_ptx(const char *ptx, const char *entry) {
    g_autofree char *name = g_regex_escape_string(entry, -1);
    g_autofree char *pattern = g_strdup_printf(
        "^\\s*// \\.globl.*\n|^(?:\\.visible )?\\.entry (?!%s\\b)[^;{]*\\{(?s:.*?)\n\n\\}\n", name);
    g_auto(GStrv) kept = g_regex_split_simple(pattern, ptx, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    return g_strstrip(g_strjoinv("", kept));
}

static void add_fusions(GString *out, const char *ptx, const char *entry) {
    g_autoptr(Program) program = program_new(ptx, entry, NULL, NULL);
    if (!program)
        return;
    const GArray *fusions = program_fusions(program);
    for (guint i = 0; i < fusions->len; i++)
        g_string_append_printf(out, "%sline %u into %u%s", i > 0 ? ", " : "ptxas fuses  ",
                               g_array_index(fusions, Fused, i).product,
                               g_array_index(fusions, Fused, i).sum,
                               i + 1 < fusions->len ? "" : "\n");
}

static bool add_machine_code(GString *out, const Kernel *kernel, const char *arch, GError **error) {
    g_autofree char *tool = g_find_program_in_path("cuobjdump");
    g_auto(CudaCode) code = {0};
    if (tool && !cuda_compile(kernel->problem, kernel->candidate, arch, CODE_CUBIN, &code, error))
        return false;
    if (!code.cubin) {
        g_string_append_printf(out, "\nMachine code: %s.\n",
                               tool ? "the driver makes it from the PTX"
                                    : "put cuobjdump and nvdisasm on the PATH to see it");
        return true;
    }
    g_autofree char *path = g_strconcat(code.entry, ".cubin", NULL);
    g_autofree char *listing = NULL;
    const char *const command[] = {tool, "--dump-sass", "--function", kernel->signature.entry,
                                   path, NULL};
    if (!process_run(command, NULL, &listing, error))
        return false;
    /* The encodings are left out. */
    g_auto(GStrv) kept = g_regex_split_simple("\\s*/\\* 0x[0-9a-f]+ \\*/", listing, G_REGEX_RAW, 0);
    g_autofree char *text = g_strjoinv("", kept);
    g_string_append_printf(out, "\nMachine code:\n%s\n", g_strstrip(text));
    return true;
}

static bool add_code(GString *out, Kernel *kernel, const Target *target, GError **error) {
    g_auto(CudaCode) code = {0};
    g_auto(Module) module = {0};
    if (!kernel_compile(kernel, target, &code, error) ||
        !module_read(&module, cuda_code_ptx(&code), error))
        return false;
    const char *entry = kernel->signature.entry;
    if (code.compiler)
        g_string_append_printf(out, "compiler     %s, for %s\n", code.compiler, target->arch);
    else
        g_string_append_printf(out, "compiler     none, for sm_%d\n", module.arch);
    g_auto(Census) census = module_census(&module, entry);
    add_mnemonics(out, "approximate", &census, "\\.(approx|full)\\b");
    add_mnemonics(out, "flushing", &census, "\\.ftz\\b");
    add_counts(out, kernel->problem, kernel->candidate, target);
    g_autofree char *ptx = own_ptx(cuda_code_ptx(&code), entry);
    add_fusions(out, ptx, entry);
    g_string_append_printf(out, "\nPTX:\n%s\n", ptx);
    return add_machine_code(out, kernel, target->arch, error);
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
