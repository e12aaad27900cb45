/* Chooses where a run happens, checks that it can, and records it. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct {
    const char *backend; /* auto, gpu or emulator */
    const char *arch;    /* null for the GPU's own, or for the emulator's default */
    int device;
    bool needs_cuda, needs_host;
} Needs;

/* The "environment" of a results document, as docs/formats.md describes it, or NULL. */
json_t *environment_prepare(const Needs *needs, GError **error);

/* Leaves `gpu` null if the machine has none, and `absence` says why. */
bool environment_find_gpu(int device, json_t **gpu, const char **absence, GError **error);

/* Checks that the toolkit compiles for `arch`, and that the GPU, if not null, runs that. With a
 * GPU, a null `arch` is its own. */
bool environment_check_arch(const char *arch, const json_t *gpu, GError **error);

/* The processors that this process may use, or OMP_NUM_THREADS. */
int environment_threads(void);
