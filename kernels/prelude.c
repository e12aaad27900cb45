/* Comes first for host C, after the types: T to compute in, and UlpscopeStored in memory. The names
 * of functions become type-generic, as CUDA's overloads are. */

#include <stddef.h>
#include <tgmath.h>

#define ULPSCOPE_FUNCTION static inline
#define ULPSCOPE_PLAIN_STORAGE
#define abs(x) fabs(x)
#undef exp10
#define exp10(x) _Generic((x), float : exp10f, default : exp10)(x)
#define rsqrt(x) (1 / sqrt(x))
