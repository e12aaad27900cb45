#include "harness/emulator/liveness.h"

typedef struct {
    BlockIndex block;
    TermId term;
} TermUse;

static void use(GArray *pending, BlockIndex block, TermId term) {
    TermUse pair = {block, term};
    if (term != NO_TERM)
        g_array_append_val(pending, pair);
}

static void use_inputs(GArray *pending, BlockIndex block, const Term *term) {
    TermId inputs[TERM_INPUTS];
    term_list_inputs(term, inputs);
    for (size_t i = 0; i < TERM_INPUTS; i++)
        use(pending, block, inputs[i]);
}

static void keep_register(const KernelValues *values, GArray *pending, TermUse read) {
    FOR_EACH (source, values->predecessors[read.block]) {
        BlockValues *block = &values->blocks[*source];
        if (!block->kept[read.term])
            use(pending, *source, block->leaving[read.term]);
        block->kept[read.term] = true;
    }
}

void liveness_find(KernelValues *values) {
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(TermUse));
    for (BlockIndex index = 0; index < values->block_count; index++) {
        const BlockValues *block = &values->blocks[index];
        for (TermId id = block->first; id < block->end; id++)
            if (term_has_effect(term_at(&values->graph, id)))
                use_inputs(pending, index, term_at(&values->graph, id));
        for (size_t i = 0; i < ENDING_INPUTS; i++)
            use(pending, index, block->ending[i]);
    }
    while (pending->len > 0) {
        TermUse next = g_array_index(pending, TermUse, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        Term *term = term_at(&values->graph, next.term);
        if (values_is_register(values, next.term))
            keep_register(values, pending, next);
        else if (term->uses++ == 0 && !term_has_effect(term))
            use_inputs(pending, next.block, term);
    }
}
