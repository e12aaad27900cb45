#include "harness/emulator/order.h"

typedef struct {
    BasicBlocks *blocks;
    BlockIndices *predecessors;
    uint32_t *ranks;  /* places in reverse postorder */
    uint32_t *groups; /* of each block: the loop that it is known to be in, or 0 if unreachable */
    uint32_t group_count;
    BlockIndices sorted;
} Sorter;

static BlockIndices reverse_postorder(BasicBlocks blocks) {
    g_autofree size_t *edges_done = g_new0(size_t, blocks.count);
    g_autofree bool *seen = g_new0(bool, blocks.count);
    g_autofree BlockIndex *stack = g_new0(BlockIndex, blocks.count);
    BlockIndices order = {};
    seen[0] = true;
    for (size_t depth = 1; depth > 0;) {
        BlockIndex top = stack[depth - 1];
        if (edges_done[top] == block_edge_count(&blocks.at[top])) {
            LIST_ADD(order, stack[--depth]);
            continue;
        }
        BlockIndex next = *block_edge(&blocks.at[top], edges_done[top]++);
        if (next != BLOCK_EXIT && !seen[next]) {
            seen[next] = true;
            stack[depth++] = next;
        }
    }
    for (size_t i = 0; i < order.count / 2; i++) {
        BlockIndex last = order.at[order.count - 1 - i];
        order.at[order.count - 1 - i] = order.at[i];
        order.at[i] = last;
    }
    return order;
}

static int compare_ranks(const void *a, const void *b, void *ranks) {
    uint32_t first = ((uint32_t *)ranks)[*(const BlockIndex *)a];
    uint32_t second = ((uint32_t *)ranks)[*(const BlockIndex *)b];
    return (first > second) - (first < second);
}

/* Moves to a new group the blocks of the head's group from which it can be reached. If the head is
 * the earliest of its group, they are its strongly connected component (Kosaraju's algorithm). */
static BlockIndices take_component(Sorter *sorter, BlockIndex head) {
    uint32_t outer = sorter->groups[head];
    uint32_t inner = sorter->groups[head] = ++sorter->group_count;
    BlockIndices members = {};
    LIST_ADD(members, head);
    for (size_t i = 0; i < members.count; i++) {
        const BlockIndices *sources = &sorter->predecessors[members.at[i]];
        FOR_EACH (source, *sources) {
            if (sorter->groups[*source] != outer)
                continue;
            sorter->groups[*source] = inner;
            LIST_ADD(members, *source);
        }
    }
    qsort_r(members.at, members.count, sizeof *members.at, compare_ranks, sorter->ranks);
    return members;
}

/* The loop is all that was sorted from `start` on. Unless the last block has the only way back, all
 * ways go through a new, empty one. */
static void close_loop(Sorter *sorter, size_t start) {
    BlockIndex head = sorter->sorted.at[start];
    BlockIndex latch = (BlockIndex)sorter->blocks->count;
    bool needed = false;
    for (size_t i = start; i + 1 < sorter->sorted.count; i++) {
        FOR_EACH_EDGE (edge, &sorter->blocks->at[sorter->sorted.at[i]])
            needed |= *edge == head;
    }
    if (!needed)
        return;
    for (size_t i = start; i < sorter->sorted.count; i++) {
        FOR_EACH_EDGE (edge, &sorter->blocks->at[sorter->sorted.at[i]])
            *edge = *edge == head ? latch : *edge;
    }
    LIST_ADD(*sorter->blocks,
             (BasicBlock){.first = sorter->blocks->at[head].first, .taken = head, .next = head});
    LIST_ADD(sorter->sorted, latch);
}

/* The members are all of one group, in reverse postorder. */
static void sort_group(Sorter *sorter, BlockIndices members, uint32_t group) {
    FOR_EACH (head, members) {
        if (sorter->groups[*head] != group)
            continue;
        BlockIndices loop = take_component(sorter, *head);
        uint32_t inner = sorter->groups[*head];
        size_t start = sorter->sorted.count;
        LIST_ADD(sorter->sorted, *head);
        sorter->groups[*head] = 0;
        sort_group(sorter, loop, inner);
        close_loop(sorter, start);
        for (size_t i = start; i < sorter->sorted.count; i++)
            sorter->blocks->at[sorter->sorted.at[i]].loop_end =
                (BlockIndex)sorter->sorted.count - 1;
        g_free(loop.at);
    }
}

static void renumber(BasicBlocks *blocks, BlockIndices sorted) {
    g_autofree BlockIndex *places = g_new0(BlockIndex, blocks->count);
    BasicBlocks kept = {};
    FOR_EACH (index, sorted) {
        places[*index] = (BlockIndex)kept.count;
        LIST_ADD(kept, blocks->at[*index]);
        blocks->at[*index] = (BasicBlock){};
    }
    FOR_EACH (block, kept) {
        FOR_EACH_EDGE (edge, block)
            *edge = places[*edge];
    }
    blocks_clear(blocks);
    *blocks = kept;
}

void blocks_order(BasicBlocks *blocks) {
    size_t count = blocks->count;
    g_autofree uint32_t *ranks = g_new0(uint32_t, count);
    g_autofree uint32_t *groups = g_new0(uint32_t, count);
    Sorter sorter = {blocks, predecessors_find(*blocks), ranks, groups, .group_count = 1};
    BlockIndices reachable = reverse_postorder(*blocks);
    for (uint32_t rank = 0; rank < reachable.count; rank++) {
        ranks[reachable.at[rank]] = rank;
        groups[reachable.at[rank]] = 1;
    }
    sort_group(&sorter, reachable, 1);
    renumber(blocks, sorter.sorted);
    predecessors_free(sorter.predecessors, count);
    g_free(reachable.at);
    g_free(sorter.sorted.at);
}
