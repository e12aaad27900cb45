#include "harness/emulator/values.h"

#include "harness/emulator/simplify.h"

typedef struct {
    KernelValues *values;
    const Flow *flow;
    bool one_block;
    TermId registers[REGISTERS]; /* NO_TERM for one that is not used */
    bool *changing; /* for each block and register: a way back to there brings another value */
} ValueFinder;

static void count_registers(ValueFinder *finder) {
    TermId *count = &finder->values->register_count;
    finder->registers[REGISTER_MEMBERS] = ++*count;
    finder->registers[REGISTER_BARRIER_RESULT] = finder->values->barrier_result = ++*count;
    for (size_t i = 0; i < image_instruction_count(finder->flow->image); i++) {
        FOR_EACH (micro, finder->flow->meanings[i].micros) {
            bool names_one = micro->kind == MICRO_READ || micro->kind == MICRO_WRITE;
            if (names_one && finder->registers[micro->number] == NO_TERM)
                finder->registers[micro->number] = ++*count;
        }
    }
}

static TermId add_special(const ValueFinder *finder, Micro micro) {
    TermGraph *graph = &finder->values->graph;
    bool of_block = micro.number >= SPECIAL_BLOCK_X && micro.number <= SPECIAL_BLOCK_Z;
    if (of_block && finder->one_block)
        return terms_constant(graph, 4, 0);
    return terms_add(graph, (Term){micro, .invariant = !of_block});
}

/* Its sources are TermIds by now. `guard` is that of its instruction. */
static TermId add_micro(const ValueFinder *finder, Micro micro, const TermId *state, TermId guard) {
    TermGraph *graph = &finder->values->graph;
    switch (micro.kind) {
    case MICRO_CONSTANT:
        return terms_constant(graph, micro.size, micro.number);
    case MICRO_SPECIAL:
        return add_special(finder, micro);
    case MICRO_PARAMETER:
        return terms_add(graph, (Term){micro, .invariant = true});
    case MICRO_READ:
        return state[finder->registers[micro.number]];
    case MICRO_WRITE:
        return NO_TERM;
    case MICRO_COMPUTE:
        return simplify_compute(graph, micro);
    case MICRO_LOAD:
    case MICRO_STORE:
    case MICRO_ATOMIC:
        return terms_add(graph, (Term){.micro = micro});
    default:
        Term term = {.micro = micro};
        term.guard = simplify_negation(graph, guard, &term.guard_inverted);
        return terms_add(graph, term);
    }
}

static void add_instruction(const ValueFinder *finder, uint32_t index, BlockValues *block) {
    TermGraph *graph = &finder->values->graph;
    const Meaning *meaning = &finder->flow->meanings[index];
    g_autofree TermId *terms = g_new0(TermId, meaning->micros.count + 1);
    TermId fresh = (TermId)graph->terms.count;
    graph->instruction = index;
    for (size_t i = 0; i < meaning->micros.count; i++) {
        Micro micro = meaning->micros.at[i];
        for (size_t source = 0; source < MAX_SOURCES; source++)
            micro.sources[source] = terms[micro.sources[source]];
        terms[i + 1] = add_micro(finder, micro, block->leaving, terms[meaning->guard]);
    }
    FOR_EACH (micro, meaning->micros) {
        if (micro->kind != MICRO_WRITE)
            continue;
        TermId *held = &block->leaving[finder->registers[micro->number]];
        TermId value = terms[micro->sources[0]];
        *held = meaning->guard ? simplify_guarded(graph, terms[meaning->guard], value, *held, fresh)
                               : value;
    }
    block->ending[0] =
        simplify_negation(graph, terms[meaning->transfer.condition], &block->condition_inverted);
    for (size_t i = 0; i < TRANSFER_OPERANDS; i++)
        block->ending[1 + i] = terms[meaning->transfer.operands[i]];
}

/* Registers start as 0. The ways back to the block are taken to change nothing, until they are
 * found to. */
static TermId entering_value(const ValueFinder *finder, BlockIndex index, TermId reg) {
    KernelValues *values = finder->values;
    if (finder->changing[index * ((size_t)values->register_count + 1) + reg])
        return reg;
    TermId value = NO_TERM;
    if (index == 0)
        value = terms_constant(&values->graph, 4,
                               reg == finder->registers[REGISTER_MEMBERS] ? UINT32_MAX : 0);
    FOR_EACH (source, values->predecessors[index]) {
        if (*source >= index)
            continue;
        TermId left = values->blocks[*source].leaving[reg];
        if (!term_is_lasting(term_at(&values->graph, left)) || (value && value != left))
            return reg;
        value = left;
    }
    return value != NO_TERM ? value : reg;
}

static void add_block(const ValueFinder *finder, BlockIndex index) {
    KernelValues *values = finder->values;
    const BasicBlock *code = &finder->flow->blocks.at[index];
    BlockValues *block = &values->blocks[index];
    block->first = values->graph.block_start = (TermId)values->graph.terms.count;
    for (TermId reg = 1; reg <= values->register_count; reg++)
        block->entering[reg] = block->leaving[reg] = entering_value(finder, index, reg);
    for (uint32_t i = 0; i < code->count; i++)
        add_instruction(finder, code->first + i, block);
    block->end = (TermId)values->graph.terms.count;
    /* The machine writes this register. */
    if (code->ending == END_BARRIER)
        block->leaving[values->barrier_result] = values->barrier_result;
    if (code->ending == END_BRANCH)
        block->ending[1] = NO_TERM;
}

/* Says whether any way back brings a value that its block did not expect. */
static bool find_changing(const ValueFinder *finder) {
    const KernelValues *values = finder->values;
    bool found = false;
    for (BlockIndex index = 0; index < values->block_count; index++) {
        const TermId *entering = values->blocks[index].entering;
        FOR_EACH (source, values->predecessors[index]) {
            for (TermId reg = 1; *source >= index && reg <= values->register_count; reg++) {
                if (entering[reg] == reg || entering[reg] == values->blocks[*source].leaving[reg])
                    continue;
                finder->changing[index * ((size_t)values->register_count + 1) + reg] = true;
                found = true;
            }
        }
    }
    return found;
}

void values_find(KernelValues *values, const Flow *flow, bool one_block) {
    *values = (KernelValues){.blocks = g_new0(BlockValues, flow->blocks.count),
                             .block_count = flow->blocks.count,
                             .predecessors = predecessors_find(flow->blocks)};
    ValueFinder finder = {.values = values, .flow = flow, .one_block = one_block};
    count_registers(&finder);
    size_t width = values->register_count + 1;
    g_autofree bool *changing = finder.changing = g_new0(bool, values->block_count *width);
    for (size_t i = 0; i < values->block_count; i++)
        values->blocks[i] = (BlockValues){.entering = g_new0(TermId, width),
                                          .leaving = g_new0(TermId, width),
                                          .kept = g_new0(bool, width)};
    do {
        if (values->graph.known)
            terms_clear(&values->graph);
        terms_init(&values->graph);
        for (TermId reg = 1; reg <= values->register_count; reg++)
            terms_add(&values->graph, (Term){.micro = {MICRO_READ, 4, .number = reg}});
        for (BlockIndex index = 0; index < values->block_count; index++)
            add_block(&finder, index);
    } while (find_changing(&finder));
}

void values_clear(KernelValues *values) {
    for (size_t i = 0; i < values->block_count; i++) {
        g_free(values->blocks[i].entering);
        g_free(values->blocks[i].leaving);
        g_free(values->blocks[i].kept);
    }
    g_free(values->blocks);
    predecessors_free(values->predecessors, values->block_count);
    terms_clear(&values->graph);
}
