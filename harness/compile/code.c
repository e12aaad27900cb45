#include "harness/compile/code.h"

#include "harness/compile/cache.h"
#include "harness/compile/disassemble.h"

bool cuda_code_read(CudaCode *code, const char *entry) {
    code->ptx = cache_read(entry, ".ptx");
    code->cubin = cache_read(entry, ".cubin");
    return code->ptx && code->cubin;
}

void cuda_code_clear(CudaCode *code) {
    g_clear_pointer(&code->entry, g_free);
    g_clear_pointer(&code->ptx, g_bytes_unref);
    g_clear_pointer(&code->cubin, g_bytes_unref);
    g_clear_pointer(&code->kernel, g_free);
    g_clear_pointer(&code->companions, g_strfreev);
}

CudaCode cuda_code_copy(const CudaCode *code) {
    CudaCode copy = *code;
    copy.ptx = code->ptx ? g_bytes_ref(code->ptx) : NULL;
    copy.cubin = code->cubin ? g_bytes_ref(code->cubin) : NULL;
    copy.entry = g_strdup(code->entry);
    copy.kernel = g_strdup(code->kernel);
    copy.companions = g_strdupv(code->companions);
    return copy;
}

bool cuda_code_load(const CudaCode *code, Image **kernel, Image **twin, GError **error) {
    const char *const symbols[] = {code->kernel, code->twin};
    size_t count = code->twin ? 2 : 1;
    Image *images[2] = {};
    bool loaded = true;
    for (size_t i = 0; loaded && i < count; i++) {
        images[i] = image_load(code->cubin, symbols[i], error);
        loaded = images[i] != NULL;
    }
    loaded = loaded && disassemble(images, count, error);
    for (size_t i = 0; !loaded && i < count; i++)
        g_clear_pointer(&images[i], image_free);
    *kernel = images[0];
    *twin = images[1];
    return loaded;
}

char *ptx_without_noise(const char *ptx) {
    g_auto(GStrv) kept =
        g_regex_split_simple("//.*|[0-9a-f]{8}_5_op_cu_\\w{8}", ptx, G_REGEX_RAW, 0);
    return g_strjoinv("", kept);
}
