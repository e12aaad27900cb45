/* Moves, integer arithmetic and logic in machine code, against the descriptions in integer_cases.h.
 *
 * ptxas picks other instructions where an operand is a constant, is the same in all threads, or is
 * the result of an instruction that it can merge, so each case is built with such operands too.
 * ULPSCOPE_TEST_ROUNDS sets how many random mixtures of them are tried. */
#include "harness/compile/toolkit.h"
#include "tests/integer_cases.h"
#include "tests/support/device.h"
#include "tests/support/support.h"

#include <inttypes.h>

enum { BLOCKS = 64, BLOCK_THREADS = 32, THREADS = BLOCKS * BLOCK_THREADS };
enum { CASES_PER_KERNEL = 16, QUICK_ROUNDS = 3 };

static const char prelude[] =
    "typedef unsigned u32;\n"
    "typedef unsigned long long u64;\n"
    "struct Table { u64 at[%d][3]; };\n"
    "#define PTX(code) asm(\"{.reg .b64 A,B,C,R,T,U; .reg .b32 a,b,c,r,t,u; .reg .b16 x,y,h,k;"
    " .reg .pred p,q; mov.b64 A,%%1; mov.b64 B,%%2; mov.b64 C,%%3; cvt.u32.u64 a,A;"
    " cvt.u32.u64 b,B; cvt.u32.u64 c,C; cvt.u16.u32 x,a; cvt.u16.u32 y,b; mov.b32 r,0;\" code"
    " \"mov.b64 %%0,R;}\" : \"=l\"(R) : \"l\"(A), \"l\"(B), \"l\"(C), \"n\"(N))\n"
    "#define APPLY(result, first, second, third, number, ...) u64 result; {"
    " const int N = number; u64 A = first, B = second, C = third, R; u32 a = A, b = B, c = C;"
    " bool p, q; __VA_ARGS__; result = R; }\n";

/* Carries, signs and counts change at the edges of bytes, halves and words. */
static u32 random_word(GRand *random) {
    static const u32 edge_bytes[] = {0, 0, 1, 0x7f, 0x80, 0xfe, 0xff, 0xff};
    u32 word = g_rand_int(random);
    u32 power = UINT32_C(1) << word % 32;
    switch (g_rand_int_range(random, 0, 8)) {
    case 0:
        return word % 3 - 1;
    case 1:
        return word % 70;
    case 2:
        return power + word / 32 % 3 - 1;
    case 3:
        return -power;
    case 4:
        return edge_bytes[word % 8] * 0x10100 | edge_bytes[word / 8 % 8] << 24 |
               edge_bytes[word / 64 % 8];
    case 5:
        return word >> g_rand_int_range(random, 0, 32);
    default:
        return word;
    }
}

static u64 random_pair(GRand *random) {
    u64 low = random_word(random);
    return (u64)random_word(random) << 32 | low;
}

/* An instruction may have room for only one word of a pair. */
static u64 random_literal(GRand *random) {
    u64 pair = random_pair(random);
    const u64 shapes[] = {pair, pair << 32, (u32)pair, (u64)(s32)pair};
    return shapes[g_rand_int(random) % G_N_ELEMENTS(shapes)];
}

/* Often an operand equals the one before it in some part, or cancels it. */
static Triple random_triple(GRand *random) {
    static const u64 shared_bits[] = {UINT64_MAX, UINT64_MAX << 32, UINT64_MAX << 16, 0xffff};
    Triple operands;
    for (size_t i = 0; i < OPERANDS; i++) {
        operands.at[i] = random_pair(random);
        size_t relation = g_rand_int(random) % 16;
        if (i > 0 && relation < G_N_ELEMENTS(shared_bits))
            operands.at[i] ^= (operands.at[i] ^ operands.at[i - 1]) & shared_bits[relation];
        if (i > 0 && relation == G_N_ELEMENTS(shared_bits))
            operands.at[i] = -operands.at[i - 1] - g_rand_boolean(random);
    }
    return operands;
}

/* Where an operand comes from. */
typedef enum { FROM_THREAD, FROM_BLOCK, FROM_PARAMETER, FROM_LITERAL, FROM_CASE } Origin;

typedef struct {
    Origin origin;
    u64 literal;
    size_t term; /* the index of an earlier one */
} TermOperand;

/* A case with its operands. Each term of a kernel reads rows of its own, so that they share no
 * instruction. */
typedef struct {
    const IntegerCase *operation;
    u32 number;
    size_t row;
    TermOperand operands[OPERANDS];
} Term;

typedef struct {
    GRand *random;
    LIST_OF(Term) terms;
    LIST_OF(size_t) results; /* the terms that are stored, CASES_PER_KERNEL by each kernel */
    GString *cuda;
    Triple of_threads[THREADS + CASES_PER_KERNEL];
    Triple of_blocks[BLOCKS + CASES_PER_KERNEL];
} Trial;

static Trial *trial_new(u32 seed) {
    Trial *trial = g_new0(Trial, 1);
    trial->random = g_rand_new_with_seed(seed);
    trial->cuda = g_string_new(nullptr);
    g_string_printf(trial->cuda, prelude, BLOCKS + CASES_PER_KERNEL);
    for (size_t i = 0; i < G_N_ELEMENTS(trial->of_threads); i++)
        trial->of_threads[i] = random_triple(trial->random);
    for (size_t i = 0; i < G_N_ELEMENTS(trial->of_blocks); i++)
        trial->of_blocks[i] = random_triple(trial->random);
    return trial;
}

static void trial_free(Trial *trial) {
    g_rand_free(trial->random);
    g_string_free(trial->cuda, true);
    g_free(trial->terms.at);
    g_free(trial->results.at);
    g_free(trial);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

static void print_operand(GString *cuda, const Term *term, size_t i) {
    const TermOperand *operand = &term->operands[i];
    if (operand->origin == FROM_THREAD)
        g_string_append_printf(cuda, "in[thread + %zu][%zu], ", term->row, i);
    else if (operand->origin == FROM_BLOCK)
        g_string_append_printf(cuda, "table.at[blockIdx.x + %zu][%zu], ", term->row, i);
    else if (operand->origin == FROM_PARAMETER)
        g_string_append_printf(cuda, "table.at[%zu][%zu], ", term->row, i);
    else if (operand->origin == FROM_LITERAL)
        g_string_append_printf(cuda, "%#" PRIx64 "ull, ", operand->literal);
    else
        g_string_append_printf(cuda, "v%zu, ", operand->term);
}

static void print_term(GString *cuda, const Trial *trial, size_t index) {
    const Term *term = &trial->terms.at[index];
    for (size_t i = 0; i < OPERANDS; i++)
        if (term->operands[i].origin == FROM_CASE)
            print_term(cuda, trial, term->operands[i].term);
    g_string_append_printf(cuda, "APPLY(v%zu, ", index);
    for (size_t i = 0; i < OPERANDS; i++)
        print_operand(cuda, term, i);
    g_string_append_printf(cuda, "%u, %s)\n", term->number, term->operation->statement);
}

static u64 expected(const Trial *trial, size_t index, size_t thread) {
    const Term *term = &trial->terms.at[index];
    Triple in;
    for (size_t i = 0; i < OPERANDS; i++) {
        const TermOperand *operand = &term->operands[i];
        if (operand->origin == FROM_THREAD)
            in.at[i] = trial->of_threads[thread + term->row].at[i];
        else if (operand->origin == FROM_BLOCK)
            in.at[i] = trial->of_blocks[thread / BLOCK_THREADS + term->row].at[i];
        else if (operand->origin == FROM_PARAMETER)
            in.at[i] = trial->of_blocks[term->row].at[i];
        else if (operand->origin == FROM_LITERAL)
            in.at[i] = operand->literal;
        else
            in.at[i] = expected(trial, operand->term, thread);
    }
    return term->operation->expect(in, term->number);
}

/* Each operand has a random one of the origins from `first` to `last`. */
static size_t add_term(Trial *trial, const IntegerCase *operation, Origin first, Origin last) {
    GRand *random = trial->random;
    Term term = {operation, g_rand_int(random) % 256,
                 .row = trial->results.count % CASES_PER_KERNEL};
    for (size_t i = 0; i < OPERANDS; i++) {
        TermOperand *operand = &term.operands[i];
        operand->origin = first + g_rand_int(random) % (last - first + 1);
        operand->literal = random_literal(random);
        if (operand->origin == FROM_CASE)
            operand->term =
                add_term(trial, &ptx_cases[g_rand_int(random) % G_N_ELEMENTS(ptx_cases)], first,
                         FROM_LITERAL);
    }
    LIST_ADD(trial->terms, term);
    return trial->terms.count - 1;
}

static void add_cases(Trial *trial, const IntegerCase *cases, size_t count, Origin first,
                      Origin last) {
    for (size_t i = 0; i < count; i++)
        LIST_ADD(trial->results, add_term(trial, &cases[i], first, last));
}

static size_t results_from(const Trial *trial, size_t start) {
    return MIN(CASES_PER_KERNEL, trial->results.count - start);
}

/* Uniform instructions appear where their result is an operand of one that is not, hence the xor.
 */
static void print_kernel(Trial *trial, size_t start) {
    g_string_append_printf(trial->cuda,
                           "extern \"C\" __global__ void from_%zu(const u64 (*in)[3], u64 *out, "
                           "const __grid_constant__ Table table) {\n"
                           "u32 thread = blockIdx.x * blockDim.x + threadIdx.x;\n",
                           start);
    for (size_t i = 0; i < results_from(trial, start); i++) {
        size_t term = trial->results.at[start + i];
        print_term(trial->cuda, trial, term);
        g_string_append_printf(trial->cuda, "out[thread + %zu] = v%zu ^ thread * 0x100000001;\n",
                               i * THREADS, term);
    }
    g_string_append(trial->cuda, "}\n");
}

static bool check_term(const Trial *trial, size_t term, const u64 *out, const char *arch) {
    for (size_t thread = 0; thread < THREADS; thread++) {
        u64 got = out[thread] ^ thread * 0x100000001;
        u64 want = expected(trial, term, thread);
        if (got == want)
            continue;
        g_autoptr(GString) code = g_string_new(nullptr);
        print_term(code, trial, term);
        const u64 *in = trial->of_threads[thread + trial->terms.at[term].row].at;
        print_error("%s on %s gives %#" PRIx64 ", not %#" PRIx64
                    ", in thread %zu, whose row is %#" PRIx64 " %#" PRIx64 " %#" PRIx64 ":\n%s",
                    trial->terms.at[term].operation->name, arch, got, want, thread, in[0], in[1],
                    in[2], code->str);
        return false;
    }
    return true;
}

/* Gives the number of results that are right in all threads. */
static size_t check_kernel(Trial *trial, const DeviceModule *module, size_t start,
                           const char *arch) {
    g_autofree u64 *out = g_new0(u64, (size_t)CASES_PER_KERNEL * THREADS);
    Buffer buffers[] = {
        {EMULATOR_USER_BASE, sizeof trial->of_threads, trial->of_threads, false},
        {2 * EMULATOR_USER_BASE, sizeof *out * CASES_PER_KERNEL * THREADS, out, true}};
    Launch launch = {.grid = {BLOCKS},
                     .block = {BLOCK_THREADS},
                     .parameters =
                         (void *[]){&buffers[0].address, &buffers[1].address, trial->of_blocks},
                     .buffers = buffers,
                     .buffer_count = G_N_ELEMENTS(buffers),
                     .race_free = true};
    g_autofree char *kernel = g_strdup_printf("from_%zu", start);
    g_autoptr(GError) error = nullptr;
    if (!device_run(module, kernel, &launch, nullptr, &error)) {
        print_error("%s on %s: %s\n", kernel, arch, error->message);
        return 0;
    }
    size_t right = 0;
    for (size_t i = 0; i < results_from(trial, start); i++)
        right += check_term(trial, trial->results.at[start + i], out + i * THREADS, arch);
    return right;
}

static void run_trial(Trial *trial, const char *arch) {
    for (size_t start = 0; start < trial->results.count; start += CASES_PER_KERNEL)
        print_kernel(trial, start);
    g_autoptr(DeviceModule) module = device_compile(trial->cuda->str, arch, "-std=c++17");
    size_t right = 0;
    for (size_t start = 0; start < trial->results.count; start += CASES_PER_KERNEL)
        right += check_kernel(trial, module, start, arch);
    assert_true(right > 0);
    assert_int_equal(right, trial->results.count);
}

static bool toolkit_is_at_least(int version) {
    assert_non_null(toolkit_open(nullptr));
    return toolkit_version() >= version;
}

static void add_all_cases(Trial *trial, Origin first, Origin last) {
    add_cases(trial, ptx_cases, G_N_ELEMENTS(ptx_cases), first, last);
    add_cases(trial, cuda_cases, G_N_ELEMENTS(cuda_cases), first, last);
    if (toolkit_is_at_least(1200))
        add_cases(trial, cuda_12_cases, G_N_ELEMENTS(cuda_12_cases), first, last);
    if (toolkit_is_at_least(1200) && last == FROM_THREAD)
        add_cases(trial, dpx_predicate_cases, G_N_ELEMENTS(dpx_predicate_cases), first, last);
    if (toolkit_is_at_least(1209))
        add_cases(trial, cuda_12_9_cases, G_N_ELEMENTS(cuda_12_9_cases), first, last);
}

static void test_operands_from_memory([[maybe_unused]] void **state) {
    for (u32 i = 0; tested_archs[i]; i++) {
        g_autoptr(Trial) trial = trial_new(i);
        add_all_cases(trial, FROM_THREAD, FROM_THREAD);
        run_trial(trial, tested_archs[i]);
    }
}

static void test_mixed_operands([[maybe_unused]] void **state) {
    static const struct {
        const char *arch;
        Origin first;
    } rounds[] = {{"sm_120", FROM_BLOCK}, {"sm_100", FROM_THREAD}, {"sm_75", FROM_THREAD},
                  {"sm_90", FROM_BLOCK},  {"sm_120", FROM_THREAD}, {"sm_90", FROM_THREAD},
                  {"sm_86", FROM_THREAD}, {"sm_80", FROM_BLOCK},   {"sm_89", FROM_THREAD}};
    const char *asked = g_getenv("ULPSCOPE_TEST_ROUNDS");
    u64 count = asked ? g_ascii_strtoull(asked, nullptr, 10) : QUICK_ROUNDS;
    for (u32 round = 0; round < count; round++) {
        g_autoptr(Trial) trial = trial_new(1000 + round);
        add_all_cases(trial, rounds[round % G_N_ELEMENTS(rounds)].first, FROM_CASE);
        run_trial(trial, rounds[round % G_N_ELEMENTS(rounds)].arch);
    }
}

static void test_instructions_of_ptx_9_3([[maybe_unused]] void **state) {
    if (!toolkit_is_at_least(1303))
        skip();
    g_autoptr(Trial) trial = trial_new(0);
    for (Origin first = 0; first < FROM_CASE; first++)
        for (Origin last = first; last <= FROM_CASE; last++)
            add_cases(trial, ptx_9_3_cases, G_N_ELEMENTS(ptx_9_3_cases), first, last);
    run_trial(trial, "sm_120a");
}

static void test_every_truth_table([[maybe_unused]] void **state) {
    static const IntegerCase lop3 = {"lop3", "PTX(\"lop3.b32 r,a,b,c,%4; cvt.u64.u32 R,r;\")",
                                     expect_lop3};
    g_autoptr(Trial) trial = trial_new(0);
    for (u32 table = 0; table < 256; table++) {
        add_cases(trial, &lop3, 1, FROM_THREAD, FROM_THREAD);
        trial->terms.at[table].number = table;
    }
    run_trial(trial, "sm_90");
}

/* Gives the cost of an instruction, or sets the error. */
static CostKind cost_of(const char *text, GError **error) {
    char *listing[] = {(char *)text, "EXIT ;", nullptr};
    size_t size = (size_t)g_strv_length(listing) * INSTRUCTION_BYTES;
    g_autoptr(GByteArray) code = g_byte_array_new_take(g_malloc0(size), size);
    Image image = {.name = "one", .arch = 90, .code = code, .listing = listing};
    g_autoptr(Program) program = program_new(&image, (ProgramOptions){}, nullptr, error);
    return program ? program_cost(program, 0) : COST_FREE;
}

static void test_only_moves_are_free([[maybe_unused]] void **state) {
    static const struct {
        const char *text;
        CostKind cost;
    } rows[] = {{"MOV R0, R1 ;", COST_FREE},
                {"UMOV.64 UR4, 0x1 ;", COST_FREE},
                {"IMAD.MOV.U32 R0, RZ, RZ, R1 ;", COST_FREE},
                {"IMAD.U32 R0, RZ, RZ, UR4 ;", COST_FREE},
                {"IMAD.MOV R0, RZ, RZ, -R1 ;", COST_INTEGER},
                {"IMAD.IADD R0, R1, 0x1, R2 ;", COST_INTEGER},
                {"IMAD.X R0, RZ, RZ, R1, P0 ;", COST_INTEGER},
                {"SEL R0, R1, R2, P0 ;", COST_INTEGER}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = nullptr;
        assert_int_equal(cost_of(rows[i].text, &error), rows[i].cost);
        assert_no_error(error);
    }
}

static void test_forms_without_an_oracle_are_refused([[maybe_unused]] void **state) {
    static const char *const rows[][2] = {{"FSEL.FTZ R0, R1, R2, P0 ;", "the modifier FTZ"},
                                          {"VIMNMX.U32.RELU R0, R1, R2, PT ;", "the modifier RELU"},
                                          {"VIMNMX R0, P0, P1, R1, R2, PT ;", "the operand P0"},
                                          {"VABSDIFF4.U8 R0, P0, R1, R2, R3 ;", "the operand P0"},
                                          {"IMAD R0, -R1, R2, R3 ;", "the operand -R1"},
                                          {"MOV R0, R1, 0x3 ;", "the operand 0x3"},
                                          {"LEA R0, R1, R2, R3 ;", "the shift R3"},
                                          {"P2R R0, PR, RZ, R1 ;", "the mask R1"},
                                          {"IADD3 R0, R1, R2 ;", "so few operands"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = nullptr;
        cost_of(rows[i][0], &error);
        assert_non_null(error);
        assert_contains(error->message, rows[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_operands_from_memory),
        cmocka_unit_test(test_mixed_operands),
        cmocka_unit_test(test_instructions_of_ptx_9_3),
        cmocka_unit_test(test_every_truth_table),
        cmocka_unit_test(test_only_moves_are_free),
        cmocka_unit_test(test_forms_without_an_oracle_are_refused),
    };
    return RUN_TESTS(tests);
}
