// Parameters, constants, variables and calls.
#include "thread.cuh"

KERNEL(parameters) {
    t.put(settings.small);
    t.put_long(__double_as_longlong(settings.wide));
    t.put(settings.table[t.word % 7]);
}

__constant__ short squares[6] = {0, -1, 4, -9, 16, -25};
__constant__ double halves[3] = {0.5, 1.5, 2.5};
__device__ u32 cubes[4] = {0, 1, 8, 27};
__device__ u32 *ends[2] = {&cubes[3], &cubes[1]};
__device__ u32 mailboxes[THREADS];

KERNEL(variables) {
    t.put(squares[t.word % 6]);
    t.put_real(halves[t.word % 3]);
    t.put(*ends[t.word % 2]);
    t.put("machine"[t.word % 7]);
    t.put(mailboxes[t.index]);
    mailboxes[t.index] = t.word;
    __syncthreads();
    t.put(mailboxes[t.index ^ 1]);
}

static __device__ __noinline__ u32 sum_of(const u32 *words, u32 count) {
    u32 sum = 0;
    for (u32 i = 0; i < count; i++)
        sum += words[i];
    return sum;
}

static __device__ __noinline__ u32 neighbour(u32 word) {
    __shared__ u32 words[128];
    __syncthreads();
    words[threadIdx.x] = __shfl_xor_sync(ALL, word, 1);
    __syncthreads();
    return words[threadIdx.x ^ 32];
}

// One function reads local, global and shared memory. Another has barriers.
KERNEL(calls) {
    __shared__ u32 shared[128];
    u32 local[5];
    for (u32 i = 0; i < 5; i++)
        local[i] = t.word >> i;
    shared[t.rank] = ~t.word;
    t.put(sum_of(local, t.word % 6));
    t.put(sum_of(t.word & 1 ? &shared[t.rank] : t.memory->words, 1));
    t.put(neighbour(t.word));
    t.put(neighbour(t.index));
}

static __device__ u32 doubled(u32 word) {
    return 2 * word;
}
static __device__ u32 squared(u32 word) {
    return word * word;
}
static __device__ u32 seventh(u32 word) {
    return word / 7;
}
__device__ u32 (*functions[3])(u32) = {doubled, squared, seventh};

KERNEL(function_pointers) {
    t.put(functions[t.word % 3](t.word));
}

static __device__ __noinline__ u32 fibonacci(u32 n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KERNEL(recursion) {
    t.put(fibonacci(t.word % 9));
}

// A case falls through to the next, so a thread stores in all rows from its own on.
KERNEL(switch_table) {
    volatile u32 *column = &t.memory->outputs[0][t.index];
#define CASE(n)                                                                                    \
    case n:                                                                                        \
        column[n * THREADS] = t.word + n;
    switch (t.word % 13) {
        CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10)
    }
}

KERNEL(messages) {
    assert(t.rank < t.size + settings.count);
    if (t.index == settings.count)
        printf("%.0s", "nothing");
    t.put(t.word);
}
