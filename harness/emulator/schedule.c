#include "harness/emulator/schedule.h"

/* Without this gap, every fourth slot would have the same sets in the processor's cache. */
enum { SLOT_GAP = 64 };

/* The last use of a value that is needed after all of its block's terms. */
#define AT_END UINT32_MAX

typedef struct {
    Slot slot;
    TermId last_use; /* in the block that is being scheduled */
    TermId home;     /* the register that it is computed into, if any */
} TermPlace;

typedef struct {
    Program *program;
    const KernelValues *values;
    const TermGraph *graph;
    TermPlace *places;
    GArray *spare[2]; /* slots for 4 bytes, and for 8 */
} StepPlanner;

static Slot new_slot(Program *program, unsigned size) {
    size_t slot = program->storage_size + SLOT_GAP;
    program->storage_size = slot + (size_t)size * LANES;
    return (Slot)slot;
}

static Slot borrow_slot(const StepPlanner *planner, unsigned size) {
    GArray *spare = planner->spare[size == 8];
    if (spare->len == 0)
        return new_slot(planner->program, size);
    Slot slot = g_array_index(spare, Slot, spare->len - 1);
    g_array_set_size(spare, spare->len - 1);
    return slot;
}

/* Registers and lasting terms keep theirs. */
static void return_slot(const StepPlanner *planner, TermId id) {
    TermPlace *place = &planner->places[id];
    const Term *term = term_at(planner->graph, id);
    if (values_is_register(planner->values, id) || term_is_lasting(term) || place->home ||
        place->slot == NO_SLOT)
        return;
    g_array_append_val(planner->spare[term->micro.size == 8], place->slot);
    place->slot = NO_SLOT;
}

/* Its result is left to the caller. A loop may read the sources that it does not use. */
static Step step_of(const StepPlanner *planner, const Term *term) {
    const Micro *micro = &term->micro;
    Step step = {.guard = planner->places[term->guard].slot,
                 .otherwise = planner->places[term->otherwise].slot,
                 .guard_inverted = term->guard_inverted,
                 .result_used = term->uses > 0,
                 .instruction = term->instruction,
                 .micro = *micro};
    for (size_t i = 0; i < MAX_SOURCES; i++) {
        bool unused = micro->kind == MICRO_COMPUTE && micro->sources[i] == NO_TERM;
        step.sources[i] = planner->places[micro->sources[unused ? 0 : i]].slot;
    }
    if (micro->kind == MICRO_COMPUTE && !term->guard && micro->rounding == FE_TONEAREST &&
        !micro->opcode->uses_sfu)
        step.loop = micro->opcode->loop;
    if (micro->kind == MICRO_LOCATE) {
        const Term *address = term_at(planner->graph, micro->sources[0]);
        step.wide_address = address->micro.size == 8;
        step.memo = address->invariant ? ++planner->program->memo_count : 0;
    }
    return step;
}

static void schedule_lasting(const StepPlanner *planner) {
    Program *program = planner->program;
    for (TermId id = 1; id < planner->graph->terms.count; id++) {
        const Term *term = term_at(planner->graph, id);
        if (values_is_register(planner->values, id))
            planner->places[id].slot = new_slot(program, 4);
        if (!term_is_lasting(term) || term->uses == 0)
            continue;
        Step step = step_of(planner, term);
        step.result = planner->places[id].slot = new_slot(program, term->micro.size);
        LIST_ADD(*(term->invariant ? &program->prologue : &program->block_places), step);
    }
}

static bool is_step(const Term *term) {
    return !term_is_lasting(term) && (term->uses > 0 || term_has_effect(term));
}

static bool is_rewritten(const BlockValues *block, TermId reg) {
    return block->kept[reg] && block->leaving[reg] != reg;
}

static void find_last_uses(const StepPlanner *planner, const BlockValues *block) {
    for (TermId reg = 1; reg <= planner->values->register_count; reg++)
        planner->places[reg].last_use = NO_TERM;
    for (TermId id = block->first; id < block->end; id++) {
        TermId inputs[TERM_INPUTS];
        term_list_inputs(term_at(planner->graph, id), inputs);
        for (size_t i = 0; is_step(term_at(planner->graph, id)) && i < TERM_INPUTS; i++)
            planner->places[inputs[i]].last_use = id;
    }
    for (TermId reg = 1; reg <= planner->values->register_count; reg++)
        if (is_rewritten(block, reg))
            planner->places[block->leaving[reg]].last_use = AT_END;
    for (size_t i = 0; i < ENDING_INPUTS; i++)
        planner->places[block->ending[i]].last_use = AT_END;
}

/* A chain of guarded computations can all go into the register, each over the one before. */
static void find_home(const StepPlanner *planner, TermId reg, TermId id) {
    while (!values_is_register(planner->values, id) && id != NO_TERM) {
        const Term *term = term_at(planner->graph, id);
        if (term_is_lasting(term) || planner->places[id].home || planner->places[reg].last_use > id)
            return;
        planner->places[id].home = reg;
        if (planner->places[term->otherwise].last_use != id)
            return;
        id = term->otherwise;
    }
}

/* The result may take the slot of an input that is not needed again, best of all `otherwise`. */
static Step schedule_term(const StepPlanner *planner, TermId id) {
    const Term *term = term_at(planner->graph, id);
    TermPlace *place = &planner->places[id];
    Step step = step_of(planner, term);
    TermId inputs[TERM_INPUTS];
    term_list_inputs(term, inputs);
    for (size_t i = 0; i < TERM_INPUTS; i++)
        if (planner->places[inputs[i]].last_use == id)
            return_slot(planner, inputs[i]);
    step.to_register = place->home != NO_TERM;
    if (step.to_register)
        place->slot = planner->places[place->home].slot;
    else if (term->micro.size > 0)
        place->slot = borrow_slot(planner, term->micro.size);
    step.result = place->slot;
    if (term->uses == 0)
        return_slot(planner, id);
    return step;
}

static Step move(Slot result, Slot source, bool to_register) {
    const Opcode *opcode = opcode_find("mov_b32");
    return (Step){.loop = opcode->loop,
                  .result = result,
                  .sources = {source, source, source, source},
                  .to_register = to_register,
                  .micro = {MICRO_COMPUTE, 4, .opcode = opcode, .rounding = FE_TONEAREST}};
}

/* All registers take their new values at once, so an old value that is still needed is saved first.
 */
static void schedule_ending(const StepPlanner *planner, const BlockValues *block,
                            BlockSteps *steps) {
    TermId count = planner->values->register_count;
    g_autofree Slot *saved = g_new0(Slot, count + 1);
    for (TermId reg = 1; reg <= count; reg++) {
        saved[reg] = planner->places[reg].slot;
        if (!is_rewritten(block, reg) || planner->places[reg].last_use != AT_END)
            continue;
        planner->places[reg].slot = borrow_slot(planner, 4);
        LIST_ADD(steps->steps, move(planner->places[reg].slot, saved[reg], false));
    }
    for (TermId reg = 1; reg <= count; reg++) {
        const TermPlace *value = &planner->places[block->leaving[reg]];
        if (is_rewritten(block, reg) && value->home != reg)
            LIST_ADD(steps->steps, move(saved[reg], value->slot, true));
    }
    steps->condition = planner->places[block->ending[0]].slot;
    for (size_t i = 0; i < TRANSFER_OPERANDS; i++)
        steps->operands[i] = planner->places[block->ending[1 + i]].slot;
    for (TermId reg = 1; reg <= count; reg++) {
        if (planner->places[reg].slot != saved[reg])
            g_array_append_val(planner->spare[0], planner->places[reg].slot);
        planner->places[reg].slot = saved[reg];
    }
}

static void schedule_block(const StepPlanner *planner, const BlockValues *block,
                           BlockSteps *steps) {
    find_last_uses(planner, block);
    for (TermId reg = 1; reg <= planner->values->register_count; reg++)
        if (is_rewritten(block, reg))
            find_home(planner, reg, block->leaving[reg]);
    const Term *last_guarded = NULL;
    for (TermId id = block->first; id < block->end; id++) {
        const Term *term = term_at(planner->graph, id);
        if (!is_step(term))
            continue;
        Step step = schedule_term(planner, id);
        if (term->micro.kind == MICRO_COMPUTE && term->guard) {
            step.same_guard = last_guarded && term->guard == last_guarded->guard &&
                              term->guard_inverted == last_guarded->guard_inverted;
            last_guarded = term;
        }
        LIST_ADD(steps->steps, step);
    }
    schedule_ending(planner, block, steps);
    steps->condition_inverted = block->condition_inverted;
    steps->condition_invariant = term_at(planner->graph, block->ending[0])->invariant;
    for (TermId id = block->first; id < block->end; id++)
        return_slot(planner, id);
}

void schedule_steps(Program *program, const KernelValues *values) {
    g_autofree TermPlace *places = g_new0(TermPlace, values->graph.terms.count);
    g_autoptr(GArray) narrow = g_array_new(FALSE, FALSE, sizeof(Slot));
    g_autoptr(GArray) wide = g_array_new(FALSE, FALSE, sizeof(Slot));
    StepPlanner planner = {program, values, &values->graph, places, {narrow, wide}};
    schedule_lasting(&planner);
    program->barrier_result = places[values->barrier_result].slot;
    program->steps = g_new0(BlockSteps, values->block_count);
    for (size_t i = 0; i < values->block_count; i++)
        schedule_block(&planner, &values->blocks[i], &program->steps[i]);
}
