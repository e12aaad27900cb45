#include "tests/support/device.h"

#include "harness/compile/assemble.h"
#include "harness/compile/disassemble.h"
#include "harness/compile/nvrtc.h"
#include "harness/cubin/cubin.h"
#include "tests/support/support.h"

const char *const tested_archs[] = {"sm_75", "sm_80", "sm_90", "sm_120", NULL};

struct DeviceModule {
    GBytes *cubin;
    GPtrArray *images;
};

DeviceModule *device_load(GBytes *cubin) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Cubin) file = cubin_open(cubin, &error);
    assert_no_error(error);
    DeviceModule *module = g_new(DeviceModule, 1);
    module->cubin = g_bytes_ref(cubin);
    module->images = g_ptr_array_new_with_free_func((GDestroyNotify)image_free);
    for (const char *const *kernel = cubin_kernels(file); *kernel; kernel++) {
        g_ptr_array_add(module->images, image_load(cubin, *kernel, &error));
        assert_no_error(error);
    }
    disassemble((Image *const *)module->images->pdata, module->images->len, &error);
    assert_no_error(error);
    return module;
}

DeviceModule *device_compile(const char *cuda, const char *arch, const char *flags) {
    g_autoptr(GError) error = NULL;
    toolkit_check_arch(arch, &error);
    assert_no_error(error);
    g_auto(GStrv) words = g_strsplit(flags ? flags : "", " ", 0);
    CudaRequest request = {.source = cuda, .arch = arch_parse(arch), .flags = words};
    g_auto(CudaCode) code = {.entry = nvrtc_compile(&request, &error)};
    assert_no_error(error);
    assert_true(cuda_code_read(&code, code.entry));
    return device_load(code.cubin);
}

DeviceModule *device_assemble(const char *ptx, const char *arch) {
    g_autoptr(GError) error = NULL;
    g_auto(CudaCode) code = {0};
    assemble(ptx, arch_parse(arch), false, &code, &error);
    assert_no_error(error);
    return device_load(code.cubin);
}

void device_module_free(DeviceModule *module) {
    g_ptr_array_unref(module->images);
    g_bytes_unref(module->cubin);
    g_free(module);
}

GBytes *device_cubin(const DeviceModule *module) {
    return module->cubin;
}

const Image *device_image(const DeviceModule *module, const char *kernel) {
    for (guint i = 0; i < module->images->len; i++) {
        const Image *image = module->images->pdata[i];
        if (g_str_equal(image->name, kernel))
            return image;
    }
    fail_msg("there is no kernel named %s", kernel);
    return NULL;
}

bool device_run(const DeviceModule *module, const char *kernel, const Launch *launch,
                const char **doubt, GError **error) {
    g_autoptr(Program) program =
        program_new(device_image(module, kernel), (ProgramOptions){0}, NULL, error);
    if (!program)
        return false;
    g_autoptr(Machine) machine = machine_new(program);
    bool launched = machine_launch(machine, launch, NULL, error);
    /* The reason must outlive the program. */
    if (doubt)
        *doubt = g_intern_string(program_doubt(program));
    return launched;
}
