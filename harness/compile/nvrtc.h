/* Compiles CUDA with the NVRTC of the user's toolkit, through the cache. */
#pragma once

#include "harness/compile/toolkit.h"

typedef struct {
    const char *source;
    Arch arch;
    GStrv flags;
    GStrv folders;    /* of headers; may be null */
    bool reads_files; /* of the user's */
} CudaRequest;

/* Gives the cache entry that holds the code. The toolkit must be open. */
char *nvrtc_compile(const CudaRequest *request, GError **error);

/* Whether NVRTC may read a file other than the headers in toolkit_identity. The cache then saves no
 * time. */
bool nvrtc_may_read_files(const CudaRequest *request);
