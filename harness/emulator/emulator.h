/* Runs a kernel's machine code on the CPU. docs/emulator.md says what is guaranteed.
 *
 * harness/instructions gives the meaning of each instruction. flow.c puts them in basic blocks,
 * with calls inlined and in the order in which threads meet again soonest. values.c follows values
 * through the registers, and schedule.c makes steps of those that matter. A machine then applies
 * each step to a wave of LANES threads at once, with vector code. */
#pragma once

#include "harness/cubin/image.h"
#include "harness/emulator/launch.h"
#include "harness/instructions/profile.h"
#include "model/cost.h"

typedef struct {
    const Profile *profile; /* null for the built-in one; the program keeps what it needs */
    /* All grids will have one block. Addresses are then the same in each launch, and are computed
     * once. */
    bool one_block;
} ProgramOptions;

/* The image must have its listing, and outlive the program. On failure `culprit`, if it is not
 * null, has the instruction that is refused, or NO_ADDRESS. */
Program *program_new(const Image *image, ProgramOptions options, Culprit *culprit, GError **error);
void program_free(Program *program);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Why the results may differ from a GPU's, or NULL if they are the same by construction. A launch
 * may add a reason, unless it only counts instructions. */
const char *program_doubt(const Program *program);

/* The kind of the image's instruction with that index. COST_FREE for a move or a hint. */
CostKind program_cost(const Program *program, size_t index);

Machine *machine_new(const Program *program);
void machine_free(Machine *machine);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* Fails on a launch that a GPU refuses, an access that is misaligned or out of bounds, a read of
 * shared memory that nobody wrote, a race on it, a barrier that some threads skip, a trap, or a
 * loop that seems endless. `culprit` is as above. */
bool machine_launch(Machine *machine, const Launch *launch, Culprit *culprit, GError **error);
