/* Compiled CUDA, as it comes out of the cache. */
#pragma once

#include "harness/compile/arch.h"
#include "harness/cubin/image.h"

typedef enum {
    CODE_PLAIN,
    CODE_TIMED,     /* with the timing kernels, which take most of the time to compile */
    CODE_WITH_LINES /* with a table of source lines, and never in a group */
} CodeKind;

typedef struct {
    GBytes *ptx; /* null-terminated; null for a .cubin file */
    GBytes *cubin;
    Arch arch;            /* of the cubin, which for a compiled file may not be what was asked */
    const char *compiler; /* nvrtc or nvcc; null for a .ptx or .cubin file */
    char *entry;          /* in the cache; null for a .cubin file */
    char *kernel;         /* the symbol of the candidate's kernel, in the PTX and the cubin alike */
    const char *twin;     /* that of the kernel which only copies; null for a user's kernel */
    GStrv companions;     /* the symbols of all kernels of its group; may be null */
} CudaCode;

/* Reads the PTX and the cubin, and says whether the cache entry holds both. */
bool cuda_code_read(CudaCode *code, const char *entry);
CudaCode cuda_code_copy(const CudaCode *code);
void cuda_code_clear(CudaCode *code);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CudaCode, cuda_code_clear)

/* NULL if there is none. */
static inline const char *cuda_code_ptx(const CudaCode *code) {
    return code->ptx ? g_bytes_get_data(code->ptx, NULL) : NULL;
}

/* Loads the kernel, and the twin if there is one, with their listings. Both are NULL on failure. */
bool cuda_code_load(const CudaCode *code, Image **kernel, Image **twin, GError **error);

/* Drops what differs from one build to the next: comments, and the names that nvcc makes up for a
 * file. */
char *ptx_without_noise(const char *ptx);
