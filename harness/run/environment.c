#include "harness/run/environment.h"

#include "harness/backends/driver.h"
#include "harness/compile/cache.h"
#include "harness/compile/host.h"
#include "harness/compile/nvrtc.h"
#include "harness/compile/tools.h"
#include "harness/run/supervisor.h"

#include <gnu/libc-version.h>
#include <mpfr.h>
#include <omp.h>

static const char default_arch[] = "sm_90";

int environment_threads(void) {
    return omp_get_max_threads();
}

static bool ask_driver(void *context, Reply *reply, GError **error) {
    int device = *(const int *)context;
    int count = 0;
    const char *absence = NULL;
    if (!driver_count_devices(&count, &absence, error))
        return false;
    if (count == 0) {
        reply->gpu_absence = g_strdup(absence);
        return true;
    }
    if (device >= count)
        return fail(error, "there is no device %d; this machine has %d, numbered from 0", device,
                    count);
    reply->gpu = g_new0(Gpu, 1);
    return driver_describe_device(device, reply->gpu, error);
}

bool environment_find_gpu(int device, Gpu *gpu, char **absence, GError **error) {
    /* A driver can take minutes to start on a large node, and gives no sign of life meanwhile. */
    static const Watch patient = {.timeouts = {UINT_MAX, UINT_MAX}};
    g_auto(Reply) reply = {0};
    if (!supervise(ask_driver, &device, &patient, &reply, error))
        return false;
    *absence = g_steal_pointer(&reply.gpu_absence);
    if (!reply.gpu)
        return true;
    *gpu = gpu_copy(reply.gpu);
    const Toolkit *toolkit = toolkit_open(error);
    if (!toolkit)
        return false;
    int newest = gpu->driver_api / 1000;
    return toolkit->major <= newest ||
           fail(error,
                "the driver runs code from CUDA %d or older, but the toolkit is CUDA %d.%d; "
                "set CUDA_HOME to an older toolkit, or update the driver",
                newest, toolkit->major, toolkit->minor);
}

static int capability_of(const Gpu *gpu) {
    return 10 * gpu->major + gpu->minor;
}

static char *own_arch(const Gpu *gpu) {
    return gpu ? g_strdup_printf("sm_%d", capability_of(gpu)) : g_strdup(default_arch);
}

/* If the toolkit is too old or too new for the GPU, that is the cause, whatever `arch` is. */
bool environment_check_arch(const char *arch, const Gpu *gpu, GError **error) {
    g_autofree char *native = own_arch(gpu);
    if (!gpu)
        return toolkit_check_arch(arch ? arch : native, error);
    Arch chosen = arch_parse(arch ? arch : native);
    bool runs = arch_runs_on(chosen, capability_of(gpu));
    if ((!arch || !runs) && !toolkit_check_arch(native, error)) {
        g_prefix_error(error, "cannot use the %s (--backend emulator needs no GPU): ", gpu->name);
        return false;
    }
    if (arch && !toolkit_check_arch(arch, error))
        return false;
    return runs ||
           fail(error, "code for %s cannot run on the %s, which is %s; use --backend emulator",
                chosen.name, gpu->name, native);
}

static bool add_gpu(Environment *environment, const Needs *needs, GError **error) {
    g_auto(Gpu) gpu = {0};
    g_autofree char *absence = NULL;
    if (!environment_find_gpu(needs->device, &gpu, &absence, error)) {
        g_prefix_error(error, "cannot use the GPU (--backend emulator needs none): ");
        return false;
    }
    if (absence && g_str_equal(needs->backend, "gpu"))
        return fail(error, "no GPU was found: %s; --backend emulator needs none", absence);
    if (!absence) {
        environment->gpu = g_new(Gpu, 1);
        *environment->gpu = gpu_copy(&gpu);
    }
    return true;
}

static bool add_cuda(Environment *environment, const Needs *needs, GError **error) {
    const Toolkit *toolkit = toolkit_open(error);
    if (!toolkit)
        return false;
    if (!g_str_equal(needs->backend, "emulator") && !add_gpu(environment, needs, error))
        return false;
    const Gpu *gpu = environment->gpu;
    if (!environment_check_arch(needs->arch, gpu, error))
        return false;
    /* Workers inherit what is found here. */
    if (!tool_nvdisasm(gpu ? NULL : error) && !gpu)
        return false;
    g_autofree char *native = own_arch(gpu);
    Arch arch = arch_parse(needs->arch ? needs->arch : native);
    environment->backend = g_strdup(gpu ? "gpu" : "emulator");
    environment->toolkit = g_strdup_printf("%d.%d", toolkit->major, toolkit->minor);
    environment->arch = g_strdup(arch.name);
    return true;
}

static char *processor_name(void) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL))
        return NULL;
    g_auto(GStrv) pieces = g_regex_split_simple("model name\\s*: (.*)", text, 0, 0);
    return g_strv_length(pieces) > 1 ? g_utf8_make_valid(pieces[1], -1) : NULL;
}

bool environment_prepare(const Needs *needs, Environment *environment, GError **error) {
    g_autofree char *cache = cache_directory(error);
    if (!cache)
        return false;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    *environment = (Environment){.ulpscope = g_strdup(ULPSCOPE_VERSION),
                                 .date = g_date_time_format(now, "%FT%TZ"),
                                 .cpu = processor_name(),
                                 .libc = g_strdup_printf("glibc %s", gnu_get_libc_version()),
                                 .mpfr = g_strdup(mpfr_get_version())};
    if (needs->needs_host) {
        g_autofree char *compiler = host_compiler_version(error);
        if (!compiler)
            return false;
        environment->cc = g_utf8_make_valid(compiler, -1);
    }
    return !needs->needs_cuda || add_cuda(environment, needs, error);
}
