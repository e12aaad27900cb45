#include "tests/support/random_expression.h"

const DeviceTypeFacts device_types[DEVICE_TYPES] = {
    [DEVICE_I8] = {"i8", 8, 0, false, "(f32)", "(i8)__float2int_rn"},
    [DEVICE_U8] = {"u8", 8, 0, false, "(f32)", "(u8)__float2int_rd"},
    [DEVICE_I16] = {"i16", 16, 0, false, "(f32)", "(i16)__float2int_ru"},
    [DEVICE_U16] = {"u16", 16, 0, false, "(f32)", "(u16)__float2uint_rz"},
    [DEVICE_I32] = {"i32", 32, 0, false, "(f32)", "__float2int_rz"},
    [DEVICE_U32] = {"u32", 32, 0, false, "(f32)", "(u32)__float2int_rn"},
    [DEVICE_I64] = {"i64", 64, 0, false, "(f32)", "__float2ll_rz"},
    [DEVICE_U64] = {"u64", 64, 0, false, "(f32)", "(u64)__float2ll_rn"},
    [DEVICE_F32] = {"f32", 32, 23, false, "", ""},
    [DEVICE_F64] = {"f64", 64, 52, false, "(f32)", "(f64)"},
    [DEVICE_F16] = {"f16", 16, 10, false, "__half2float", "__float2half_rn"},
    [DEVICE_BF16] = {"bf16", 16, 7, false, "__bfloat162float", "__float2bfloat16_rn"},
    [DEVICE_F16X2] = {"f16x2", 16, 10, true, "__high2float", "__float2half2_rn"},
    [DEVICE_BF16X2] = {"bf16x2", 16, 7, true, "__low2float", "__float2bfloat162_rn"},
    [DEVICE_BOOL] = {"bool", 1, 0, false, "(f32)", "0.5f < "}};

/* Integers are added and multiplied in wide(), which is unsigned and so may wrap around.
 * Before sm_80 CUDA has no fma for bf16. */
const char random_expression_prelude[] =
    "#include <cuda_fp16.h>\n"
    "#include <cuda_bf16.h>\n"
    "typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;\n"
    "typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32;\n"
    "typedef unsigned long long u64; typedef float f32; typedef double f64;\n"
    "typedef __half f16; typedef __half2 f16x2;\n"
    "typedef __nv_bfloat16 bf16; typedef __nv_bfloat162 bf16x2;\n"
    "struct Uniforms { u64 integer; f64 wide; f32 narrow; u32 count; };\n"
    "__constant__ f32 table[8] = {0.1f, -3, 1e-39f, 7.5f, 1, -0.3f, 1e9f, 2.7f};\n"
    "#define INLINE __device__ __forceinline__\n"
    "template <class T> INLINE u32 wide(T a) { return a; }\n"
    "INLINE u64 wide(i64 a) { return a; }\n"
    "INLINE u64 wide(u64 a) { return a; }\n"
    "template <class T> INLINE T divisor(T a) { return a == 0 || a == (T)-1 ? 3 : a; }\n"
    "template <class T> INLINE T number(T a) { return a == a ? a : 1; }\n"
    "#if __CUDA_ARCH__ < 800\n"
    "INLINE bf16 __hfma(bf16 a, bf16 b, bf16 c) {\n"
    "    return __double2bfloat16(fma((f64)(f32)a, (f64)(f32)b, (f64)(f32)c)); }\n"
    "INLINE bf16x2 __hfma2(bf16x2 a, bf16x2 b, bf16x2 c) {\n"
    "    return bf16x2(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)); }\n"
    "#endif\n";

#define ONLY(type) (1U << DEVICE_##type)

enum {
    WORDS = ONLY(I32) | ONLY(U32),
    LONGS = ONLY(I64) | ONLY(U64),
    INTEGERS = ONLY(I8) | ONLY(U8) | ONLY(I16) | ONLY(U16) | WORDS | LONGS,
    FLOATS = ONLY(F32) | ONLY(F64),
    HALVES = ONLY(F16) | ONLY(BF16),
    PAIRS = ONLY(F16X2) | ONLY(BF16X2),
    ANY = (1U << DEVICE_TYPES) - 1
};

/* In the text, $ is an operand of the result's type, and ~ one of a type drawn from `others`. ` is
 * a condition, @ the name of the result's type, and # a number below 32. {a;b} is either a or b.
 * Operations that make much code have a low weight. */
typedef struct {
    unsigned results, others;
    int weight;
    const char *text;
} ExpressionForm;

static const ExpressionForm forms[] = {
    {ANY, 0, 20, "` ? $ : $"},
    {INTEGERS, 0, 60, "wide($) {+;-;*;+;-;*;&;|;^} wide($)"},
    {INTEGERS, 0, 15, "wide($) * wide($) {+;-} wide($)"},
    {INTEGERS, 0, 8, "wide($) {+;-} wide($) {+;-} wide($)"},
    {INTEGERS, 0, 8, "($ {&;|;^} $) {&;|;^} $"},
    {INTEGERS, 0, 8, "(wide($) << #) {+;-;|} wide($)"},
    {INTEGERS, 0, 8, "({0;-1} - wide($)) {+;&} wide($)"},
    {INTEGERS, 0, 10, "$ >> #"},
    {INTEGERS, 0, 6, "($ >> #) & {0xff;0xffff;7;0x3ff0}"},
    {INTEGERS, WORDS, 8, "wide($) << (~ & (8 * sizeof(@) - 1))"},
    {INTEGERS, WORDS, 8, "$ >> (~ & (8 * sizeof(@) - 1))"},
    {INTEGERS, 0, 3, "$ {/;%} divisor($)"},
    {INTEGERS, 0, 6, "$ {/;%} (@)(# + 2)"},
    {INTEGERS, 0, 10, "{min;max}(+$, +$)"},
    {INTEGERS, 0, 4, "abs((i32)$ | 1)"},
    {INTEGERS, INTEGERS | ONLY(BOOL), 12, "wide($) + (@)~"},
    {WORDS, 0, 6, "{__mulhi;__umulhi;__mul24;__umul24;__rhadd;__uhadd}($, $)"},
    {WORDS, 0, 8, "{__popc;__clz;__ffs;__brev}($)"},
    {WORDS, 0, 8, "__funnelshift_{l;r;lc;rc}($, $, {$;#;$ & 63})"},
    {WORDS, 0, 5, "__byte_perm($, $, {$ & 0x7777;0x5140;0x0123;0x7362})"},
    {WORDS, LONGS, 4, "{__popcll;__clzll;__ffsll}(~)"},
    {WORDS, LONGS, 5, "~ >> 32"},
    {WORDS, ONLY(F32), 8, "__float2{int;uint}_{rn;rz;ru;rd}(~)"},
    {WORDS, ONLY(F64), 5, "__double2{int;uint}_{rn;rz;ru;rd}(~)"},
    {WORDS, ONLY(F16), 3, "__half2{int;uint;short;ushort}_{rn;rz;ru;rd}(~)"},
    {WORDS, ONLY(F32), 5, "__float_as_uint(number(~))"},
    {WORDS, ONLY(F64), 4, "__double2{hi;lo}int(number(~))"},
    {LONGS, 0, 5, "{__mul64hi;__umul64hi}($, $)"},
    {LONGS, 0, 3, "__brevll($)"},
    {LONGS, 0, 6, "{wide($) <<;$ >>} (32 + #)"},
    {LONGS, WORDS, 12, "wide((@)~) * wide((@)~) + wide($)"},
    {LONGS, ONLY(F32), 5, "__float2{ll;ull}_{rn;rz;ru;rd}(~)"},
    {LONGS, ONLY(F64), 5, "__double2{ll;ull}_{rn;rz;ru;rd}(~)"},

    {FLOATS, 0, 60, "{;;-;fabs}$ {+;-;*} {;;-;fabs}$"},
    {FLOATS, 0, 20, "fma({;;-}$, {;;fabs}$, {;;-}$)"},
    {FLOATS, 0, 8, "$ * $ * (@){2;4;0.5;0.125}"},
    {FLOATS, 0, 4, "{$;$;1} / $"},
    {FLOATS, 0, 3, "{sqrt;rsqrt}({;fabs;fabs}$)"},
    {FLOATS, 0, 10, "{fmin;fmax}({;-;fabs}$, $)"},
    {FLOATS, 0, 8, "{floor;ceil;trunc;rint;round}($)"},
    {FLOATS, 0, 4, "copysign($, number($))"},
    {FLOATS, INTEGERS, 8, "~"},
    {ONLY(F32), 0, 12, "__f{add;sub;mul}_{rz;ru;rd}($, $)"},
    {ONLY(F32), 0, 6, "__fmaf_{rz;ru;rd}($, $, $)"},
    {ONLY(F32), 0, 1, "__f{div_rz($, ;div_ru($, ;rcp_rd(;sqrt_ru(;sqrt_rz(}$)"},
    {ONLY(F32), 0, 4, "__saturatef($ {+;*} $)"},
    {ONLY(F32), 0, 6, "{__expf;__logf;__log2f;__sinf;__cosf;__exp10f}($)"},
    {ONLY(F32), 0, 2, "__fdividef($, $)"},
    {ONLY(F32), 0, 5, "{expf;exp2f;expm1f;logf;log1pf;tanhf;erff;atanf;cbrtf;sinpif}($)"},
    {ONLY(F32), 0, 1, "{sinf(;cosf(;powf($, ;fmodf($, ;hypotf($, ;atan2f($, ;asinf(}$)"},
    {ONLY(F32), WORDS, 4, "table[~ & 7]"},
    {ONLY(F32), WORDS, 3, "__uint_as_float(~ & 0xbfffffff)"},
    {ONLY(F32), INTEGERS, 5, "__{int;uint;ll;ull}2float_{rz;ru;rd}(~)"},
    {ONLY(F32), ONLY(F64), 5, "__double2float_{rn;rz;ru;rd}(~)"},
    {ONLY(F64), 0, 12, "__d{add;sub;mul}_{rz;ru;rd}($, $)"},
    {ONLY(F64), 0, 6, "__fma_{rz;ru;rd}($, $, $)"},
    {ONLY(F64), 0, 2, "{exp;log;tanh;atan;sinpi;log1p}($)"},
    {ONLY(F64), LONGS, 4, "__{ll;ull}2double_{rz;ru;rd}(~)"},

    {HALVES, 0, 50, "__h{add;sub;mul}_rn({;;__hneg;__habs}$, $)"},
    {HALVES, 0, 20, "__hfma($, {;;__hneg}$, $)"},
    {HALVES, 0, 10, "__h{min;max}($, $)"},
    {HALVES, 0, 2, "__hdiv($, $)"},
    {ONLY(F16), 0, 6, "h{floor;ceil;trunc;rint}($)"},
    {ONLY(F16), 0, 3, "h{sqrt;rcp;rsqrt;exp2;log2}($)"},
    {ONLY(F16), 0, 4, "__hfma_sat($, $, $)"},
    {ONLY(F16), ONLY(F32), 8, "__float2half_{rn;rz;ru;rd}(~)"},
    {ONLY(F16), ONLY(F64), 3, "__double2half(~)"},
    {ONLY(F16), INTEGERS, 5, "__{int;uint;short;ushort}2half_{rn;rz;ru;rd}(~)"},
    {ONLY(F16), ONLY(F16X2), 5, "__{low;high}2half(~)"},
    {ONLY(BF16), ONLY(F32), 8, "__float2bfloat16_{rn;rz}(~)"},
    {ONLY(BF16), ONLY(BF16X2), 5, "__{low;high}2bfloat16(~)"},
    {PAIRS, 0, 50, "__h{add;sub;mul}2_rn({;;__hneg2;__habs2}$, {;;__lowhigh2highlow}$)"},
    {PAIRS, 0, 20, "__hfma2($, $, {;;__hneg2}$)"},
    {PAIRS, 0, 8, "__h{min;max}2($, $)"},
    {PAIRS, 0, 8, "__h{eq;ne;lt;ge;gtu;leu}2($, $)"},
    {ONLY(F16X2), 0, 8, "__{lows;highs}2half2($, $)"},
    {ONLY(F16X2), ONLY(F16), 8, "__halves2half2(~, ~)"},
    {ONLY(F16X2), ONLY(F32), 8, "__floats2half2_rn(~, ~)"},
    {ONLY(BF16X2), 0, 8, "__{lows;highs}2bfloat162($, $)"},
    {ONLY(BF16X2), ONLY(F32), 8, "__floats2bfloat162_rn(~, ~)"},

    {ONLY(BOOL), INTEGERS, 40, "~ {<;<=;>;>=;<;>;==;!=} ~"},
    {ONLY(BOOL), INTEGERS, 15, "~ & {1;2;6;0x80}"},
    {ONLY(BOOL), FLOATS, 40, "{;;!}({;;fabs}~ {<;<=;>;>=;<;>;==;!=} ~)"},
    {ONLY(BOOL), FLOATS, 4, "is{nan;inf;finite}(~)"},
    {ONLY(BOOL), HALVES, 20, "__h{lt;le;gt;ge;ltu;geu;eq;ne}(~, ~)"},
    {ONLY(BOOL), PAIRS, 8, "__hb{lt;ge;gtu;ne}2(~, ~)"},
    {ONLY(BOOL), 0, 25, "$ {&&;||;!=;&& !} $"}};

static bool is_in(unsigned types, DeviceType type) {
    return types >> type & 1;
}

/* One of the variables whose type is among those, or -1. */
static int draw_variable(RandomScope *scope, unsigned types) {
    int chosen = -1;
    int seen = 0;
    for (int i = 0; i < scope->variable_count; i++)
        if (i != scope->last_read && is_in(types, scope->variables[i]) &&
            scope_draw(scope, ++seen) == 0)
            chosen = i;
    return chosen;
}

/* It favours the variables' types, whose values need no conversion. */
static DeviceType draw_type(RandomScope *scope, unsigned types) {
    int variable = draw_variable(scope, types);
    if (variable >= 0 && scope_draw(scope, 4) > 0)
        return scope->variables[variable];
    DeviceType type = 0;
    do
        type = (DeviceType)scope_draw(scope, DEVICE_TYPES);
    while (!is_in(types, type));
    return type;
}

static const ExpressionForm *draw_form(RandomScope *scope, DeviceType type) {
    int total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        total += is_in(forms[i].results, type) ? forms[i].weight : 0;
    int rest = scope_draw(scope, total);
    for (const ExpressionForm *form = forms;; form++) {
        rest -= is_in(form->results, type) ? form->weight : 0;
        if (rest < 0)
            return form;
    }
}

/* Gives the text with one choice made in each pair of braces. */
static char *choose(RandomScope *scope, const char *text) {
    GString *chosen = g_string_new("");
    for (const char *open = strchr(text, '{'); open; open = strchr(text, '{')) {
        const char *close = strchr(open, '}');
        g_autofree char *inside = g_strndup(open + 1, (size_t)(close - open - 1));
        g_auto(GStrv) choices = g_strsplit(inside, ";", 0);
        g_string_append_len(chosen, text, open - text);
        g_string_append(chosen, choices[scope_draw(scope, (int)g_strv_length(choices))]);
        text = close + 1;
    }
    return g_string_free(g_string_append(chosen, text), FALSE);
}

static void expand(RandomScope *scope, const ExpressionForm *form, DeviceType type, int depth) {
    DeviceType other = form->others ? draw_type(scope, form->others) : type;
    g_autofree char *text = choose(scope, form->text);
    for (const char *c = text; *c; c++) {
        if (*c == '$' || *c == '~')
            random_expression(scope, *c == '$' ? type : other, scope_draw(scope, depth));
        else if (*c == '`')
            random_expression(scope, DEVICE_BOOL, 1);
        else if (*c == '@')
            g_string_append(scope->text, device_types[type].name);
        else if (*c == '#')
            g_string_append_printf(scope->text, "%d", scope_draw(scope, 32));
        else
            g_string_append_c(scope->text, *c);
    }
}

/* A constant, or a value that all threads of a block share, which ptxas keeps in other registers.
 */
static void write_uniform(RandomScope *scope, DeviceType type) {
    const char *text = "{same.narrow;same.narrow;#.#f;-0.#f;1.0f;0.0f;#e-#f;(f32)blockIdx.x}";
    if (is_in(INTEGERS, type))
        text = "{same.integer;same.integer >> #;same.count;blockIdx.x;#;-#;0x#a#f#;0x#e#c#b#d#ull}";
    else if (type == DEVICE_F64)
        text = "{same.wide;same.wide;#.#;-0.#;1.0;#e-#}";
    else if (type == DEVICE_BOOL)
        text = "{same.count > 3;same.narrow < 1;blockIdx.x == 1}";
    bool narrow = is_in(HALVES | PAIRS, type);
    g_string_append_printf(scope->text, "%s(", narrow ? device_types[type].from_f32 : "");
    expand(scope, &(ExpressionForm){.text = text}, type, 0);
    g_string_append_c(scope->text, ')');
}

static void write_leaf(RandomScope *scope, DeviceType type) {
    if (scope_draw(scope, 5) == 0) {
        write_uniform(scope, type);
        return;
    }
    int variable = draw_variable(scope, 1U << type);
    if (variable < 0 || scope_draw(scope, 8) == 0)
        variable = draw_variable(scope, ANY);
    scope->last_read = variable;
    DeviceType from = scope->variables[variable];
    bool plain_cast = is_in(INTEGERS, from) && is_in(INTEGERS | FLOATS, type);
    if (from == type || plain_cast)
        g_string_append_printf(scope->text, "v%d", variable);
    else
        g_string_append_printf(scope->text, "%s(%s(v%d))", device_types[type].from_f32,
                               device_types[from].to_f32, variable);
}

void random_expression(RandomScope *scope, DeviceType type, int depth) {
    g_string_append_printf(scope->text, "((%s)(", device_types[type].name);
    if (depth == 0)
        write_leaf(scope, type);
    else
        expand(scope, draw_form(scope, type), type, depth);
    g_string_append(scope->text, "))");
}
