/* Notices when a launch's results depend on the order of its threads, and gives the program a
 * doubt. The machine runs them in one order, and a GPU may take any other.
 *
 * Each cell of writable memory remembers which thread has used it, and how. */
#pragma once

#include "harness/emulator/program.h"

typedef enum { USE_LOAD = 1, USE_STORE = 2, USE_ADD = 4, USE_OLD_VALUE = 8 } CellUse;

/* A cell's low bits are its uses. The rest name its thread: 0 for none, all ones for several. */
enum { USE_BITS = 4, ALL_USES = (1 << USE_BITS) - 1 };

static inline uint32_t races_owner(uint64_t thread) {
    return (uint32_t)(thread + 1) << USE_BITS;
}

typedef struct Races Races;

/* For one launch. */
Races *races_new(const Program *program, const Launch *launch);
void races_free(Races *races);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Races, races_free)

/* The cell of an address and those after it, or NULL if threads cannot share or write it. */
uint32_t *races_cells(Races *races, uint64_t address);

/* Takes note of one thread's access to memory that holds `old`. `value` is stored or added. */
void races_note(Races *races, const Instruction *access, uint64_t address, uint64_t thread,
                uint64_t old, uint64_t value);
