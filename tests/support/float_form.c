#include "tests/support/float_form.h"

/* The codes of the narrowest formats come from a pool that has all 16-bit values. */
static const ScalarType scalar_types[] = {{"pred", SCALAR_PREDICATE, 1, .pool = POOL_INTEGER},
                                          {"u8", SCALAR_UNSIGNED, 8, .pool = POOL_INTEGER},
                                          {"s8", SCALAR_SIGNED, 8, .pool = POOL_INTEGER},
                                          {"u16", SCALAR_UNSIGNED, 16, .pool = POOL_INTEGER},
                                          {"s16", SCALAR_SIGNED, 16, .pool = POOL_INTEGER},
                                          {"u32", SCALAR_UNSIGNED, 32, .pool = POOL_INTEGER},
                                          {"s32", SCALAR_SIGNED, 32, .pool = POOL_INTEGER},
                                          {"u64", SCALAR_UNSIGNED, 64, .pool = POOL_INTEGER},
                                          {"s64", SCALAR_SIGNED, 64, .pool = POOL_INTEGER},
                                          {"f16", SCALAR_FLOAT, 16, POOL_F16, 5, 10, HAS_INFINITY},
                                          {"bf16", SCALAR_FLOAT, 16, POOL_BF16, 8, 7, HAS_INFINITY},
                                          {"tf32", SCALAR_FLOAT, 32, POOL_F32, 8, 10, HAS_INFINITY},
                                          {"f32", SCALAR_FLOAT, 32, POOL_F32, 8, 23, HAS_INFINITY},
                                          {"f64", SCALAR_FLOAT, 64, POOL_F64, 11, 52, HAS_INFINITY},
                                          {"e5m2", SCALAR_FLOAT, 8, POOL_F16, 5, 2, HAS_INFINITY},
                                          {"e4m3", SCALAR_FLOAT, 8, POOL_F16, 4, 3, HAS_ONE_NAN},
                                          {"e3m2", SCALAR_FLOAT, 8, POOL_F16, 3, 2, ALL_FINITE},
                                          {"e2m3", SCALAR_FLOAT, 8, POOL_F16, 2, 3, ALL_FINITE},
                                          {"e2m1", SCALAR_FLOAT, 4, POOL_F16, 2, 1, ALL_FINITE},
                                          {"ue8m0", SCALAR_FLOAT, 8, POOL_F16, 8, 0, HAS_ONE_NAN}};

/* The scalar is null if the word is not a type. */
static FormType type_named(const char *word) {
    for (size_t i = 0; i < G_N_ELEMENTS(scalar_types); i++) {
        size_t length = strlen(scalar_types[i].name);
        if (strncmp(word, scalar_types[i].name, length) == 0)
            return (FormType){&scalar_types[i], g_str_equal(word + length, "x2") ? 2 : 1};
    }
    return (FormType){};
}

static FormSource parse_source(const char *text, FormType type) {
    FormSource source = {type, .negated = *text == '-'};
    text += source.negated;
    source.absolute = *text == '|';
    text += source.absolute;
    if (strchr("^<>~", *text))
        source.swizzle = *text++;
    source.is_immediate = *text == '#';
    if (source.is_immediate)
        source.immediate = g_ascii_strtoull(text + 1, NULL, 16);
    else
        source.input = (unsigned)(*text - 'a');
    return source;
}

FloatForm float_form_parse(const char *text) {
    FloatForm form = {};
    g_auto(GStrv) parts = g_strsplit_set(text, " ,", 0);
    g_auto(GStrv) words = g_strsplit(parts[0], ".", 0);
    guint count = g_strv_length(words);
    g_strlcpy(form.mnemonic, parts[0], sizeof form.mnemonic);
    g_strlcpy(form.operation, words[0], sizeof form.operation);
    FormType last = type_named(words[count - 1]);
    FormType other = type_named(words[count - 2]);
    form.result = other.scalar ? other : last;
    if (g_str_has_suffix(form.operation, "tp"))
        form.result = (FormType){type_named("pred").scalar, last.count};
    /* A pair of masks is written as one integer. */
    if (last.count == 2 && form.result.scalar->kind == SCALAR_UNSIGNED)
        form.result = type_named("u16x2");
    /* Arithmetic of mixed precision has an addend of the result's type. */
    bool is_mixed = other.scalar && !strstr("cvt set", form.operation);
    for (char **part = parts + 1; *part; part++)
        form.sources[form.source_count++] =
            parse_source(*part, is_mixed && !part[1] ? form.result : last);
    return form;
}

bool float_form_has(const FloatForm *form, const char *modifier) {
    size_t length = strlen(modifier);
    for (const char *dot = strchr(form->mnemonic, '.'); dot; dot = strchr(dot + 1, '.'))
        if (strncmp(dot + 1, modifier, length) == 0 && dot[1 + length] == '.')
            return true;
    return false;
}

static void expand(GStrvBuilder *forms, const char *pattern) {
    const char *opening = strchr(pattern, '{');
    if (!opening) {
        g_strv_builder_add(forms, pattern);
        return;
    }
    const char *closing = strchr(opening, '}');
    g_autofree char *inside = g_strndup(opening + 1, (size_t)(closing - opening - 1));
    g_auto(GStrv) choices = g_strsplit(inside, " ", 0);
    for (char **choice = choices; *choice; choice++) {
        g_autofree char *chosen = g_strdup_printf("%.*s%s%s", (int)(opening - pattern), pattern,
                                                  **choice == '_' ? "" : *choice, closing + 1);
        expand(forms, chosen);
    }
}

GStrv float_forms_expand(const char *pattern) {
    g_autoptr(GStrvBuilder) forms = g_strv_builder_new();
    expand(forms, pattern);
    return g_strv_builder_end(forms);
}

static unsigned register_bits(FormType type) {
    unsigned bits = type.scalar->bits * type.count;
    return type.scalar->kind == SCALAR_FLOAT ? bits : MAX(bits, 32);
}

static void add_load(GString *ptx, const FormSource *source, unsigned place) {
    unsigned bits = register_bits(source->type);
    size_t row = float_inputs_row(source->type.scalar->pool, source->input);
    if (source->is_immediate)
        g_string_append_printf(ptx, "mov.b%u s%u, %#" G_GINT64_MODIFIER "x;\n", bits, place,
                               source->immediate);
    else if (source->type.count == 2 && bits == 64)
        g_string_append_printf(
            ptx, "cvt.u32.u64 low, row%zu; cvt.u32.u64 high, row%zu; mov.b64 s%u, {low, high};\n",
            row, float_inputs_row(POOL_F32, (source->input + 1) % FLOAT_OPERANDS), place);
    else
        g_string_append_printf(ptx, "cvt.u%u.u64 s%u, row%zu;\n", bits, place, row);
}

static void add_source(GString *ptx, const FormSource *source, unsigned place) {
    const char *type = source->type.scalar->name;
    const char *pair = source->type.count == 2 ? "x2" : "";
    g_string_append_printf(ptx, ".reg .b%u s%u;\n", register_bits(source->type), place);
    add_load(ptx, source, place);
    if (source->swizzle == '~')
        g_string_append_printf(ptx,
                               "mov.b32 {h0, h1}, s%u; neg.%s h1, h1; mov.b32 s%u, {h1, h0};\n",
                               place, type, place);
    else if (source->swizzle)
        g_string_append_printf(ptx, "mov.b32 {h0, h1}, s%u; mov.b32 s%u, {h%d, h%d};\n", place,
                               place, source->swizzle != '<', source->swizzle == '>');
    if (source->absolute)
        g_string_append_printf(ptx, "abs.%s%s s%u, s%u;\n", type, pair, place, place);
    if (source->negated)
        g_string_append_printf(ptx, "neg.%s%s s%u, s%u;\n", type, pair, place, place);
}

static void add_form(GString *ptx, const FloatForm *form) {
    bool is_predicate = form->result.scalar->kind == SCALAR_PREDICATE;
    const char *predicates = form->result.count == 2 ? "p|q" : "p";
    unsigned bits = register_bits(form->result);
    g_string_append_printf(ptx, "{\n.reg .b%u r;\n", bits);
    for (unsigned i = 0; i < form->source_count; i++)
        add_source(ptx, &form->sources[i], i);
    g_string_append_printf(ptx, "%s %s", form->mnemonic, is_predicate ? predicates : "r");
    for (unsigned i = 0; i < form->source_count; i++)
        g_string_append_printf(ptx, ", s%u", i);
    g_string_append(ptx, ";\n");
    if (is_predicate)
        g_string_append(ptx, "selp.b32 r, 1, 0, p;\n");
    if (is_predicate && form->result.count == 2)
        g_string_append(ptx, "selp.b32 high, 2, 0, q; or.b32 r, r, high;\n");
    g_string_append_printf(ptx, "cvt.u64.u%u wide, r; st.global.b64 [out], wide;\n", bits);
    g_string_append(ptx, "add.u64 out, out, stride;\n}\n");
}

void float_forms_add_kernel(GString *ptx, const char *name, GStrv forms) {
    enum { ROWS = FLOAT_POOLS * FLOAT_OPERANDS };
    g_string_append_printf(
        ptx,
        ".visible .entry %s(.param .u64 inputs, .param .u64 results) {\n"
        ".reg .pred p, q; .reg .b16 h0, h1; .reg .b32 low, high, size;\n"
        ".reg .b64 in, out, stride, wide, row<%d>;\n"
        "mov.u32 size, %%ntid.x; mov.u32 high, %%ctaid.x; mov.u32 low, %%tid.x;\n"
        "mad.lo.u32 low, high, size, low; mov.u32 high, %%nctaid.x; mul.lo.u32 size, size, high;\n"
        "mul.wide.u32 stride, size, 8;\n"
        "ld.param.u64 in, [inputs]; mad.wide.u32 in, low, 8, in;\n"
        "ld.param.u64 out, [results]; mad.wide.u32 out, low, 8, out;\n",
        name, ROWS);
    for (int row = 0; row < ROWS; row++)
        g_string_append_printf(ptx, "ld.global.b64 row%d, [in]; add.u64 in, in, stride;\n", row);
    for (char **text = forms; *text; text++) {
        FloatForm form = float_form_parse(*text);
        add_form(ptx, &form);
    }
    g_string_append(ptx, "ret;\n}\n");
}
