/* The emulator on PTX written by hand, and on what NVRTC makes of CUDA with known results. */
#include "base/bits.h"
#include "harness/emulator/emulator.h"
#include "tests/support/support.h"

/* Thread i of the grid runs `body` with %x = i. %b is the address of the memory, and %a that of its
 * word i. */
static bool run_grid(const char *body, uint32_t blocks, uint32_t threads, void *memory, size_t size,
                     const char **doubt, GError **error) {
    g_autofree char *ptx = g_strconcat(
        ".version 8.0\n.target sm_90\n.global .align 4 .b8 table[8] = {1, 0, 0, 0, 254, 255};\n"
        ".func (.param .b32 out) twice(.param .b32 in) { .reg .b32 %v; ld.param.u32 %v, [in];"
        "add.s32 %v, %v, %v; st.param.b32 [out+0], %v; ret; }\n"
        ".visible .entry k(.param .u64 p) { .local .align 4 .b8 depot[32];"
        ".reg .b32 %x, %r, %t<4>; .reg .b64 %a, %b, %d<3>; .reg .pred %p; .reg .b16 %h;"
        "ld.param.u64 %b, [p]; mad.lo.u32 %x, %ctaid.x, %ntid.x, %tid.x;"
        "mad.wide.u32 %a, %x, 4, %b;\n",
        body, "\nret; }", NULL);
    g_autoptr(Program) program = program_new(ptx, "k", NULL, error);
    if (!program)
        return false;
    g_autoptr(Machine) machine = machine_new(program);
    Buffer buffer = {EMULATOR_USER_BASE, size, memory, true};
    Launch launch = {blocks, threads, (void *[]){&buffer.address}, &buffer, 1, NULL};
    bool ran = machine_launch(machine, &launch, error);
    *doubt = program_doubt(program);
    return ran;
}

/* One block, in which each thread ends by storing %r in its word. A word that is not stored to has
 * a value that no test expects. */
static bool run(const char *body, uint32_t outputs[LANES], const char **doubt, GError **error) {
    g_autofree char *storing = g_strconcat(body, "\nst.global.u32 [%a], %r;", NULL);
    memset(outputs, 0xcd, sizeof(uint32_t) * LANES);
    return run_grid(storing, 1, LANES, outputs, sizeof(uint32_t) * LANES, doubt, error);
}

/* The results follow from IEEE 754 and the PTX manual. */
static void test_single_instructions(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *body;
        uint32_t result;
    } cases[] = {
        {"add.rn.f32 %r, 0f3F800000, 0f33800000;", 0x3f800000},
        {"add.rp.f32 %r, 0f3F800000, 0f00000001;", 0x3f800001},
        {"sub.rz.f32 %r, 0f3F800000, 0f00000001;", 0x3f7fffff},
        {"fma.rm.f32 %r, 0fBF800001, 0f3F800001, 0f00000000;", 0xbf800003},
        {"div.rz.f32 %r, 1.0, 3.0;", 0x3eaaaaaa},
        {"cvt.rz.f32.s32 %r, 16777219;", 0x4b800001},
        {"mul.f32 %r, 0f00800000, 0f3F000000;", 0x00400000},
        {"mul.ftz.f32 %r, 0f80800000, 0f3F000000;", 0x80000000},
        {"add.ftz.f32 %r, 0f00400000, 0f00800000;", 0x00800000},
        /* This product rounds to the smallest normal number, but not at 24 bits. The next does. */
        {"mul.f32 %r, 0f00800000, 0f3F7FFFFF;", 0x00800000},
        {"mul.ftz.f32 %r, 0f00800000, 0f3F7FFFFF;", 0},
        {"mul.ftz.f32 %r, 0f00800001, 0f3F7FFFFE;", 0x00800000},
        {"setp.gt.ftz.f32 %p, 0f00000001, 0f00000000; selp.u32 %r, 1, 2, %p;", 2},
        {"setp.ne.f32 %p, 0f7FC00000, 0f00000000; selp.u32 %r, 1, 2, %p;", 2},
        {"add.f32 %r, 0fFFC12345, 0f3F800000;", 0x7fffffff},
        {"min.f32 %r, 0f7FC00000, 0f40000000;", 0x40000000},
        {"min.f32 %r, 0f00000000, 0f80000000;", 0x80000000},
        {"max.f32 %r, 0f00000000, 0f80000000;", 0},
        {"max.NaN.f32 %r, 0f7FC00000, 0f40000000;", 0x7fffffff},
        {"copysign.f32 %r, 0fBF800000, 0f40000000;", 0xc0000000},
        {"cvt.sat.f32.f32 %r, 0f7FC00000;", 0},
        {"cvt.rni.s32.f32 %r, 2.5;", 2},
        {"cvt.rmi.s32.f32 %r, -0.5;", 0xffffffff},
        {"cvt.rzi.s32.f32 %r, 0f4F000000;", 0x7fffffff},
        {"cvt.rzi.u32.f32 %r, -3.0;", 0},
        {"cvt.rzi.s32.f32 %r, 0f7FC00000;", 0},
        {"cvt.rzi.s32.f64 %r, 0d7FF8000000000000;", 0x80000000},
        {"cvt.s32.s8 %r, 0x180;", 0xffffff80},
        {"mov.u16 %h, 0x7fff; add.s16 %h, %h, 1; setp.lt.s16 %p, %h, 0; selp.u32 %r, 1, 2, %p;", 1},
        {"shl.b32 %r, 1, 32;", 0},
        {"shr.s32 %r, -8, 40;", 0xffffffff},
        {"shf.l.wrap.b32 %r, 0x80000000, 1, 33;", 3},
        {"mul.hi.s32 %r, -2, 3;", 0xffffffff},
        {"div.s32 %r, -7, 2;", 0xfffffffd},
        {"bfe.s32 %r, 0xf0, 4, 4;", 0xffffffff},
        {"bfi.b32 %r, 0xff, 0x1000, 4, 4;", 0x10f0},
        {"prmt.b32 %r, 0x44332211, 0x88776655, 0xf740;", 0xff885511},
        {"clz.b32 %r, 1;", 31},
        {"mov.b64 %d0, {5, 6}; mov.b64 {_, %r}, %d0;", 6},
        {"ld.global.s8 %r, [table+4];", 0xfffffffe},
        {"add.cc.u32 %t0, -1, 1; addc.cc.u32 %t0, -1, 0; addc.u32 %r, 5, 0;", 6},
        {"sub.cc.u32 %t0, 0, 1; subc.u32 %r, 5, 0;", 4},
        {"mad.lo.cc.u32 %t0, -1, -1, -1; madc.hi.u32 %r, -1, -1, 0;", 0xffffffff},
        {"cvt.rn.f16.f32 %h, 65520.0; cvt.u32.u16 %r, %h;", 0x7c00},
        {"cvt.rn.f16.f32 %h, 0f33C00000; cvt.u32.u16 %r, %h;", 2},
        {"mov.b16 %h, 0x8001; cvt.f32.f16 %r, %h;", 0xb3800000},
        /* 17^2 is a tie in bf16, which the smallest addend must break. */
        {"mov.b16 %h, 0x4188; mov.b32 %t0, 1; fma.rn.bf16 %h, %h, %h, %t0; cvt.u32.u16 %r, %h;",
         0x4391},
        /* The bare SFU is exact at these points on hardware. */
        {"ex2.approx.ftz.f32 %r, -3.0;", 0x3e000000},
        {"ex2.approx.ftz.f32 %r, -130.0;", 0},
        {"ex2.approx.f32 %r, -130.0;", 0x00080000},
        {"rcp.approx.ftz.f32 %r, 0f80000001;", 0xff800000},
        {"rsqrt.approx.ftz.f32 %r, 4.0;", 0x3f000000},
        {"lg2.approx.ftz.f32 %r, 1.0;", 0},
        {"cos.approx.f32 %r, 0.0;", 0x3f800000},
        {"sin.approx.f32 %r, 0f7F800000;", 0x7fffffff},
        {"tanh.approx.f32 %r, 0f00000001;", 1},
        {"mov.f32 %t0, 0f7F000000; add.s32 %t0, %t0, %x; div.approx.f32 %r, 1.0, %t0;", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        /* A register that nothing writes may hold 0 too. */
        g_autofree char *body =
            g_strconcat(cases[i].result == 0 ? "mov.b32 %r, 77;" : "", cases[i].body, NULL);
        uint32_t outputs[LANES] = {0};
        g_autoptr(GError) error = NULL;
        run(body, outputs, &(const char *){NULL}, &error);
        assert_no_error(error);
        if (outputs[0] != cases[i].result)
            fail_msg("%s gave %#x, not %#x", cases[i].body, outputs[0], cases[i].result);
    }
}

static void test_lanes_part_and_meet(G_GNUC_UNUSED void **state) {
    /* Counts the steps of Collatz's sequence. %t3 is defined once, in the loop, and used after it.
     */
    uint32_t outputs[LANES] = {0};
    assert_true(run("add.u32 %t0, %x, 1; mov.u32 %t1, 0;"
                    "L: add.u32 %t3, %t1, 1000; setp.eq.u32 %p, %t0, 1; @%p bra DONE;"
                    "add.u32 %t1, %t1, 1; and.b32 %t2, %t0, 1; setp.eq.u32 %p, %t2, 0;"
                    "@%p shr.u32 %t0, %t0, 1; @!%p mad.lo.u32 %t0, %t0, 3, 1; bra.uni L;"
                    "DONE: { .param .b32 a; .param .b32 b; st.param.b32 [a+0], %t3;"
                    "call.uni (b), twice, (a); ld.param.b32 %r, [b+0]; }",
                    outputs, &(const char *){NULL}, NULL));
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t steps = 0;
        for (uint32_t n = lane + 1; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
            steps++;
        assert_int_equal(outputs[lane], 2 * (steps + 1000));
    }
}

static void test_local_memory_is_each_lane_s_own(G_GNUC_UNUSED void **state) {
    uint32_t outputs[LANES] = {0};
    assert_true(
        run("add.u32 %t0, %x, 500; st.local.v2.u32 [depot+8], {%x, %t0}; and.b32 %t1, %x, 1;"
            "mov.u64 %d0, depot; mad.wide.u32 %d1, %t1, 4, %d0; ld.local.u32 %r, [%d1+8];",
            outputs, &(const char *){NULL}, NULL));
    for (uint32_t lane = 0; lane < LANES; lane++)
        assert_int_equal(outputs[lane], lane + (lane % 2 ? 500 : 0));
}

/* With t = 1 + 2^-12, t*t - 1 is 2^-11 when rounded twice, and 2^-11 + 2^-24 when fused. What ptxas
 * does with each shape was read from its machine code for sm_90. */
static void test_fusions_are_those_of_ptxas(G_GNUC_UNUSED void **state) {
    enum { TWICE = 0x3a000000, FUSED = 0x3a000400 };
    static const struct {
        const char *body;
        uint32_t result;
        bool certain;
    } cases[] = {
        {"mul.f32 %t1, %t0, %t0; sub.f32 %r, %t1, 1.0;", FUSED, true},
        {"mul.f32 %t1, %t0, %t0; sub.f32 %r, 1.0, %t1;", FUSED | 0x80000000, true},
        {"mul.f32 %t1, %t0, %t0; neg.f32 %t2, %t1; add.f32 %r, %t2, 1.0;", FUSED | 0x80000000,
         true},
        {"mul.rn.f32 %t1, %t0, %t0; sub.f32 %r, %t1, 1.0;", TWICE, true},
        {"mul.f32 %t1, %t0, %t0; sub.rn.f32 %r, %t1, 1.0;", TWICE, true},
        {"mul.f32 %t1, %t0, %t0; abs.f32 %t2, %t1; sub.f32 %r, %t2, 1.0;", TWICE, true},
        /* Of two products the first is fused, which leaves its rounding error. */
        {"mul.f32 %t1, %t0, %t0; mul.f32 %t2, %t0, 0f3F800800; sub.f32 %r, %t1, %t2;", 0x33800000,
         true},
        {"mul.f32 %t1, %t0, %t0; sub.f32 %t2, %t1, 1.0; min.f32 %r, %t2, %t1;", TWICE, true},
        {"mul.f32 %t1, %t0, %t0; griddepcontrol.wait; sub.f32 %r, %t1, 1.0;", FUSED, true},
        {"mul.f32 %t1, %t0, %t0; griddepcontrol.launch_dependents; sub.f32 %r, %t1, 1.0;", TWICE,
         false},
        {"mul.f32 %t1, %t0, %t0; membar.gl; sub.f32 %r, %t1, 1.0;", TWICE, false},
        {"membar.gl; mul.f32 %t1, %t0, %t0; sub.f32 %r, %t1, 1.0; membar.gl;", FUSED, true},
        /* A factor changes between the product and the sum. */
        {"mul.f32 %t1, %t0, %t0; mov.f32 %t0, 1.0; sub.f32 %r, %t1, %t0;", FUSED, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *body = g_strconcat("add.u32 %t0, %x, 0x3f800800;", cases[i].body, NULL);
        uint32_t outputs[LANES] = {0};
        const char *doubt = NULL;
        assert_true(run(body, outputs, &doubt, NULL));
        if (outputs[0] != cases[i].result || cases[i].certain != !doubt)
            fail_msg("%s gave %#x; doubt: %s", cases[i].body, outputs[0], doubt);
    }
}

/* As above, from the machine code: FMNMX without .FTZ, or else FSETP.FTZ and FSEL. */
static void test_a_selection_that_becomes_a_maximum_does_not_flush(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *body;
        uint32_t result;
    } cases[] = {
        {"setp.gt.ftz.f32 %p, %t0, 0.0; selp.f32 %r, %t0, 0.0, %p;", 5},
        {"setp.lt.ftz.f32 %p, 0.0, %t0; selp.f32 %r, %t0, 0.0, %p;", 5},
        {"setp.le.ftz.f32 %p, %t0, 0.0; selp.f32 %r, 0.0, %t0, %p;", 5},
        {"setp.le.ftz.f32 %p, %t0, 0.0; selp.f32 %r, %t0, 0.0, %p;", 0},
        {"setp.gt.ftz.f32 %p, %t0, 0.0; selp.f32 %t1, %t0, 0.0, %p; selp.b32 %r, 9, %t1, %p;", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *body = g_strconcat("add.u32 %t0, %x, 5;", cases[i].body, NULL);
        uint32_t outputs[LANES] = {0};
        assert_true(run(body, outputs, &(const char *){NULL}, NULL));
        assert_int_equal(outputs[0], cases[i].result);
    }
    /* Before sm_80 there is no maximum that keeps NaN, so relu stays a flushing comparison. */
    g_autoptr(json_t) old =
        shell_json("ulpscope run relu --variant fast-math --at 1e-40 --arch sm_75 --json -");
    assert_json(at(old, "results.0.faults.0.kind"), "'flushed-input'");
    g_autoptr(json_t) new = measure("relu", "fast-math", "'at': ['1e-40']");
    assert_json(at(new, "faults"), "[]");
}

static void check_doubt(const char *body, const char *doubt, const char *expected) {
    if (expected ? !doubt || !strstr(doubt, expected) : doubt != NULL)
        fail_msg("%s has the doubt: %s", body, doubt ? doubt : "none");
}

/* 900 threads in 3 blocks, each of two waves, all add to the first word. The sums are worked by
 * hand: 0 + ... + 899 is 404,550, and in bf16 256 + 1 rounds back to 256. */
static void test_colliding_atomics_lose_nothing(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *body;
        uint64_t start, sum;
        const char *doubt;
    } cases[] = {
        {"red.global.add.u32 [%b], %x;", 0, 404550, NULL},
        {"atom.add.s32 %r, [%b], -1;", 0, 0xfffffc7c, NULL},
        {"atom.acq_rel.gpu.add.u64 %d0, [%b], 0x80000000;", 0, UINT64_C(450) << 32, NULL},
        {"setp.lt.u32 %p, %x, 7; @%p red.add.u32 [%b], 1;", 0, 7, NULL},
        {"red.add.f32 [%b], 1.0;", 0, 0x44610000, NULL},
        {"red.add.f32 [%b], 0f00400000;", 0x00400000, 0, NULL},
        {"red.add.f64 [%b], 1.0;", 0, 0x408c200000000000, NULL},
        {"mov.b16 %h, 0x3c00; red.add.noftz.f16 [%b+2], %h;", 0, 0x63080000, NULL},
        {"mov.b16 %h, 0x3f80; red.add.noftz.bf16 [%b], %h;", 0, 0x4380, NULL},
        {"mov.b32 %t0, 0x40003c00; atom.add.noftz.f16x2 %r, [%b], %t0;", 0, 0x67086308, NULL},
        {"mov.b32 %t0, 0x40003f80; red.add.noftz.bf16x2 [%b], %t0;", 0, 0x44004380, NULL},
        {"cvt.rn.f32.u32 %t0, %x; red.add.f32 [%b], %t0;", 0, 0x48c588c0, "floats collide"},
    /* Threads 0 and 899 add 1 and 1.25 * 2^-24, which commute on a zero, but not on -1. */
#define TWO_TERMS                                                                                  \
    "setp.eq.u32 %p, %x, 0; @%p red.add.f32 [%b], 1.0;"                                            \
    "setp.eq.u32 %p, %x, 899; @%p red.add.f32 [%b], 0f33A00000;"
        {TWO_TERMS, 0x80000000, 0x3f800001, NULL},
        {TWO_TERMS, 0xbf800000, 0x33a00000, "floats collide"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint64_t sum = cases[i].start;
        const char *doubt = NULL;
        g_autoptr(GError) error = NULL;
        run_grid(cases[i].body, 3, 300, &sum, sizeof sum, &doubt, &error);
        assert_no_error(error);
        if (sum != cases[i].sum)
            fail_msg("%s gave %#" G_GINT64_MODIFIER "x", cases[i].body, sum);
        check_doubt(cases[i].body, doubt, cases[i].doubt);
    }
}

static void test_each_thread_draws_its_own_ticket(G_GNUC_UNUSED void **state) {
    enum { THREADS = 900 };
    uint32_t words[1 + THREADS] = {0};
    bool drawn[THREADS] = {0};
    const char *doubt = NULL;
    assert_true(run_grid("atom.add.u32 %r, [%b], 1; st.u32 [%a+4], %r;", 3, THREADS / 3, words,
                         sizeof words, &doubt, NULL));
    for (size_t i = 1; i <= THREADS; i++) {
        assert_true(words[i] < THREADS && !drawn[words[i]]);
        drawn[words[i]] = true;
    }
    assert_contains(doubt, "old values");
}

/* %d0 is the address of the thread's 8 bytes, computed in the way that elements.c looks for. */
#define WIDE_INDEX                                                                                 \
    "{ .reg .b64 %w<4>; mul.wide.u32 %w0, %ctaid.x, %ntid.x; cvt.u64.u32 %w1, %tid.x;"             \
    "add.u64 %w2, %w0, %w1; shl.b64 %w3, %w2, 3; add.u64 %d0, %b, %w3; }"

static void test_races_raise_a_doubt(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"ld.u32 %r, [%a]; add.u32 %r, %r, %x; st.u32 [%a], %r; st.u32 [%a], %x;", NULL},
        {"atom.add.f32 %r, [%a], 1.0; atom.add.f32 %r, [%a], 3.0; st.u32 [%a], %r;", NULL},
        {"st.u32 [%b], 7;", NULL},
        {"ld.u32 %r, [%b]; st.u32 [%a+4], %r;", NULL},
        {"cvt.u64.u32 %d0, %x; add.u64 %d0, %b, %d0; st.u8 [%d0], %x;", NULL},
        {WIDE_INDEX "st.u64 [%d0], %d1;", NULL},
        {WIDE_INDEX "st.u32 [%d0+4], %x; ld.u64 %d2, [%d0+8]; st.u64 [%d0], %d2;",
         "another writes"},
        {"st.u32 [%b], %x;", "different values"},
        {"mad.wide.u32 %d0, %tid.x, 4, %b; st.u32 [%d0], %x;", "different values"},
        {"st.u32 [%a], %x; st.u32 [%a+4], %x;", "different values"},
        {"st.u32 [%a], %x; st.u8 [%a+5], 9;", "different values"},
        {"ld.u32 %r, [%b]; add.u32 %r, %r, 1; st.u32 [%b], %r;", "another writes"},
        {"ld.u32 %r, [%a+4]; st.u32 [%a], %r;", "another writes"},
        {"ld.u32 %r, [%b]; st.u32 [%a], %x;", "another writes"},
        {"st.u32 [%a], 0; bar.sync 0; red.add.u32 [%a+4], 1;", "another writes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint32_t words[4 * LANES + 2] = {0};
        const char *doubt = NULL;
        assert_true(run_grid(cases[i][0], 2, LANES, words, sizeof words, &doubt, NULL));
        check_doubt(cases[i][0], doubt, cases[i][1]);
    }
}

/* ptxas 13.0 takes each of these for sm_90a. */
static void test_hints_and_fences_change_nothing(G_GNUC_UNUSED void **state) {
    uint32_t outputs[LANES] = {0};
    const char *doubt = NULL;
    g_autoptr(GError) error = NULL;
    run("griddepcontrol.wait; griddepcontrol.launch_dependents; prefetch.global.L2 [%a+4096];"
        "prefetchu.L1 [%a]; applypriority.global.L2::evict_normal [%b], 128; membar.gl;"
        "fence.acq_rel.cluster; fence.proxy.async; nanosleep.u32 100; pmevent 1; bar.sync 0;"
        "barrier.sync.aligned 0; bar.warp.sync -1; cp.async.bulk.prefetch.L2.global [%b], 16;"
        "cp.async.wait_all; createpolicy.fractional.L2::evict_last.b64 %d0, 0.5;"
        "st.global.L2::cache_hint.u32 [%a], %x, %d0; red.global.add.L2::cache_hint.u32 [%a], 5, "
        "%d0;"
        "ld.acquire.gpu.global.L2::cache_hint.u32 %r, [%a], %d0; st.release.sys.u32 [%a], %r;"
        "ldu.global.u32 %t0, [table]; add.u32 %r, %r, %t0;",
        outputs, &doubt, &error);
    assert_no_error(error);
    assert_null(doubt);
    for (uint32_t lane = 0; lane < LANES; lane++)
        assert_int_equal(outputs[lane], lane + 6);
}

static void test_errors_name_their_cause(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"shfl.sync.up.b32 %r, %x, 1, 0, -1;",
         "does not know the PTX instruction 'shfl.sync.up.b32'"},
        {"add.sat.s32 %r, %x, 1;", "'add.sat.s32'"},
        {"bar.red.popc.u32 %r, 0, %p;", "'bar.red.popc.u32'"},
        {"red.add.u64 [%b+4], 1;", "misaligned store"},
        {"ld.shared.u32 %r, [%a];", "'ld.shared.u32'"},
        {"mov.u32 %r, %clock;", "does not know '%clock'"},
        {"bra NOWHERE;", "the label 'NOWHERE'"},
        {"add.u32 %r, %x;", "expected ','"},
        {"call.uni malloc, (%a);", "cannot call 'malloc'"},
        {"ld.global.u32 %r, [%a+4];", "out-of-bounds load"},
        {"st.local.u32 [depot+32], %x;", "out-of-bounds store"},
        {"st.global.u32 [table], %x;", "forbidden store"},
        {"ld.global.v2.u32 {%r, %t0}, [%a];", "misaligned load"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint32_t outputs[LANES] = {0};
        g_autoptr(GError) error = NULL;
        assert_false(run(cases[i][0], outputs, &(const char *){NULL}, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void test_instructions_are_counted_not_timed(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) row =
        measure("[a]\nmath=x\ncuda=__sinf(1 - x * x) / x", "precise", "'at': ['1']");
    g_autoptr(json_t) sum = measure("add", "precise", "'at': ['1,1']");
    assert_json(at(sum, "instructions.total"), "1.0");
    assert_json(at(row, "timing"), "null");
    assert_json(
        at(row, "instructions"),
        "{'fp16': 0.0, 'fp32': 1.0, 'fp64': 0.0, 'special': 1.0, 'divide': 1.0, 'convert': 0.0,"
        "'integer': 0.0, 'memory': 0.0, 'branch': 0.0, 'total': 3.0}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_single_instructions),
        cmocka_unit_test(test_lanes_part_and_meet),
        cmocka_unit_test(test_local_memory_is_each_lane_s_own),
        cmocka_unit_test(test_fusions_are_those_of_ptxas),
        cmocka_unit_test(test_a_selection_that_becomes_a_maximum_does_not_flush),
        cmocka_unit_test(test_colliding_atomics_lose_nothing),
        cmocka_unit_test(test_each_thread_draws_its_own_ticket),
        cmocka_unit_test(test_races_raise_a_doubt),
        cmocka_unit_test(test_hints_and_fences_change_nothing),
        cmocka_unit_test(test_errors_name_their_cause),
        cmocka_unit_test(test_instructions_are_counted_not_timed)};
    return RUN_TESTS(tests);
}
