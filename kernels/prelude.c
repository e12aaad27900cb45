/* Comes before an op's text when that is compiled as host C. T is the compute type. The names of
 * functions become type-generic, as CUDA's overloads are. */

#include <stddef.h>
#include <tgmath.h>

#define T(literal) ((T)(literal))
#define abs(x) fabs(x)
#define ULPSCOPE_FUNCTION static inline
