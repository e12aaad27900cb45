/* A Kernel is a candidate, loaded on a backend. A backend turns inputs into outputs and can measure
 * its own cost. It knows nothing of errors. backend.h chooses one.
 *
 * Threads share a kernel, and each evaluates through Queues of its own. Between queue_submit and
 * queue_collect a GPU works while the thread does other things. */
#pragma once

#include "harness/backends/signature.h"
#include "harness/compile/arch.h"
#include "harness/instructions/profile.h"
#include "harness/speed/timing.h"
#include "model/row.h"

typedef struct Backend Backend;

enum { TAIL_COUNTS = 5 };

/* Where and how kernels run. */
typedef struct {
    bool gpu;
    int device;
    const char *arch;
    void (*progress)(double share); /* called during timing, as a sign of life; may be null */
    bool untimed;                   /* a GPU's code needs no timing kernels */
    const Profile *profile;         /* the emulator's; null for the built-in one */
} Target;

typedef struct {
    const Backend *backend;
    const Problem *problem;
    const Candidate *candidate;
    char *identity; /* a hash of the code */
    Evidence evidence;
    bool measures_time;
    const char *doubt;               /* why it is estimated */
    const char *compiler;            /* cc, nvrtc or nvcc; null for a .ptx or .cubin file */
    Arch arch;                       /* of CUDA code */
    GStrv warnings;                  /* may be null */
    Signature signature;             /* of a CUDA kernel */
    size_t per_block;                /* the elements that a block of its threads covers */
    size_t tail_counts[TAIL_COUNTS]; /* that leave tails of all kinds; 0 if it takes no count */
    GArray *constants;               /* ordinals of the inputs' format; see constants.h */
    void (*progress)(double share);
    void *state;
} Kernel;

/* The raw values of each input. Those beyond the problem's arity are of no use, but must be
 * readable: the first input will do. */
typedef struct {
    const void *inputs[MAX_ARITY];
} Operands;

/* A CUDA launch. The count that the kernel is told may be less than the arrays hold. */
typedef struct {
    size_t claimed;
    uint32_t blocks;
    const void *initial; /* the outputs before the launch; null for the poison */
} LaunchShape;

typedef struct {
    const Kernel *kernel;
    size_t capacity;
    Operands operands;
    size_t count;
    /* If not 0, one of the tail_counts: the one input is launched that many times over, and there
     * are that many outputs. */
    size_t copies;
    uint8_t poison; /* what each byte of the outputs holds before the kernel runs */
    LaunchShape shape;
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
    /* Sets the timing or the instructions of an empty cost. `typical` has TYPICAL_COUNT values. */
    bool (*measure)(const Kernel *kernel, Operands typical, bool in_full, Cost *cost,
                    GError **error);
    /* Sets the evidence from what launches have shown. Null if they cannot change it. */
    void (*review)(Kernel *kernel);
};

enum { TYPICAL_COUNT = 1 << 16 };

/* Whether or not these succeed, the matching unload or close must follow. Loading fails with
 * ERROR_INAPPLICABLE if the candidate has a `lack`. The problem and the candidate must outlive the
 * kernel. */
bool kernel_load_on(const Backend *backend, Kernel *kernel, const Problem *problem,
                    const Candidate *candidate, const Target *target, GError **error);
bool queue_open(Queue *queue, const Kernel *kernel, size_t capacity, GError **error);

/* These keep an error that is already set. */
bool kernel_unload(Kernel *kernel, GError **error);
bool queue_close(Queue *queue, GError **error);

/* The operands' arrays must stay as they are until queue_collect. */
bool queue_submit(Queue *queue, Operands operands, size_t count, GError **error);

/* Gives the raw outputs, or NULL. An output that the kernel did not write is an error. */
const void *queue_collect(Queue *queue, GError **error);

/* TYPICAL_COUNT values of each input, spread evenly and in random order over the problem's typical
 * range. */
typedef struct {
    Operands operands;
} TypicalOperands;

TypicalOperands kernel_typical(const Kernel *kernel);
void typical_operands_clear(TypicalOperands *typical);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TypicalOperands, typical_operands_clear)

/* Fills an empty cost, which the caller clears. It measures on the typical operands. `in_full` adds
 * the times by size and by layout. */
bool kernel_measure(const Kernel *kernel, bool in_full, Cost *cost, GError **error);

/* For after the launches. */
void kernel_review(Kernel *kernel);

/* What follows is for backends. */

/* Makes some code a part of the kernel's identity. */
void kernel_identify(Kernel *kernel, const void *code, size_t size);

/* Takes on what is known of a kernel that this one runs. */
void kernel_adopt(Kernel *kernel, Kernel *inner);

/* Reviews a kernel that this one runs, and takes on its evidence. */
void kernel_adopt_evidence(Kernel *kernel, Kernel *inner);

/* Starts and finishes the launch that the queue describes. */
bool queue_run(Queue *queue, GError **error);

/* A timer that has the kernel's bytes for each element, and its progress. The twin copies the first
 * input alone. */
Timer kernel_timer(const Kernel *kernel);

/* In bytes, among all of its arrays. */
size_t kernel_widest_element(const Kernel *kernel);

/* The largest count up to `most` that the kernel takes, in full blocks if there is such a count. */
size_t kernel_whole_count(const Kernel *kernel, size_t most);

static inline uint32_t kernel_blocks(const Kernel *kernel, size_t elements) {
    return (uint32_t)((elements + kernel->per_block - 1) / kernel->per_block);
}

/* The arrays that it reads: the problem's inputs, and then the array of ones if it takes that. */
static inline int kernel_inputs(const Kernel *kernel) {
    return kernel->problem->arity + kernel->signature.with_ones;
}

/* An array beyond the problem's inputs has the format of the first. */
static inline const Format *kernel_input_format(const Kernel *kernel, int input) {
    return kernel->problem->arguments[input < kernel->problem->arity ? input : 0].format;
}

static inline const Format *kernel_output_format(const Kernel *kernel) {
    return problem_output_format(kernel->problem);
}
