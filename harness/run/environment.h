/* Chooses where a run happens, checks that it can, and records it. */
#pragma once

#include "model/environment.h"

typedef struct {
    const char *backend; /* auto, gpu or emulator */
    const char *arch;    /* null for the GPU's own, or for the emulator's default */
    int device;
    bool needs_cuda, needs_host;
} Needs;

/* After a failure, `environment` must still be cleared. */
bool environment_prepare(const Needs *needs, Environment *environment, GError **error);

/* Asks the driver in a worker, so that this process can still fork others that use it. If the
 * machine has no GPU, `gpu` stays empty and `absence` says why. The caller frees both. */
bool environment_find_gpu(int device, Gpu *gpu, char **absence, GError **error);

/* Checks that the toolkit compiles for `arch`, and that the GPU, if not null, runs that. A null
 * `arch` is as in Needs. */
bool environment_check_arch(const char *arch, const Gpu *gpu, GError **error);

/* The processors that this process may use, or OMP_NUM_THREADS. */
int environment_threads(void);
