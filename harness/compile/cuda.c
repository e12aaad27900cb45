#include "harness/compile/cuda.h"

#include "base/input.h"
#include "harness/catalog/settings.h"
#include "harness/compile/cache.h"
#include "harness/compile/external.h"
#include "harness/compile/nvrtc.h"
#include "harness/compile/source.h"
#include "harness/emulator/ptx.h"

static GStrv nvcc_command(const char *nvcc, const CudaRequest *request, bool cubin) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *arch = g_strconcat("--gpu-architecture=", request->arch, NULL);
    g_strv_builder_add_many(builder, nvcc, arch, "--disable-warnings", NULL);
    g_strv_builder_addv(builder, (const char **)request->flags);
    if (cubin)
        g_strv_builder_add_many(builder, "-cubin", "-o", "op.cubin", "op.ptx", NULL);
    else
        g_strv_builder_add_many(builder, "-ptx", "-MD", "-MF", "op.d", "-o", "op.ptx", "op.cu",
                                NULL);
    return g_strv_builder_end(builder);
}

static char *nvcc_compile(const char *nvcc, const CudaRequest *request, GError **error) {
    g_autofree char *identity = toolkit_identity();
    g_auto(GStrv) to_ptx = nvcc_command(nvcc, request, false);
    g_auto(GStrv) to_cubin = nvcc_command(nvcc, request, true);
    External external = {identity,
                         request->source,
                         "op.cu",
                         request->folders,
                         {{".ptx", to_ptx}, {request->for_gpu ? ".cubin" : NULL, to_cubin}}};
    return external_compile(&external, error);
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
    g_auto(GStrv) flags = op_flags(op, variant);
    CudaRequest request = {source,  arch,
                           flags,   settings_get(op->stanza, "folders"),
                           for_gpu, path || settings_get(op->stanza, "include")};
    const char *nvcc = request.reads_files ? toolkit_open(NULL)->nvcc : NULL;
    const char *entry = code->entry =
        nvcc ? nvcc_compile(nvcc, &request, error) : nvrtc_compile(&request, error);
    code->compiler = nvcc ? "nvcc" : "nvrtc";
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
