#include "harness/compile/nvrtc.h"

#include "base/embedded.h"
#include "base/library.h"
#include "harness/compile/cache.h"

#include <dlfcn.h>
#include <glob.h>
#include <nvrtc.h>

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) X(nvrtcGetPTX) \
    X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
// clang-format on

static struct { NVRTC_FUNCTIONS(LIBRARY_MEMBER) } nvrtc;

static Toolkit toolkit;

static bool check(nvrtcResult result, GError **error) {
    return result == NVRTC_SUCCESS || fail(error, "NVRTC: %s", nvrtc.nvrtcGetErrorString(result));
}

/* Opens the first file in the toolkit that matches a pattern. */
static void *open_in(const char *root, const char *name) {
    g_autofree char *pattern = g_strdup_printf("%s/{lib64,lib}/%s", root, name);
    glob_t found;
    void *library = NULL;
    if (glob(pattern, GLOB_BRACE, NULL, &found) == 0)
        library = dlopen(found.gl_pathv[0], RTLD_LAZY);
    globfree(&found);
    return library;
}

static void *open_toolkit_at(const char *root) {
    void *library = root ? open_in(root, "libnvrtc.so*") : NULL;
    /* NVRTC opens this by its bare name, which finds it only if it is loaded or on the path. */
    if (library)
        open_in(root, "libnvrtc-builtins.so*");
    return library;
}

static void *find_library(GError **error) {
    const char *home = g_getenv("CUDA_HOME");
    if (home && *home) {
        void *library = open_toolkit_at(home);
        if (!library)
            error_set(error, "CUDA_HOME is %s, which has no usable libnvrtc.so in lib64 or lib",
                      home);
        return library;
    }
    g_autofree char *nvcc = g_find_program_in_path("nvcc");
    g_autofree char *real_nvcc = nvcc ? realpath(nvcc, NULL) : NULL;
    g_autofree char *beside_nvcc = real_nvcc ? g_canonicalize_filename("../..", real_nvcc) : NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *installed =
        self ? g_canonicalize_filename("../../lib/ulpscope/toolkit", self) : NULL;
    g_autofree char *unpacked = self ? g_canonicalize_filename("../../.toolkit", self) : NULL;
    const char *roots[] = {beside_nvcc, "/usr/local/cuda", installed, unpacked, BUILD_CUDA_ROOT};
    const char *names[] = {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"};
    void *library = NULL;
    for (size_t i = 0; !library && i < G_N_ELEMENTS(roots); i++)
        library = open_toolkit_at(roots[i]);
    for (size_t i = 0; !library && i < G_N_ELEMENTS(names); i++)
        library = dlopen(names[i], RTLD_LAZY);
    if (!library)
        error_set(error,
                  "no CUDA Toolkit with NVRTC was found; set CUDA_HOME to one, or run `make` "
                  "in ulpscope's source or tarball, which downloads NVRTC");
    return library;
}

const Toolkit *toolkit_open(GError **error) {
    if (toolkit.library)
        return &toolkit;
#define SYMBOL(function) LIBRARY_SYMBOL(nvrtc, function)
    const LibrarySymbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL)};
    void *library = find_library(error);
    if (!library || !library_bind(library, symbols, G_N_ELEMENTS(symbols), error) ||
        !check(nvrtc.nvrtcVersion(&toolkit.major, &toolkit.minor), error))
        return NULL;
    Dl_info where = {.dli_fname = "libnvrtc.so"};
    dladdr((void *)nvrtc.nvrtcVersion, &where);
    toolkit.library = g_strdup(where.dli_fname);
    /* The library is in ROOT/lib, or in Debian's /usr/lib/TRIPLET. */
    toolkit.include = g_canonicalize_filename(g_str_has_prefix(toolkit.library, "/usr/lib/") ||
                                                      g_str_has_prefix(toolkit.library, "/lib/")
                                                  ? "/usr/include"
                                                  : "../../include",
                                              toolkit.library);
    g_autofree char *nvcc = g_canonicalize_filename("../bin/nvcc", toolkit.include);
    toolkit.nvcc = g_find_program_in_path(nvcc);
    return &toolkit;
}

static int toolkit_version(void) {
    return toolkit.major * 100 + toolkit.minor;
}

/* What to do about an architecture that the toolkit lacks. CUDA 13 starts at sm_75, and 12 at
 * sm_50. */
static const char *remedy(Arch arch, int oldest) {
    if (arch_suffix_since(arch) == INT_MAX || arch.capability < 35)
        return "";
    if (arch.capability >= oldest)
        return "\nSet CUDA_HOME to a toolkit that knows it, which is most likely a newer one.";
    return arch.capability >= 50 ? "\nSet CUDA_HOME to a CUDA 12 toolkit. `scripts/setup "
                                   "--download 12`, in ulpscope's "
                                   "source or tarball, fetches one and prints its folder."
                                 : "\nSet CUDA_HOME to a CUDA 11 toolkit. `scripts/setup "
                                   "--download 11`, in ulpscope's "
                                   "source or tarball, fetches one and prints its folder.";
}

bool toolkit_check_arch(const char *text, GError **error) {
    int count = 0;
    if (!toolkit_open(error) || !check(nvrtc.nvrtcGetNumSupportedArchs(&count), error))
        return false;
    g_autofree int *supported = g_new(int, (size_t)count);
    if (!check(nvrtc.nvrtcGetSupportedArchs(supported), error))
        return false;
    Arch arch = arch_parse(text);
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        for (const char *const *suffix = (const char *const[]){"", "a", "f", NULL}; *suffix;
             suffix++) {
            g_autofree char *name = g_strdup_printf("sm_%d%s", supported[i], *suffix);
            if (arch_suffix_since(arch_parse(name)) > toolkit_version())
                continue;
            if (g_str_equal(arch.name, name))
                return true;
            g_string_append_printf(known, " %s", name);
        }
    }
    return fail(error, "CUDA %d.%d cannot compile for '%s'; it knows:%s%s", toolkit.major,
                toolkit.minor, text, known->str, remedy(arch, supported[0]));
}

static GBytes *extract(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                       nvrtcResult (*get)(nvrtcProgram, char *), GError **error) {
    size_t size = 0;
    if (!check(get_size(program, &size), error))
        return NULL;
    g_autofree char *data = g_malloc0(size + 1);
    return check(get(program, data), error) ? g_bytes_new_take(g_steal_pointer(&data), size) : NULL;
}

static bool compile(nvrtcProgram program, GStrv options, bool for_gpu, CudaCode *code,
                    GError **error) {
    nvrtcResult result = nvrtc.nvrtcCompileProgram(program, (int)g_strv_length(options),
                                                   (const char *const *)options);
    if (result != NVRTC_SUCCESS) {
        g_autoptr(GBytes) log =
            extract(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, error);
        return log && fail(error, "%s:\n%s", nvrtc.nvrtcGetErrorString(result),
                           g_strchomp((char *)g_bytes_get_data(log, NULL)));
    }
    code->ptx = extract(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, error);
    if (code->ptx && for_gpu)
        code->cubin = extract(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, error);
    return code->ptx && (code->cubin || !for_gpu);
}

/* NVRTC's version leaves out the patch level, and its headers can be updated without it. */
char *toolkit_identity(void) {
    static const char *const headers[] = {"cuda_fp16.h", "cuda_fp16.hpp", "cuda_bf16.h",
                                          "cuda_bf16.hpp"};
    GString *identity = g_string_new(toolkit.library);
    cache_stamp(identity, toolkit.library);
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        g_autofree char *path = g_build_filename(toolkit.include, headers[i], NULL);
        cache_stamp(identity, path);
    }
    return g_string_free(identity, FALSE);
}

/* The headers that kernels/standard.h stands in for. */
static const char *const standard_headers[] = {
    "math.h",   "cmath",   "stdint.h", "cstdint", "float.h", "cfloat",
    "limits.h", "climits", "stddef.h", "cstddef", "stdio.h", "cstdio",
    "stdlib.h", "cstdlib", "assert.h", "cassert", "cuda.h",  "cuda_runtime.h"};

static GStrv options_for(const CudaRequest *request) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *target =
        g_strdup_printf("--gpu-architecture=%s%s", request->for_gpu ? "sm" : "compute",
                        request->arch.name + strlen("sm"));
    g_strv_builder_add(builder, target);
    /* From 12.9 NVRTC has a cache of its own, for which it starts the driver. */
    if (toolkit_version() >= 1209)
        g_strv_builder_add(builder, "--no-cache");
    g_strv_builder_add(builder, "--disable-warnings");
    if (request->reads_files)
        g_strv_builder_add(builder, "--device-as-default-execution-space");
    size_t count = json_array_size(request->folders);
    for (size_t i = 0; i <= count; i++) {
        g_autofree char *include = g_strconcat(
            "--include-path=",
            i < count ? json_string_value(json_array_get(request->folders, i)) : toolkit.include,
            NULL);
        g_strv_builder_add(builder, include);
    }
    /* nvcc takes `-std c++17`, but NVRTC only `-std=c++17`. */
    for (char **flag = request->flags; *flag; flag++) {
        bool has_value = flag[1] && *flag[1] != '-';
        g_autofree char *option = g_strjoin("=", flag[0], has_value ? flag[1] : NULL, NULL);
        g_strv_builder_add(builder, option);
        flag += has_value;
    }
    return g_strv_builder_end(builder);
}

/* Whether NVRTC may read a file other than the headers in toolkit_identity. */
static bool may_read_files(const CudaRequest *request) {
    g_autofree char *flags = g_strjoinv(" ", request->flags);
    return request->reads_files || json_array_size(request->folders) > 0 ||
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
    bool from_files = may_read_files(request);
    if (!from_files && cuda_code_read(&code, entry, request->for_gpu))
        return g_steal_pointer(&entry);
    cuda_code_clear(&code);

    const char *empty[G_N_ELEMENTS(standard_headers)];
    for (size_t i = 0; i < G_N_ELEMENTS(empty); i++)
        empty[i] = "";
    nvrtcProgram program = NULL;
    if (!check(nvrtc.nvrtcCreateProgram(&program, source, "prelude", G_N_ELEMENTS(empty), empty,
                                        standard_headers),
               error))
        return NULL;
    bool compiled = compile(program, options, request->for_gpu, &code, error);
    /* NVRTC does not say which files it read, so code from files is compiled each time, and kept
     * under the name of what came out. */
    if (compiled && from_files) {
        g_free(entry);
        entry = cache_entry(identity, (const char *const *)options,
                            g_bytes_get_data(code.ptx, NULL), error);
    }
    return check(nvrtc.nvrtcDestroyProgram(&program), compiled ? error : NULL) && compiled &&
                   entry && cache_write(entry, ".ptx", code.ptx, error) &&
                   (!request->for_gpu || cache_write(entry, ".cubin", code.cubin, error))
               ? g_steal_pointer(&entry)
               : NULL;
}
