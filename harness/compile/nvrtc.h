/* Compiles CUDA with the NVRTC of the user's toolkit, through the cache.
 *
 * The toolkit is $CUDA_HOME if that is set. Otherwise it is the first with NVRTC among: that of the
 * nvcc on the PATH, /usr/local/cuda, the one ulpscope was built with, and the loader's own path. */
#pragma once

#include "harness/compile/arch.h"
#include "harness/compile/cuda.h"

typedef struct {
    int major, minor;
    char *library; /* the file of NVRTC */
    char *include; /* the folder of cuda_fp16.h */
    char *nvcc;    /* null if the toolkit has none */
} Toolkit;

/* Loads NVRTC on first use. */
const Toolkit *toolkit_open(GError **error);

/* Checks that the toolkit compiles for `arch`, in any spelling of arch.h. If not, says which would.
 */
bool toolkit_check_arch(const char *arch, GError **error);

/* Tells one build of the toolkit from another. It must be open. */
char *toolkit_identity(void);

typedef struct {
    const char *source;
    Arch arch;
    GStrv flags;
    const json_t *folders; /* of headers; may be null */
    bool for_gpu;
    bool reads_files; /* of the user's */
} CudaRequest;

/* Gives the cache entry that holds the code. The toolkit must be open. */
char *nvrtc_compile(const CudaRequest *request, GError **error);
