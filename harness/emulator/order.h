/* Sorts basic blocks so that threads which part meet again as soon as they can.
 *
 * The machine always runs the earliest block that some thread waits at. So each block comes before
 * its successors, but for the way back to the head of a loop; a loop's blocks lie together; and the
 * only way back is from the last of them. That brings threads together wherever a GPU's BSYNC does.
 */
#pragma once

#include "harness/emulator/blocks.h"

/* Also drops the blocks that cannot be reached, and may add empty ones. */
void blocks_order(BasicBlocks *blocks);
