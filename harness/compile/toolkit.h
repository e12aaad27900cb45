/* Finds the user's CUDA toolkit, and loads its NVRTC. Nothing here compiles, or starts the driver,
 * so a process may fork workers after it.
 *
 * The toolkit is $CUDA_HOME if that is set. Otherwise it is the first with NVRTC among: that of the
 * nvcc on the PATH, /usr/local/cuda, the one ulpscope was built with, and the loader's own path. */
#pragma once

#include "base/library.h"
#include "harness/compile/arch.h"

#include <nvrtc.h>

typedef struct {
    int major, minor;
    char *library; /* the file of NVRTC */
    char *include; /* the folder of cuda_fp16.h */
    char *nvcc;    /* null if the toolkit has none */
} Toolkit;

/* Loads NVRTC on first use. */
const Toolkit *toolkit_open(GError **error);

/* Checks that the toolkit compiles for a target, in any spelling of arch.h. If not, says which
 * would.
 */
bool toolkit_check_arch(const char *text, GError **error);

/* Tells one build of the toolkit from another. It must be open. */
char *toolkit_identity(void);

/* As in 1209 for 12.9. The toolkit must be open. */
int toolkit_version(void);

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) X(nvrtcGetPTX) \
    X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
// clang-format on

typedef struct {
    NVRTC_FUNCTIONS(LIBRARY_MEMBER)
} Nvrtc;

/* Valid once the toolkit is open. */
extern Nvrtc nvrtc;

bool nvrtc_check(nvrtcResult result, GError **error);
