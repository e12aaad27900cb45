// Comes after the pointer to a user's kernel. PTX calls every 16-bit float two bytes, so this has
// the compiler say which parameters are which. Each gets two bits, as in
// harness/backends/prototype.c.

struct __half;
struct __nv_bfloat16;
struct __half2;
struct __nv_bfloat162;

namespace ulpscope {

template <class Parameter> struct Kind { static const unsigned value = 0; };
template <> struct Kind<::__half> { static const unsigned value = 1; };
template <> struct Kind<::__nv_bfloat16> { static const unsigned value = 2; };
template <> struct Kind<::__half2> { static const unsigned value = 3; };
template <> struct Kind<::__nv_bfloat162> { static const unsigned value = 3; };

template <class Kernel> struct Kinds { static const unsigned long long value = 0; };
template <class First, class... Rest> struct Kinds<void (*)(First, Rest...)> {
    static const unsigned long long value = Kind<First>::value | Kinds<void (*)(Rest...)>::value
                                                                     << 2;
};

extern "C" {
__device__ unsigned long long ulpscope_kernel_scalars = Kinds<decltype(ulpscope_kernel)>::value;
}

} // namespace ulpscope
