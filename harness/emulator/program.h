/* The inside of a Program, for the parts of the emulator that build and run one. */
#pragma once

#include "harness/emulator/addition.h"

/* All state spaces share one range of addresses, so cvta is a move. */
#define PARAMETER_BASE (UINT64_C(1) << 32)
#define VARIABLE_BASE (UINT64_C(2) << 32)
#define TRAP_ADDRESS (UINT64_C(4) << 32) /* a trap is a store to it */
#define LOCAL_BASE (UINT64_C(3) << 32)

/* The index of a register or a constant. */
typedef uint32_t Slot;

enum { SLOT_NONE, SLOT_THREAD, SLOT_BLOCK, SLOT_GRID, SLOT_THREADS, SLOT_FIRST_FREE };

typedef struct {
    unsigned size; /* in bytes; registers under 4 leave their upper bits undefined */
    bool constant;
    uint64_t value; /* of a constant */
    unsigned definitions;
} SlotInfo;

typedef enum {
    DO_NOTHING,
    DO_COMPUTE,
    DO_BOUND, /* a predicate: is the thread's index in the grid at least a parameter? */
    DO_LOAD,
    DO_STORE,
    DO_ATOMIC, /* an addition to memory; its result, if any, is the old value */
    DO_BRANCH,
    DO_LABEL
} Action;

/* Branching to this label ends the thread. */
enum { LABEL_EXIT = 0 };

typedef struct {
    Action action;
    CostKind cost;
    Slot result;
    Slot sources[MAX_SOURCES]; /* for memory: the address, then the value to store or add */
    Slot guard;                /* a predicate, or SLOT_NONE */

    const Opcode *opcode;
    int rounding; /* an FE_ mode */
    bool fusible; /* a mul, add or sub without a rounding modifier */
    Slot divisor; /* for the reciprocal in an approximate division, and for its scalings */

    unsigned size;      /* of a memory access: 1, 2 or 4 bytes, or for an atomic one 8 */
    unsigned alignment; /* of the access that this is the start of */
    uint64_t offset;
    Addition addition;
    unsigned stride; /* unless 0, the address is of an array that has an element for each thread */

    unsigned label;
    bool may_end_block; /* of ptxas: a fence or the like, which does nothing here */
    unsigned line;      /* of the PTX */
} Instruction;

#define BLOCK_EXIT UINT32_MAX

typedef struct {
    unsigned first, count; /* of the program's instructions */
    Slot condition;        /* SLOT_NONE if all go to `next` */
    uint32_t taken, next;  /* blocks */
    unsigned costs[COST_KINDS + 1];
} BasicBlock;

struct Program {
    GArray *slots;        /* SlotInfo */
    GArray *instructions; /* Instruction */
    GArray *prologue;     /* Instruction: the same for every block of threads, so run once */
    GArray *blocks;       /* BasicBlock: each comes before its successors, but for loops */
    unsigned label_count;
    GArray *parameter_sizes; /* size_t */
    GByteArray *variables;
    size_t local_size;
    int arch;        /* as in 90, from .target */
    GArray *fusions; /* Fused */
    SfuTable sfu[SFU_FUNCTIONS];
    const char *sfu_doubt; /* of the profile that those are from */
    const char *doubt;
    bool may_race;  /* as far as is known before it runs */
    int cell_shift; /* log2 of its narrowest write, which is the size of races.h's cells */
    _Atomic(const char *) race; /* a doubt that a launch has raised */
};

/* Parameters, variables and local arrays all start at multiples of this. */
static inline size_t program_align(size_t size) {
    return (size + 15) / 16 * 16;
}

static inline SlotInfo *program_slot(const Program *program, Slot slot) {
    return &g_array_index(program->slots, SlotInfo, slot);
}

static inline Instruction *program_instruction(const Program *program, unsigned index) {
    return &g_array_index(program->instructions, Instruction, index);
}

Slot program_register(Program *program, unsigned size);
Slot program_constant(Program *program, unsigned size, uint64_t value);

/* An unguarded instruction that rounds to nearest. The opcode must exist. */
Instruction instruction_new(const char *opcode, Slot result, Slot a, Slot b, Slot c);
