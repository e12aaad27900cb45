/* Builds kernels for the tests of the emulator, and runs them. Any failure to build fails the test.
 *
 * A build starts nvdisasm, which is slow to start, so put many kernels in one text. */
#pragma once

#include "harness/emulator/emulator.h"

/* The architectures whose machine code differs most, as in "sm_75", and then NULL. */
extern const char *const tested_archs[];

/* All the kernels of one text. */
typedef struct DeviceModule DeviceModule;

/* `flags` are NVRTC's, separated by spaces, and may be null. Kernels are extern "C". */
DeviceModule *device_compile(const char *cuda, const char *arch, const char *flags);
DeviceModule *device_assemble(const char *ptx, const char *arch);
void device_module_free(DeviceModule *module);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceModule, device_module_free)

/* For a cubin from elsewhere, such as a stored one. */
DeviceModule *device_load(GBytes *cubin);
GBytes *device_cubin(const DeviceModule *module);

/* It has its listing. */
const Image *device_image(const DeviceModule *module, const char *kernel);

/* Loads a kernel and launches it once. `doubt` may be null. */
bool device_run(const DeviceModule *module, const char *kernel, const Launch *launch,
                const char **doubt, GError **error);

/* The same on the first GPU, or on tests/stand_in; `doubt` is set to NULL. The buffers are copied
 * in, and the writable ones out again. Each aligned 8 bytes of a parameter that hold an address in
 * a buffer, or just past its end, get the GPU's address; the buffers' contents stay as they are.
 * Fails where there is no GPU. After a kernel has faulted, the driver fails all later calls. */
bool device_run_on_gpu(const DeviceModule *module, const char *kernel, const Launch *launch,
                       const char **doubt, GError **error);
