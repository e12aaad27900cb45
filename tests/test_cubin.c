/* Loading a cubin: what its notes say, how it is linked, what is refused, and how it gets its
 * listing. */
#include "harness/compile/code.h"
#include "harness/compile/disassemble.h"
#include "harness/compile/nvrtc.h"
#include "harness/cubin/cubin.h"
#include "tests/support/device.h"
#include "tests/support/support.h"

#include <elf.h>

/* Each output needs another kind of address. */
static const char linked[] =
    "__device__ int table[4] = {10, 20, 30, 40};\n"
    "__device__ int *into_table = table + 2;\n"
    "__device__ int zeros[1000];\n"
    "__constant__ int constants[3] = {5, 6, 7};\n"
    "extern __shared__ int dynamic[];\n"
    "__device__ __noinline__ int inner(int x) { return x + constants[2]; }\n"
    "__device__ __noinline__ int outer(int x) {\n"
    "    __shared__ int own[2];\n"
    "    *(volatile int *)&own[x] = 100;\n"
    "    return inner(*(volatile int *)&own[x]) * 2;\n"
    "}\n"
    "__device__ __noinline__ int unreached(int x) { return x - zeros[x]; }\n"
    "extern \"C\" __global__ void other(int *out) { *out = unreached(*out); }\n"
    "extern \"C\" __global__ void all(int *out, int one) {\n"
    "    __shared__ int fixed[3];\n"
    "    volatile int *first = fixed, *second = dynamic;\n"
    "    for (int i = 0; i < 3; i++) { first[i] = 1 + i; second[i] = 50 + i; }\n"
    "    out[0] = table[one];\n"
    "    out[1] = into_table[one];\n"
    "    out[2] = zeros[999 * one];\n"
    "    out[3] = constants[one];\n"
    "    out[4] = outer(one);\n"
    "    out[5] = first[0] + first[one] + first[2];\n"
    "    out[6] = second[0] + second[one] + second[2];\n"
    "}\n";

static const char *const *known_archs() {
    static const char *known[8];
    size_t count = 0;
    for (const char *const *arch = tested_archs; *arch; arch++)
        if (toolkit_check_arch(*arch, NULL))
            known[count++] = *arch;
    assert_true(count > 0);
    return known;
}

static void check_linked(const char *arch, const char *flags) {
    static const int expected[] = {20, 40, 0, 6, 214, 6, 153};
    g_autoptr(DeviceModule) module = device_compile(linked, arch, flags);
    FOR_EACH (function, device_image(module, "all")->functions)
        assert_null(strstr(function->name, "unreached"));
    int out[G_N_ELEMENTS(expected)] = {-1, -1, -1};
    Buffer buffer = {EMULATOR_USER_BASE, sizeof out, out, true};
    Launch launch = {.grid = {1},
                     .block = {1},
                     .shared_bytes = 3 * sizeof(int),
                     .parameters = (void *[]){&buffer.address, &(int){1}},
                     .buffers = &buffer,
                     .buffer_count = 1};
    g_autoptr(GError) error = NULL;
    if (!device_run(module, "all", &launch, NULL, &error))
        fail_msg("%s %s: %s", arch, flags, error->message);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        if (out[i] != expected[i])
            fail_msg("%s %s: output %zu is %d, not %d", arch, flags, i, out[i], expected[i]);
}

static void test_addresses_are_filled_in([[maybe_unused]] void **state) {
    for (const char *const *arch = known_archs(); *arch; arch++) {
        check_linked(*arch, "");
        check_linked(*arch, "-G");
        check_linked(*arch, "-rdc=true");
    }
}

#define PTX_HEAD ".version 7.0\n.target sm_75\n.address_size 64\n"

static const char noted[] = PTX_HEAD
    ".entry bounded(.param .u8 a, .param .f64 b, .param .align 4 .b8 c[12]) .maxntid 8, 4, 2 {\n"
    "  ret;\n}\n"
    ".entry required(.param .u64 pointer, .param .u64 offset) .reqntid 32, 2 {\n"
    "  .local .align 8 .b8 frame[400];\n  .shared .align 8 .b8 tile[96];\n"
    "  .reg .b64 p, o, a, v;\n"
    "  ld.param.u64 p, [pointer];\n  ld.param.u64 o, [offset];\n"
    "  mov.u64 a, frame;\n  add.u64 a, a, o;\n  st.local.u64 [a], p;\n  ld.local.u64 v, [frame];\n"
    "  mov.u64 a, tile;\n  add.u64 a, a, o;\n  st.shared.u64 [a], v;\n  ld.shared.u64 v, [tile];\n"
    "  st.global.u64 [p], v;\n  ret;\n}\n";

static void test_the_notes_on_a_kernel([[maybe_unused]] void **state) {
    static const ParameterPlace places[] = {{0, 1}, {8, 8}, {16, 12}};
    for (const char *const *arch = known_archs(); *arch; arch++) {
        g_autoptr(DeviceModule) module = device_assemble(noted, *arch);
        const Image *bounded = device_image(module, "bounded");
        assert_int_equal(bounded->arch, arch_parse(*arch).capability);
        assert_int_equal(bounded->max_threads, 8 * 4 * 2);
        assert_int_equal(bounded->parameters.count, G_N_ELEMENTS(places));
        for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
            ParameterPlace place = bounded->parameters.at[i];
            assert_int_equal(place.offset - bounded->parameter_base, places[i].offset);
            assert_int_equal(place.size, places[i].size);
        }
        const Image *required = device_image(module, "required");
        assert_memory_equal(required->required_block, ((uint32_t[]){32, 2, 1}),
                            sizeof required->required_block);
        assert_int_equal(required->stack_size, 400);
        assert_int_equal(required->shared_static_end - required->shared_start, 96);
    }
}

static void check_refused(GBytes *bytes, const char *kernel, const char *reason) {
    g_autoptr(GError) error = NULL;
    assert_null(image_load(bytes, kernel, &error));
    assert_contains(error->message, reason);
}

static void check_bytes_refused(const void *data, size_t size, const char *reason) {
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    check_refused(bytes, "all", reason);
}

/* Of the cubin's relocations with addends. */
static void change_relocation_types(uint8_t *bytes, uint32_t type) {
    const Elf64_Ehdr *header = (const void *)bytes;
    const Elf64_Shdr *sections = (const void *)(bytes + header->e_shoff);
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        Elf64_Rela *entries = (void *)(bytes + section->sh_offset);
        for (size_t i = 0; section->sh_type == SHT_RELA && i < section->sh_size / sizeof *entries;
             i++)
            entries[i].r_info = ELF64_R_INFO(ELF64_R_SYM(entries[i].r_info), type);
    }
}

static void test_files_that_are_refused([[maybe_unused]] void **state) {
    check_bytes_refused("", 0, "not a cubin");
    check_bytes_refused(noted, sizeof noted, "not a cubin");
    check_bytes_refused("\x50\xed\x55\xba\x01\x00\x10\x00", 8, "a fatbin");
    g_autoptr(GMappedFile) self = g_mapped_file_new("/proc/self/exe", FALSE, NULL);
    check_bytes_refused(g_mapped_file_get_contents(self), 4096, "code for a host");

    g_autoptr(DeviceModule) module = device_compile(linked, "sm_90", "-rdc=true");
    check_refused(device_cubin(module), "absent", "no kernel named 'absent'");
    size_t size = g_bytes_get_size(device_cubin(module));
    g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(device_cubin(module), NULL), size);
    check_bytes_refused(bytes, size / 2, "damaged");
    change_relocation_types(bytes, 250);
    check_bytes_refused(bytes, size, "a relocation of type 250");
    ((Elf64_Ehdr *)bytes)->e_flags = 70 << 8 | 70;
    check_bytes_refused(bytes, size, "sm_75 and later, not for sm_70");
}

static void check_source_refused(const char *declaration, const char *reason) {
    g_autofree char *source = g_strconcat(
        declaration, "extern \"C\" __global__ void all(int *out) { *out = values[*out]; }", NULL);
    CudaRequest request = {
        .source = source, .arch = arch_parse("sm_90"), .flags = (char *[]){"-rdc=true", NULL}};
    assert_non_null(toolkit_open(NULL));
    g_auto(CudaCode) code = {.entry = nvrtc_compile(&request, NULL)};
    assert_true(code.entry && cuda_code_read(&code, code.entry));
    check_refused(code.cubin, "all", reason);
}

static void test_variables_that_are_refused([[maybe_unused]] void **state) {
    check_source_refused("extern __device__ int values[4];", "values, which is defined in another");
    check_source_refused("__device__ int values[1 << 28];", "more than 256 MiB");
}

static void test_damage_is_never_a_crash([[maybe_unused]] void **state) {
    enum { ROUNDS = 3000, CHANGES = 12 };
    static const char *const flags[] = {"", "-rdc=true"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        g_autoptr(DeviceModule) module = device_compile(linked, "sm_90", flags[i]);
        size_t size = g_bytes_get_size(device_cubin(module));
        int loaded = 0;
        for (int round = 0; round < ROUNDS; round++) {
            uint8_t *data = g_memdup2(g_bytes_get_data(device_cubin(module), NULL), size);
            for (int change = 0; change < CHANGES; change++)
                data[g_rand_int(random) % size] = (uint8_t)(g_rand_int(random) >> round % 32);
            g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
            g_autoptr(GError) error = NULL;
            g_autoptr(Cubin) cubin = cubin_open(bytes, NULL);
            g_autoptr(GArray) sizes = cubin ? cubin_parameter_sizes(cubin, "all", NULL) : NULL;
            g_autoptr(Image) image = image_load(bytes, "all", &error);
            assert_true((image != NULL) != (error != NULL));
            loaded += image != NULL;
        }
        assert_in_range(loaded, ROUNDS / 50, ROUNDS - ROUNDS / 50);
    }
}

/* The three have the same code but for an immediate, which no cache has seen. One is then spoilt.
 */
static void test_a_bad_kernel_spoils_no_other([[maybe_unused]] void **state) {
    g_autoptr(DeviceModule) module = device_compile(
        "extern \"C\" __global__ void mark(unsigned *out) { *out ^= 0x12345678; }", "sm_90", "");
    const Image *original = device_image(module, "mark");
    size_t index = 0;
    while (!strstr(original->listing[index], "0x12345678"))
        assert_non_null(original->listing[++index]);
    Image *images[3];
    uint32_t marks[G_N_ELEMENTS(images)];
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++) {
        images[i] = image_load(device_cubin(module), "mark", NULL);
        marks[i] = g_random_int() >> 1 | 1;
        memcpy(images[i]->code->data + index * INSTRUCTION_BYTES + sizeof *marks, &marks[i],
               sizeof *marks);
    }
    memset(images[1]->code->data, 0xff, INSTRUCTION_BYTES);
    g_autoptr(GError) error = NULL;
    assert_false(disassemble(images, G_N_ELEMENTS(images), &error));
    assert_contains(error->message, "cannot read the machine code of mark");
    assert_null(images[1]->listing);
    for (size_t i = 0; i < G_N_ELEMENTS(images); i += 2) {
        g_autofree char *mark = g_strdup_printf("0x%x,", marks[i]);
        assert_contains(images[i]->listing[index], mark);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++)
        image_free(images[i]);
}

/* This toolkit's comparison flushes its operand, so a subnormal counts as 0. */
static void test_a_cubin_from_another_toolkit([[maybe_unused]] void **state) {
    g_autoptr(json_t) document = shell_json(
        "ulpscope run --source '%s/tests/data/relu-cuda-12.1.cubin' --kernel relu --args n,x,out "
        "--math relu --variant precise --arch sm_80 --at 1e-41 --at 2 --json -",
        SOURCE_ROOT);
    assert_json(at(document, "results.0.arch"), "'sm_90'");
    assert_json(at(document, "results.0.evidence"), "'emulated'");
    assert_true(g_ascii_strtod(json_text(at(document, "results.0.points.0"), "got"), NULL) == 0);
    assert_true(g_ascii_strtod(json_text(at(document, "results.0.points.1"), "got"), NULL) == 2);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_addresses_are_filled_in),
                                       cmocka_unit_test(test_the_notes_on_a_kernel),
                                       cmocka_unit_test(test_files_that_are_refused),
                                       cmocka_unit_test(test_variables_that_are_refused),
                                       cmocka_unit_test(test_damage_is_never_a_crash),
                                       cmocka_unit_test(test_a_bad_kernel_spoils_no_other),
                                       cmocka_unit_test(test_a_cubin_from_another_toolkit)};
    return RUN_TESTS(tests);
}
