/* One kernel of a cubin as a driver would load it: its code and that of the functions it may call,
 * its constants and variables, all with their relocations applied, and what a launch must know. */
#pragma once

#include "base/error.h"
#include "harness/cubin/layout.h"

enum { IMAGE_OLDEST_ARCH = 75 };

/* One of the places that the indirect branch at `branch` may go to. */
typedef struct {
    uint32_t branch, target;
} JumpTarget;

/* In constant bank 0. */
typedef struct {
    uint32_t offset, size;
} ParameterPlace;

typedef struct {
    char *name;
    int arch;         /* as in 90 */
    GByteArray *code; /* the kernel's section first */
    /* harness/compile/disassemble.h sets these. There is a line for each instruction, as nvdisasm
     * prints raw code but without its address, as in "@!P0 BRA 0x220 ;". The targets in it are too
     * large by `origin`, but for that of CALL.ABS, which is as the relocation left it. */
    GStrv listing;
    uint32_t origin;

    DeviceFunctions functions; /* all but the kernel itself */
    LIST_OF(JumpTarget) jump_targets;
    /* Instructions at which the source has a warp synchronize. __syncwarp() may be a mere NOP. */
    LIST_OF(uint32_t) warp_syncs;

    /* Null where there is none. Bank 0 has room for the driver's part, and then the parameters. */
    GByteArray *banks[CONSTANT_BANKS];
    GByteArray *variables;
    LIST_OF(ParameterPlace) parameters;
    uint32_t parameter_base; /* the end of the driver's part of bank 0, with parameters or none */

    /* Addresses in shared memory. Below the start it is the driver's; dynamic memory follows the
     * end of the static. */
    uint32_t shared_start, shared_static_end;
    uint32_t stack_size;        /* in bytes, for each thread */
    uint32_t max_threads;       /* in a block, from __launch_bounds__; or 0 */
    uint32_t required_block[3]; /* from .reqntid; or 0 */
} Image;

/* `kernel` is the name of its symbol. The bytes may be anything that a user has named a .cubin. */
Image *image_load(GBytes *cubin, const char *kernel, GError **error);
void image_free(Image *image);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

static inline size_t image_instruction_count(const Image *image) {
    return image->code->len / INSTRUCTION_BYTES;
}
