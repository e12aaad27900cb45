#include "harness/cubin/cubin.h"

#include "harness/cubin/attributes.h"

struct Cubin {
    CubinFile file;
    GPtrArray *kernels;
};

Cubin *cubin_open(GBytes *bytes, GError **error) {
    g_autoptr(Cubin) cubin = g_new0(Cubin, 1);
    cubin->kernels = g_ptr_array_new();
    if (!cubin_file_read(&cubin->file, bytes, error))
        return NULL;
    FOR_EACH (symbol, cubin->file.symbols) {
        if (symbol->is_kernel && symbol->section != 0)
            g_ptr_array_add(cubin->kernels, (void *)symbol->name);
    }
    g_ptr_array_add(cubin->kernels, NULL);
    return g_steal_pointer(&cubin);
}

void cubin_free(Cubin *cubin) {
    cubin_file_clear(&cubin->file);
    g_ptr_array_unref(cubin->kernels);
    g_free(cubin);
}

int cubin_arch(const Cubin *cubin) {
    return cubin->file.arch;
}

/* CUDA 12 has a flag in the header, whose place depends on the version of that. CUDA 13 has an
 * attribute of one byte. */
bool cubin_is_specific(const Cubin *cubin) {
    static const uint8_t attribute[] = {2, 9, 1, 0};
    FOR_EACH (section, cubin->file.sections) {
        if (section->kind == SECTION_COMPATIBILITY && section->size >= sizeof attribute &&
            memcmp(section->bytes, attribute, sizeof attribute) == 0)
            return true;
    }
    const Elf64_Ehdr *header = elf64_getehdr(cubin->file.elf);
    return cubin->file.arch >= 90 && (header->e_flags & (cubin->file.newer_flags ? 0x8 : 0x800));
}

const char *const *cubin_kernels(const Cubin *cubin) {
    return (const char *const *)cubin->kernels->pdata;
}

const char *cubin_find_kernel(const Cubin *cubin, const char *name, GError **error) {
    g_autofree char *mangled = g_strdup_printf("%zu%s", strlen(name), name);
    g_autoptr(GString) known = g_string_new(NULL);
    const char *found = NULL;
    unsigned matches = 0;
    for (const char *const *kernel = cubin_kernels(cubin); *kernel; kernel++) {
        if (g_str_equal(*kernel, name))
            return *kernel;
        if (g_str_has_prefix(*kernel, "_Z") && strstr(*kernel, mangled)) {
            found = *kernel;
            matches++;
        }
        g_string_append_printf(known, " %s", *kernel);
    }
    if (matches != 1)
        error_set(error, "the file has %s kernel named '%s'; its kernels are:%.2000s",
                  matches ? "more than one" : "no", name, known->len > 0 ? known->str : " none");
    return matches == 1 ? found : NULL;
}

GArray *cubin_parameter_sizes(const Cubin *cubin, const char *kernel, GError **error) {
    const CubinSymbol *symbol = cubin_file_kernel(&cubin->file, kernel, error);
    g_auto(CubinAttributes) attributes = {0};
    if (!symbol || !attributes_read(&attributes, &cubin->file, symbol->section, error))
        return NULL;
    g_autoptr(GArray) spans = attributes_parameters(&attributes, error);
    if (!spans)
        return NULL;
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < spans->len; i++)
        g_array_append_val(sizes, g_array_index(spans, ParameterSpan, i).size);
    return sizes;
}

size_t cubin_symbol_index(const Cubin *cubin, const char *function) {
    FOR_EACH (symbol, cubin->file.symbols) {
        if (symbol->is_function && g_str_equal(symbol->name, function))
            return (size_t)(symbol - cubin->file.symbols.at);
    }
    return 0;
}
