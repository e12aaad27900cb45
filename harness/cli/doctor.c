#include "base/isa.h"
#include "base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/parse.h"
#include "harness/compile/cache.h"
#include "harness/compile/host.h"
#include "harness/compile/nvrtc.h"
#include "harness/compile/tools.h"
#include "harness/run/environment.h"
#include "reports/plots.h"

#include <mpfr.h>

static char *describe_toolkit(GError **error) {
    const Toolkit *toolkit = toolkit_open(error);
    if (!toolkit)
        return NULL;
    return g_strdup_printf("NVRTC %d.%d, %s; %s", toolkit->major, toolkit->minor, toolkit->library,
                           toolkit->nvcc ? toolkit->nvcc
                                         : "no nvcc, so files must hold device code only");
}

static char *describe_tool(const CudaTool *tool) {
    return tool ? g_strdup_printf("%s, %s", tool->version, tool->path) : NULL;
}

static char *describe_nvdisasm(GError **error) {
    return describe_tool(tool_nvdisasm(error));
}

/* Only a .ptx file needs it, so its absence is no problem. */
static char *describe_ptxas([[maybe_unused]] GError **error) {
    g_autoptr(GError) absence = NULL;
    const CudaTool *ptxas = tool_ptxas(&absence);
    return ptxas ? describe_tool(ptxas) : g_strconcat("none: ", absence->message, NULL);
}

static char *describe_gpu(GError **error) {
    g_auto(Gpu) gpu = {0};
    g_autofree char *absence = NULL;
    if (!environment_find_gpu(0, &gpu, &absence, error))
        return NULL;
    if (absence)
        return g_strdup_printf("none, since %s; CUDA variants will run on the emulator", absence);
    if (!environment_check_arch(NULL, &gpu, error))
        return NULL;
    return g_strdup_printf("%s, sm_%d%d", gpu.name, gpu.major, gpu.minor);
}

static char *describe_host([[maybe_unused]] GError **error) {
    return g_strdup_printf("%d threads, %s vectors, MPFR %s", environment_threads(),
                           isa_name(isa_current()), mpfr_get_version());
}

bool command_doctor(char **arguments, GError **error) {
    static const struct {
        const char *name;
        char *(*describe)(GError **error);
    } checks[] = {{"toolkit", describe_toolkit},
                  {"nvdisasm", describe_nvdisasm},
                  {"ptxas", describe_ptxas},
                  {"GPU", describe_gpu},
                  {"C compiler", host_compiler_version},
                  {"gnuplot", plots_find_gnuplot},
                  {"cache", cache_directory},
                  {"host", describe_host}};
    const GOptionEntry entries[] = {G_OPTION_ENTRY_NULL};
    g_auto(GStrv) rest = command_parse(
        arguments, NULL, "Shows what was found, and how to get what was not.",
        "Examples:\n  ulpscope doctor\n  CUDA_HOME=/usr/local/cuda-12.9 ulpscope doctor\n", entries,
        error);
    if (!rest)
        return false;
    if (rest[0])
        return fail(error, "doctor takes no argument such as '%s'", rest[0]);

    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) lacking = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        g_autoptr(GError) problem = NULL;
        g_autofree char *found = checks[i].describe(&problem);
        g_string_append_printf(text, "%-11s %s%s\n", checks[i].name,
                               found ? "" : "PROBLEM: ", found ? found : problem->message);
        if (!found)
            g_string_append_printf(lacking, "%s%s", lacking->len ? ", " : "", checks[i].name);
    }
    return output_write("-", text->str, error) &&
           (lacking->len == 0 || fail(error, "these need attention: %s", lacking->str));
}
