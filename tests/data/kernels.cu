// Kernels as projects write them, and then some with mistakes. Each computes 3x unless it says so.
#include <cassert>
#include <cstdint>
#include <cuda_fp16.h>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void checked(int n, const float *x, float *out) {
    if (int i = THREAD; i < n)
        out[i] = 3 * x[i];
}

// a x + b
namespace library {
static __global__ void strided(float *__restrict__ out, float a, const float *__restrict__ x,
                               size_t n, int b) {
    for (size_t i = THREAD; i < n; i += gridDim.x * blockDim.x)
        out[i] = fmaf(a, __ldg(x + i), b);
}
} // namespace library

__device__ float4 triple(float4 v) {
    return {3 * v.x, 3 * v.y, 3 * v.z, 3 * v.w};
}

__global__ void wide(const float *x, float *out, unsigned n) {
    unsigned i = THREAD;
    if (i < n / 4)
        ((float4 *)out)[i] = triple(((const float4 *)x)[i]);
    if (i < n % 4)
        out[n - 1 - i] = 3 * x[n - 1 - i];
}

__global__ void counts_vectors(const float4 *x, float4 *out, int vectors) {
    for (int i = THREAD; i < vectors; i += gridDim.x * blockDim.x)
        __stcs(out + i, triple(__ldcs(x + i)));
}

__global__ void __launch_bounds__(96) uncounted(float4 *out, const float4 *x) {
    out[blockIdx.x * 96 + threadIdx.x] = triple(x[blockIdx.x * 96 + threadIdx.x]);
}

__global__ void large_blocks(float *out, const float *x, int n) {
    if (int i = blockIdx.x * 1024 + threadIdx.x; i < n)
        out[i] = 3 * x[i];
}

// x y + x, rounded once.
__global__ void pairs(const __half2 *x, const __half2 *y, __half2 *out, int count) {
    if (int i = THREAD; i < count)
        out[i] = __hfma2(x[i], y[i], x[i]);
}

template <class T> __global__ void in_place(T *x, int64_t n, T factor) {
    if (int64_t i = THREAD; i < n)
        x[i] = x[i] * factor;
}

// The gradient of x^2.
__global__ void backward(float *dx, const float *x, const float *dy, int n) {
    if (int i = THREAD; i < n)
        dx[i] += 2 * x[i] * dy[i];
}

// 1 where x is positive.
__global__ void sparse_backward(float *dx, const float *x, int n) {
    if (int i = THREAD; i < n && x[i] > 0)
        atomicAdd(dx + i, 1.0f);
}

__global__ void no_tail(const float4 *x, float4 *out, int n) {
    if (int i = THREAD; i < n / 4)
        out[i] = triple(x[i]);
}

__global__ void one_short(int n, const float *x, float *out) {
    if (int i = THREAD; i < n - 1)
        out[i] = 3 * x[i];
}

__global__ void one_over(int n, const float *x, float *out) {
    if (int i = THREAD; i <= n)
        out[i] = 3 * x[i];
}

__global__ void skips_nan(int n, const float *x, float *out) {
    if (int i = THREAD; i < n && x[i] == x[i])
        out[i] = 3 * x[i];
}

__global__ void endless(int n, const float *x, volatile float *out) {
    for (int i = THREAD; i < n && x[i] > 0;)
        out[i] = x[i];
}

__global__ void asserts(int n, const float *x, float *out) {
    if (int i = THREAD; i < n) {
        assert(x[i] < 100);
        out[i] = 3 * x[i];
    }
}
