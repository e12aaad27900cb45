/* What an instruction of machine code means: a few micro-operations, and where its threads go next.
 *
 * A micro-operation's value has 4 or 8 bytes in each thread. A predicate is a 32-bit 0 or -1.
 * Uniform registers are kept for each thread, like the others. */
#pragma once

#include "harness/cubin/sass.h"
#include "harness/instructions/opcodes.h"
#include "model/cost.h"

/* State that the hardware keeps out of sight. */
enum {
    REGISTER_BARRIER_RESULT = NAMED_REGISTERS, /* of BAR.RED: the count, or a predicate */
    REGISTER_MEMBERS,                          /* the lanes that a vote, match or reduction sees */
    REGISTERS
};

/* Generic addresses. Each window's address has 32 zeros at its low end. */
#define LOCAL_WINDOW (UINT64_C(3) << 32)
#define SHARED_WINDOW (UINT64_C(4) << 32)

/* What a thread can learn of its launch, beside its parameters. */
typedef enum {
    SPECIAL_THREAD_X,
    SPECIAL_THREAD_Y,
    SPECIAL_THREAD_Z,
    SPECIAL_THREAD, /* its place in the block, with x varying fastest */
    SPECIAL_BLOCK_X,
    SPECIAL_BLOCK_Y,
    SPECIAL_BLOCK_Z,
    SPECIAL_BLOCK_SIZE_X,
    SPECIAL_BLOCK_SIZE_Y,
    SPECIAL_BLOCK_SIZE_Z,
    SPECIAL_GRID_SIZE_X,
    SPECIAL_GRID_SIZE_Y,
    SPECIAL_GRID_SIZE_Z,
    SPECIAL_DYNAMIC_SHARED,
    SPECIAL_STACK_TOP
} Special;

/* How an atomic operation or a warp's reduction joins two values. */
typedef enum {
    COMBINE_ADD,
    COMBINE_MIN_UNSIGNED,
    COMBINE_MAX_UNSIGNED,
    COMBINE_MIN_SIGNED,
    COMBINE_MAX_SIGNED,
    COMBINE_AND,
    COMBINE_OR,
    COMBINE_XOR,
    COMBINE_INCREMENT,
    COMBINE_DECREMENT,
    COMBINE_EXCHANGE,
    COMBINE_COMPARE_AND_SWAP,
    COMBINE_ADD_F16,
    COMBINE_ADD_BF16,
    COMBINE_ADD_F32,
    COMBINE_ADD_F64
} Combine;

typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC } AccessKind;

typedef enum {
    MICRO_CONSTANT,  /* `number` */
    MICRO_SPECIAL,   /* `number` is a Special */
    MICRO_PARAMETER, /* the word of constant bank 0 at the offset `number` */
    MICRO_READ,      /* the register `number`, as it was before the instruction */
    MICRO_WRITE,     /* sources[0] to the register `number`, where the guard holds */
    MICRO_COMPUTE,   /* `opcode` of the sources */

    /* The rest concern only the threads whose guard holds. */

    /* Checks `width` bytes at the generic address sources[0] + `number`, for the AccessKind `mode`.
     * A source of 4 bytes is added to the low half alone. sources[1] may be a second guard. The
     * three that follow use `width` bytes at the offset `number` from the latest of these. */
    MICRO_LOCATE,
    MICRO_LOAD,   /* with zeros above */
    MICRO_STORE,  /* sources[0] */
    MICRO_ATOMIC, /* Combine `mode` with sources[0]; sources[1] is compared; gives the old value */

    MICRO_SHUFFLE,   /* sources[0] of the warp's lane sources[1] */
    MICRO_BALLOT,    /* the lanes among sources[1] in which the predicate sources[0] holds */
    MICRO_MATCH,     /* the lanes among sources[1] that have the same 8 bytes sources[0] */
    MICRO_REDUCE,    /* Combine `mode` of sources[0] over the lanes among sources[1] */
    MICRO_CONVERGED, /* whether sources[0] holds in just the live lanes among sources[1], and no
                        others are here */
    MICRO_WARP_FENCE /* orders the accesses to memory of a warp's threads */
} MicroKind;

/* The place of a micro-operation among those of its instruction, from 1. */
typedef uint32_t MicroValue;

enum { NO_VALUE };

typedef struct {
    MicroKind kind;
    unsigned size; /* of its value, in bytes; 0 if it has none */
    MicroValue sources[MAX_SOURCES];
    const Opcode *opcode;
    int rounding; /* an FE_ mode */
    uint64_t number;
    unsigned width, mode;
} Micro;

typedef enum {
    TRANSFER_NONE,
    TRANSFER_JUMP,     /* to `target` */
    TRANSFER_INDIRECT, /* to the address operands[0] */
    TRANSFER_CALL,     /* of `target`, or of the address operands[0] if there is that */
    TRANSFER_RETURN,   /* to the address operands[0] */
    TRANSFER_EXIT,
    TRANSFER_TRAP,
    TRANSFER_WARP_SYNC, /* waits for the live lanes among operands[0] */
    /* Barrier operands[0], for operands[1] threads or else all. operands[2] is a predicate to
     * reduce. */
    TRANSFER_BARRIER
} TransferKind;

typedef enum { BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_COUNT, BARRIER_ALL, BARRIER_ANY } BarrierKind;

enum { TRANSFER_OPERANDS = 3 };

/* What the threads do after the instruction if `condition` holds, or if there is none. The others
 * go on to the next instruction. */
typedef struct {
    TransferKind kind;
    MicroValue condition;
    MicroValue operands[TRANSFER_OPERANDS];
    uint32_t target;
    bool relative; /* a call of a function in the kernel's own section */
    BarrierKind barrier;
} Transfer;

typedef struct {
    LIST_OF(Micro) micros;
    MicroValue guard; /* a predicate, or NO_VALUE */
    Transfer transfer;
    CostKind cost;
} Meaning;
