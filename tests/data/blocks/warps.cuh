// Shuffles, votes, matches and cooperative groups.
#include "thread.cuh"

// These headers and kernels/standard.h spell the 64-bit integers differently.
#define int64_t library_int64_t
#define uint64_t library_uint64_t
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

KERNEL(shuffles) {
#pragma unroll
    for (int width = 2; width <= 32; width *= 2) {
        t.put(__shfl_sync(ALL, t.word, t.word >> 8, width));
        t.put(__shfl_up_sync(ALL, t.word, 3, width));
        t.put(__shfl_down_sync(ALL, t.word, settings.count, width));
        t.put(__shfl_xor_sync(ALL, t.word, 5, width));
    }
    t.put_long(__shfl_xor_sync(ALL, (u64)t.word * t.word, 31));
}

KERNEL(votes) {
    t.put(__ballot_sync(ALL, t.word & 1));
    t.put(__any_sync(ALL, t.word % 32 == 0) != 0);
    t.put(__all_sync(ALL, t.word % 32 != 1) != 0);
    t.put(__uni_sync(ALL, t.rank < 40) != 0);
    t.put(__match_any_sync(ALL, t.word % 5));
    t.put(__match_any_sync(ALL, (u64)(t.word % 5) << 32));
    int same;
    t.put(__match_all_sync(ALL, t.rank < 40, &same));
    t.put(same != 0);
}

// The odd words of a warp are one group, and the even words another.
KERNEL(divergent_groups) {
    u32 odd = __ballot_sync(ALL, t.word & 1);
    if (t.word & 1) {
        t.put(__shfl_sync(odd, t.word, __ffs(odd) - 1));
        t.put(__ballot_sync(odd, t.word & 2));
    } else {
        t.put(__shfl_sync(~odd, t.word, 31 - __clz(~odd)));
        t.put(__match_any_sync(~odd, t.word & 2));
    }
    t.put(__ballot_sync(t.word & 1 ? odd : ~odd, t.word & 4));
    t.put(__shfl_xor_sync(ALL, t.word, 1));
}

KERNEL(shrinking_loop) {
    u32 sum = 0;
    u32 members = ALL;
    for (u32 round = 0;; round++) {
        members = __ballot_sync(members, round < t.word % 8);
        if (round >= t.word % 8)
            break;
        sum += __shfl_sync(members, t.word, __ffs(members) - 1);
    }
    t.put(sum);
}

KERNEL(partial_warp) {
    u32 members = t.size - t.rank + t.lane >= 32 ? ALL : (1U << t.size % 32) - 1;
    t.put(__ballot_sync(members, t.word & 1));
    t.put(__shfl_sync(members, t.word, 2));
}

KERNEL(warp_exchange) {
    __shared__ u32 words[128];
    u32 sum = t.word;
    for (u32 step = 16; step > 0; step /= 2) {
        words[t.rank] = sum;
        __syncwarp();
        sum += words[t.rank ^ step];
        __syncwarp();
    }
    t.put(sum);
    if (t.lane < 8) {
        words[t.rank] = t.word;
        __syncwarp(0xff);
        t.put(words[t.rank ^ 7]);
    }
}

// From sm_80 each of these is one instruction.
KERNEL(warp_reductions) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    t.put(cg::reduce(warp, t.word, cg::plus<u32>()));
    t.put(cg::reduce(warp, t.word, cg::less<u32>()));
    t.put(cg::reduce(warp, t.word, cg::greater<u32>()));
    t.put(cg::reduce(warp, (int)t.word, cg::less<int>()));
    t.put(cg::reduce(warp, (int)t.word, cg::greater<int>()));
    t.put(cg::reduce(warp, ~(1U << t.word % 32), cg::bit_and<u32>()));
    t.put(cg::reduce(warp, 1U << t.word % 32, cg::bit_or<u32>()));
    t.put(cg::reduce(warp, t.word, cg::bit_xor<u32>()));
}

KERNEL(tiles) {
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    t.put(cg::reduce(tile, t.word, cg::plus<u32>()));
    t.put(cg::inclusive_scan(tile, t.word));
    t.put(tile.ballot(t.word & 1));
    if (tile.meta_group_rank() % 3 == 0)
        t.put(tile.shfl(t.word, 5));
}

// CUDA does not promise that all threads which take a branch are coalesced, but here they are.
KERNEL(coalesced) {
    if (t.word & 1) {
        cg::coalesced_group group = cg::coalesced_threads();
        t.put(group.size());
        t.put(group.thread_rank());
        t.put(cg::reduce(group, t.word, cg::plus<u32>()));
    }
}
