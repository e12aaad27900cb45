#include "harness/compile/cuda.h"

#include "harness/compile/compilers.h"
#include "harness/compile/disassemble.h"
#include "harness/compile/extract.h"
#include "harness/compile/prebuilt.h"
#include "harness/compile/source.h"
#include "harness/compile/toolkit.h"

/* What a candidate got, with CODE_PLAIN. */
typedef struct {
    const Problem *problem;
    const Candidate *candidate;
    const char *arch;
    CudaCode code;
    GError *failure;
} PreparedCode;

struct Preparation {
    LIST_OF(PreparedCode) codes;
};

static const Preparation *current;

static const PreparedCode *find_prepared(const Candidate *candidate, const char *arch) {
    if (!current)
        return NULL;
    FOR_EACH (prepared, current->codes) {
        if (prepared->candidate == candidate && g_str_equal(prepared->arch, arch))
            return prepared;
    }
    return NULL;
}

static bool compile(const Problem *problem, const Candidate *candidate, const char *arch,
                    CodeKind kind, CudaCode *code, GError **error) {
    if (source_is_compiled(candidate))
        return prebuilt_read(candidate, arch, kind, code, error);
    return compilers_build(problem, candidate, arch, kind, code, error);
}

bool cuda_compile(const Problem *problem, const Candidate *candidate, const char *arch,
                  CodeKind kind, CudaCode *code, GError **error) {
    *code = (CudaCode){};
    /* A user's kernel is timed as it is. */
    if (kind == CODE_TIMED && candidate->kind == SOURCE_FILE)
        kind = CODE_PLAIN;
    const PreparedCode *prepared = kind == CODE_PLAIN ? find_prepared(candidate, arch) : NULL;
    if (prepared) {
        *code = cuda_code_copy(&prepared->code);
        if (prepared->failure)
            g_propagate_error(error, g_error_copy(prepared->failure));
        return !prepared->failure;
    }
    return compile(problem, candidate, arch, kind, code, error);
}

char *cuda_fingerprint(const Candidate *candidate, const CudaCode *code) {
    if (!code->ptx)
        return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, code->cubin);
    g_autofree char *sorted =
        candidate->kernel.compiled_with ? extract_canonical(cuda_code_ptx(code)) : NULL;
    return ptx_without_noise(sorted ? sorted : cuda_code_ptx(code));
}

Preparation *preparation_new() {
    g_assert(!current);
    Preparation *preparation = g_new0(Preparation, 1);
    current = preparation;
    return preparation;
}

void preparation_free(Preparation *preparation) {
    current = NULL;
    FOR_EACH (prepared, preparation->codes) {
        cuda_code_clear(&prepared->code);
        g_clear_error(&prepared->failure);
    }
    g_free(preparation->codes.at);
    g_free(preparation);
}

void preparation_add(Preparation *preparation, const Problem *problem, const Candidate *candidate,
                     const char *arch) {
    LIST_ADD(preparation->codes, (PreparedCode){problem, candidate, .arch = arch});
}

/* Only expressions are compiled side by side. Kernels of one file would each compile all of it. */
static void compile_all(const Preparation *preparation, int threads) {
    bool side_by_side = threads > 1 && toolkit_open(NULL);
    FOR_EACH (prepared, preparation->codes)
        side_by_side = side_by_side && compilers_remember(prepared->problem, prepared->candidate);
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (side_by_side)
    for (size_t i = 0; i < preparation->codes.count; i++) {
        PreparedCode *prepared = &preparation->codes.at[i];
        compile(prepared->problem, prepared->candidate, prepared->arch, CODE_PLAIN, &prepared->code,
                &prepared->failure);
    }
}

/* Says whether the kernel needs nvdisasm. */
static bool add_if_unread(GPtrArray *unread, const CudaCode *code, const char *symbol) {
    g_autoptr(Image) image = symbol ? image_load(code->cubin, symbol, NULL) : NULL;
    if (!image || disassemble_from_cache(image))
        return false;
    g_ptr_array_add(unread, g_steal_pointer(&image));
    return true;
}

void preparation_finish(const Preparation *preparation, int threads) {
    compile_all(preparation, threads);
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func((GDestroyNotify)image_free);
    FOR_EACH (prepared, preparation->codes) {
        const CudaCode *code = &prepared->code;
        if (prepared->failure)
            continue;
        add_if_unread(unread, code, code->twin);
        if (!add_if_unread(unread, code, code->kernel))
            continue;
        for (char **companion = code->companions; companion && *companion; companion++)
            add_if_unread(unread, code, *companion);
    }
    if (unread->len > 0)
        disassemble((Image *const *)unread->pdata, unread->len, NULL);
}
