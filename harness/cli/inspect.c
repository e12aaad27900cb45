#include "base/output.h"
#include "base/process.h"
#include "harness/backends/backend.h"
#include "harness/cli/agenda.h"
#include "harness/cli/commands.h"
#include "harness/emulator/emulator.h"
#include "harness/worker/measure.h"

static const char examples[] = "Examples:\n"
                               "  ulpscope inspect sigmoid --variant fast-math\n"
                               "  ulpscope inspect --cuda '0.1 * x' --math 'x / 10'\n";

static void add_mnemonics(GString *out, const char *label, json_t *census, const char *pattern) {
    g_string_append_printf(out, "%-13s", label);
    size_t start = out->len;
    const char *mnemonic;
    json_t *count;
    json_object_foreach(census, mnemonic, count) {
        if (g_regex_match_simple(pattern, mnemonic, 0, 0))
            g_string_append_printf(out, "%s%.0f %s", out->len > start ? ", " : "",
                                   json_number_value(count), mnemonic);
    }
    g_string_append(out, out->len > start ? "\n" : "none\n");
}

/* The emulator is safe to run here: it checks every access, and gives up on an endless loop. */
static void add_counts(GString *out, const Op *op, const Variant *variant, const char *arch) {
    g_autoptr(GError) problem = NULL;
    g_autoptr(json_t) row = json_object();
    Kernel kernel;
    bool counted = kernel_load(&kernel, op, variant, &(Target){.arch = arch}, &problem) &&
                   kernel_measure(&kernel, false, row, &problem);
    json_t *counts = json_member(row, "instructions");
    if (counted)
        g_string_append_printf(out, "executed     %.4g PTX instructions for each typical element",
                               json_number(counts, "total"));
    else
        g_string_append_printf(out, "executed     not counted: %s", problem->message);
    const char *kind;
    json_t *count;
    json_object_foreach(counts, kind, count) {
        if (json_number_value(count) > 0 && !g_str_equal(kind, "total"))
            g_string_append_printf(out, "; %s %.4g", kind, json_number_value(count));
    }
    g_string_append_c(out, '\n');
    if (kernel.doubt)
        g_string_append_printf(out, "estimated    %s\n", kernel.doubt);
    for (size_t i = 0; i < json_array_size(kernel.warnings); i++)
        g_string_append_printf(out, "warning      %s\n",
                               json_string_value(json_array_get(kernel.warnings, i)));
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
    g_autoptr(Program) program = program_new(ptx, entry, NULL);
    const GArray *fusions = program ? program_fusions(program) : NULL;
    for (guint i = 0; fusions && i < fusions->len; i++)
        g_string_append_printf(out, "%sline %u into %u%s", i > 0 ? ", " : "ptxas fuses  ",
                               g_array_index(fusions, Fused, i).product,
                               g_array_index(fusions, Fused, i).sum,
                               i + 1 < fusions->len ? "" : "\n");
}

static bool add_machine_code(GString *out, const Op *op, const Variant *variant, const char *arch,
                             const char *entry, GError **error) {
    g_autofree char *tool = g_find_program_in_path("cuobjdump");
    g_auto(CudaCode) code = {0};
    if (tool && !cuda_compile(op, variant, arch, CODE_CUBIN, &code, error))
        return false;
    if (!code.cubin) {
        g_string_append_printf(out, "\nMachine code: %s.\n",
                               tool ? "the driver makes it from the PTX"
                                    : "put cuobjdump and nvdisasm on the PATH to see it");
        return true;
    }
    g_autofree char *path = g_strconcat(code.entry, ".cubin", NULL);
    g_autofree char *listing = NULL;
    if (!process_run((const char *const[]){tool, "--dump-sass", "--function", entry, path, NULL},
                     NULL, &listing, error))
        return false;
    /* The encodings are left out. */
    g_auto(GStrv) kept = g_regex_split_simple("\\s*/\\* 0x[0-9a-f]+ \\*/", listing, G_REGEX_RAW, 0);
    g_autofree char *text = g_strjoinv("", kept);
    g_string_append_printf(out, "\nMachine code:\n%s\n", g_strstrip(text));
    return true;
}

static bool add_cuda(GString *out, const Op *op, const Variant *variant, const char *arch,
                     GError **error) {
    Kernel kernel = {.op = op, .variant = variant, .warnings = json_array()};
    g_auto(CudaCode) code = {0};
    g_auto(Module) module = {0};
    bool compiled = kernel_compile(&kernel, &(Target){.arch = arch}, &code, error) &&
                    module_read(&module, g_bytes_get_data(code.ptx, NULL), error);
    if (compiled) {
        g_autoptr(json_t) census = module_census(&module, kernel.signature.entry);
        if (code.compiler)
            g_string_append_printf(out, "compiler     %s, for %s\n", code.compiler, arch);
        else
            g_string_append_printf(out, "compiler     none, for sm_%d\n", module.arch);
        add_mnemonics(out, "approximate", census, "\\.(approx|full)\\b");
        add_mnemonics(out, "flushing", census, "\\.ftz\\b");
        add_counts(out, op, variant, arch);
        g_autofree char *ptx = own_ptx(g_bytes_get_data(code.ptx, NULL), kernel.signature.entry);
        add_fusions(out, ptx, kernel.signature.entry);
        g_string_append_printf(out, "\nPTX:\n%s\n", ptx);
        compiled = add_machine_code(out, op, variant, arch, kernel.signature.entry, error);
    }
    return kernel_unload(&kernel, error) && compiled;
}

static bool add_variant(GString *out, const Op *op, const Variant *variant, const char *arch,
                        GError **error) {
    size_t steps = json_array_size(json_object_get(op->stanza, "steps"));
    for (size_t i = 0; i < steps; i++) {
        g_autoptr(Op) step = op_new_step(op, i, error);
        if (!step || !add_variant(out, step, variant, arch, error))
            return false;
    }
    if (steps > 0)
        return true;
    g_autoptr(GError) lack = NULL;
    g_string_append_printf(out, "%s== %s, %s, %s\n", out->len > 0 ? "\n" : "", op->name,
                           op->format->name, variant->name);
    if (!op_has_variant(op, variant, &lack)) {
        g_string_append_printf(out, "skipped      %s\n", lack->message);
        return true;
    }
    g_auto(GStrv) flags = op_flags_as_typed(op, variant);
    g_autofree char *joined = g_strjoinv(" ", flags);
    g_string_append_printf(out, "source       %s\nflags        %s\n",
                           json_text(op->stanza, op_source_key(op, variant)),
                           *joined ? joined : "the compiler's defaults");
    return variant->on_host || add_cuda(out, op, variant, arch, error);
}

bool command_inspect(char **arguments, GError **error) {
    g_auto(Selection) selection = {.default_variants = "precise,intrinsic,fast-math"};
    g_auto(GStrv) names = selection_parse(
        &selection, arguments, (const GOptionEntry[]){G_OPTION_ENTRY_NULL},
        "Shows what the compiler makes of an op: flags, approximate and flushing instructions,\n"
        "counts, the PTX, and the machine code if cuobjdump is on the PATH.",
        examples, error);
    g_auto(Agenda) agenda = {0};
    if (!names || !agenda_init(&selection, names, &agenda, error) ||
        !job_install_profile(json_array_get(agenda.jobs, 0), error))
        return false;
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(agenda.jobs); i++) {
        const json_t *job = json_array_get(agenda.jobs, i);
        const json_t *chosen = json_object_get(job, "variants");
        g_autoptr(Op) op = job_op(job, error);
        for (size_t j = 0; j < json_array_size(chosen); j++) {
            const Variant *variant =
                variant_find(json_string_value(json_array_get(chosen, j)), NULL);
            if (!op || !add_variant(out, op, variant, json_text(job, "arch"), error)) {
                g_prefix_error(error, "%s: ", variant->name);
                return false;
            }
        }
    }
    return output_write("-", out->str, error);
}
