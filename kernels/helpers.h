/* Comes after the prelude, in the common subset of C and CUDA. */

#define T(literal) ((T)(literal))

/* Integer arithmetic that must wrap is done in this type. */
#define U(value) ((unsigned long long)(value))

#if defined(ULPSCOPE_PLAIN_STORAGE) && ULPSCOPE_HALF_PRECISION
/* A 16-bit float is a float with fewer fraction bits, and for f16 a smaller exponent bias. */
#define ULPSCOPE_DROPPED (24 - ULPSCOPE_HALF_PRECISION)
#define ULPSCOPE_INFINITY (0x8000u - (1u << (ULPSCOPE_HALF_PRECISION - 1)))
#define ULPSCOPE_REBIAS (ULPSCOPE_HALF_PRECISION == 11 ? 112u << 23 : 0)

typedef union {
    float value;
    unsigned bits;
} UlpscopeWord;

ULPSCOPE_FUNCTION float ulpscope_load(UlpscopeStored half) {
    unsigned size = half & 0x7fffu;
    UlpscopeWord word;
    word.bits = (size << ULPSCOPE_DROPPED) + ULPSCOPE_REBIAS * (size >= ULPSCOPE_INFINITY ? 2 : 1);
    if (ULPSCOPE_REBIAS && size < 0x400)
        word.value = size * 0x1p-24f;
    word.bits |= (half & 0x8000u) << 16;
    return word.value;
}

ULPSCOPE_FUNCTION UlpscopeStored ulpscope_store(float value) {
    UlpscopeWord word = {value};
    unsigned sign = word.bits >> 16 & 0x8000u;
    unsigned size = word.bits &= 0x7fffffffu;
    unsigned half = (size - ULPSCOPE_REBIAS + (1u << (ULPSCOPE_DROPPED - 1)) - 1 +
                     (size >> ULPSCOPE_DROPPED & 1)) >>
                    ULPSCOPE_DROPPED;
    half = half < ULPSCOPE_INFINITY ? half : ULPSCOPE_INFINITY;
    /* Adding 1/2 rounds to the spacing of f16's subnormals. */
    if (ULPSCOPE_REBIAS && word.value < 0x1p-14f) {
        word.value += 0.5f;
        half = word.bits - 0x3f000000u;
    }
    return size > 0x7f800000u ? 0x7fff : half | sign;
}
#elif defined(ULPSCOPE_PLAIN_STORAGE)
#define ulpscope_load(value) ((T)(value))
#define ulpscope_store(value) ((UlpscopeStored)(value))
#endif

/* The user's header may have a function of this name. */
#ifndef ULPSCOPE_WITH_HEADERS
/* x^n by repeated squaring. pow(x, n) would not do: NVRTC squares, but nvcc and C go to double. */
ULPSCOPE_FUNCTION T powi(T x, int n) {
    T product = 1;
    for (unsigned bits = n < 0 ? 0u - n : n; bits; bits /= 2, x = x * x)
        if (bits % 2)
            product = product * x;
    return n < 0 ? T(1) / product : product;
}
#endif

/* Every parameter has a slot, which is read as the parameter's type. */
typedef struct {
    union {
        UlpscopeStored stored;
        float widened[2]; /* the second, beside a 16-bit `stored` */
        int integer;
        long long padding;
    } slot[ULPSCOPE_MAX_PARAMETERS];
} UlpscopeParameters;
