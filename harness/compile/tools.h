/* Finds NVIDIA's programs that a toolkit may lack, or have in too old a version.
 *
 * The places are the toolkit, the PATH, and where `make install` or scripts/setup puts them. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
    char *version; /* as in 13.0.88 */
} CudaTool;

/* The newest nvdisasm, since older ones read fewer architectures. $ULPSCOPE_NVDISASM names the one
 * to use instead. The error says how to get it. */
const CudaTool *tool_nvdisasm(GError **error);

/* The toolkit's own ptxas, since that is what the user's build would run; else the first found. */
const CudaTool *tool_ptxas(GError **error);
