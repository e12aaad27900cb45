/* Each instruction is traced to the line that it came from, for each kind of source. */
#include "harness/compile/cuda.h"
#include "harness/compile/lines.h"
#include "tests/support/device.h"
#include "tests/support/support.h"

static const char header[] = "#include <cuda_fp16.h>\n"
                             "__device__ __forceinline__ float narrow(float x) {\n"
                             "    return __half2float(__float2half(x));\n"
                             "}\n";

static const char source[] = "#include \"narrow.h\"\n"
                             "__device__ __noinline__ float power(float x) {\n"
                             "    return __expf(x);\n"
                             "}\n"
                             "__global__ void apply(const float *x, float *out) {\n"
                             "    float y = narrow(x[threadIdx.x]);\n"
                             "    out[threadIdx.x] = power(y);\n"
                             "}\n";

typedef struct {
    Image *image;
    LineTable *table;
    GError *error;
} Traced;

static void traced_clear(Traced *traced) {
    image_free(traced->image);
    g_clear_pointer(&traced->table, line_table_free);
    g_clear_error(&traced->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Traced, traced_clear)

static Traced trace_stanza(const Stanza *stanza) {
    g_auto(Job) job = make_job_from(stanza, "precise", "'at': ['1']");
    g_auto(CudaCode) code = {};
    g_autoptr(Image) twin = NULL;
    Traced traced = {};
    if (cuda_compile(job.problem, job.candidates.at, "sm_90", CODE_PLAIN, &code, &traced.error))
        cuda_code_load(&code, &traced.image, &twin, &traced.error);
    assert_no_error(traced.error);
    traced.table =
        line_table_new(job.problem, job.candidates.at, "sm_90", traced.image, &traced.error);
    return traced;
}

static Traced trace_expression(const char *expression) {
    g_autofree char *text = g_strconcat("[a]\nmath = x\ncuda = ", expression, NULL);
    g_autoptr(Stanza) stanza = find_stanza(text);
    return trace_stanza(stanza);
}

static Traced trace_file(const char *name, const char *flags) {
    g_autofree char *text =
        g_strconcat("[a]\nmath = x\nkernel = apply\nargs = x,out\nsource = ", name, NULL);
    g_autoptr(Stanza) stanza = find_stanza(text);
    g_autofree char *here = g_get_current_dir();
    BuildRequest request = {.source = name, .flags = flags, .folder = here};
    assert_true(stanza_add_build(stanza, &request, NULL));
    return trace_stanza(stanza);
}

static uint32_t address_of(const Traced *traced, const char *mnemonic) {
    assert_no_error(traced->error);
    for (uint32_t i = 0; traced->image->listing[i]; i++)
        if (strstr(traced->image->listing[i], mnemonic))
            return i * INSTRUCTION_BYTES;
    fail_msg("there is no %s", mnemonic);
    return 0;
}

/* `expected` is as in "a.cu:3: its text". */
static void check_line(const Traced *traced, const char *mnemonic, const char *expected) {
    SourceLine line = line_table_own(traced->table, address_of(traced, mnemonic));
    assert_non_null(line.file);
    g_autofree char *name = g_path_get_basename(line.file);
    const char *text = line_table_text(traced->table, line);
    g_autofree char *found = g_strdup_printf("%s:%u: %s", name, line.number, text ? text : "?");
    assert_string_equal(found, expected);
}

static void test_an_expression([[maybe_unused]] void **state) {
    g_auto(Traced) traced = trace_expression("__expf(x) / (x + 3)");
    check_line(&traced, "MUFU.EX2", "cuda:1: __expf(x) / (x + 3)");
    assert_null(line_table_own(traced.table, address_of(&traced, "STG")).file);
    /* The slow path of the division comes after the kernel, and has no line. */
    assert_int_equal(line_table_chain(traced.table, address_of(&traced, "RET")).count, 0);
    assert_int_equal(line_table_chain(traced.table, traced.image->code->len).count, 0);
}

static void test_a_source_file([[maybe_unused]] void **state) {
    write_file("narrow.h", header);
    write_file("op.cu", source);
    g_auto(Traced) traced = trace_file("op.cu", NULL);
    check_line(&traced, "MUFU.EX2", "op.cu:3: return __expf(x);");
    check_line(&traced, "STG", "op.cu:7: out[threadIdx.x] = power(y);");
    check_line(&traced, "F2FP", "narrow.h:3: return __half2float(__float2half(x));");
    InlineChain chain = line_table_chain(traced.table, address_of(&traced, "F2FP"));
    assert_int_equal(chain.count, 3);
    assert_contains(chain.at[0].file, "cuda_fp16.hpp");
    assert_int_equal(chain.at[2].number, 6);
}

/* Each function then has a section of its own. */
static void test_relocatable_code([[maybe_unused]] void **state) {
    write_file("narrow.h", header);
    write_file("apart.cu", source);
    g_auto(Traced) traced = trace_file("apart.cu", "-rdc=true");
    check_line(&traced, "MUFU.EX2", "apart.cu:3: return __expf(x);");
    check_line(&traced, "STG", "apart.cu:7: out[threadIdx.x] = power(y);");
}

#define PTX(location, file)                                                                        \
    "// A comment.\n\n.version 7.0\n.target sm_75\n.address_size 64\n"                             \
    ".entry apply(.param .u64 x, .param .u64 out) {\n"                                             \
    "    .reg .b64 p;\n    .reg .f32 v;\n" location "    ld.param.u64 p, [x];\n"                   \
    "    ld.global.f32 v, [p];\n    /* Two\n    lines. */ ex2.approx.ftz.f32 v, v;\n"              \
    "    ld.param.u64 p, [out];\n    st.global.f32 [p], v;\n    ret;\n}\n" file

static void test_ptx([[maybe_unused]] void **state) {
    write_file("plain.ptx", PTX("", ""));
    g_auto(Traced) plain = trace_file("plain.ptx", NULL);
    check_line(&plain, "LDG", "plain.ptx:10: ld.global.f32 v, [p];");
    check_line(&plain, "STG", "plain.ptx:14: st.global.f32 [p], v;");
    write_file("located.ptx", PTX("    .loc 1 41 0\n", ".file 1 \"/elsewhere/model.py\"\n"));
    g_auto(Traced) located = trace_file("located.ptx", NULL);
    check_line(&located, "MUFU.EX2", "model.py:41: ?");
}

static void write_cubin(const char *path, const char *flags) {
    g_autoptr(DeviceModule) module = device_compile(
        "#line 20 \"/elsewhere/k.cu\"\n"
        "extern \"C\" __global__ void apply(const float *x, float *out) {\n*out = __expf(*x); }",
        "sm_90", flags);
    size_t size = 0;
    const char *bytes = g_bytes_get_data(device_cubin(module), &size);
    assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
}

static void test_a_cubin([[maybe_unused]] void **state) {
    write_cubin("lined.cubin", "-lineinfo");
    g_auto(Traced) lined = trace_file("lined.cubin", NULL);
    check_line(&lined, "MUFU.EX2", "k.cu:21: ?");
    write_cubin("bare.cubin", "");
    g_auto(Traced) bare = trace_file("bare.cubin", NULL);
    assert_null(bare.table);
    assert_contains(bare.error->message, "without -lineinfo");
}

static void test_lines_of_other_code_are_refused([[maybe_unused]] void **state) {
    g_auto(Traced) other = trace_expression("x + 2");
    g_auto(Job) job = make_job("[a]\nmath = x\ncuda = x + 3\n", "precise", "'at': ['1']");
    g_autoptr(GError) error = NULL;
    assert_null(line_table_new(job.problem, job.candidates.at, "sm_90", other.image, &error));
    assert_contains(error->message, "changes the machine code");
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_an_expression),
                                       cmocka_unit_test(test_a_source_file),
                                       cmocka_unit_test(test_relocatable_code),
                                       cmocka_unit_test(test_ptx),
                                       cmocka_unit_test(test_a_cubin),
                                       cmocka_unit_test(test_lines_of_other_code_are_refused)};
    return RUN_TESTS(tests);
}
