// Every atomic operation, on global, shared and generic addresses.
#include "thread.cuh"

struct Cells {
    u32 words[12];
    u64 longs[8];
};

struct Sums {
    double wide;
    float narrow;
    __half2 pair;
    __half halves[2];
    __nv_bfloat162 brain;
};

// The results do not depend on the order of the threads.
static __device__ __forceinline__ void combine(Cells *cells, u32 word) {
    u32 *words = cells->words;
    atomicAdd(&words[0], word);
    atomicSub(&words[1], word);
    atomicMin(&words[2], word);
    atomicMax(&words[3], word);
    atomicMin((int *)&words[4], (int)word);
    atomicMax((int *)&words[5], (int)word);
    atomicAnd(&words[6], ~(1U << word % 20));
    atomicOr(&words[7], 1U << word % 20);
    atomicXor(&words[8], word);
    atomicInc(&words[9], 16);
    atomicDec(&words[10], 16);
    atomicAdd(&words[11], 1);
    u64 *longs = cells->longs;
    u64 wide = word * 0x9e3779b97f4a7c15;
    atomicAdd(&longs[0], wide);
    atomicMin(&longs[1], wide);
    atomicMax(&longs[2], wide);
    atomicMin((i64 *)&longs[3], (i64)wide);
    atomicMax((i64 *)&longs[4], (i64)wide);
    atomicAnd(&longs[5], ~(1ULL << word % 50));
    atomicOr(&longs[6], 1ULL << word % 50);
    atomicXor(&longs[7], wide);
}

// The terms are small whole numbers, so that no sum rounds.
static __device__ __forceinline__ void combine(Sums *sums, u32 word) {
    float bit = word % 4 == 0;
    atomicAdd(&sums->wide, (double)word);
    atomicAdd(&sums->narrow, (float)(word % 100));
    atomicAdd(&sums->pair, __floats2half2_rn(bit, 2));
    atomicAdd(&sums->halves[word % 2], __float2half(1));
    atomicAdd(&sums->brain, __floats2bfloat162_rn(bit, -bit));
}

enum Space { GLOBAL, SHARED, GENERIC };

// Each block has its own cells. Generic addresses are shared in the odd blocks.
template <class Target> static __device__ __forceinline__ void collide(Thread t, Space space) {
    __shared__ __align__(8) u32 shared[sizeof(Target) / 4];
    u32 *global = &t.memory->outputs[ROWS - 1][32 * blockIdx.x];
    u32 *cells = space == SHARED || (space == GENERIC && blockIdx.x % 2) ? shared : global;
    bool integers = sizeof(Target) == sizeof(Cells);
    if (t.rank < sizeof(Target) / 4)
        cells[t.rank] = integers ? t.word : 0;
    __syncthreads();
    combine((Target *)cells, t.word);
    __syncthreads();
    if (t.rank < sizeof(Target) / 4) {
        t.put(cells[t.rank]);
        cells[t.rank] = 0;
    }
}

KERNEL(global_atomics) {
    collide<Cells>(t, GLOBAL);
}
KERNEL(shared_atomics) {
    collide<Cells>(t, SHARED);
}
KERNEL(generic_atomics) {
    collide<Cells>(t, GENERIC);
}
KERNEL(global_sums) {
    collide<Sums>(t, GLOBAL);
}
KERNEL(shared_sums) {
    collide<Sums>(t, SHARED);
}
KERNEL(generic_sums) {
    collide<Sums>(t, GENERIC);
}

// Each thread has a cell to itself, in shared memory if its word is odd.
KERNEL(old_values) {
    __shared__ u64 shared[128];
    u64 *global = (u64 *)t.memory->outputs[ROWS - 1] + t.index;
    u64 *wide = t.word & 1 ? &shared[t.rank] : global;
    u32 *cell = (u32 *)wide;
    *wide = t.word;
    t.put(atomicAdd(cell, 5));
    t.put(atomicExch(cell, t.word % 3));
    t.put(atomicCAS(cell, 1, 7));
    t.put(atomicInc(cell, 2));
    t.put(atomicDec(cell, 9));
    t.put(atomicExch(wide, t.word % 2ULL << 32));
    t.put(atomicCAS(wide, 1ULL << 32, 3) >> 32);
    t.put(atomicCAS((u16 *)cell + 1, (u16)0, (u16)6));
    t.put(atomicExch(cell, 0));
}

KERNEL(histogram) {
    __shared__ u32 bins[16];
    if (t.rank < 16)
        bins[t.rank] = 0;
    __syncthreads();
    atomicAdd(&bins[t.word % 16], 1);
    __syncthreads();
    if (t.rank < 16)
        atomicAdd(&t.memory->outputs[0][t.rank], bins[t.rank]);
}
