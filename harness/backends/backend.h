/* A backend turns inputs into outputs and can measure its own cost. It knows nothing of errors.
 *
 * A Kernel is one variant of an op, loaded. Threads share it, and each evaluates through Queues of
 * its own. Between queue_submit and queue_collect a GPU works while the thread does other things.
 */
#pragma once

#include "harness/catalog/op.h"

typedef struct Backend Backend;

/* Where CUDA variants run. */
typedef struct {
    bool gpu;
    int device;
    const char *arch;
} Target;

typedef struct {
    const Backend *backend;
    const Op *op;
    const Variant *variant;
    char *identity;       /* equal for kernels that are the same code */
    const char *evidence; /* gpu, cpu, emulated or estimated */
    const char *doubt;    /* why it is estimated */
    void *state;
} Kernel;

typedef struct {
    const Kernel *kernel;
    size_t capacity;
    const void *inputs;
    size_t count;
    uint64_t poison; /* what the outputs hold before the kernel runs */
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
    bool (*measure)(const Kernel *kernel, const void *typical, json_t *row, GError **error);
    bool measures_time;
};

extern const Backend cpu_backend, emulator_backend, gpu_backend;

enum { TYPICAL_COUNT = 1 << 16 };

/* Whether or not these succeed, the matching unload or close must follow. */
bool kernel_load(Kernel *kernel, const Op *op, const Variant *variant, const Target *target,
                 GError **error);
bool queue_open(Queue *queue, const Kernel *kernel, size_t capacity, GError **error);

/* These keep an error that is already set. */
bool kernel_unload(Kernel *kernel, GError **error);
bool queue_close(Queue *queue, GError **error);

/* `inputs` must stay as they are until queue_collect. */
bool queue_submit(Queue *queue, const void *inputs, size_t count, GError **error);

/* Gives the raw outputs, or NULL. An output that the kernel did not write is an error. */
const void *queue_collect(Queue *queue, GError **error);

/* Measures on values spread evenly, in random order, over the op's typical range. */
bool kernel_measure(const Kernel *kernel, json_t *row, GError **error);

/* The parameters of every kernel in kernels/loops.cu. */
typedef struct {
    uint64_t in, out, count;
    uint32_t repeats, zero;
    Arguments arguments;
} KernelCall;

#define KERNEL_PARAMETERS(call)                                                                    \
    { &(call).in, &(call).out, &(call).count, &(call).repeats, &(call).zero, &(call).arguments }
