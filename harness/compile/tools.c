#include "harness/compile/tools.h"

#include "base/process.h"
#include "base/strings.h"
#include "harness/compile/toolkit.h"

#include <glob.h>

#define HOW_TO_GET                                                                                 \
    "install the CUDA Toolkit's, or run `make` in ulpscope's source or tarball, which downloads "  \
    "it"

static void add_matches(GStrv *paths, const char *pattern) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found) == 0)
        strings_add_all(paths, found.gl_pathv);
    globfree(&found);
}

/* Set-up leaves a wheel's own folders as they are. */
static void add_downloaded(GStrv *paths, const char *root, const char *name) {
    g_autofree char *pattern = g_strdup_printf("%s/.tools/%s/nvidia/*/bin/%s", root, name, name);
    add_matches(paths, pattern);
}

/* Some of them may not exist. */
static GStrv places_of(const char *name) {
    GStrv paths = g_new0(char *, 1);
    const Toolkit *toolkit = toolkit_open(NULL);
    if (toolkit) {
        g_autofree char *relative = g_strconcat("../bin/", name, NULL);
        strings_take(&paths, g_canonicalize_filename(relative, toolkit->include));
    }
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", 0);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(**folder ? *folder : ".", name, NULL);
        strings_take(&paths, g_canonicalize_filename(path, NULL));
    }
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (self) {
        g_autofree char *prefix = g_canonicalize_filename("../..", self);
        strings_take(&paths, g_build_filename(prefix, "lib/ulpscope/bin", name, NULL));
        add_downloaded(&paths, prefix, name);
    }
    add_downloaded(&paths, SOURCE_ROOT, name);
    return paths;
}

/* NULL if it does not run. */
static char *version_of(const char *path) {
    g_autofree char *printed = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ||
        !process_run((const char *const[]){path, "--version", NULL}, NULL, &printed, NULL))
        return NULL;
    g_auto(GStrv) parts = g_regex_split_simple(", V(\\d+\\.\\d+\\.\\d+)", printed, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? g_strdup(parts[1]) : NULL;
}

static void consider(CudaTool *best, const char *path) {
    g_autofree char *version = version_of(path);
    if (!version || (best->path && strverscmp(version, best->version) <= 0))
        return;
    g_free(best->path);
    g_free(best->version);
    *best = (CudaTool){g_strdup(path), g_steal_pointer(&version)};
}

const CudaTool *tool_nvdisasm(GError **error) {
    static CudaTool nvdisasm;
    if (nvdisasm.path)
        return &nvdisasm;
    const char *chosen = g_getenv("ULPSCOPE_NVDISASM");
    if (chosen && *chosen) {
        g_autofree char *path = g_canonicalize_filename(chosen, NULL);
        consider(&nvdisasm, path);
        if (!nvdisasm.path)
            error_set(error, "ULPSCOPE_NVDISASM is %s, which is not a working nvdisasm", chosen);
    } else {
        g_auto(GStrv) paths = places_of("nvdisasm");
        for (char **path = paths; *path; path++)
            consider(&nvdisasm, *path);
        if (!nvdisasm.path)
            error_set(error, "the emulator needs nvdisasm to read machine code; " HOW_TO_GET);
    }
    return nvdisasm.path ? &nvdisasm : NULL;
}

const CudaTool *tool_ptxas(GError **error) {
    static CudaTool ptxas;
    if (ptxas.path)
        return &ptxas;
    g_auto(GStrv) paths = places_of("ptxas");
    for (char **path = paths; *path && !ptxas.path; path++)
        consider(&ptxas, *path);
    if (!ptxas.path)
        error_set(error, "a .ptx file needs ptxas to assemble it; " HOW_TO_GET);
    return ptxas.path ? &ptxas : NULL;
}
