// Grids, shared memory and barriers.
#include "thread.cuh"

KERNEL(geometry) {
    const uint3 vectors[] = {threadIdx, blockIdx, blockDim, gridDim};
    for (uint3 vector : vectors)
        t.put(vector.x | vector.y << 11 | vector.z << 22);
    u32 lane, below;
    asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_lt;" : "=r"(lane), "=r"(below));
    t.put(lane);
    t.put(below);
}

KERNEL(transpose) {
    __shared__ u32 tile[32][33];
    tile[threadIdx.y][threadIdx.x] = t.word;
    __syncthreads();
    t.put(tile[threadIdx.x][threadIdx.y]);
}

// Stores of one width are read at another.
KERNEL(dynamic_memory) {
    __shared__ signed char bytes[301];
    extern __shared__ uint4 vectors[];
    bytes[t.rank] = t.word;
    vectors[t.rank] = {t.word, ~t.word, t.word * 3, t.word * 5};
    __syncthreads();
    u32 other = t.size - 1 - t.rank;
    t.put(bytes[other]);
    t.put(((short *)vectors)[8 * other + 1]);
    t.put_long(((u64 *)vectors)[2 * other + 1]);
}

KERNEL(tree_sum) {
    __shared__ u32 sums[1024];
    sums[t.rank] = t.word;
    for (u32 step = 512; step > 0; step /= 2) {
        __syncthreads();
        if (t.rank < step && t.rank + step < t.size)
            sums[t.rank] += sums[t.rank + step];
    }
    __syncthreads();
    t.put(sums[0]);
}

KERNEL(reducing_barriers) {
    t.put(__syncthreads_count(t.word & 1));
    t.put(__syncthreads_and(t.index != 300) != 0);
    t.put(__syncthreads_or(t.index == 329) != 0);
}

// Whole warps leave, and part of one.
KERNEL(early_return) {
    __shared__ u32 words[200];
    if (t.rank >= 200)
        return;
    words[t.rank] = t.word;
    __syncthreads();
    t.put(words[199 - t.rank]);
}

// The upper half of the block hands words to the lower half, one round at a time.
KERNEL(named_barriers) {
    __shared__ u32 words[256];
    u32 sum = 0;
    for (u32 round = 1; round <= settings.count; round++) {
        if (t.rank >= 256) {
            words[t.rank - 256] = t.word * round;
            asm volatile("bar.arrive 1, 512; bar.sync 2, 512;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 512;" ::: "memory");
            sum += words[255 - t.rank];
            asm volatile("bar.arrive 2, 512;" ::: "memory");
        }
    }
    t.put(sum);
}

// Blocks stay in the loop for different numbers of rounds. In each, words move one place.
KERNEL(rotation) {
    __shared__ u32 words[1024];
    u32 word = t.word;
    for (u32 round = 0; round < settings.count + blockIdx.x; round++) {
        words[t.rank] = word;
        __syncthreads();
        word = words[(t.rank + 1) % t.size];
        __syncthreads();
    }
    t.put(word);
}

// The barrier orders global memory too.
KERNEL(global_exchange) {
    t.put(~t.word);
    __syncthreads();
    t.put(t.memory->outputs[0][t.index - t.rank + t.size - 1 - t.rank]);
}

// Threads may store the same value in one place, and different bytes of one word.
KERNEL(harmless_sharing) {
    __shared__ u32 flag;
    __shared__ __align__(4) u8 bytes[1024];
    flag = settings.count;
    bytes[t.rank] = t.word;
    __syncthreads();
    t.put(flag);
    t.put(((u32 *)bytes)[t.rank / 4]);
}

KERNEL(scan) {
    __shared__ u32 totals[32];
    u32 sum = t.word;
    for (u32 step = 1; step < 32; step *= 2) {
        u32 before = __shfl_up_sync(ALL, sum, step);
        if (t.lane >= step)
            sum += before;
    }
    if (t.lane == 31)
        totals[t.rank / 32] = sum;
    __syncthreads();
    for (u32 warp = 0; warp < t.rank / 32; warp++)
        sum += totals[warp];
    t.put(sum);
}
