#include "harness/emulator/blocks.h"

BlockIndices *predecessors_find(BasicBlocks blocks) {
    BlockIndices *predecessors = g_new0(BlockIndices, blocks.count);
    for (BlockIndex index = 0; index < blocks.count; index++) {
        FOR_EACH_EDGE (edge, &blocks.at[index]) {
            BlockIndices *list = &predecessors[*edge];
            if (list->count == 0 || list->at[list->count - 1] != index)
                LIST_ADD(*list, index);
        }
    }
    return predecessors;
}

void predecessors_free(BlockIndices *predecessors, size_t count) {
    for (size_t i = 0; i < count; i++)
        g_free(predecessors[i].at);
    g_free(predecessors);
}

bool block_reaches(BasicBlocks blocks, BlockIndex from, BlockIndex to) {
    g_autofree bool *seen = g_new0(bool, blocks.count);
    g_autofree BlockIndex *stack = g_new(BlockIndex, blocks.count + 1);
    size_t depth = 0;
    stack[depth++] = from;
    while (depth > 0) {
        BasicBlock *block = &blocks.at[stack[--depth]];
        FOR_EACH_EDGE (edge, block) {
            if (!seen[*edge])
                stack[depth++] = *edge;
            seen[*edge] = true;
        }
    }
    return seen[to];
}

void blocks_clear(BasicBlocks *blocks) {
    FOR_EACH (block, *blocks) {
        g_free(block->destinations.at);
        g_free(block->failure);
    }
    g_free(blocks->at);
    *blocks = (BasicBlocks){};
}
