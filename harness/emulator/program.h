/* The inside of a Program, for the parts of the emulator that build and run one. */
#pragma once

#include "harness/emulator/blocks.h"
#include "harness/emulator/launch.h"

/* Where a value's LANES lanes are in a wave's storage, in bytes. */
typedef uint32_t Slot;

enum { NO_SLOT };

/* One pass over a wave's lanes. */
typedef struct {
    LaneLoop loop; /* null unless it is a computation with no guard that rounds to nearest */
    Slot result, sources[MAX_SOURCES];
    Slot guard, otherwise;
    bool guard_inverted;
    bool same_guard;  /* as the last guarded computation in its block */
    bool to_register; /* the result must leave alone the lanes that wait elsewhere */
    bool result_used;
    bool wide_address; /* of MICRO_LOCATE: it has 8 bytes */
    uint32_t memo;     /* of MICRO_LOCATE with invariant addresses, its number from 1 */
    uint32_t instruction;
    Micro micro; /* its sources mean nothing here */
} Step;

typedef LIST_OF(Step) Steps;

/* What is run of a BasicBlock. */
typedef struct {
    Steps steps;
    Slot condition, operands[TRANSFER_OPERANDS];
    bool condition_inverted, condition_invariant;
    BarrierKind barrier;
} BlockSteps;

struct Program {
    const Image *image;
    BasicBlocks blocks;
    BlockSteps *steps;  /* for each block */
    Steps prologue;     /* the invariants */
    Steps block_places; /* the parts of blockIdx that it uses */
    size_t storage_size;
    Slot barrier_result;
    uint32_t memo_count;
    CostKind *costs; /* for each instruction */
    bool one_block;

    bool has_stack;
    bool has_barriers;
    bool orders_memory; /* it has barriers, or its warps synchronize */
    int cell_shift;     /* log2 of its narrowest write, which is the size of races.h's cells */

    SfuTable sfu[SFU_FUNCTIONS];
    _Atomic(const char *) doubt;
};

/* The first reason stays. */
static inline void program_add_doubt(const Program *program, const char *reason) {
    if (!program->doubt)
        ((Program *)program)->doubt = reason;
}
