/* Runs the PTX of an elementwise kernel on the CPU. docs/emulator.md says what is guaranteed.
 *
 * ptx.c splits the text into tokens, variables and functions. decode.c turns one kernel into simple
 * instructions, the passes of passes.h do to them what ptxas would, and flow.c orders them in basic
 * blocks. machine.c then applies each instruction to all threads of a block at once, with vector
 * code. */
#pragma once

#include "harness/emulator/common.h"
#include "harness/emulator/profile.h"

/* The program keeps what it needs of the profile, which is the built-in one if it is null. */
Program *program_new(const char *ptx, const char *kernel, const Profile *profile, GError **error);
void program_free(Program *program);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Why the results may differ from a GPU's, or NULL if they are the same by construction. A launch
 * whose results depend on the order of its threads adds a reason, unless it only counts costs. */
const char *program_doubt(const Program *program);

/* An array of Fused. */
const GArray *program_fusions(const Program *program);

/* The size of each kernel parameter, and then 0. */
size_t program_parameter_size(const Program *program, size_t index);

/* The registers and local memory for running a program on one thread. */
typedef struct Machine Machine;

Machine *machine_new(const Program *program);
void machine_free(Machine *machine);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* Fails on an access that is misaligned or out of bounds, a trap, or a loop that seems endless. */
bool machine_launch(Machine *machine, const Launch *launch, GError **error);
