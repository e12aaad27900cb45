/* The inside of a Machine: the state of one block of threads, and the memory of its launch.
 *
 * A wave is LANES neighbouring threads of the block. Its lanes run one basic block at a time, the
 * earliest that any of them waits at. Steps compute on all lanes, and keep the results only in the
 * active ones where that matters. */
#pragma once

#include "harness/emulator/program.h"
#include "harness/emulator/races.h"

enum { BLOCK_WAVES = MAX_BLOCK_THREADS / LANES, WAVE_WARPS = LANES / WARP_LANES, BARRIERS = 16 };

/* In `waiting_at`, this marks a lane that may not go on to its block until others have come. */
#define PARKED (UINT32_C(1) << 31)

/* In `parked_on`, where a barrier's number would be. */
enum { ON_WARP = BARRIERS };

/* How the addresses of some lanes lie. */
typedef struct {
    bool known;
    bool regular;         /* each is `stride` after its neighbour's */
    bool dense;           /* all lanes from the first to the last take part */
    uint32_t first, last; /* lanes; the first is LANES if there is none */
    uint64_t address;     /* of the first */
    uint64_t stride;
} AddressPattern;

typedef enum : uint8_t { HOLDS_SOMEWHERE, HOLDS_NOWHERE, HOLDS_EVERYWHERE } Holds;

/* Masks have 0 or all ones in each lane. */
typedef struct {
    alignas(64) uint32_t active[LANES];
    alignas(64) BlockIndex waiting_at[LANES]; /* for the lanes that are not active */
    alignas(64) uint32_t parked_on[LANES];
    alignas(64) uint32_t partners[LANES]; /* the lanes of its warp that one on ON_WARP waits for */
    alignas(64) BlockIndex last_write[LANES]; /* where each last wrote to memory, or 0 */
    BlockIndex at;                            /* of the active lanes */
    uint32_t first_thread;                    /* in the block */
    uint32_t lanes, live_count, active_count;
    bool has_invariants;
    uint64_t steps_run;
    uint8_t *storage;  /* for the slots */
    uint32_t *local;   /* word w of lane i is at [w * LANES + i] */
    Holds *conditions; /* for each basic block, what is known of an invariant one in all lanes */
    size_t local_used; /* nothing has been stored below this offset */
    AddressPattern *memos; /* of invariant addresses, with all lanes taking part */
} Wave;

/* A range of addresses that a kernel may use. */
typedef struct {
    uint64_t address;
    size_t size;
    uint8_t *data; /* null for local memory, which each wave has */
    bool writable;
    bool watched; /* for races */
    bool written;
    Shadow shadow;
} Area;

/* Where the latest MICRO_LOCATE found its lanes' bytes. If `area` is null, each has its own. */
typedef struct {
    AddressPattern pattern;
    const uint32_t *mask;
    Area *area;
    size_t offset; /* in it, of the first lane's */
    Area *areas[LANES];
    size_t offsets[LANES];
} Located;

/* The first read of shared or local memory that nobody wrote. */
typedef struct {
    const char *space; /* null if there was none */
    uint32_t instruction, thread;
    uint32_t block_place[3];
} UnwrittenRead;

typedef struct {
    uint32_t warps;    /* that have come, a bit for each */
    uint32_t expected; /* threads, or 0 for the whole block */
    uint32_t threads;  /* that have come */
    uint32_t ayes;     /* those of them whose predicate held */
    BlockIndex block;  /* at whose end the first came */
} BarrierState;

enum {
    AREA_SHARED,
    AREA_LOCAL,
    AREA_VARIABLES,
    AREA_BANKS,
    AREA_BUFFERS = AREA_BANKS + CONSTANT_BANKS
};

struct Machine {
    alignas(64) uint64_t scratch[LANES];
    alignas(64) uint32_t guarded[LANES];
    const Program *program;
    Wave *waves[BLOCK_WAVES];
    uint32_t wave_count;
    uint32_t grid[3], block[3], shared_bytes; /* those for which the invariants hold */
    uint32_t block_place[3];
    uint32_t block_number; /* as in a ThreadName */
    uint8_t *parameters;   /* bank 0 */
    uint32_t stack_size;
    LIST_OF(Area) areas;
    uint8_t garbage; /* what each byte of shared and local memory starts as */
    UnwrittenRead unwritten;
    Located located;
    Ordering ordering;
    BarrierState barriers[BARRIERS];
    const Launch *launch;
    Culprit culprit;
    GError **error;
};

/* Sets the error, blames an instruction, and yields false. */
#define fail_at(machine, instruction, ...)                                                         \
    ((machine)->culprit.address = (instruction) * INSTRUCTION_BYTES,                               \
     fail((machine)->error, __VA_ARGS__))

static inline void *wave_slot(const Wave *wave, Slot slot) {
    return wave->storage + slot;
}

static inline uint32_t *wave_words(const Wave *wave, Slot slot) {
    return wave_slot(wave, slot);
}

static inline bool lane_is_live(const Wave *wave, size_t lane) {
    return wave->active[lane] || wave->waiting_at[lane] != BLOCK_EXIT;
}

/* The lanes of one warp in which a mask is set, a bit for each. */
static inline uint32_t warp_bits(const uint32_t *mask, size_t warp) {
    uint32_t bits = 0;
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
        bits |= mask[warp * WARP_LANES + lane] & 1U << lane;
    return bits;
}

static inline uint32_t warp_live_bits(const Wave *wave, size_t warp) {
    uint32_t bits = 0;
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
        bits |= (uint32_t)lane_is_live(wave, warp * WARP_LANES + lane) << lane;
    return bits;
}

static inline void machine_note_unwritten(Machine *machine, const char *space, const Step *step,
                                          uint32_t thread) {
    if (machine->unwritten.space)
        return;
    machine->unwritten = (UnwrittenRead){space, step->instruction, thread, {}};
    memcpy(machine->unwritten.block_place, machine->block_place, sizeof machine->block_place);
}

/* A thread's or a block's place, as users write it. */
typedef struct {
    char text[40];
} PlaceName;

PlaceName machine_thread_name(const Machine *machine, uint32_t thread);
PlaceName machine_block_name(const Machine *machine);
