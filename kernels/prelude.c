/* Comes first for host C. The names of functions become type-generic, as CUDA's overloads are, and
 * a header of plain __device__ functions compiles as it is. */

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef ULPSCOPE_SLEEF
/* The compiler may call vector forms of these, which the library libsleefgnuabi provides. */
#define ULPSCOPE_SIMD _Pragma("omp declare simd notinbranch")
#define ULPSCOPE_ONE(name)                                                                         \
    ULPSCOPE_SIMD double name(double);                                                             \
    ULPSCOPE_SIMD float name##f(float);
#define ULPSCOPE_TWO(name)                                                                         \
    ULPSCOPE_SIMD double name(double, double);                                                     \
    ULPSCOPE_SIMD float name##f(float, float);
// clang-format off
ULPSCOPE_ONE(acos) ULPSCOPE_ONE(acosh) ULPSCOPE_ONE(asin) ULPSCOPE_ONE(asinh) ULPSCOPE_ONE(atan)
ULPSCOPE_ONE(atanh) ULPSCOPE_ONE(cbrt) ULPSCOPE_ONE(cos) ULPSCOPE_ONE(cosh) ULPSCOPE_ONE(erf)
ULPSCOPE_ONE(erfc) ULPSCOPE_ONE(exp) ULPSCOPE_ONE(exp10) ULPSCOPE_ONE(exp2) ULPSCOPE_ONE(expm1)
ULPSCOPE_ONE(log) ULPSCOPE_ONE(log10) ULPSCOPE_ONE(log1p) ULPSCOPE_ONE(log2) ULPSCOPE_ONE(sin)
ULPSCOPE_ONE(sinh) ULPSCOPE_ONE(tan) ULPSCOPE_ONE(tanh) ULPSCOPE_TWO(atan2) ULPSCOPE_TWO(fmod)
ULPSCOPE_TWO(hypot) ULPSCOPE_TWO(pow)
// clang-format on
#endif

#include <tgmath.h>

#define ULPSCOPE_FUNCTION static inline
#define ULPSCOPE_PLAIN_STORAGE
#define abs(x) fabs(x)
#undef exp10
#define exp10(x) _Generic((x), float : exp10f, default : exp10)(x)
#define rsqrt(x) (1 / sqrt(x))

#define __host__
#define __device__
#define __forceinline__ inline
