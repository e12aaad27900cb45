// Conversions to fp8, and the reductions of machine learning. A block has one row.
#include "thread.cuh"

#include <cuda_fp8.h>

// The scales reach from below the subnormal numbers to beyond the largest.
KERNEL(fp8) {
    float real = ldexpf(t.real, t.word % 40 - 20);
    float tie = __uint_as_float(__float_as_uint(real) & 0xfff80000);
    const __nv_fp8_interpretation_t formats[] = {__NV_E4M3, __NV_E5M2};
#pragma unroll
    for (auto format : formats) {
        t.put(__nv_cvt_float2_to_fp8x2({real, tie}, __NV_SATFINITE, format));
        t.put(__nv_cvt_double_to_fp8(real, __NV_SATFINITE, format));
        float value = __half2float(__nv_cvt_fp8_to_halfraw(t.index, format));
        t.put_real(value == value ? value : -1234);
    }
}

template <class Combine>
static __device__ __forceinline__ float over_block(Thread t, float value, float neutral,
                                                   Combine combine) {
    __shared__ float partial[32];
    for (int step = 16; step > 0; step /= 2)
        value = combine(value, __shfl_down_sync(ALL, value, step));
    __syncthreads();
    if (t.lane == 0)
        partial[t.rank / 32] = value;
    __syncthreads();
    value = t.lane < t.size / 32 ? partial[t.lane] : neutral;
    for (int step = 16; step > 0; step /= 2)
        value = combine(value, __shfl_xor_sync(ALL, value, step));
    return value;
}

static __device__ __forceinline__ float block_sum(Thread t, float value) {
    return over_block(t, value, 0, [](float a, float b) { return a + b; });
}

KERNEL(softmax) {
    float top = over_block(t, t.real, -1e30f, [](float a, float b) { return fmaxf(a, b); });
    float power = expf(t.real - top);
    float sum = block_sum(t, power);
    t.put_real(power / sum);
    t.put_real(t.real - top - logf(sum));
}

KERNEL(layernorm) {
    float centred = t.real - block_sum(t, t.real) / t.size;
    float variance = block_sum(t, centred * centred) / t.size;
    t.put_real(centred * rsqrtf(variance + 1e-5f) + 4);
}

// The maximum and the sum of a warp move together, as in flash attention.
KERNEL(online_softmax) {
    float top = t.real;
    float sum = 1;
    for (int step = 1; step < 32; step *= 2) {
        float other_top = __shfl_xor_sync(ALL, top, step);
        float other_sum = __shfl_xor_sync(ALL, sum, step);
        float new_top = fmaxf(top, other_top);
        sum = sum * __expf(top - new_top) + other_sum * __expf(other_top - new_top);
        top = new_top;
    }
    t.put_real(__expf(t.real - top) / sum);
}
