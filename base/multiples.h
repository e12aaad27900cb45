/* Rounds counts up to multiples. */
#pragma once

#include <stddef.h>

static inline size_t round_up(size_t count, size_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

/* The least count from `count` up that both divide. */
static inline size_t round_up_to_both(size_t count, size_t one, size_t other) {
    size_t common = one;
    while (common % other != 0)
        common += one;
    return round_up(count, common);
}
