/* A backend turns inputs into outputs and can measure its own cost. It knows nothing of errors.
 *
 * A Kernel is one variant of an op, loaded. Threads share it, and each evaluates through Queues of
 * its own. Between queue_submit and queue_collect a GPU works while the thread does other things.
 */
#pragma once

#include "harness/backends/signature.h"
#include "harness/compile/cuda.h"

typedef struct Backend Backend;

enum { TAIL_COUNTS = 5 };

/* Where and how kernels run. */
typedef struct {
    bool gpu;
    int device;
    const char *arch;
    void (*progress)(double share); /* called during timing, as a sign of life; may be null */
    bool untimed;                   /* a GPU's code needs no timing kernels */
} Target;

typedef struct {
    const Backend *backend;
    const Op *op;
    const Variant *variant;
    char *identity;                  /* a hash of the code */
    const char *evidence;            /* gpu, cpu, emulated or estimated */
    const char *doubt;               /* why it is estimated */
    const char *compiler;            /* cc, nvrtc or nvcc; null for PTX as it is */
    json_t *warnings;                /* an array of strings */
    Signature signature;             /* of a CUDA kernel */
    size_t per_block;                /* the elements that a block of its threads covers */
    size_t tail_counts[TAIL_COUNTS]; /* that leave tails of all kinds; 0 if it takes no count */
    GArray *constants;               /* see constants.h */
    bool measures_time;
    void (*progress)(double share);
    void *state;
} Kernel;

/* Raw arguments. An op of one argument has no use for y, but it must be readable: x will do. */
typedef struct {
    const void *x, *y;
} Operands;

/* A CUDA launch. The count that the kernel is told may be less than the arrays hold. */
typedef struct {
    size_t claimed;
    uint32_t blocks;
    const void *initial; /* the outputs before the launch; null for the poison */
} Shape;

typedef struct {
    const Kernel *kernel;
    size_t capacity;
    Operands inputs;
    size_t count;
    /* If not 0, one of the tail_counts: the one input is launched that many times over, and there
     * are that many outputs. */
    size_t copies;
    uint8_t poison; /* what each byte of the outputs holds before the kernel runs */
    Shape shape;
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
    /* Sets the evidence from what launches have shown. Null if they cannot change it. */
    void (*review)(Kernel *kernel);
};

extern const Backend cpu_backend, emulator_backend, gpu_backend;

/* Runs the steps of an op that is a `chain` one after another, each on one of the others. */
extern const Backend chain_backend;

/* Runs the kernel of an op that has a `source`, on the GPU or the emulator. */
extern const Backend foreign_backend;

enum { TYPICAL_COUNT = 1 << 16 };

/* Whether or not these succeed, the matching unload or close must follow. Loading fails with
 * ERROR_INAPPLICABLE if the op has no such variant. */
bool kernel_load_on(const Backend *backend, Kernel *kernel, const Op *op, const Variant *variant,
                    const Target *target, GError **error);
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

/* For after the launches. */
void kernel_review(Kernel *kernel);

/* For backends: gives a CUDA kernel its code, identity, signature and warnings. */
bool kernel_compile(Kernel *kernel, const Target *target, CudaCode *code, GError **error);

/* For backends: makes some code a part of the kernel's identity. */
void kernel_identify(Kernel *kernel, const void *code, size_t size);

/* For backends: takes on what is known of a kernel that this one runs. */
void kernel_adopt(Kernel *kernel, Kernel *inner);

/* For backends: reviews a kernel that this one runs, and takes on its evidence. */
void kernel_adopt_evidence(Kernel *kernel, Kernel *inner);

static inline uint32_t kernel_blocks(const Kernel *kernel, size_t elements) {
    return (uint32_t)((elements + kernel->per_block - 1) / kernel->per_block);
}

/* The arrays that it reads. */
static inline size_t kernel_inputs(const Kernel *kernel) {
    return kernel->op->arity == 2 || kernel->signature.with_ones ? 2 : 1;
}
