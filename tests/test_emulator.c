/* The emulator on what ptxas makes of PTX written by hand. */
#include "harness/compile/toolkit.h"
#include "tests/support/snippets.h"
#include "tests/support/support.h"

static DeviceModule *assemble_for(const char *text, const char *arch) {
    g_autofree char *ptx = g_strdup_printf(".version 8.7\n.target %s\n%s", arch, text);
    return device_assemble(ptx, arch);
}

/* Thread i of the grid has %x = i. %b is the address of the memory, and %a that of its word i. The
 * operands are %u, %v and %w, which ptxas cannot fold, and %h is the low half of %u. */
static const SnippetFrame frame = {
    ".address_size 64\n.global .align 4 .b8 table[8] = {1, 0, 0, 0, 254, 255};\n"
    ".func (.param .b32 out) twice(.param .b32 in) { .reg .b32 %v; ld.param.u32 %v, [in];"
    "add.s32 %v, %v, %v; st.param.b32 [out+0], %v; ret; }\n",
    ".visible .entry",
    "(.param .u64 p, .param .b32 u, .param .b32 v, .param .b32 w) { .local .align 8 .b8 depot[32];"
    ".reg .b32 %x, %r, %u, %v, %w, %t<4>; .reg .b64 %a, %b, %d<3>; .reg .pred %p; .reg .b16 %h;"
    "ld.param.u64 %b, [p]; ld.param.b32 %u, [u]; ld.param.b32 %v, [v]; ld.param.b32 %w, [w];"
    "cvt.u16.u32 %h, %u; mov.u32 %x, %tid.x; mov.u32 %t0, %ctaid.x; mov.u32 %t1, %ntid.x;"
    "mad.lo.u32 %x, %t0, %t1, %x; mad.wide.u32 %a, %x, 4, %b;",
    "ret; }", assemble_for};

/* The memory starts with a value that no test expects, since it would otherwise hold 0. */
#define STORED(text) .start = 0xcdcdcdcd, .body = text " st.global.u32 [%a], %r;"

/* The results follow from IEEE 754 and the PTX manual. */
static const Snippet single_instructions[] = {
    {STORED("add.rn.f32 %r, %u, %v;"), {0x3f800000, 0x33800000}, GIVES(0x3f800000)},
    {STORED("add.rp.f32 %r, %u, %v;"), {0x3f800000, 1}, GIVES(0x3f800001)},
    {STORED("sub.rz.f32 %r, %u, %v;"), {0x3f800000, 1}, GIVES(0x3f7fffff)},
    {STORED("fma.rm.f32 %r, %u, %v, %w;"), {0xbf800001, 0x3f800001, 0}, GIVES(0xbf800003)},
    {STORED("div.rz.f32 %r, %u, %v;"), {0x3f800000, 0x40400000}, GIVES(0x3eaaaaaa)},
    {STORED("cvt.rz.f32.s32 %r, %u;"), {16777219}, GIVES(0x4b800001)},
    {STORED("mul.f32 %r, %u, %v;"), {0x00800000, 0x3f000000}, GIVES(0x00400000)},
    {STORED("mul.ftz.f32 %r, %u, %v;"), {0x80800000, 0x3f000000}, GIVES(0x80000000)},
    {STORED("add.ftz.f32 %r, %u, %v;"), {0x00400000, 0x00800000}, GIVES(0x00800000)},
    /* This product rounds to the smallest normal number, but not at 24 bits. The next does. */
    {STORED("mul.f32 %r, %u, %v;"), {0x00800000, 0x3f7fffff}, GIVES(0x00800000)},
    {STORED("mul.ftz.f32 %r, %u, %v;"), {0x00800000, 0x3f7fffff}, GIVES(0)},
    {STORED("mul.ftz.f32 %r, %u, %v;"), {0x00800001, 0x3f7ffffe}, GIVES(0x00800000)},
    {STORED("setp.gt.ftz.f32 %p, %u, %v; selp.u32 %r, 1, 2, %p;"), {1, 0}, GIVES(2)},
    {STORED("setp.ne.f32 %p, %u, %v; selp.u32 %r, 1, 2, %p;"), {0x7fc00000, 0}, GIVES(2)},
    {STORED("add.f32 %r, %u, %v;"), {0xffc12345, 0x3f800000}, GIVES(0x7fffffff)},
    {STORED("min.f32 %r, %u, %v;"), {0x7fc00000, 0x40000000}, GIVES(0x40000000)},
    {STORED("min.f32 %r, %u, %v;"), {0, 0x80000000}, GIVES(0x80000000)},
    {STORED("max.f32 %r, %u, %v;"), {0, 0x80000000}, GIVES(0)},
    {STORED("max.NaN.f32 %r, %u, %v;"), {0x7fc00000, 0x40000000}, GIVES(0x7fffffff), .since = 80},
    {STORED("copysign.f32 %r, %u, %v;"), {0xbf800000, 0x40000000}, GIVES(0xc0000000)},
    {STORED("cvt.sat.f32.f32 %r, %u;"), {0x7fc00000}, GIVES(0)},
    {STORED("cvt.rni.s32.f32 %r, %u;"), {0x40200000}, GIVES(2)},
    {STORED("cvt.rmi.s32.f32 %r, %u;"), {0xbf000000}, GIVES(0xffffffff)},
    {STORED("cvt.rzi.s32.f32 %r, %u;"), {0x4f000000}, GIVES(0x7fffffff)},
    {STORED("cvt.rzi.u32.f32 %r, %u;"), {0xc0400000}, GIVES(0)},
    {STORED("cvt.rzi.s32.f32 %r, %u;"), {0x7fc00000}, GIVES(0)},
    {STORED("mov.b64 %d0, {%u, %v}; cvt.rzi.s32.f64 %r, %d0;"), {0, 0x7ff80000}, GIVES(0x80000000)},
    {STORED("cvt.s32.s8 %r, %u;"), {0x180}, GIVES(0xffffff80)},
    {STORED("add.s16 %h, %h, 1; setp.lt.s16 %p, %h, 0; selp.u32 %r, 1, 2, %p;"),
     {0x7fff},
     GIVES(1)},
    {STORED("shl.b32 %r, %u, %v;"), {1, 32}, GIVES(0)},
    {STORED("shr.s32 %r, %u, %v;"), {0xfffffff8, 40}, GIVES(0xffffffff)},
    {STORED("shf.l.wrap.b32 %r, %u, %v, %w;"), {0x80000000, 1, 33}, GIVES(3)},
    {STORED("mul.hi.s32 %r, %u, %v;"), {0xfffffffe, 3}, GIVES(0xffffffff)},
    {STORED("div.s32 %r, %u, %v;"), {0xfffffff9, 2}, GIVES(0xfffffffd)},
    {STORED("bfe.s32 %r, %u, %v, %w;"), {0xf0, 4, 4}, GIVES(0xffffffff)},
    {STORED("bfi.b32 %r, %u, %v, %w, %w;"), {0xff, 0x1000, 4}, GIVES(0x10f0)},
    {STORED("prmt.b32 %r, %u, %v, %w;"), {0x44332211, 0x88776655, 0xf740}, GIVES(0xff885511)},
    {STORED("clz.b32 %r, %u;"), {1}, GIVES(31)},
    {STORED("ld.global.s8 %r, [table+4];"), GIVES(0xfffffffe)},
    {STORED("add.cc.u32 %t0, %u, %v; addc.cc.u32 %t0, %u, 0; addc.u32 %r, %w, 0;"),
     {0xffffffff, 1, 5},
     GIVES(6)},
    {STORED("sub.cc.u32 %t0, %u, %v; subc.u32 %r, %w, 0;"), {0, 1, 5}, GIVES(4)},
    {STORED("mad.lo.cc.u32 %t0, %u, %u, %u; madc.hi.u32 %r, %u, %u, 0;"),
     {0xffffffff},
     GIVES(0xffffffff)},
    {STORED("cvt.rn.f16.f32 %h, %u; cvt.u32.u16 %r, %h;"), {0x477ff000}, GIVES(0x7c00)},
    {STORED("cvt.rn.f16.f32 %h, %u; cvt.u32.u16 %r, %h;"), {0x33c00000}, GIVES(2)},
    {STORED("cvt.f32.f16 %r, %h;"), {0x8001}, GIVES(0xb3800000)},
    /* 17^2 is a tie in bf16, which the smallest addend must break. */
    {STORED("fma.rn.bf16x2 %r, %u, %u, %v;"), {0x4188, 1}, GIVES(0x4391), .since = 80},
    /* With u = 1 + 2^-12, u*u - 1 is 2^-11 when rounded twice, and 2^-11 + 2^-24 when ptxas fuses
       it. A stated rounding forbids that. */
    {STORED("mul.f32 %t0, %u, %u; sub.f32 %r, %t0, 1.0;"), {0x3f800800}, GIVES(0x3a000400)},
    {STORED("mul.rn.f32 %t0, %u, %u; sub.f32 %r, %t0, 1.0;"), {0x3f800800}, GIVES(0x3a000000)},
    {STORED("mul.f32 %t0, %u, %u; sub.rn.f32 %r, %t0, 1.0;"), {0x3f800800}, GIVES(0x3a000000)},
    {0}};

/* The bare SFU is exact at these points on hardware. */
static const Snippet special_functions[] = {
    {STORED("ex2.approx.ftz.f32 %r, %u;"), {0xc0400000}, GIVES(0x3e000000)},
    {STORED("ex2.approx.ftz.f32 %r, %u;"), {0xc3020000}, GIVES(0)},
    {STORED("ex2.approx.f32 %r, %u;"), {0xc3020000}, GIVES(0x00080000)},
    {STORED("rcp.approx.ftz.f32 %r, %u;"), {0x80000001}, GIVES(0xff800000)},
    {STORED("rsqrt.approx.ftz.f32 %r, %u;"), {0x40800000}, GIVES(0x3f000000)},
    {STORED("lg2.approx.ftz.f32 %r, %u;"), {0x3f800000}, GIVES(0)},
    {STORED("cos.approx.f32 %r, %u;"), {0}, GIVES(0x3f800000)},
    {STORED("sin.approx.f32 %r, %u;"), {0x7f800000}, GIVES(0x7fffffff)},
    {STORED("tanh.approx.f32 %r, %u;"), {1}, GIVES(1)},
    {STORED("div.approx.f32 %r, %u, %v;"), {0x3f800000, 0x7f000000}, GIVES(0)},
    {0}};

static const Snippet threads_keep_their_own_values[] = {
    /* Collatz's sequences from 1 to 30 have 441 steps in all. %t3 is defined once, in the loop, and
     * used after it. */
    {"add.u32 %t0, %x, 1; mov.u32 %t1, 0;"
     "L: add.u32 %t3, %t1, 1000; setp.eq.u32 %p, %t0, 1; @%p bra DONE;"
     "add.u32 %t1, %t1, 1; and.b32 %t2, %t0, 1; setp.eq.u32 %p, %t2, 0;"
     "@%p shr.u32 %t0, %t0, 1; @!%p mad.lo.u32 %t0, %t0, 3, 1; bra L;"
     "DONE: { .param .b32 a; .param .b32 b; st.param.b32 [a+0], %t3;"
     "call (b), twice, (a); ld.param.b32 %r, [b+0]; } red.add.u32 [%b], %r;",
     .threads = 30, GIVES(2 * (441 + UINT64_C(30) * 1000))},
    /* 0 + ... + 299 is 44,850, and the odd threads add 500. */
    {"add.u32 %t0, %x, 500; st.local.v2.u32 [depot+8], {%x, %t0}; and.b32 %t1, %x, %u;"
     "mov.u64 %d0, depot; mad.wide.u32 %d1, %t1, 4, %d0; ld.local.u32 %r, [%d1+8];"
     "red.add.u32 [%b], %r;",
     {1},
     .threads = 300,
     GIVES(44850 + UINT64_C(150) * 500)},
    {0}};

#define CROWD .blocks = 3, .threads = 300

/* Threads 0 and 899 add 1 and 1.25 * 2^-24, which commute on a zero, but not on -1. */
#define TWO_TERMS                                                                                  \
    "setp.eq.u32 %p, %x, 0; @%p red.add.f32 [%b], 1.0;"                                            \
    "setp.eq.u32 %p, %x, 899; @%p red.add.f32 [%b], 0f33A00000;"

/* 900 threads add to the first word. The sums are worked by hand: 0 + ... + 899 is 404,550, and in
 * bf16 256 + 1 rounds back to 256. */
static const Snippet colliding_atomics_lose_nothing[] = {
    {"red.global.add.u32 [%b], %x;", CROWD, GIVES(404550)},
    {"atom.add.s32 %r, [%b], -1;", CROWD, GIVES(0xfffffc7c)},
    {"atom.acq_rel.gpu.add.u64 %d0, [%b], 0x80000000;", CROWD, GIVES(UINT64_C(450) << 32)},
    {"setp.lt.u32 %p, %x, 7; @%p red.add.u32 [%b], 1;", CROWD, GIVES(7)},
    {"red.add.f32 [%b], 1.0;", CROWD, GIVES(0x44610000)},
    {"red.global.add.f32 [%b], 0f00400000;", CROWD, .start = 0x00400000, GIVES(0)},
    {"red.add.f64 [%b], 1.0;", CROWD, GIVES(0x408c200000000000)},
    {"red.add.noftz.f16x2 [%b], %u;", {0x40003c00}, CROWD, GIVES(0x67086308)},
    {"red.add.noftz.bf16x2 [%b], %u;", {0x40003f80}, CROWD, GIVES(0x44004380), .since = 90},
    {"cvt.rn.f32.u32 %t0, %x; red.add.f32 [%b], %t0;", CROWD, GIVES(0x48c588c0),
     .doubt = "floats collide"},
    {TWO_TERMS, CROWD, .start = 0x80000000, GIVES(0x3f800001)},
    {TWO_TERMS, CROWD, .start = 0xbf800000, GIVES(0x33a00000), .doubt = "floats collide"},
    /* Each thread draws its own ticket. */
    {"atom.add.u32 %r, [%b], 1; red.add.u32 [%b+4], %r;", CROWD,
     GIVES(UINT64_C(404550) << 32 | 900), .doubt = "old values"},
    {0}};

#define TWO_BLOCKS .blocks = 2, .threads = 256

static const Snippet global_races_raise_a_doubt[] = {
    {"ld.u32 %r, [%a]; add.u32 %r, %r, %x; st.volatile.u32 [%a], %r; st.u32 [%a], %x;", TWO_BLOCKS},
    {"atom.add.f32 %r, [%a], 1.0; atom.add.f32 %r, [%a], 3.0; st.u32 [%a], %r;", TWO_BLOCKS},
    {"st.u32 [%b], 7;", TWO_BLOCKS},
    {"ld.u32 %r, [%b]; st.u32 [%a+4], %r;", TWO_BLOCKS},
    {"cvt.u64.u32 %d0, %x; add.u64 %d0, %b, %d0; st.u8 [%d0], %x;", TWO_BLOCKS},
    {"st.u32 [%b], %x;", TWO_BLOCKS, .start = 9999, .doubt = "different values"},
    {"mov.u32 %t0, %tid.x; mad.wide.u32 %d0, %t0, 4, %b; st.u32 [%d0], %x;", TWO_BLOCKS,
     .doubt = "different values"},
    {"st.u32 [%a], %x; st.u32 [%a+4], %x;", TWO_BLOCKS, .doubt = "different values"},
    {"st.u32 [%a], %x; st.u8 [%a+5], 9;", TWO_BLOCKS, .doubt = "different values"},
    {"ld.u32 %r, [%b]; add.u32 %r, %r, 1; st.u32 [%b], %r;", TWO_BLOCKS, .doubt = "another writes"},
    {"ld.u32 %r, [%a+4]; add.u32 %r, %r, 1; st.u32 [%a], %r;", TWO_BLOCKS,
     .doubt = "another writes"},
    {"ld.u32 %r, [%b]; add.u32 %r, %r, 1; st.u32 [%a], %r;", TWO_BLOCKS, .doubt = "another writes"},
    /* A barrier orders the threads of one block, but not those of two. */
    {"st.u32 [%a], 1; bar.sync 0; red.add.u32 [%a+4], 1;", .threads = 512},
    {"st.u32 [%a], 1; bar.sync 0; red.add.u32 [%a+4], 1;", TWO_BLOCKS, .doubt = "another writes"},
    {0}};

static const Snippet hints_and_fences_change_nothing[] = {
    {STORED("prefetch.global.L2 [%a+65536]; prefetchu.L1 [%a]; membar.gl; nanosleep.u32 100;"
            "pmevent 1; bar.sync 0; barrier.sync.aligned 0; bar.warp.sync -1;"
            "st.release.sys.u32 [%a], 5; ld.acquire.gpu.u32 %r, [%a]; ldu.global.u32 %t0, [table];"
            "add.u32 %r, %r, %t0;"),
     GIVES(6)},
    {STORED("griddepcontrol.wait; griddepcontrol.launch_dependents; fence.acq_rel.cluster;"
            "applypriority.global.L2::evict_normal [%b], 128; fence.proxy.async;"
            "cp.async.bulk.prefetch.L2.global [%b], 16; cp.async.wait_all;"
            "createpolicy.fractional.L2::evict_last.b64 %d0, 0.5;"
            "st.global.L2::cache_hint.u32 [%a], 1, %d0; red.global.add.L2::cache_hint.u32 [%a], 5, "
            "%d0;"
            "ld.acquire.gpu.global.L2::cache_hint.u32 %r, [%a], %d0;"),
     GIVES(6), .since = 90},
    {0}};

/* From sm_80 ptxas turns the selection into a maximum that does not flush. */
static void test_the_machine_code_decides_what_flushes(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) old =
        shell_json("ulpscope run relu --variant fast-math --at 1e-40 --arch sm_75 --json -");
    assert_json(at(old, "results.0.faults.0.kind"), "'flushed-input'");
    g_autoptr(json_t) new = measure("relu", "fast-math", "'at': ['1e-40']");
    assert_json(at(new, "faults"), "[]");
}

/* The sine is a product by 1/2pi, and then the SFU's instruction. */
static void test_instructions_are_counted_not_timed(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) row =
        measure("[a]\nmath=x\ncuda=__sinf(1 - x * x)", "precise", "'at': ['1']");
    assert_json(at(row, "timing"), "null");
    assert_json(at(row, "instructions.fp32"), "2.0");
    assert_json(at(row, "instructions.special"), "1.0");
    assert_json(at(row, "instructions.fp64"), "0.0");
}

/* Accesses of 256 bits came with sm_100, and PTX 8.8. */
static void test_eight_words_move_at_once(G_GNUC_UNUSED void **state) {
    if (!toolkit_open(NULL) || toolkit_version() < 1209)
        skip();
    g_autoptr(DeviceModule) module = device_assemble(
        ".version 8.8\n.target sm_120\n.address_size 64\n"
        ".visible .entry k(.param .u64 p) { .reg .b64 %a; .reg .f32 %v<8>; ld.param.u64 %a, [p];"
        "ld.global.v8.f32 {%v0, %v1, %v2, %v3, %v4, %v5, %v6, %v7}, [%a];"
        "st.global.v8.f32 [%a+32], {%v1, %v2, %v3, %v4, %v5, %v6, %v7, %v0}; ret; }",
        "sm_120");
    uint32_t words[16] = {10, 11, 12, 13, 14, 15, 16, 17};
    Buffer buffer = {EMULATOR_USER_BASE, sizeof words, words, true};
    Launch launch = {.grid = {1},
                     .block = {1},
                     .parameters = (void *[]){&buffer.address},
                     .buffers = &buffer,
                     .buffer_count = 1};
    assert_true(device_run(module, "k", &launch, NULL, NULL));
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(words[8 + i], 10 + (i + 1) % 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {SNIPPET_TEST(single_instructions),
                                       SNIPPET_TEST(special_functions),
                                       SNIPPET_TEST(threads_keep_their_own_values),
                                       SNIPPET_TEST(colliding_atomics_lose_nothing),
                                       SNIPPET_TEST(global_races_raise_a_doubt),
                                       SNIPPET_TEST(hints_and_fences_change_nothing),
                                       cmocka_unit_test(test_the_machine_code_decides_what_flushes),
                                       cmocka_unit_test(test_eight_words_move_at_once),
                                       cmocka_unit_test(test_instructions_are_counted_not_timed)};
    snippets_declare(&frame, tests, G_N_ELEMENTS(tests));
    return RUN_TESTS(tests);
}
