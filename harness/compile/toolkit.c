#include "harness/compile/toolkit.h"

#include "harness/compile/cache.h"

#include <dlfcn.h>
#include <glob.h>

Nvrtc nvrtc;

static Toolkit toolkit;

bool nvrtc_check(nvrtcResult result, GError **error) {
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
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
        void *library = open_toolkit_at(roots[i]);
        if (library)
            return library;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        void *library = dlopen(names[i], RTLD_LAZY);
        if (library)
            return library;
    }
    error_set(error, "no CUDA Toolkit with NVRTC was found; set CUDA_HOME to one, or run `make` "
                     "in ulpscope's source or tarball, which downloads NVRTC");
    return NULL;
}

const Toolkit *toolkit_open(GError **error) {
    if (toolkit.library)
        return &toolkit;
#define SYMBOL(function) LIBRARY_SYMBOL(nvrtc, function)
    const LibrarySymbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL)};
    void *library = find_library(error);
    if (!library || !library_bind(library, symbols, G_N_ELEMENTS(symbols), error) ||
        !nvrtc_check(nvrtc.nvrtcVersion(&toolkit.major, &toolkit.minor), error))
        return NULL;
    Dl_info where = {.dli_fname = "libnvrtc.so"};
    dladdr((void *)nvrtc.nvrtcVersion, &where);
    toolkit.library = g_strdup(where.dli_fname);
    /* The library is in ROOT/lib, or in Debian's /usr/lib/TRIPLET. */
    bool from_debian = g_str_has_prefix(toolkit.library, "/usr/lib/") ||
                       g_str_has_prefix(toolkit.library, "/lib/");
    toolkit.include =
        g_canonicalize_filename(from_debian ? "/usr/include" : "../../include", toolkit.library);
    g_autofree char *nvcc = g_canonicalize_filename("../bin/nvcc", toolkit.include);
    toolkit.nvcc = g_find_program_in_path(nvcc);
    return &toolkit;
}

int toolkit_version(void) {
    return toolkit.major * 100 + toolkit.minor;
}

/* What to do about an architecture that the toolkit lacks. CUDA 13 starts at sm_75, and 12 at
 * sm_50. */
static const char *remedy(Arch arch, int oldest) {
    if (arch_suffix_since(arch) == INT_MAX || arch.capability < 35)
        return "";
    if (arch.capability >= oldest)
        return "\nSet CUDA_HOME to a toolkit that knows it, which is most likely a newer one.";
    if (arch.capability >= 50)
        return "\nSet CUDA_HOME to a CUDA 12 toolkit. `scripts/setup --download 12`, in ulpscope's "
               "source or tarball, fetches one and prints its folder.";
    return "\nSet CUDA_HOME to a CUDA 11 toolkit. `scripts/setup --download 11`, in ulpscope's "
           "source or tarball, fetches one and prints its folder.";
}

bool toolkit_check_arch(const char *text, GError **error) {
    int count = 0;
    if (!toolkit_open(error) || !nvrtc_check(nvrtc.nvrtcGetNumSupportedArchs(&count), error))
        return false;
    g_autofree int *supported = g_new(int, (size_t)count);
    if (!nvrtc_check(nvrtc.nvrtcGetSupportedArchs(supported), error))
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
