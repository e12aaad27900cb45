#include "harness/cli/environment.h"

#include "harness/backends/driver.h"
#include "harness/compile/cache.h"
#include "harness/compile/host.h"
#include "harness/compile/nvrtc.h"

#include <gnu/libc-version.h>
#include <mpfr.h>
#include <omp.h>

static const char default_arch[] = "sm_90";

int environment_threads(void) {
    return omp_get_max_threads();
}

bool environment_find_gpu(int device, json_t **gpu, const char **absence, GError **error) {
    int count = 0;
    if (!driver_count_devices(&count, absence, error))
        return false;
    if (count == 0)
        return true;
    if (device >= count)
        return fail(error, "there is no device %d; this machine has %d, numbered from 0", device,
                    count);
    const Toolkit *toolkit = toolkit_open(error);
    *gpu = toolkit ? driver_describe_device(device, error) : NULL;
    if (!*gpu)
        return false;
    int newest = (int)json_number(*gpu, "driver_api") / 1000;
    return toolkit->major <= newest ||
           fail(error,
                "the driver runs code from CUDA %d or older, but the toolkit is CUDA %d.%d; "
                "set CUDA_HOME to an older toolkit, or update the driver",
                newest, toolkit->major, toolkit->minor);
}

static int capability_of(const json_t *gpu) {
    return 10 * (int)json_number(gpu, "major") + (int)json_number(gpu, "minor");
}

/* If the toolkit is too old or too new for the GPU, that is the cause, whatever `arch` is. */
bool environment_check_arch(const char *arch, const json_t *gpu, GError **error) {
    g_autofree char *native = g_strdup_printf("sm_%d", capability_of(gpu));
    Arch chosen = arch_parse(arch ? arch : native);
    bool runs = !gpu || arch_runs_on(chosen, capability_of(gpu));
    if (gpu && (!arch || !runs) && !toolkit_check_arch(native, error)) {
        g_prefix_error(
            error, "cannot use the %s (--backend emulator needs no GPU): ", json_text(gpu, "name"));
        return false;
    }
    if (arch && !toolkit_check_arch(arch, error))
        return false;
    return runs ||
           fail(error, "code for %s cannot run on the %s, which is %s; use --backend emulator",
                chosen.name, json_text(gpu, "name"), native);
}

static bool add_cuda(json_t *environment, const Needs *needs, GError **error) {
    const Toolkit *toolkit = toolkit_open(error);
    if (!toolkit)
        return false;
    g_autoptr(json_t) gpu = NULL;
    const char *absence = NULL;
    if (!g_str_equal(needs->backend, "emulator") &&
        !environment_find_gpu(needs->device, &gpu, &absence, error)) {
        g_prefix_error(error, "cannot use the GPU (--backend emulator needs none): ");
        return false;
    }
    if (!gpu && g_str_equal(needs->backend, "gpu"))
        return fail(error, "no GPU was found: %s; --backend emulator needs none", absence);

    g_autofree char *native = g_strdup_printf("sm_%d", capability_of(gpu));
    const char *asked = needs->arch || gpu ? needs->arch : default_arch;
    Arch arch = arch_parse(asked ? asked : native);
    if (!environment_check_arch(asked, gpu, error))
        return false;
    json_object_update_new(
        environment, json_pack("{ss so ss sO?}", "backend", gpu ? "gpu" : "emulator", "toolkit",
                               json_sprintf("%d.%d", toolkit->major, toolkit->minor), "arch",
                               arch.name, "gpu", gpu));
    return true;
}

static json_t *processor_name(void) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL))
        return json_null();
    g_auto(GStrv) parts = g_regex_split_simple("model name\\s*: (.*)", text, 0, 0);
    return g_strv_length(parts) > 1 ? json_from_bytes(parts[1]) : json_null();
}

json_t *environment_prepare(const Needs *needs, GError **error) {
    g_autofree char *cache = cache_directory(error);
    g_autofree char *compiler = cache && needs->needs_host ? host_compiler_version(error) : NULL;
    if (!cache || (needs->needs_host && !compiler))
        return NULL;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%FT%TZ");
    // clang-format off
    g_autoptr(json_t) environment = json_pack("{ss ss sn sn sn sn so so so ss}",
        "ulpscope", ULPSCOPE_VERSION, "date", date, "backend", "toolkit", "arch", "gpu",
        "cpu", processor_name(), "cc", compiler ? json_from_bytes(compiler) : json_null(),
        "libc", json_sprintf("glibc %s", gnu_get_libc_version()), "mpfr", mpfr_get_version());
    // clang-format on
    return !needs->needs_cuda || add_cuda(environment, needs, error) ? g_steal_pointer(&environment)
                                                                     : NULL;
}
