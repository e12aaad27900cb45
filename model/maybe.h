/* Figures that may be missing. The value is then 0. */
#pragma once

#include <stdint.h>

#define MAYBE(Figure)                                                                              \
    struct {                                                                                       \
        Figure value;                                                                              \
        bool known;                                                                                \
    }

typedef MAYBE(double) MaybeReal;
typedef MAYBE(uint64_t) MaybeCount;
typedef MAYBE(bool) MaybeFlag;
typedef MAYBE(uint64_t) Digest;
