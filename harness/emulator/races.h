/* Notices when a result depends on the order of threads. The machine runs them in one order, and a
 * GPU may take any other.
 *
 * A shadow has a cell for each few bytes of some memory, which remembers who has used them, and
 * how. */
#pragma once

#include "harness/emulator/ordering.h"
#include "harness/instructions/micro.h"

typedef struct CellHistory CellHistory;

/* Set the first three, and leave the rest as zeros. */
typedef struct {
    size_t size;
    int cell_shift;       /* log2 of a cell's bytes; no write may be narrower */
    bool is_shared;       /* each block has its own, which starts unwritten */
    uint32_t *owners;     /* of the cells that one thread has had to itself; see below */
    CellHistory *history; /* of the others */
} Shadow;

void shadow_clear(Shadow *shadow);

/* One thread's access. */
typedef struct {
    size_t offset;
    const Micro *micro; /* a load, a store or an atomic operation */
    bool result_used;
    uint32_t instruction;
    ThreadName thread;
    uint64_t old, value, compared;
} Touch;

typedef enum {
    HAZARD_NONE,
    HAZARD_ORDER, /* atomic operations give a result that depends on their order */
    HAZARD_RACE   /* a plain access meets another thread's write */
} HazardKind;

typedef struct {
    HazardKind kind;
    const char *reason; /* as a doubt */
    ThreadName other_thread;
    uint32_t other_instruction;
    bool other_wrote;
} Hazard;

/* Sets `read_unwritten` if it reads shared memory that its block has not stored to. */
Hazard shadow_note(Shadow *shadow, const Ordering *ordering, const Touch *touch,
                   bool *read_unwritten);

/* The quick way, for a kernel in which nothing orders threads. An owner is a ThreadName above these
 * bits, which say what it did. A caller may claim a cell whose owner is 0 or the same thread. */
enum { OWNER_LOADED = 1, OWNER_STORED = 2, OWNER_SHIFT = 2 };

/* The owners of the cell at an offset and of those after it. */
uint32_t *shadow_owners(Shadow *shadow, size_t offset);
