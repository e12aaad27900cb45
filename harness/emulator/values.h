/* Follows values through a kernel's registers, so that moves vanish and invariants are found.
 *
 * Within a basic block an instruction's result is a term. From one block to the next it is kept in
 * its register, unless it is the same lasting term on every way there. */
#pragma once

#include "harness/emulator/flow.h"
#include "harness/emulator/terms.h"

enum { ENDING_INPUTS = 1 + TRANSFER_OPERANDS };

typedef struct {
    TermId first, end;            /* its own terms, and the lasting ones that it first needed */
    TermId ending[ENDING_INPUTS]; /* the condition, and then the operands */
    bool condition_inverted;
    TermId *entering, *leaving; /* what each register has */
    bool *kept; /* for each register, whether a later block reads it; liveness.h sets this */
} BlockValues;

typedef struct {
    TermGraph graph;
    /* Only the registers that the kernel uses are counted. Each is known by the term that reads it,
     * from 1 to `register_count`, and that indexes the arrays above. */
    TermId register_count;
    TermId barrier_result; /* a register */
    BlockValues *blocks;
    size_t block_count;
    BlockIndices *predecessors;
} KernelValues;

/* The blocks must be in order. `one_block` is that of ProgramOptions. */
void values_find(KernelValues *values, const Flow *flow, bool one_block);
void values_clear(KernelValues *values);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KernelValues, values_clear)

static inline bool values_is_register(const KernelValues *values, TermId id) {
    return id != NO_TERM && id <= values->register_count;
}
