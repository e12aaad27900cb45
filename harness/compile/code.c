#include "harness/compile/code.h"

#include "harness/compile/cache.h"

bool cuda_code_read(CudaCode *code, const char *entry, bool for_gpu) {
    code->ptx = cache_read(entry, ".ptx");
    code->cubin = for_gpu ? cache_read(entry, ".cubin") : NULL;
    return code->ptx && (code->cubin || !for_gpu);
}

void cuda_code_clear(CudaCode *code) {
    g_clear_pointer(&code->entry, g_free);
    g_clear_pointer(&code->ptx, g_bytes_unref);
    g_clear_pointer(&code->cubin, g_bytes_unref);
}

char *ptx_without_noise(const char *ptx) {
    g_auto(GStrv) kept =
        g_regex_split_simple("//.*|[0-9a-f]{8}_5_op_cu_\\w{8}", ptx, G_REGEX_RAW, 0);
    return g_strjoinv("", kept);
}
