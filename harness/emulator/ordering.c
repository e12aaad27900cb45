#include "harness/emulator/ordering.h"

void ordering_join_warps(Ordering *ordering, uint32_t warps) {
    uint32_t known[BLOCK_WARPS] = {};
    ordering->now++;
    for (uint32_t warp = 0; warp < BLOCK_WARPS; warp++) {
        if (!(warps >> warp & 1))
            continue;
        for (uint32_t other = 0; other < BLOCK_WARPS; other++)
            known[other] = MAX(known[other], ordering->known[warp][other]);
        known[warp] = ordering->now;
    }
    for (uint32_t warp = 0; warp < BLOCK_WARPS; warp++)
        if (warps >> warp & 1)
            memcpy(ordering->known[warp], known, sizeof known);
}
