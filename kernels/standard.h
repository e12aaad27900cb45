// What users' code expects of the standard headers, which NVRTC does not have.
#ifndef ULPSCOPE_STANDARD
#define ULPSCOPE_STANDARD

#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)

#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffu

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define ULPSCOPE_INTEGERS(type, bits)                                                              \
    typedef signed type int##bits##_t;                                                             \
    typedef unsigned type uint##bits##_t;
ULPSCOPE_INTEGERS(char, 8)
ULPSCOPE_INTEGERS(short, 16)
ULPSCOPE_INTEGERS(int, 32)
ULPSCOPE_INTEGERS(long, 64)

// One name each, since a list needs C++17.
// clang-format off
namespace std {
using ::size_t; using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::uint8_t;
using ::uint16_t; using ::uint32_t; using ::uint64_t;
using ::abs; using ::acos; using ::acosh; using ::asin; using ::asinh; using ::atan; using ::atan2;
using ::atanh; using ::cbrt; using ::ceil; using ::copysign; using ::cos; using ::cosh; using ::erf;
using ::erfc; using ::exp; using ::exp2; using ::expm1; using ::fabs; using ::floor; using ::fma;
using ::fmax; using ::fmin; using ::fmod; using ::frexp; using ::hypot; using ::isfinite;
using ::isinf; using ::isnan; using ::ldexp; using ::lgamma; using ::log; using ::log10;
using ::log1p; using ::log2; using ::nearbyint; using ::pow; using ::rint; using ::round;
using ::signbit; using ::sin; using ::sinh; using ::sqrt; using ::tan; using ::tanh; using ::tgamma;
using ::trunc;
}
// clang-format on

#endif
