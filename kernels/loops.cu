// Comes after the op, which is `T ulpscope_op(T x, T y, parameters...)`. Each kernel has a twin
// that only copies x, against which the op's cost is measured.

#define S UlpscopeStored
typedef unsigned long long UlpscopeCount;

// `setting` is the stride, or the number of repeats.
struct UlpscopeCall {
    const S *__restrict__ x, *__restrict__ y;
    S *__restrict__ out;
    UlpscopeCount count;
    unsigned setting, zero;
};

template <bool copy>
ULPSCOPE_FUNCTION S ulpscope_apply(S x, S y, const UlpscopeParameters &parameters) {
    return copy
               ? x
               : ulpscope_store(ulpscope_op(ulpscope_load(x), ulpscope_load(y) ULPSCOPE_ARGUMENTS));
}

ULPSCOPE_FUNCTION UlpscopeCount ulpscope_thread() {
    return (UlpscopeCount)blockIdx.x * blockDim.x + threadIdx.x;
}

// One macro for a whole kernel would put it on one line, on which -lineinfo crashes ptxas 11.8.
#define ULPSCOPE_KERNEL(name)                                                                      \
    extern "C" __global__ void name(const S *__restrict__ x, S *__restrict__ out,                  \
                                    UlpscopeCount count, unsigned setting, unsigned zero,          \
                                    UlpscopeParameters parameters, const S *__restrict__ y)
#define ULPSCOPE_RUN(body) body(UlpscopeCall{x, y, out, count, setting, zero}, parameters)

// Accuracy: one element per thread.
template <bool copy>
ULPSCOPE_FUNCTION void ulpscope_each(UlpscopeCall call, const UlpscopeParameters &parameters) {
    UlpscopeCount i = ulpscope_thread();
    if (i >= call.count)
        return;
    // This twin is for counting instructions, among which the load of y is not the op's.
    S y = call.y[i];
    if (copy && ULPSCOPE_ARITY == 2)
        y = *(const volatile S *)&call.y[i];
    call.out[i] = ulpscope_apply<copy>(call.x[i], y, parameters);
}

ULPSCOPE_KERNEL(ulpscope_evaluate) {
    ULPSCOPE_RUN(ulpscope_each<false>);
}
ULPSCOPE_KERNEL(ulpscope_evaluate_copy) {
    ULPSCOPE_RUN(ulpscope_each<true>);
}

#ifdef ULPSCOPE_TIMING

// Layouts that rule out wide accesses.
template <bool copy>
ULPSCOPE_FUNCTION void ulpscope_apart(UlpscopeCall call, const UlpscopeParameters &parameters) {
    UlpscopeCount i = ulpscope_thread() * call.setting;
    if (ulpscope_thread() < call.count)
        call.out[i] = ulpscope_apply<copy>(call.x[i], call.y[i], parameters);
}

ULPSCOPE_KERNEL(ulpscope_strided) {
    ULPSCOPE_RUN(ulpscope_apart<false>);
}
ULPSCOPE_KERNEL(ulpscope_strided_copy) {
    ULPSCOPE_RUN(ulpscope_apart<true>);
}

union alignas(16) UlpscopePack {
    enum { size = 16 / sizeof(S) };
    S element[size];
    unsigned word[4];
};

template <bool copy>
ULPSCOPE_FUNCTION UlpscopePack ulpscope_apply_to_pack(UlpscopePack x, UlpscopePack y,
                                                      const UlpscopeParameters &parameters) {
#pragma unroll
    for (int j = 0; j < UlpscopePack::size; j++)
        x.element[j] = ulpscope_apply<copy>(x.element[j], y.element[j], parameters);
    return x;
}

// Streaming: 16-byte loads and one such store per thread. The thread after the last pack takes the
// tail.
template <bool copy>
ULPSCOPE_FUNCTION void ulpscope_packs(UlpscopeCall call, const UlpscopeParameters &parameters) {
    UlpscopeCount i = ulpscope_thread();
    UlpscopeCount packs = call.count / UlpscopePack::size;
    if (i < packs) {
        ((UlpscopePack *)call.out)[i] = ulpscope_apply_to_pack<copy>(
            ((const UlpscopePack *)call.x)[i], ((const UlpscopePack *)call.y)[i], parameters);
    } else if (i == packs) {
#pragma unroll 1
        for (i *= UlpscopePack::size; i < call.count; i++)
            call.out[i] = ulpscope_apply<copy>(call.x[i], call.y[i], parameters);
    }
}

ULPSCOPE_KERNEL(ulpscope_stream) {
    ULPSCOPE_RUN(ulpscope_packs<false>);
}
ULPSCOPE_KERNEL(ulpscope_stream_copy) {
    ULPSCOPE_RUN(ulpscope_packs<true>);
}

// One instruction a word, which picks the bytes of `kept`. So values never drift out of the typical
// range, yet no compiler can drop `result` or hoist it, since the choice depends on `zero` at run
// time. Each word is tied to the next, so that the copying twin cannot be simplified either.
ULPSCOPE_FUNCTION UlpscopePack ulpscope_tie(UlpscopePack kept, UlpscopePack result, unsigned zero) {
#pragma unroll
    for (int j = 0; j < 4; j++)
        kept.word[j] = __byte_perm(kept.word[j], result.word[(j + 1) % 4], 0x3210 + zero);
    return kept;
}

// Compute-bound: a pack stays in registers while the op runs on it again and again.
template <bool copy>
ULPSCOPE_FUNCTION void ulpscope_registers(UlpscopeCall call, const UlpscopeParameters &parameters) {
    UlpscopeCount i = ulpscope_thread();
    if (i >= call.count / UlpscopePack::size)
        return;
    UlpscopePack x = ((const UlpscopePack *)call.x)[i];
    UlpscopePack y = ((const UlpscopePack *)call.y)[i];
#pragma unroll 4
    for (unsigned repeat = 0; repeat < call.setting; repeat++) {
        UlpscopePack result = ulpscope_apply_to_pack<copy>(x, y, parameters);
        x = ulpscope_tie(x, result, call.zero);
        if (ULPSCOPE_ARITY == 2)
            y = ulpscope_tie(y, result, call.zero);
    }
    // Using y keeps its ties in the twin as well.
    ((UlpscopePack *)call.out)[i] = ULPSCOPE_ARITY == 2 ? ulpscope_tie(x, y, call.zero) : x;
}

ULPSCOPE_KERNEL(ulpscope_compute) {
    ULPSCOPE_RUN(ulpscope_registers<false>);
}
ULPSCOPE_KERNEL(ulpscope_compute_copy) {
    ULPSCOPE_RUN(ulpscope_registers<true>);
}

#endif
