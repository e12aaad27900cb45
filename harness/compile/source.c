#include "harness/compile/source.h"

#include "base/embedded.h"

char *source_generate(const Op *op, const Variant *variant, bool with_timing) {
    GString *source = g_string_new(with_timing ? "#define ULPSCOPE_TIMING\n" : "");
    g_string_append_printf(source, "typedef %s T;\n#define ULPSCOPE_MAX_PARAMETERS %d\n",
                           op->format->c_type, OP_MAX_PARAMETERS);
    g_string_append(source, "#define ULPSCOPE_ARGUMENTS ");
    for (size_t i = 0; i < op->parameter_count; i++)
        g_string_append_printf(source, ", parameters.slot[%zu].%s", i,
                               op->parameters[i].integer ? "integer" : "real");
    g_string_append_printf(
        source, "\n%s%sULPSCOPE_FUNCTION T ulpscope_op(T x",
        embedded_text(variant->on_host ? "kernels/prelude.c" : "kernels/prelude.cu"),
        embedded_text("kernels/helpers.h"));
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
