// Comes after the op, which is `T ulpscope_op(T x, parameters...)`. Each kernel has a twin that
// only copies, against which the op's cost is measured.

typedef unsigned long long UlpscopeCount;

// Every parameter has a slot, which is read as the parameter's type.
struct UlpscopeParameters {
    union {
        T real;
        int integer;
        long long padding;
    } slot[ULPSCOPE_MAX_PARAMETERS];
};

template <bool copy> ULPSCOPE_FUNCTION T ulpscope_apply(T x, const UlpscopeParameters &parameters) {
    return copy ? x : ulpscope_op(x ULPSCOPE_ARGUMENTS);
}

ULPSCOPE_FUNCTION UlpscopeCount ulpscope_thread() {
    return (UlpscopeCount)blockIdx.x * blockDim.x + threadIdx.x;
}

#define ULPSCOPE_KERNEL(name, body)                                                                \
    extern "C" __global__ void name(const T *__restrict__ in, T *__restrict__ out,                 \
                                    UlpscopeCount count, unsigned repeats, unsigned zero,          \
                                    UlpscopeParameters parameters) {                               \
        body(in, out, count, repeats, zero, parameters);                                           \
    }

// Accuracy: one element per thread.
template <bool copy>
ULPSCOPE_FUNCTION void ulpscope_each(const T *in, T *out, UlpscopeCount count, unsigned, unsigned,
                                     const UlpscopeParameters &parameters) {
    UlpscopeCount i = ulpscope_thread();
    if (i < count)
        out[i] = ulpscope_apply<copy>(in[i], parameters);
}

ULPSCOPE_KERNEL(ulpscope_evaluate, ulpscope_each<false>)
ULPSCOPE_KERNEL(ulpscope_evaluate_copy, ulpscope_each<true>)

#ifdef ULPSCOPE_TIMING

struct alignas(16) UlpscopePack {
    enum { size = 16 / sizeof(T) };
    T element[size];
};

// Streaming: one 16-byte load and store per thread. The thread after the last pack takes the tail.
template <bool copy>
ULPSCOPE_FUNCTION void ulpscope_packs(const T *in, T *out, UlpscopeCount count, unsigned, unsigned,
                                      const UlpscopeParameters &parameters) {
    UlpscopeCount i = ulpscope_thread();
    UlpscopeCount packs = count / UlpscopePack::size;
    if (i < packs) {
        UlpscopePack pack = ((const UlpscopePack *)in)[i];
#pragma unroll
        for (int j = 0; j < UlpscopePack::size; j++)
            pack.element[j] = ulpscope_apply<copy>(pack.element[j], parameters);
        ((UlpscopePack *)out)[i] = pack;
    } else if (i == packs) {
#pragma unroll 1
        for (i *= UlpscopePack::size; i < count; i++)
            out[i] = ulpscope_apply<copy>(in[i], parameters);
    }
}

ULPSCOPE_KERNEL(ulpscope_stream, ulpscope_packs<false>)
ULPSCOPE_KERNEL(ulpscope_stream_copy, ulpscope_packs<true>)

// One instruction, which picks the bytes of x. So values never drift out of the typical range, yet
// no compiler can drop y or hoist it, since the choice of bytes depends on `zero` at run time.
ULPSCOPE_FUNCTION float ulpscope_tie(float x, float y, unsigned zero) {
    return __uint_as_float(__byte_perm(__float_as_uint(x), __float_as_uint(y), 0x3210 + zero));
}

// Compute-bound: a pack stays in registers while the op runs on it `repeats` times. Each result is
// tied to the next element, so that the copying twin cannot be simplified either.
template <bool copy>
ULPSCOPE_FUNCTION void ulpscope_registers(const T *in, T *out, UlpscopeCount count,
                                          unsigned repeats, unsigned zero,
                                          const UlpscopeParameters &parameters) {
    const int size = UlpscopePack::size;
    UlpscopeCount i = ulpscope_thread();
    if (i >= count / size)
        return;
    UlpscopePack pack = ((const UlpscopePack *)in)[i];
#pragma unroll 4
    for (unsigned repeat = 0; repeat < repeats; repeat++) {
        T y[size];
#pragma unroll
        for (int j = 0; j < size; j++)
            y[j] = ulpscope_apply<copy>(pack.element[j], parameters);
#pragma unroll
        for (int j = 0; j < size; j++)
            pack.element[j] = ulpscope_tie(pack.element[j], y[(j + 1) % size], zero);
    }
    ((UlpscopePack *)out)[i] = pack;
}

ULPSCOPE_KERNEL(ulpscope_compute, ulpscope_registers<false>)
ULPSCOPE_KERNEL(ulpscope_compute_copy, ulpscope_registers<true>)

#endif
