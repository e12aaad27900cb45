/* Launches a user's kernel on arrays of its own, with any count and grid. */
#pragma once

#include "harness/backends/kernel.h"

typedef struct {
    Queue inner;
    void *inputs[MAX_ARITY]; /* they start as all ones */
    void *initial, *results; /* outputs */
} Launcher;

/* Whether or not this succeeds, launcher_close must follow. */
bool launcher_open(Launcher *launcher, const Kernel *inner, size_t capacity, GError **error);
bool launcher_close(Launcher *launcher, GError **error);

/* Gives the outputs, or NULL. The arrays hold `elements`, and the kernel is told of `claimed`. Each
 * output starts as `initial`, unless the kernel works in place. */
const void *launcher_run(Launcher *launcher, size_t elements, size_t claimed, size_t blocks,
                         uint64_t initial, GError **error);

static inline void raw_fill(const Format *format, void *raw, size_t first, size_t end,
                            uint64_t bits) {
    for (size_t i = first; i < end; i++)
        format_set_bits_at(format, raw, i, bits);
}

/* Marks an output as unwritten. No arithmetic gives a signalling NaN, or leaves one as it is. */
uint64_t raw_marker(const Format *format);
