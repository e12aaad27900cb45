// Code in which the PTX does not tell whether a product is rounded before it is added.
#include <cuda_fp16.h>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// The product is the same in every round, and stands before the loop in the PTX.
__global__ void hoisted(const float *x, float *out, int n, float a, float b) {
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
        out[i] = x[i] > 0 ? x[i] - a * b : expf(x[i]);
}

// x^2 - y^2, from the halves of one packed product.
__global__ void halves(const __half *x, const __half *y, __half *out, int n) {
    if (int i = THREAD; i < n) {
        __half2 both = __halves2half2(x[i], y[i]);
        __half2 squares = __hmul2(both, both);
        out[i] = __hsub(__low2half(squares), __high2half(squares));
    }
}
