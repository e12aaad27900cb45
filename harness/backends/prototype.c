#include "harness/backends/prototype.h"

#include "base/strings.h"
#include "harness/backends/demangle.h"
#include "harness/compile/source.h"
#include "harness/cubin/cubin.h"

static Takes takes_of_name(const char *type) {
    static const struct {
        const char *pattern;
        Takes takes;
    } names[] = {{".*\\*( restrict)?", TAKES_POINTER},
                 {"bool|(signed |unsigned )?(char|short|int|long|long long)", TAKES_INTEGER},
                 {"float|double", TAKES_FLOAT},
                 {"__half|c10::Half", TAKES_F16},
                 {"__nv_bfloat16|c10::BFloat16", TAKES_BF16},
                 {"__half2|__nv_bfloat162", TAKES_PAIR}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *whole = g_strdup_printf("^(%s)( const)?$", names[i].pattern);
        if (g_regex_match_simple(whole, type, G_REGEX_RAW, 0))
            return names[i].takes;
    }
    return TAKES_UNKNOWN;
}

static void learn_from_name(Prototype *prototype) {
    g_auto(GStrv) types = demangle_parameters(prototype->symbol);
    if (strings_count(types) != prototype->parameters.count)
        return;
    for (size_t i = 0; i < prototype->parameters.count; i++) {
        Takes takes = takes_of_name(types[i]);
        if (takes != TAKES_UNKNOWN)
            prototype->parameters.at[i].takes = takes;
    }
}

/* The value of the variable of kernels/scalars.cu, or 0. */
static uint64_t read_scalars(const Module *module) {
    char *const *tokens = (char *const *)module->tokens->pdata;
    for (guint i = 0; i + 2 < module->tokens->len; i++)
        if (g_str_equal(tokens[i], SOURCE_SCALARS) && g_str_equal(tokens[i + 1], "="))
            return strtoull(tokens[i + 2], NULL, 10);
    return 0;
}

/* `scalar` is the parameter's two bits from kernels/scalars.cu. */
static Takes takes_of_declaration(const Declaration *declared, unsigned scalar) {
    static const Takes scalars[] = {TAKES_UNKNOWN, TAKES_F16, TAKES_BF16, TAKES_PAIR};
    if (scalars[scalar] != TAKES_UNKNOWN)
        return scalars[scalar];
    if (declared->size != declared->type.size)
        return TAKES_BYTES;
    if (declared->type.kind == 'f')
        return TAKES_FLOAT;
    return declared->type.kind == 'b' ? TAKES_BITS : TAKES_INTEGER;
}

/* The cursor is between the kernel's parameters and its body. */
static void read_block(Prototype *prototype, PtxCursor cursor) {
    while (!cursor_at_end(&cursor) && !cursor_accept(&cursor, "{")) {
        if (!cursor_accept(&cursor, ".reqntid") && !cursor_accept(&cursor, ".maxntid")) {
            cursor_next(&cursor);
            continue;
        }
        for (int axis = 0; axis < 3 && (axis == 0 || cursor_accept(&cursor, ",")); axis++)
            prototype->block[axis] = (uint32_t)g_ascii_strtoull(cursor_next(&cursor), NULL, 10);
    }
}

bool prototype_of_ptx(Prototype *prototype, const CudaCode *code, const Module *module,
                      GError **error) {
    *prototype = (Prototype){.symbol = code->kernel};
    g_autoptr(GArray) declarations = g_array_new(FALSE, FALSE, sizeof(Declaration));
    PtxCursor cursor = {NULL, error};
    if (!module_open_kernel(module, code->kernel, &cursor, declarations))
        return false;
    uint64_t scalars = read_scalars(module);
    for (guint i = 0; i < declarations->len; i++, scalars >>= 2) {
        const Declaration *declared = &g_array_index(declarations, Declaration, i);
        LIST_ADD(prototype->parameters,
                 {takes_of_declaration(declared, scalars & 3), declared->size});
    }
    learn_from_name(prototype);
    read_block(prototype, cursor);
    return true;
}

bool prototype_of_cubin(Prototype *prototype, const CudaCode *code, const Image *image,
                        GError **error) {
    *prototype = (Prototype){.symbol = code->kernel};
    g_autoptr(Cubin) cubin = cubin_open(code->cubin, error);
    g_autoptr(GArray) sizes = cubin ? cubin_parameter_sizes(cubin, code->kernel, error) : NULL;
    if (!sizes)
        return false;
    for (guint i = 0; i < sizes->len; i++)
        LIST_ADD(prototype->parameters, {TAKES_UNKNOWN, g_array_index(sizes, uint32_t, i)});
    learn_from_name(prototype);
    if (image && image->required_block[0])
        memcpy(prototype->block, image->required_block, sizeof prototype->block);
    else if (image)
        prototype->block[0] = image->max_threads;
    return true;
}
