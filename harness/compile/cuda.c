#include "harness/compile/cuda.h"

#include "base/input.h"
#include "harness/catalog/settings.h"
#include "harness/compile/activity.h"
#include "harness/compile/cache.h"
#include "harness/compile/external.h"
#include "harness/compile/nvrtc.h"
#include "harness/compile/source.h"
#include "harness/emulator/ptx.h"

static GStrv nvcc_command(const char *nvcc, const CudaRequest *request, const char *goal) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *arch = g_strconcat("--gpu-architecture=", request->arch.name, NULL);
    g_auto(GStrv) words = g_strsplit(goal, " ", 0);
    g_strv_builder_add_many(builder, nvcc, arch, "--disable-warnings", NULL);
    g_strv_builder_addv(builder, (const char **)request->flags);
    g_strv_builder_addv(builder, (const char **)words);
    return g_strv_builder_end(builder);
}

static char *nvcc_compile(const char *nvcc, const CudaRequest *request, GError **error) {
    g_autofree char *identity = toolkit_identity();
    g_auto(GStrv) preprocess = nvcc_command(nvcc, request, "-E op.cu");
    g_auto(GStrv) list_commands = nvcc_command(nvcc, request, "--dryrun -cubin op.cu");
    g_auto(GStrv) to_ptx = nvcc_command(nvcc, request, "-ptx -o op.ptx op.cu");
    g_auto(GStrv) to_cubin = nvcc_command(nvcc, request, "-cubin -o op.cubin op.ptx");
    External external = {identity,
                         request->source,
                         "op.cu",
                         request->folders,
                         {preprocess, list_commands},
                         {{".ptx", to_ptx}, {request->for_gpu ? ".cubin" : NULL, to_cubin}}};
    return external_compile(&external, error);
}

/* CUDA 12 made C++17 the default. Older toolkits are given it too, unless the user has chosen. */
static GStrv flags_with_dialect(const Op *op, const Variant *variant, bool for_nvcc,
                                GError **error) {
    const Toolkit *toolkit = toolkit_open(NULL);
    g_auto(GStrv) flags = op_flags(op, variant);
    if (toolkit->major >= 12)
        return g_steal_pointer(&flags);
    g_autofree char *typed = g_strjoinv(" ", flags);
    g_autofree char *all =
        g_strjoin(" ", typed, for_nvcc ? g_getenv("NVCC_PREPEND_FLAGS") : NULL, NULL);
    if (g_regex_match_simple("(^|\\s)--?std[= ]c\\+\\+2", all, G_REGEX_RAW, 0)) {
        error_set(error,
                  "CUDA %d.%d has no C++20; use -std=c++17, or set CUDA_HOME to CUDA 12 or later",
                  toolkit->major, toolkit->minor);
        return NULL;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* nvcc takes the last, so this yields to NVCC_APPEND_FLAGS and to a file of options. */
    if (!g_regex_match_simple("(^|\\s)--?std\\b", all, G_REGEX_RAW, 0))
        g_strv_builder_add(builder, "--std=c++17");
    g_strv_builder_addv(builder, (const char **)flags);
    return g_strv_builder_end(builder);
}

static char *compile(const char *nvcc, const CudaRequest *request, GError **error) {
    activity_report(nvcc ? "nvcc" : "NVRTC");
    char *entry = nvcc ? nvcc_compile(nvcc, request, error) : nvrtc_compile(request, error);
    activity_report(NULL);
    return entry;
}

/* Older toolkits declare a 16-bit function only where the hardware has it, and since sm_90 it has
 * all. So if a catalog op compiles for that, the failure only means that it has no such variant. */
static void excuse_old_arch(const char *nvcc, CudaRequest request, GError **error) {
    Arch old = request.arch;
    request.arch = arch_parse("sm_90");
    request.for_gpu = false;
    g_autofree char *entry =
        old.capability < request.arch.capability ? compile(nvcc, &request, NULL) : NULL;
    if (!entry)
        return;
    const Toolkit *toolkit = toolkit_open(NULL);
    g_clear_error(error);
    g_set_error(error, ERROR_DOMAIN, ERROR_INAPPLICABLE,
                "CUDA %d.%d lacks its 16-bit functions on %s", toolkit->major, toolkit->minor,
                old.name);
}

bool cuda_compile(const Op *op, const Variant *variant, const char *arch, CodeKind kind,
                  CudaCode *code, GError **error) {
    const char *path = g_str_equal(op_source_key(op, variant), "source")
                           ? json_string_value(settings_get(op->stanza, "source"))
                           : NULL;
    bool for_gpu = kind != CODE_PTX;
    *code = (CudaCode){0};
    if (path && g_str_has_suffix(path, ".ptx")) {
        char *text = input_read(path, PTX_MAX_BYTES >> 20, error);
        code->ptx = text ? g_bytes_new_take(text, strlen(text) + 1) : NULL;
        return text != NULL;
    }
    if (!toolkit_check_arch(arch, error))
        return false;
    g_autofree char *source = source_generate(op, variant, kind == CODE_TIMED);
    bool reads_files = path || settings_get(op->stanza, "include");
    const char *nvcc = reads_files ? toolkit_open(NULL)->nvcc : NULL;
    g_auto(GStrv) flags = flags_with_dialect(op, variant, nvcc != NULL, error);
    if (!flags)
        return false;
    CudaRequest request = {source,  arch_parse(arch), flags, settings_get(op->stanza, "folders"),
                           for_gpu, reads_files};
    const char *entry = code->entry = compile(nvcc, &request, error);
    code->compiler = nvcc ? "nvcc" : "nvrtc";
    if (!entry && json_flag(op->stanza, "built_in") && op_is_native(op, variant))
        excuse_old_arch(nvcc, request, error);
    return entry && (cuda_code_read(code, entry, for_gpu) ||
                     fail(error, "the cache entry %s vanished while it was in use", entry));
}

bool cuda_code_read(CudaCode *code, const char *entry, bool for_gpu) {
    code->ptx = cache_read(entry, ".ptx");
    code->cubin = for_gpu ? cache_read(entry, ".cubin") : NULL;
    return code->ptx && (code->cubin || !for_gpu);
}

void cuda_code_clear(CudaCode *code) {
    g_clear_pointer(&code->entry, g_free);
    g_clear_pointer(&code->ptx, g_bytes_unref);
    g_clear_pointer(&code->cubin, g_bytes_unref);
}
