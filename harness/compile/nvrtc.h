/* Compiles CUDA with the NVRTC of the user's toolkit, through the cache.
 *
 * The toolkit is $CUDA_HOME if that is set. Otherwise it is the first with NVRTC among: that of the
 * nvcc on the PATH, /usr/local/cuda, the one ulpscope was built with, and the loader's own path. */
#pragma once

#include "harness/catalog/op.h"

typedef struct {
    int major, minor;
    char *library; /* the file of NVRTC */
    char *include; /* the folder of cuda_fp16.h */
} Toolkit;

/* Loads NVRTC on first use. */
const Toolkit *toolkit_open(GError **error);

/* Checks that `arch` is spelled like sm_90, and that the toolkit compiles for it. */
bool toolkit_check_arch(const char *arch, GError **error);

typedef struct {
    GBytes *ptx;   /* null-terminated */
    GBytes *cubin; /* only for a GPU */
} CudaCode;

/* Only code for a GPU includes the timing kernels. */
bool cuda_compile(const Op *op, const Variant *variant, const char *arch, bool for_gpu,
                  CudaCode *code, GError **error);
void cuda_code_clear(CudaCode *code);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CudaCode, cuda_code_clear)
