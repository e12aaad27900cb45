#include "harness/compile/source.h"

#include "base/embedded.h"

static void add_types(GString *source, const Op *op, const Variant *variant) {
    const Format *format = op->format;
    bool native = op_is_native(op, variant);
    if (native)
        g_string_append_printf(source, "#include <%s>\n#define ULPSCOPE_NATIVE\n",
                               format->native_header);
    if (variant->on_host)
        g_string_append(source, "#include <stdbool.h>\n");
    g_string_append_printf(
        source,
        "typedef %s T;\ntypedef %s UlpscopeStored;\n#define ULPSCOPE_TYPE \"%s\"\n"
        "#define ULPSCOPE_HALF_PRECISION %d\n#define ULPSCOPE_ARITY %d\n"
        "#define ULPSCOPE_MAX_PARAMETERS %d\n",
        native ? format->native_type : format->compute_type, format->storage_type, format->name,
        format->native_type ? format->precision : 0, op->arity, OP_MAX_PARAMETERS);
}

char *source_generate(const Op *op, const Variant *variant, bool with_timing) {
    GString *source = g_string_new(with_timing ? "#define ULPSCOPE_TIMING\n" : "");
    add_types(source, op, variant);
    g_string_append(source, "#define ULPSCOPE_ARGUMENTS ");
    for (size_t i = 0; i < op->parameter_count; i++)
        g_string_append_printf(source,
                               op->parameters[i].integer
                                   ? ", parameters.slot[%zu].integer"
                                   : ", ulpscope_load(parameters.slot[%zu].stored)",
                               i);
    g_string_append_printf(
        source, "\n%s%s%sULPSCOPE_FUNCTION T ulpscope_op(T x, T %s",
        embedded_text(variant->on_host ? "kernels/prelude.c" : "kernels/prelude.cu"),
        embedded_text("kernels/helpers.h"),
        op_is_native(op, variant) || !format_is_float(op->format)
            ? ""
            : embedded_text("kernels/activations.h"),
        op->arity == 2 ? "y" : "ulpscope_unused");
    for (size_t i = 0; i < op->parameter_count; i++)
        g_string_append_printf(source, ", %s %s", op->parameters[i].integer ? "int" : "T",
                               op->parameters[i].name);

    /* The #line makes the compiler's messages point at the stanza's key. */
    const char *key = op_source_key(op, variant);
    g_string_append_printf(
        source, ") { return\n#line 1 \"%s\"\n%s\n;}\n#line 1 \"loops\"\n%s", key,
        json_text(op->stanza, key),
        embedded_text(variant->on_host ? "kernels/loops.c" : "kernels/loops.cu"));
    return g_string_free(source, FALSE);
}
