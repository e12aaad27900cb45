// Comes before an op's CUDA text. T is the compute type.

#define T(literal) ((T)(literal))
#define ULPSCOPE_FUNCTION static __device__ __forceinline__

// Toolkits before 12.8 have the instruction but no name for it.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1208
ULPSCOPE_FUNCTION float __tanhf(float x) {
    float y;
    asm("tanh.approx.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}
#endif
