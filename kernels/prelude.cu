// Comes first for CUDA, after the types: T to compute in, and UlpscopeStored in memory.

#define ULPSCOPE_FUNCTION static __device__ __forceinline__

// Toolkits before 12.8 have the instructions but no names for them. On an architecture that lacks
// one, these compute what the later toolkits' functions do.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1208
ULPSCOPE_FUNCTION float __tanhf(float x) {
#if __CUDA_ARCH__ >= 750
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return tanhf(x);
#endif
}
#ifdef ULPSCOPE_NATIVE
ULPSCOPE_FUNCTION T htanh_approx(T x) {
#if __CUDA_ARCH__ >= (ULPSCOPE_HALF_PRECISION == 11 ? 750 : 900)
    asm("tanh.approx." ULPSCOPE_TYPE " %0, %0;" : "+h"(*(unsigned short *)&x));
    return x;
#else
    // A subnormal is its own tanh, and is kept even where the flags would flush it.
    return (float)x == 0 ? x : (T)__tanhf((float)x);
#endif
}
#endif
#endif

#if defined(ULPSCOPE_NATIVE)
ULPSCOPE_FUNCTION T ulpscope_load(UlpscopeStored bits) {
    return *(const T *)&bits;
}
ULPSCOPE_FUNCTION UlpscopeStored ulpscope_store(T x) {
    return *(const UlpscopeStored *)&x;
}
#elif ULPSCOPE_HALF_PRECISION == 11 || (ULPSCOPE_HALF_PRECISION == 8 && __CUDA_ARCH__ >= 800)
// What cuda_fp16.h and cuda_bf16.h do, without the time it takes to compile them.
ULPSCOPE_FUNCTION float ulpscope_load(UlpscopeStored bits) {
    float x = __uint_as_float((unsigned)bits << 16);
    if (ULPSCOPE_HALF_PRECISION == 11)
        asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}
ULPSCOPE_FUNCTION UlpscopeStored ulpscope_store(float x) {
    UlpscopeStored bits;
    asm("cvt.rn." ULPSCOPE_TYPE ".f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}
#else
#define ULPSCOPE_PLAIN_STORAGE
#endif
