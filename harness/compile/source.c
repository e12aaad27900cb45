#include "harness/compile/source.h"

#include "base/embedded.h"
#include "harness/catalog/settings.h"

static void add_lines(GString *source, const Op *op) {
    const json_t *lines = settings_get(op->stanza, "lines");
    for (size_t i = 0; i < json_array_size(lines); i++)
        g_string_append_printf(source, "%s\n", json_string_value(json_array_get(lines, i)));
}

/* The headers of the 16-bit types take longer to compile than all else, so they come on demand. */
static void add_half_headers(GString *source, const Op *op, const char *text, bool native) {
    if (native)
        g_string_append_printf(source, "#include <%s>\n", op->format->native_header);
    if (strstr(text, "half"))
        g_string_append(source, "#include <cuda_fp16.h>\n");
    if (strstr(text, "bfloat16"))
        g_string_append(source, "#include <cuda_bf16.h>\n");
}

static void add_types(GString *source, const Op *op, bool native) {
    const Format *format = op->format;
    g_string_append_printf(
        source,
        "typedef %s T;\ntypedef %s UlpscopeStored;\n#define ULPSCOPE_TYPE \"%s\"\n"
        "#define ULPSCOPE_HALF_PRECISION %d\n#define ULPSCOPE_ARITY %d\n"
        "#define ULPSCOPE_MAX_PARAMETERS %d\n%s%s",
        native ? format->native_type : format->compute_type, format->storage_type, format->name,
        format->native_type ? format->precision : 0, op->arity, OP_MAX_PARAMETERS,
        native ? "#define ULPSCOPE_NATIVE\n" : "",
        settings_get(op->stanza, "include") && !json_flag(op->stanza, "built_in")
            ? "#define ULPSCOPE_WITH_HEADERS\n"
            : "");
    g_string_append(source, "#define ULPSCOPE_ARGUMENTS ");
    for (size_t i = 0; i < op->parameter_count; i++) {
        if (op->parameters[i].integer)
            g_string_append_printf(source, ", parameters.slot[%zu].integer", i);
        else if (format->native_type && !native)
            g_string_append_printf(source, ", parameters.slot[%zu].widened[1]", i);
        else
            g_string_append_printf(source, ", ulpscope_load(parameters.slot[%zu].stored)", i);
    }
    g_string_append_c(source, '\n');
}

/* The pointer instantiates a template, and shows the kernel's mangled name in the PTX. The #line
 * makes the compiler's messages point at the stanza's key. */
static void add_kernel(GString *source, const Op *op) {
    const Format *format = op->format;
    const char *kernel = json_text(op->stanza, "kernel");
    bool typed = stanza_mentions(kernel, "T");
    add_lines(source, op);
    g_string_append_printf(source, "#include \"%s\"\n",
                           json_string_value(settings_get(op->stanza, "source")));
    add_half_headers(source, op, "", typed && format->native_type);
    g_string_append(source, "namespace ulpscope {\n");
    if (typed)
        g_string_append_printf(source, "typedef %s T;\n",
                               format->native_type ? format->native_type : format->storage_type);
    g_string_append_printf(source,
                           "extern \"C\" { __device__ auto " SOURCE_POINTER
                           " = &\n#line 1 \"kernel\"\n%s\n;}}\n",
                           kernel);
    g_string_append(source, embedded_text("kernels/scalars.cu"));
}

char *source_generate(const Op *op, const Variant *variant, bool with_timing) {
    GString *source = g_string_new(with_timing ? "#define ULPSCOPE_TIMING\n" : "");
    const char *key = op_source_key(op, variant);
    if (g_str_equal(key, "source")) {
        add_kernel(source, op);
        return g_string_free(source, FALSE);
    }
    const char *text = json_text(op->stanza, key);
    bool native = op_is_native(op, variant);
    if (variant->on_host)
        g_string_append_printf(source, "%s%s",
                               variant->with_sleef ? "#define ULPSCOPE_SLEEF\n" : "",
                               embedded_text("kernels/prelude.c"));
    else
        add_half_headers(source, op, text, native);
    add_lines(source, op);
    add_types(source, op, native);
    if (!variant->on_host)
        g_string_append(source, embedded_text("kernels/prelude.cu"));
    if (native)
        g_string_append(source, embedded_text("kernels/native.cu"));
    g_string_append(source, embedded_text("kernels/helpers.h"));
    if (json_flag(op->stanza, "built_in") && format_is_float(op->format))
        g_string_append(source, embedded_text("kernels/activations.h"));

    g_string_append_printf(source, "ULPSCOPE_FUNCTION T ulpscope_op(T x, T %s",
                           op->arity == 2 ? "y" : "ulpscope_unused");
    for (size_t i = 0; i < op->parameter_count; i++)
        g_string_append_printf(source, ", %s %s", op->parameters[i].integer ? "int" : "T",
                               op->parameters[i].name);
    g_string_append_printf(
        source, ") { return\n#line 1 \"%s\"\n%s\n;}\n#line 1 \"loops\"\n%s", key, text,
        embedded_text(variant->on_host ? "kernels/loops.c" : "kernels/loops.cu"));
    return g_string_free(source, FALSE);
}
