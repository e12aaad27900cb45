/* Gets a CUDA variant's code. An expression goes to NVRTC. Code from the user's files goes to nvcc,
 * as it does in the user's build, or to NVRTC if the toolkit has no nvcc. PTX is taken as it is. */
#pragma once

#include "harness/catalog/op.h"

typedef struct {
    GBytes *ptx;          /* null-terminated */
    GBytes *cubin;        /* only for a GPU, and not from a file of PTX */
    const char *compiler; /* nvrtc or nvcc; null for a file of PTX */
    char *entry;          /* in the cache; likewise */
} CudaCode;

/* Each takes longer to compile than the one before. */
typedef enum { CODE_PTX, CODE_CUBIN, CODE_TIMED } CodeKind;

bool cuda_compile(const Op *op, const Variant *variant, const char *arch, CodeKind kind,
                  CudaCode *code, GError **error);

/* Says whether a cache entry holds the code. */
bool cuda_code_read(CudaCode *code, const char *entry, bool for_gpu);
void cuda_code_clear(CudaCode *code);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CudaCode, cuda_code_clear)
