/* Compiles CUDA with the NVRTC of the user's toolkit, through the cache. */
#pragma once

#include "harness/compile/toolkit.h"

typedef struct {
    const char *source;
    Arch arch;
    GStrv flags;
    GStrv folders; /* of headers; may be null */
    bool for_gpu;
    bool reads_files; /* of the user's */
} CudaRequest;

/* Gives the cache entry that holds the code. The toolkit must be open. */
char *nvrtc_compile(const CudaRequest *request, GError **error);
