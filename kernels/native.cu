// For `compute = native`: lets an expression that was written for float compute in a 16-bit T. A
// number beside a T becomes a T. A function without a native form computes in f32 and rounds.

template <class A> struct UlpscopeNumber {};
template <> struct UlpscopeNumber<int> { typedef T Type; };
template <> struct UlpscopeNumber<bool> { typedef T Type; };
template <> struct UlpscopeNumber<float> { typedef T Type; };
template <> struct UlpscopeNumber<double> { typedef T Type; };

#define ULPSCOPE_MIXED(Result, symbol)                                                             \
    template <class A, class N = typename UlpscopeNumber<A>::Type>                                 \
    ULPSCOPE_FUNCTION Result operator symbol(T a, A b) {                                           \
        return a symbol(N)(double) b;                                                              \
    }                                                                                              \
    template <class A, class N = typename UlpscopeNumber<A>::Type>                                 \
    ULPSCOPE_FUNCTION Result operator symbol(A a, T b) {                                           \
        return (N)(double)a symbol b;                                                              \
    }

// A template yields to a function of the same name in the user's header.
#define ULPSCOPE_AS(name, value)                                                                   \
    template <class = void> ULPSCOPE_FUNCTION auto name(T x)->decltype(value) {                    \
        return value;                                                                              \
    }
#define ULPSCOPE_NATIVELY(name) ULPSCOPE_AS(name, h##name(x))
#define ULPSCOPE_WIDENED(name) ULPSCOPE_AS(name, (T)name##f((float)x))
#define ULPSCOPE_WIDENED_PAIR(name)                                                                \
    template <class = void> ULPSCOPE_FUNCTION T name(T x, T y) {                                   \
        return (T)name##f((float)x, (float)y);                                                     \
    }

// clang-format off
ULPSCOPE_MIXED(T, +) ULPSCOPE_MIXED(T, -) ULPSCOPE_MIXED(T, *) ULPSCOPE_MIXED(T, /)
ULPSCOPE_MIXED(bool, <) ULPSCOPE_MIXED(bool, <=) ULPSCOPE_MIXED(bool, >) ULPSCOPE_MIXED(bool, >=)
ULPSCOPE_MIXED(bool, ==) ULPSCOPE_MIXED(bool, !=)

ULPSCOPE_AS(abs, __habs(x)) ULPSCOPE_AS(fabs, __habs(x)) ULPSCOPE_AS(isnan, __hisnan(x))
ULPSCOPE_NATIVELY(exp) ULPSCOPE_NATIVELY(exp2) ULPSCOPE_NATIVELY(exp10) ULPSCOPE_NATIVELY(log)
ULPSCOPE_NATIVELY(log2) ULPSCOPE_NATIVELY(log10) ULPSCOPE_NATIVELY(sin) ULPSCOPE_NATIVELY(cos)
ULPSCOPE_NATIVELY(sqrt) ULPSCOPE_NATIVELY(rsqrt)
ULPSCOPE_WIDENED(tanh) ULPSCOPE_WIDENED(tan) ULPSCOPE_WIDENED(expm1) ULPSCOPE_WIDENED(log1p)
ULPSCOPE_WIDENED(cbrt) ULPSCOPE_WIDENED(erf) ULPSCOPE_WIDENED(erfc) ULPSCOPE_WIDENED(sinh)
ULPSCOPE_WIDENED(cosh) ULPSCOPE_WIDENED(asin) ULPSCOPE_WIDENED(acos) ULPSCOPE_WIDENED(atan)
ULPSCOPE_WIDENED(asinh) ULPSCOPE_WIDENED(acosh) ULPSCOPE_WIDENED(atanh)
ULPSCOPE_WIDENED_PAIR(pow) ULPSCOPE_WIDENED_PAIR(atan2) ULPSCOPE_WIDENED_PAIR(hypot)
ULPSCOPE_WIDENED_PAIR(fmod)
    // clang-format on
