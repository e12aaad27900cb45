#include "harness/emulator/waves.h"

#include "harness/emulator/barriers.h"
#include "harness/emulator/steps.h"

enum { INSTRUCTION_BUDGET = 1 << 22 };

/* Activates the lanes at the earliest basic block, unless all are parked or have ended. No lane may
 * be active before. */
static void activate_earliest(Wave *wave) {
    BlockIndex earliest = BLOCK_EXIT;
    uint32_t live = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        earliest = MIN(earliest, wave->waiting_at[lane]);
        live += wave->waiting_at[lane] != BLOCK_EXIT;
    }
    wave->live_count = live;
    wave->at = earliest;
    if (earliest & PARKED)
        return;
    uint32_t count = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        wave->active[lane] = wave->waiting_at[lane] == earliest ? UINT32_MAX : 0;
        count -= wave->active[lane];
    }
    wave->active_count = count;
}

/* Ends the turn of the active lanes: those in the mask wait at `taken`, and the others at `next`.
 */
static void send_on(Wave *wave, const BasicBlock *block, const uint32_t *restrict mask) {
    BlockIndex taken = block->taken;
    BlockIndex next = block->next;
    for (size_t lane = 0; lane < LANES; lane++) {
        BlockIndex target = (taken & mask[lane]) | (next & ~mask[lane]);
        uint32_t active = wave->active[lane];
        wave->waiting_at[lane] = (target & active) | (wave->waiting_at[lane] & ~active);
        wave->active[lane] = 0;
    }
    wave->active_count = 0;
}

static bool jump_by_address(Machine *machine, Wave *wave, const uint32_t *mask) {
    const BasicBlock *block = &machine->program->blocks.at[wave->at];
    const uint32_t *addresses = wave_words(wave, machine->program->steps[wave->at].operands[0]);
    for (size_t lane = 0; lane < wave->lanes; lane++) {
        if (!mask[lane])
            continue;
        size_t i = 0;
        while (i < block->destinations.count &&
               block->destinations.at[i].address != addresses[lane])
            i++;
        if (i == block->destinations.count)
            return fail_at(machine, block_last_instruction(block),
                           "it jumped to %#x, where no function or case starts", addresses[lane]);
        wave->waiting_at[lane] = block->destinations.at[i].block;
    }
    return true;
}

static uint32_t first_active(const Wave *wave) {
    uint32_t lane = 0;
    while (!wave->active[lane])
        lane++;
    return lane;
}

static bool end_apart(Machine *machine, Wave *wave, const BasicBlock *block,
                      const BlockSteps *steps) {
    if (block->ending == END_FAILURE)
        return fail_at(machine, block->first, "%s, in thread %s of block %s", block->failure,
                       machine_thread_name(machine, wave->first_thread + first_active(wave)).text,
                       machine_block_name(machine).text);
    uint32_t *mask = machine->guarded;
    if (steps->condition)
        mask_narrow(mask, wave->active, wave_words(wave, steps->condition),
                    steps->condition_inverted);
    else
        memcpy(mask, wave->active, sizeof wave->active);
    send_on(wave, block, mask);
    if (block->ending == END_INDIRECT && !jump_by_address(machine, wave, mask))
        return false;
    if (block->ending == END_BARRIER && !barrier_arrive(machine, wave, mask))
        return false;
    if (block->ending == END_WARP_SYNC) {
        warp_arrive(wave, mask, wave_words(wave, steps->operands[0]));
        warp_release(machine, wave);
    }
    activate_earliest(wave);
    /* The threads that some wait for may have ended. */
    if (wave->active_count == 0 && wave->live_count > 0 && warp_release(machine, wave))
        activate_earliest(wave);
    return true;
}

static Holds test_condition(const Wave *wave, const BlockSteps *steps) {
    Holds *known = &wave->conditions[wave->at];
    if (*known != HOLDS_SOMEWHERE)
        return *known;
    Holds holds = wave_test(wave, wave_words(wave, steps->condition), steps->condition_inverted);
    if (steps->condition_invariant && wave->active_count == LANES)
        *known = holds;
    return holds;
}

/* If all live lanes are active and go one way, says which, and nothing need be kept for each. */
static bool ends_together(const Wave *wave, const BasicBlock *block, const BlockSteps *steps,
                          BlockIndex *target) {
    if (block->ending != END_BRANCH || wave->active_count != wave->live_count)
        return false;
    Holds holds = HOLDS_EVERYWHERE;
    if (block->taken != block->next)
        holds = test_condition(wave, steps);
    *target = holds == HOLDS_EVERYWHERE ? block->taken : block->next;
    return holds != HOLDS_SOMEWHERE;
}

static void count_executions(Executions *executions, const Wave *wave, const BasicBlock *block) {
    uint64_t warps = 0;
    for (size_t warp = 0; warp < WAVE_WARPS; warp++)
        warps += warp_bits(wave->active, warp) != 0;
    for (uint32_t i = block->first; i < block->first + block->count; i++) {
        executions[i].threads += wave->active_count;
        executions[i].warps += warps;
    }
}

/* Until each lane is parked or has ended. A wave whose lanes all end together keeps its mask. */
static bool run_wave(Machine *machine, Wave *wave) {
    const Program *program = machine->program;
    while (wave->active_count > 0) {
        const BasicBlock *block = &program->blocks.at[wave->at];
        const BlockSteps *steps = &program->steps[wave->at];
        if (steps->steps.count > 0 && !ISA_NAME(stepper).run(machine, wave, steps->steps))
            return false;
        if (machine->launch->executions)
            count_executions(machine->launch->executions, wave, block);
        wave->steps_run += block->count + 1;
        if (wave->steps_run > INSTRUCTION_BUDGET)
            return fail_at(machine, block_last_instruction(block),
                           "it hung: a thread was still in a loop after %d instructions",
                           INSTRUCTION_BUDGET);
        BlockIndex target = BLOCK_EXIT;
        bool together = ends_together(wave, block, steps, &target);
        if (together && target != BLOCK_EXIT) {
            wave->at = target;
        } else if (together && !program->has_barriers) {
            wave->live_count = 0;
            return true;
        } else if (!end_apart(machine, wave, block, steps)) {
            return false;
        }
    }
    return true;
}

static void start_wave(Machine *machine, Wave *wave) {
    const Program *program = machine->program;
    if (!wave->has_invariants) {
        /* They are computed in all lanes, whichever will need them. */
        memset(wave->active, 0xff, sizeof wave->active);
        wave->active_count = wave->live_count = LANES;
        ISA_NAME(stepper).run(machine, wave, program->prologue);
        memset(wave->memos, 0, program->memo_count * sizeof *wave->memos);
        memset(wave->conditions, HOLDS_SOMEWHERE, program->blocks.count);
        wave->has_invariants = true;
        wave->active_count = 0;
    }
    if (wave->active_count != wave->lanes) {
        uint32_t lanes = wave->lanes;
        for (uint32_t lane = 0; lane < LANES; lane++) {
            wave->active[lane] = lane < lanes ? UINT32_MAX : 0;
            wave->waiting_at[lane] = BLOCK_EXIT;
            wave->last_write[lane] = 0;
        }
    }
    wave->active_count = wave->live_count = wave->lanes;
    wave->at = 0;
    wave->steps_run = 0;
    if (wave->local_used < machine->stack_size) {
        size_t start = wave->local_used / 4 * 4;
        memset((uint8_t *)wave->local + start * LANES, machine->garbage,
               (machine->stack_size - start) * LANES);
        wave->local_used = machine->stack_size;
    }
    ISA_NAME(stepper).run(machine, wave, program->block_places);
}

static bool run_block(Machine *machine) {
    for (size_t i = 0; i < machine->wave_count; i++)
        start_wave(machine, machine->waves[i]);
    while (true) {
        uint32_t live = 0;
        for (size_t i = 0; i < machine->wave_count; i++) {
            Wave *wave = machine->waves[i];
            if (wave->live_count > 0 && wave->active_count == 0)
                activate_earliest(wave);
            if (wave->live_count > 0 && !run_wave(machine, wave))
                return false;
            live += wave->live_count;
        }
        if (live == 0)
            return true;
        if (!barriers_release(machine))
            return false;
    }
}

const WaveRunner ISA_NAME(wave_runner) = {run_block};
