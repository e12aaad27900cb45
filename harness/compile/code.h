/* Compiled CUDA, as it comes out of the cache. */
#pragma once

#include "base/error.h"

typedef struct {
    GBytes *ptx;          /* null-terminated */
    GBytes *cubin;        /* only for a GPU, and not from a file of PTX */
    const char *compiler; /* nvrtc or nvcc; null for a file of PTX */
    char *entry;          /* in the cache; likewise */
} CudaCode;

/* Says whether a cache entry holds the code. */
bool cuda_code_read(CudaCode *code, const char *entry, bool for_gpu);
void cuda_code_clear(CudaCode *code);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CudaCode, cuda_code_clear)

static inline const char *cuda_code_ptx(const CudaCode *code) {
    return g_bytes_get_data(code->ptx, NULL);
}

/* Drops what differs from one build to the next: comments, and the names that nvcc makes up for a
 * file. */
char *ptx_without_noise(const char *ptx);
