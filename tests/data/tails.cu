// Kernels with a vector body and a scalar tail. Each computes exp(x) unless it says so.

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// The thread after the last whole vector takes the rest, as `element`.
#define WITH_TAIL(name, element)                                                                   \
    __global__ void name(const float *x, float *out, int n) {                                      \
        int first = 4 * THREAD;                                                                    \
        if (first + 4 <= n) {                                                                      \
            float4 v = *(const float4 *)(x + first);                                               \
            *(float4 *)(out + first) = {expf(v.x), expf(v.y), expf(v.z), expf(v.w)};               \
        } else {                                                                                   \
            for (int i = first; i < n; i++)                                                        \
                out[i] = element;                                                                  \
        }                                                                                          \
    }

WITH_TAIL(sound, expf(x[i]))
WITH_TAIL(wrong_tail, exp2f(x[i]))
WITH_TAIL(rough_tail, __expf(x[i]))
WITH_TAIL(wrong_last, i - first == 2 ? 0 : expf(x[i]))
WITH_TAIL(wrong_index, expf(x[i - first]))
WITH_TAIL(reads_past_end, expf(((const volatile float *)x)[first + 3] < 1e30f ? x[i] : 0))

__global__ void no_tail(const float4 *x, float4 *out, int n) {
    int i = THREAD;
    if (i < n / 4)
        out[i] = {expf(x[i].x), expf(x[i].y), expf(x[i].z), expf(x[i].w)};
}

// 2x, but 3x in the tail.
__global__ void integers(const int2 *x, int2 *out, int n) {
    int i = THREAD;
    if (i < n / 2)
        out[i] = {2 * x[i].x, 2 * x[i].y};
    else if (i == n / 2 && n % 2)
        out[i].x = 3 * x[i].x;
}

WITH_TAIL(wrong_remainder, n % 4 == 1 ? x[i] : expf(x[i]))

// A partial block goes element by element, but only as far as there are threads.
__global__ void short_loop(const float *x, float *out, int n) {
    int first = 1024 * blockIdx.x;
    int steps = n - first >= 1024 ? 4 : 3;
    for (int step = 0, i = first + threadIdx.x; step < steps && i < n; step++, i += 256)
        out[i] = expf(x[i]);
}

// These add to their output. In the first every block adds the tail, and in the second none does.
#define ADDING(name, tail)                                                                         \
    __global__ void name(const float *x, float *out, int n) {                                      \
        for (int i = 4 * THREAD; i < 4 * THREAD + 4 && i < n / 4 * 4; i++)                         \
            out[i] += expf(x[i]);                                                                  \
        int i = n / 4 * 4 + threadIdx.x;                                                           \
        if (i < n)                                                                                 \
            tail;                                                                                  \
    }

ADDING(tail_twice, atomicAdd(out + i, expf(x[i])))
ADDING(tail_replaces, out[i] = expf(x[i]))
