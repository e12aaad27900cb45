#include "harness/compile/nvrtc.h"

#include "base/embedded.h"
#include "base/strings.h"
#include "harness/compile/cache.h"
#include "harness/compile/code.h"

static GBytes *extract(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                       nvrtcResult (*get)(nvrtcProgram, char *), GError **error) {
    size_t size = 0;
    if (!nvrtc_check(get_size(program, &size), error))
        return NULL;
    g_autofree char *data = g_malloc0(size + 1);
    return nvrtc_check(get(program, data), error) ? g_bytes_new_take(g_steal_pointer(&data), size)
                                                  : NULL;
}

static bool compile(nvrtcProgram program, GStrv options, CudaCode *code, GError **error) {
    nvrtcResult result = nvrtc.nvrtcCompileProgram(program, (int)g_strv_length(options),
                                                   (const char *const *)options);
    if (result != NVRTC_SUCCESS) {
        g_autoptr(GBytes) log =
            extract(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, error);
        return log && fail(error, "%s:\n%s", nvrtc.nvrtcGetErrorString(result),
                           g_strchomp((char *)g_bytes_get_data(log, NULL)));
    }
    code->ptx = extract(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, error);
    if (code->ptx)
        code->cubin = extract(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, error);
    if (!code->cubin)
        return false;
    return g_bytes_get_size(code->cubin) > 0 ||
           fail(error, "NVRTC makes no machine code with these flags; leave out -dlto");
}

/* The headers that kernels/standard.h stands in for. */
static const char *const standard_headers[] = {
    "math.h",   "cmath",   "stdint.h", "cstdint", "float.h", "cfloat",
    "limits.h", "climits", "stddef.h", "cstddef", "stdio.h", "cstdio",
    "stdlib.h", "cstdlib", "assert.h", "cassert", "cuda.h",  "cuda_runtime.h"};

static void add_include_path(GStrvBuilder *builder, const char *folder) {
    g_autofree char *option = g_strconcat("--include-path=", folder, NULL);
    g_strv_builder_add(builder, option);
}

static GStrv options_for(const CudaRequest *request) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *target = g_strconcat("--gpu-architecture=", request->arch.name, NULL);
    g_strv_builder_add(builder, target);
    /* From 12.9 NVRTC has a cache of its own, for which it starts the driver. */
    if (toolkit_version() >= 1209)
        g_strv_builder_add(builder, "--no-cache");
    g_strv_builder_add(builder, "--disable-warnings");
    if (request->reads_files)
        g_strv_builder_add(builder, "--device-as-default-execution-space");
    for (size_t i = 0; i < strings_count(request->folders); i++)
        add_include_path(builder, request->folders[i]);
    add_include_path(builder, toolkit_open(NULL)->include);
    /* nvcc takes `-std c++17`, but NVRTC only `-std=c++17`. */
    for (char **flag = request->flags; *flag; flag++) {
        bool has_value = flag[1] && *flag[1] != '-';
        g_autofree char *option = g_strjoin("=", flag[0], has_value ? flag[1] : NULL, NULL);
        g_strv_builder_add(builder, option);
        flag += has_value;
    }
    return g_strv_builder_end(builder);
}

bool nvrtc_may_read_files(const CudaRequest *request) {
    g_autofree char *flags = strings_join(request->flags, " ");
    return request->reads_files || strings_count(request->folders) > 0 ||
           g_regex_match_simple("/|pch", flags, G_REGEX_RAW, 0) ||
           g_regex_match_simple("#\\s*include\\b(?! <cuda_(fp|bf)16\\.h>)|__has_include",
                                request->source, G_REGEX_RAW, 0);
}

char *nvrtc_compile(const CudaRequest *request, GError **error) {
    g_auto(GStrv) options = options_for(request);
    g_autofree char *source =
        g_strconcat(embedded_text("kernels/standard.h"), request->source, NULL);
    g_autofree char *identity = toolkit_identity();
    g_autofree char *entry = cache_entry(identity, (const char *const *)options, source, error);
    if (!entry)
        return NULL;
    g_auto(CudaCode) code = {0};
    bool from_files = nvrtc_may_read_files(request);
    if (!from_files && cuda_code_read(&code, entry))
        return g_steal_pointer(&entry);
    cuda_code_clear(&code);

    const char *empty[G_N_ELEMENTS(standard_headers)];
    for (size_t i = 0; i < G_N_ELEMENTS(empty); i++)
        empty[i] = "";
    nvrtcProgram program = NULL;
    if (!nvrtc_check(nvrtc.nvrtcCreateProgram(&program, source, "prelude", G_N_ELEMENTS(empty),
                                              empty, standard_headers),
                     error))
        return NULL;
    bool compiled = compile(program, options, &code, error);
    /* NVRTC does not say which files it read, so code from files is compiled each time, and kept
     * under the name of what came out. */
    if (compiled && from_files) {
        g_free(entry);
        entry = cache_entry(identity, (const char *const *)options,
                            g_bytes_get_data(code.ptx, NULL), error);
    }
    bool kept = nvrtc_check(nvrtc.nvrtcDestroyProgram(&program), compiled ? error : NULL) &&
                compiled && entry && cache_write(entry, ".ptx", code.ptx, error) &&
                cache_write(entry, ".cubin", code.cubin, error);
    return kept ? g_steal_pointer(&entry) : NULL;
}
