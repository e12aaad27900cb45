/* A backend turns inputs into outputs and can measure its own cost. It knows nothing of errors.
 *
 * A Kernel is one variant of an op, loaded. Threads share it, and each evaluates through Queues of
 * its own. Between queue_submit and queue_collect a GPU works while the thread does other things.
 */
#pragma once

#include "harness/catalog/op.h"

typedef struct Backend Backend;

/* Where and how kernels run. */
typedef struct {
    bool gpu;
    int device;
    const char *arch;
    void (*progress)(double share); /* called during timing, as a sign of life; may be null */
} Target;

typedef struct {
    const Backend *backend;
    const Op *op;
    const Variant *variant;
    char *identity;       /* equal for kernels that are the same code */
    const char *evidence; /* gpu, cpu, emulated or estimated */
    const char *doubt;    /* why it is estimated */
    bool measures_time;
    void (*progress)(double share);
    void *state;
} Kernel;

/* Raw arguments. An op of one argument has no use for y, but it must be readable: x will do. */
typedef struct {
    const void *x, *y;
} Operands;

typedef struct {
    const Kernel *kernel;
    size_t capacity;
    Operands inputs;
    size_t count;
    uint8_t poison; /* what each byte of the outputs holds before the kernel runs */
    void *outputs;
    void *state;
} Queue;

struct Backend {
    /* `unload` and `close` also follow a `load` or `open` that failed part of the way. */
    bool (*load)(Kernel *kernel, const Target *target, GError **error);
    bool (*unload)(Kernel *kernel, GError **error);
    bool (*open)(Queue *queue, GError **error);
    bool (*close)(Queue *queue, GError **error);
    bool (*start)(Queue *queue, GError **error); /* null if `finish` does all the work */
    bool (*finish)(Queue *queue, GError **error);
    /* Sets "timing" or "instructions" in the row. `typical` has TYPICAL_COUNT raw values. */
    bool (*measure)(const Kernel *kernel, Operands typical, bool in_full, json_t *row,
                    GError **error);
};

extern const Backend cpu_backend, emulator_backend, gpu_backend;

/* Runs the steps of an op that is a `chain` one after another, each on one of the others. */
extern const Backend chain_backend;

enum { TYPICAL_COUNT = 1 << 16 };

/* Whether or not these succeed, the matching unload or close must follow. */
bool kernel_load(Kernel *kernel, const Op *op, const Variant *variant, const Target *target,
                 GError **error);
bool queue_open(Queue *queue, const Kernel *kernel, size_t capacity, GError **error);

/* These keep an error that is already set. */
bool kernel_unload(Kernel *kernel, GError **error);
bool queue_close(Queue *queue, GError **error);

/* `inputs` must stay as they are until queue_collect. */
bool queue_submit(Queue *queue, Operands inputs, size_t count, GError **error);

/* Gives the raw outputs, or NULL. An output that the kernel did not write is an error. */
const void *queue_collect(Queue *queue, GError **error);

/* Measures on values spread evenly, in random order, over the op's typical range. `in_full` adds
 * the times by size and by layout. */
bool kernel_measure(const Kernel *kernel, bool in_full, json_t *row, GError **error);

/* The parameters of every kernel in kernels/loops.cu. */
typedef struct {
    uint64_t x, y, out, count;
    uint32_t setting, zero;
    Arguments arguments;
} KernelCall;

#define KERNEL_PARAMETERS(call)                                                                    \
    {                                                                                              \
        &(call).x, &(call).out, &(call).count, &(call).setting, &(call).zero, &(call).arguments,   \
            &(call).y                                                                              \
    }
