/* Kernels that the emulator must refuse or stop, beside sound ones that differ from them little. */
#include "tests/support/snippets.h"

static DeviceModule *compile_for(const char *text, const char *arch) {
    return device_compile(text, arch, NULL);
}

/* `x` is the thread's place in its block, `m` the memory, and u, v and w are the operands. */
static const SnippetFrame frame = {
    "typedef unsigned u32; __constant__ u32 table[4] = {1, 2, 3, 4}; __device__ u32 words[4];\n"
    "#define ALL 0xffffffff\n",
    "extern \"C\" __global__ void",
    "(u32 *m, u32 u, u32 v, u32 w) { u32 x = threadIdx.x; __shared__ volatile u32 s[512];", "}",
    compile_for};

#define LOCAL_STORE "volatile u32 a[4]; a[u] = 7; m[0] = a[u];"

static const Snippet accesses_stay_in_bounds[] = {
    {"m[0] = m[u + x];", {SNIPPET_WORDS - 1}, .start = 1, GIVES(0)},
    {"m[0] = m[u + x];", {SNIPPET_WORDS}, .error = "out-of-bounds load"},
    {"m[u + x] = 1;", {SNIPPET_WORDS - 299}, .threads = 300, .error = "out-of-bounds store"},
    {"m[(int)x - 1] = 1;", .threads = 32, .error = "out-of-bounds store"},
    {"atomicAdd(m + u, 1);", {SNIPPET_WORDS}, .error = "out-of-bounds"},
    {"m[0] = **(u32 **)m;", .error = "out-of-bounds load"},
    {"s[u + x] = 1;", {212}, .threads = 300},
    {"s[u + x] = 1;", {213}, .threads = 300, .error = "out-of-bounds store"},
    {"s[(int)u] = 1;", {UINT32_MAX}, .error = "out-of-bounds store"},
    {"extern __shared__ volatile u32 d[]; d[x] = 1;", .error = "out-of-bounds store"},
    {LOCAL_STORE, {3}, GIVES(7)},
    {"void *p; asm volatile(\"alloca.u64 %0, %1, 8; cvta.local.u64 %0, %0;\" : \"=l\"(p) : "
     "\"l\"((size_t)u));"
     "volatile u32 *a = (u32 *)p; a[v] = 7; m[0] = a[v];",
     {20, 4},
     GIVES(7)},
    {LOCAL_STORE, {1000}, .error = "out-of-bounds store"},
    {"m[0] = table[u + x];", {3}, GIVES(4)},
    {"m[0] = table[u + x];", {1000}, .error = "out-of-bounds load"},
    {"words[u] = 1;", {1000}, .error = "out-of-bounds store"},
    {"*(u32 *)((char *)m + u) = 1;", {2}, .error = "misaligned store"},
    {"uint4 a = *(uint4 *)(m + u); m[0] = a.x + a.y + a.z + a.w;", {2}, .error = "misaligned load"},
    {"*(volatile double *)(s + u) = 1;", {1}, .error = "misaligned store"},
    {0}};

#define HALF_WRITTEN "if (x < u) s[x] = x; __syncthreads(); m[x] = s[63 - x];"

static const Snippet memory_starts_unwritten[] = {
    {HALF_WRITTEN, {64}, .threads = 64, GIVES(UINT64_C(62) << 32 | 63)},
    {HALF_WRITTEN, {63}, .threads = 64, .error = "nobody wrote"},
    {"((volatile char *)s)[u] = 1; m[0] = s[v];", .error = "nobody wrote"},
    {"atomicAdd((u32 *)s, 1); __syncthreads(); m[x] = s[0];", .threads = 32,
     .error = "nobody wrote"},
    /* Garbage that reaches no result does no harm. */
    {"if (x < u) s[x] = 5; __syncthreads(); u32 t = s[x]; m[x] = x < u ? t : 7;",
     {1},
     .threads = 64,
     GIVES(UINT64_C(7) << 32 | 5)},
    {"m[0] = __float_as_uint(fmaxf(__uint_as_float(s[u]), 2));",
     .error = "shared memory that nobody wrote"},
    {"volatile u32 a[4]; a[u] = 7; m[0] = a[v];",
     {1, 2},
     .error = "local memory that nobody wrote"},
    {"volatile u32 a[4]; if (blockIdx.x == 0) a[u] = 7; m[blockIdx.x] = a[u];", .blocks = 2,
     .error = "local memory that nobody wrote"},
    /* What one block wrote is gone for the next. */
    {"if (blockIdx.x == 0) s[0] = 1; m[blockIdx.x] = s[0];", .blocks = 2, .error = "nobody wrote"},
    {0}};

#define EXCHANGE(sync) "s[x] = x; " sync " m[x] = s[x ^ u];"
#define OVERWRITE(sync) "s[x] = x; __syncthreads(); m[x] = s[x ^ u]; " sync " s[x] = 7777;"
#define FILLED "s[x] = 9999; __syncthreads();"

static const Snippet shared_memory_has_no_races[] = {
    {FILLED EXCHANGE("__syncthreads();"), {256}, .threads = 512, GIVES(UINT64_C(257) << 32 | 256)},
    {FILLED EXCHANGE(""), {0}, .threads = 512, GIVES(UINT64_C(1) << 32)},
    {FILLED EXCHANGE(""), {256}, .threads = 512, .error = "race"},
    {FILLED EXCHANGE(""), {32}, .threads = 64, .error = "race"},
    {FILLED EXCHANGE(""), {1}, .threads = 32, .error = "race"},
    {FILLED EXCHANGE("__syncwarp();"), {1}, .threads = 64, GIVES(1)},
    {FILLED EXCHANGE("__syncwarp();"), {32}, .threads = 64, .error = "race"},
    {OVERWRITE("__syncthreads();"), {32}, .threads = 64, GIVES(UINT64_C(33) << 32 | 32)},
    {OVERWRITE(""), {32}, .threads = 64, .error = "race"},
    {OVERWRITE(""), {256}, .threads = 512, .error = "race"},
    {OVERWRITE(""), {1}, .threads = 32, .error = "race"},
    {OVERWRITE("__syncwarp();"), {1}, .threads = 32, GIVES(1)},
    {"s[0] = x; __syncthreads(); m[x] = s[0];", .threads = 64, .error = "race"},
    {FILLED "s[0] += 1; __syncthreads(); m[x] = s[0];", .threads = 64, .error = "race"},
    {FILLED "atomicAdd((u32 *)s, 1); m[x] = s[0];", .threads = 64, .error = "race"},
    {"if (x == 0) s[0] = 0; atomicAdd((u32 *)s, u); __syncthreads(); m[x] = s[0];",
     {1},
     .threads = 64,
     .error = "race"},
    /* Each half of the block has a barrier of its own. */
    {FILLED EXCHANGE("asm volatile(\"bar.sync %0, 64;\" :: \"r\"(1 + x / 64));"),
     {32},
     .threads = 128,
     GIVES(UINT64_C(33) << 32 | 32)},
    {FILLED EXCHANGE("asm volatile(\"bar.sync %0, 64;\" :: \"r\"(1 + x / 64));"),
     {64},
     .threads = 128,
     .error = "race"},
    {0}};

#define GUARDED_BARRIER "if (x < u) { s[x] = 1; __syncthreads(); } m[x] = 1; __syncthreads();"

static const Snippet all_threads_reach_a_barrier[] = {
    {GUARDED_BARRIER, {512}, .threads = 512},
    {GUARDED_BARRIER, {0}, .threads = 512},
    {GUARDED_BARRIER, {256}, .threads = 512, .error = "barrier"},
    {GUARDED_BARRIER, {32}, .threads = 64, .error = "barrier"},
    {GUARDED_BARRIER, {5}, .threads = 32, .error = "barrier"},
    {"if (x < u) __syncthreads(); m[x] = 1;", {32}, .threads = 64, .error = "barrier"},
    {"for (u32 i = x; i < u; i += 64) __syncthreads(); m[x] = 1;",
     {96},
     .threads = 64,
     .error = "barrier"},
    {"asm volatile(\"bar.sync 1, 128;\"); m[x] = 1;", .threads = 64, .error = "barrier"},
    {0}};

static const Snippet warps_work_together[] = {
    {"m[x] = __shfl_xor_sync(ALL, x, 1);", .threads = 32, GIVES(1)},
    {"if (x < u) m[x] = __shfl_down_sync((1 << u) - 1, x, 1);",
     {8},
     .threads = 32,
     .doubt = "does not take part"},
    {"if (x % 2) m[x] = __ballot_sync(ALL, x < u); else s[x] = __ballot_sync(ALL, x > v);",
     .threads = 32, .doubt = "different branches"},
    {0}};

static const Snippet kernels_come_to_an_end[] = {
    {"if (x == u) __trap();", {300}, .threads = 300},
    {"if (x == u) __trap();", {299}, .threads = 300, .error = "trap"},
    {"assert(x != u);", {299}, .threads = 300, .error = "assert"},
    {"while (((volatile u32 *)m)[0] == 0) {}", .error = "hung|endless"},
    {"while (atomicCAS(m, 0, 1)) {} m[1] += x; __threadfence(); atomicExch(m, 0);", .threads = 2,
     .error = "hung"},
    {"m[x] = 1;", .threads = MAX_BLOCK_THREADS + 1, .error = "1,?024"},
    {0}};

static const Snippet refusals_name_the_instruction[] = {
    {"asm volatile(\"mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%4}, "
     "{%0, %1};\" : \"+r\"(m[x]), \"+r\"(m[x + 32]) : \"r\"(u), \"r\"(v), \"r\"(w));",
     .threads = 32, .error = "HMMA"},
    {"m[x] = tex1Dfetch<u32>(u, x);", .error = "TLD"},
    {"asm volatile(\"cp.async.ca.shared.global [%0], [%1], 4;\" :: \"r\"(u), \"l\"(m));",
     .error = "LDGSTS", .since = 80},
    {"m[x] = clock();", .error = "CLOCK"},
    {"*(void **)m = malloc(u);", .error = "malloc"},
    {0}};

static void test_the_sfu_of_sm_100_is_in_doubt(G_GNUC_UNUSED void **state) {
    g_autoptr(DeviceModule) module =
        device_compile("extern \"C\" __global__ void sine(float *m) { *m = __sinf(*m); }\n"
                       "extern \"C\" __global__ void square(float *m) { *m *= *m; }",
                       "sm_100", NULL);
    float value = 3;
    Buffer buffer = {EMULATOR_USER_BASE, sizeof value, &value, true};
    Launch launch = {.grid = {1},
                     .block = {1},
                     .parameters = (void *[]){&buffer.address},
                     .buffers = &buffer,
                     .buffer_count = 1};
    const char *doubt = NULL;
    assert_true(device_run(module, "square", &launch, &doubt, NULL));
    assert_null(doubt);
    assert_true(device_run(module, "sine", &launch, &doubt, NULL));
    assert_near((double)value, 0.41211848524175657, 1e-5);
    assert_non_null(doubt);
    assert_contains(doubt, "sm_100");
}

int main(void) {
    const struct CMUnitTest tests[] = {SNIPPET_TEST(accesses_stay_in_bounds),
                                       SNIPPET_TEST(memory_starts_unwritten),
                                       SNIPPET_TEST(shared_memory_has_no_races),
                                       SNIPPET_TEST(all_threads_reach_a_barrier),
                                       SNIPPET_TEST(warps_work_together),
                                       SNIPPET_TEST(kernels_come_to_an_end),
                                       SNIPPET_TEST(refusals_name_the_instruction),
                                       cmocka_unit_test(test_the_sfu_of_sm_100_is_in_doubt)};
    snippets_declare(&frame, tests, G_N_ELEMENTS(tests));
    return RUN_TESTS(tests);
}
