// Kernels whose threads work together, and then some with mistakes. Each computes 3x unless it says
// so.
#include <cuda_fp16.h>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define ALL 0xffffffffu

// Each thread computes the element of its mirror image in the block.
__global__ void mirrored(const float *x, float *out, int n) {
    __shared__ float tile[256];
    int i = THREAD;
    tile[threadIdx.x] = i < n ? x[i] : 0;
    __syncthreads();
    tile[255 - threadIdx.x] *= 3;
    __syncthreads();
    if (i < n)
        out[i] = tile[threadIdx.x];
}

// Threads past the end leave before the barrier, which then does not wait for them.
__global__ void leaves_early(const float *x, float *out, int n) {
    __shared__ float tile[256];
    int first = blockIdx.x * 256, count = min(n - first, 256);
    if (threadIdx.x >= count)
        return;
    tile[threadIdx.x] = x[first + threadIdx.x];
    __syncthreads();
    out[first + count - 1 - threadIdx.x] = 3 * tile[count - 1 - threadIdx.x];
}

// It needs 4 bytes of dynamic shared memory for each thread.
__global__ void dynamic(const float *x, float *out, int n) {
    extern __shared__ float tile[];
    int first = blockIdx.x * blockDim.x, other = (threadIdx.x + 33) % blockDim.x;
    if (first + threadIdx.x < n)
        tile[threadIdx.x] = x[first + threadIdx.x];
    __syncthreads();
    if (first + other < n)
        out[first + other] = 3 * tile[other];
}

// It uses the end of 64 KiB, which is more than a kernel gets without asking.
__global__ void large_shared(const float *x, float *out, int n) {
    extern __shared__ float tile[];
    int i = THREAD;
    tile[16383 - threadIdx.x] = i < n ? x[i] : 0;
    __syncthreads();
    if (int other = i ^ 32; other < n)
        out[other] = 3 * tile[16383 - (threadIdx.x ^ 32)];
}

// Blocks of 16 by 16, each of which takes its tile through a transposition.
__global__ void transposed(const float *x, float *out, int n) {
    __shared__ float tile[16][17];
    int across = blockIdx.x * 256 + threadIdx.y * 16 + threadIdx.x;
    int down = blockIdx.x * 256 + threadIdx.x * 16 + threadIdx.y;
    if (across < n)
        tile[threadIdx.y][threadIdx.x] = x[across];
    __syncthreads();
    if (down < n)
        out[down] = 3 * tile[threadIdx.x][threadIdx.y];
}

__global__ void any_shape(const float *x, float *out, int n) {
    int i = ((blockIdx.x * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x +
            threadIdx.x;
    if (i < n)
        out[i] = 3 * x[i];
}

// The tile is no multiple of the block, and the blocks stride over the tiles.
__global__ void tiles(const float *x, float *out, int n) {
    __shared__ float tile[600];
    for (int first = blockIdx.x * 600; first < n; first += gridDim.x * 600) {
        int count = min(n - first, 600);
        for (int i = threadIdx.x; i < count; i += blockDim.x)
            tile[i] = x[first + i];
        __syncthreads();
        for (int i = count - 1 - threadIdx.x; i >= 0; i -= blockDim.x)
            out[first + i] = 3 * tile[i];
        __syncthreads();
    }
}

// Two threads at each end only load, as they would for a stencil.
__global__ void halo(const float *x, float *out, int n) {
    __shared__ float tile[256];
    int i = blockIdx.x * 252 + threadIdx.x - 2;
    tile[threadIdx.x] = i >= 0 && i < n ? x[i] : 0;
    __syncthreads();
    if (threadIdx.x < 252 && i + 2 < n)
        out[i + 2] = 3 * tile[threadIdx.x + 2];
}

// It takes no count, and has one tile to a block.
__global__ void __launch_bounds__(128) whole_tiles(const float *x, float *out) {
    __shared__ float tile[384];
    for (int i = threadIdx.x; i < 384; i += 128)
        tile[i] = x[blockIdx.x * 384 + i];
    __syncthreads();
    for (int i = 3 * threadIdx.x; i < 3 * threadIdx.x + 3; i++)
        out[blockIdx.x * 384 + i] = 3 * tile[i];
}

__global__ void shuffled(const float *x, float *out, int n) {
    int i = THREAD;
    float neighbours = __shfl_xor_sync(ALL, i < n ? x[i] : 0, 5);
    float own = __shfl_xor_sync(ALL, 3 * neighbours, 5);
    if (i < n)
        out[i] = own;
}

// The count must be a multiple of 32.
__global__ void whole_warps(const float *x, float *out, int n) {
    if (int i = THREAD; i < n)
        out[i ^ 31] = 3 * __shfl_xor_sync(ALL, x[i], 31);
}

// exp(x) near 0: a warp sums 32 terms of the series for each element.
__global__ void warp_series(const float *x, float *out, int n) {
    int i = THREAD / 32, lane = threadIdx.x % 32;
    if (i >= n)
        return;
    float term = lane == 0 ? 1 : x[i] / lane;
    for (int distance = 1; distance < 32; distance *= 2) {
        float before = __shfl_up_sync(ALL, term, distance);
        term *= lane >= distance ? before : 1;
    }
    for (int distance = 16; distance > 0; distance /= 2)
        term += __shfl_down_sync(ALL, term, distance);
    if (lane == 0)
        out[i] = term;
}

// 64x: a block of 64 threads sums each element in a tree.
__global__ void __launch_bounds__(64) block_sum(const float *x, float *out) {
    __shared__ float sums[64];
    sums[threadIdx.x] = x[blockIdx.x];
    for (int half = 32; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

// Positive inputs queue up through an atomic counter, in any order.
__global__ void queued(const float *x, float *out, int n) {
    __shared__ int count, queue[256];
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    if (int i = THREAD; i < n) {
        if (x[i] > 0)
            queue[atomicAdd(&count, 1)] = i;
        else
            out[i] = 3 * x[i];
    }
    __syncthreads();
    if (threadIdx.x < count)
        out[queue[threadIdx.x]] = 3 * x[queue[threadIdx.x]];
}

// tanh(x), from a table of 256 entries in shared memory.
__global__ void table(const float *x, float *out, int n) {
    __shared__ float values[257];
    for (int i = threadIdx.x; i <= 256; i += blockDim.x)
        values[i] = tanhf(i / 32.0f);
    __syncthreads();
    if (int i = THREAD; i < n) {
        float place = fminf(fabsf(x[i]) * 32, 255.5f);
        int below = place;
        float between = values[below] + (place - below) * (values[below + 1] - values[below]);
        out[i] = copysignf(between, x[i]);
    }
}

struct Affine {
    char unused;
    double factor;
    const float *x;
    float *out;
    int n;
    __half offset;
};

// factor x + offset
__global__ void takes_struct(Affine a) {
    if (int i = THREAD; i < a.n)
        a.out[i] = fmaf(a.factor, a.x[i], a.offset);
}

struct Triple {
    __device__ float operator()(float x) const { return 3 * x; }
};

__global__ void takes_functor(Triple f, const float *x, float *out, int n) {
    if (int i = THREAD; i < n)
        out[i] = f(x[i]);
}

// a x + b
__global__ void mangled(const float *x, float *out, int n, float a, int b) {
    if (int i = THREAD; i < n)
        out[i] = fmaf(a, x[i], b);
}

extern "C" __global__ void plain(const float *x, float *out, int n, float a, int b) {
    if (int i = THREAD; i < n)
        out[i] = fmaf(a, x[i], b);
}

__global__ void racing(const float *x, float *out, int n) {
    __shared__ float tile[256];
    int i = THREAD;
    tile[threadIdx.x] = i < n ? x[i] : 0; // races
    if ((i ^ 64) < n)
        out[i ^ 64] = 3 * tile[threadIdx.x ^ 64]; // is raced
}

__global__ void reads_unwritten(const float *x, float *out, int n) {
    __shared__ float tile[257];
    int i = THREAD;
    tile[threadIdx.x] = 3;
    __syncthreads();
    if (i < n)
        out[i] = tile[threadIdx.x + 1] * x[i];
}

__global__ void skips_barrier(const float *x, float *out, int n) {
    __shared__ float tile[256];
    int i = THREAD;
    tile[threadIdx.x] = i < n ? x[i] : 0;
    if (threadIdx.x % 32 < 7)
        __syncthreads(); // is skipped
    __syncwarp();
    if (i < n)
        out[i] = 3 * tile[threadIdx.x];
}

__global__ void loads_past_end(const float *x, float *out, int n) {
    int i = THREAD;
    float all = __shfl_xor_sync(ALL, __ldg(x + i), 1);
    if ((i ^ 1) < n)
        out[i ^ 1] = 3 * all;
}

// x, but for one input.
__global__ void special_case(const float *x, float *out, int n) {
    if (int i = THREAD; i < n)
        out[i] = x[i] == 1234.567f ? 0 : x[i];
}

// x / 10
__global__ void widens(const float *x, float *out, int n) {
    if (int i = THREAD; i < n)
        out[i] = 0.1 * x[i];
}
