/* Reads a kernel's instructions, and cuts those that can be reached into basic blocks.
 *
 * Calls are inlined, so that the threads which make one are back before the others go on. A
 * recursive call, or one through a pointer, shares a copy of the function and returns by its
 * address. */
#pragma once

#include "harness/emulator/blocks.h"

typedef struct {
    const Image *image;
    Meaning *meanings;  /* one for each instruction */
    BasicBlocks blocks; /* the first is the entry */
} Flow;

/* Whether or not this succeeds, flow_clear must follow. `refused` gets the address of an
 * instruction that is unknown. */
bool flow_read(Flow *flow, const Image *image, uint32_t *refused, GError **error);
void flow_clear(Flow *flow);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flow, flow_clear)
