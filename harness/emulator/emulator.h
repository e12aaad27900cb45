/* Runs the PTX of an elementwise kernel on the CPU. docs/emulator.md says what is guaranteed.
 *
 * ptx.c splits the text into tokens, variables and functions. decode.c turns one kernel into simple
 * instructions, the passes of passes.h do to them what ptxas would, and flow.c orders them in basic
 * blocks. machine.c then applies each instruction to all threads of a block at once, with vector
 * code. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* The threads that run together. A larger block runs in parts. */
enum { LANES = 256 };

typedef enum {
    COST_FP16,
    COST_FP32,
    COST_FP64,
    COST_SPECIAL, /* approximate instructions, on the special function unit */
    COST_DIVIDE,  /* correctly rounded division and root, each a sequence in machine code */
    COST_CONVERT,
    COST_INTEGER, /* with logic, comparison and selection */
    COST_MEMORY,
    COST_BRANCH,
    COST_KINDS,
    COST_FREE = COST_KINDS /* moves, and the steps that one instruction was split into */
} CostKind;

extern const char *const cost_names[COST_KINDS];

/* Threads can share it. */
typedef struct Program Program;

Program *program_new(const char *ptx, const char *kernel, GError **error);
void program_free(Program *program);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Why the results may differ from a GPU's, or NULL if they are the same by construction. A launch
 * whose results depend on the order of its threads adds a reason, unless it only counts costs. */
const char *program_doubt(const Program *program);

/* The lines of the PTX that hold a product, and the sum that absorbs it. */
typedef struct {
    unsigned product, sum;
} Fused;

const GArray *program_fusions(const Program *program);

/* The size of each kernel parameter, and then 0. */
size_t program_parameter_size(const Program *program, size_t index);

/* Memory that a kernel may use. Kernels see `address`, which must be at least EMULATOR_USER_BASE.
 */
typedef struct {
    uint64_t address;
    size_t size;
    void *data;
    bool writable;
} Buffer;

#define EMULATOR_USER_BASE (UINT64_C(1) << 40)

typedef struct {
    uint32_t blocks, threads;
    void *const *parameters; /* as for cuLaunchKernel */
    const Buffer *buffers;
    size_t buffer_count;
    uint64_t *costs; /* null, or COST_KINDS counters of instructions executed by all threads */
} Launch;

/* The registers and local memory for running a program on one thread. */
typedef struct Machine Machine;

Machine *machine_new(const Program *program);
void machine_free(Machine *machine);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* Fails on an access that is misaligned or out of bounds, a trap, or a loop that seems endless. */
bool machine_launch(Machine *machine, const Launch *launch, GError **error);
