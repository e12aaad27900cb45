#include "harness/emulator/barriers.h"

static uint32_t instruction_of(const Machine *machine, BlockIndex block) {
    return block_last_instruction(&machine->program->blocks.at[block]);
}

static bool is_parked_on(const Wave *wave, size_t lane, uint32_t what) {
    return !wave->active[lane] && wave->waiting_at[lane] != BLOCK_EXIT &&
           wave->waiting_at[lane] & PARKED && wave->parked_on[lane] == what;
}

bool barrier_arrive(Machine *machine, Wave *wave, const uint32_t *mask) {
    const BlockSteps *steps = &machine->program->steps[wave->at];
    const uint32_t *numbers = wave_words(wave, steps->operands[0]);
    uint32_t here = instruction_of(machine, wave->at);
    for (uint32_t lane = 0; lane < wave->lanes; lane++) {
        if (!mask[lane])
            continue;
        BarrierState *barrier = &machine->barriers[numbers[lane]];
        if (barrier->threads++ == 0) {
            barrier->block = wave->at;
            barrier->expected = steps->operands[1] ? wave_words(wave, steps->operands[1])[lane] : 0;
        }
        if (barrier->expected == 0 && barrier->block != wave->at &&
            instruction_of(machine, barrier->block) != here) {
            machine->culprit.other = instruction_of(machine, barrier->block) * INSTRUCTION_BYTES;
            return fail_at(machine, here,
                           "some threads skip a barrier: thread %s of block %s waits at this one, "
                           "and some at the other",
                           machine_thread_name(machine, wave->first_thread + lane).text,
                           machine_block_name(machine).text);
        }
        barrier->warps |= 1U << warp_of(wave->first_thread + lane);
        barrier->ayes += steps->operands[2] && wave_words(wave, steps->operands[2])[lane];
        wave->parked_on[lane] = numbers[lane];
        if (steps->barrier != BARRIER_ARRIVE)
            wave->waiting_at[lane] |= PARKED;
    }
    return true;
}

void warp_arrive(Wave *wave, const uint32_t *mask, const uint32_t *partners) {
    for (size_t lane = 0; lane < wave->lanes; lane++) {
        if (!mask[lane])
            continue;
        wave->waiting_at[lane] |= PARKED;
        wave->parked_on[lane] = ON_WARP;
        wave->partners[lane] = partners[lane];
    }
}

static bool has_collective(const BlockSteps *steps) {
    FOR_EACH (step, steps->steps) {
        MicroKind kind = step->micro.kind;
        if (kind == MICRO_SHUFFLE || kind == MICRO_BALLOT || kind == MICRO_MATCH ||
            kind == MICRO_REDUCE)
            return true;
    }
    return false;
}

/* On a GPU, threads can join in one vote or shuffle from different branches. Here each branch runs
 * by itself. `start` is the first lane of the warp, and `released` has a bit for each. */
static void check_one_place(const Machine *machine, const Wave *wave, uint32_t start,
                            uint32_t released) {
    const BlockIndex *places = wave->waiting_at + start;
    for (uint32_t left = released; left && !machine->launch->executions;) {
        int first = __builtin_ctz(left);
        uint32_t here = 0;
        for (uint32_t lane = 0; lane < WARP_LANES; lane++)
            here |= (uint32_t)(places[lane] == places[first]) << lane;
        if (wave->partners[start + (uint32_t)first] & released & ~here &&
            has_collective(&machine->program->steps[places[first]]))
            program_add_doubt(machine->program,
                              "threads join in a shuffle or a vote from different branches, "
                              "which the emulator runs one after another");
        left &= ~here;
    }
}

bool warp_release(Machine *machine, Wave *wave) {
    bool released = false;
    for (uint32_t start = 0; start < wave->lanes; start += WARP_LANES) {
        uint32_t parked = 0;
        for (uint32_t lane = 0; lane < WARP_LANES; lane++)
            parked |= (uint32_t)is_parked_on(wave, start + lane, ON_WARP) << lane;
        if (parked == 0)
            continue;
        uint32_t elsewhere = warp_live_bits(wave, start / WARP_LANES) & ~parked;
        uint32_t freed = 0;
        for (uint32_t lane = 0; lane < WARP_LANES; lane++) {
            if (!(parked >> lane & 1) || wave->partners[start + lane] & elsewhere)
                continue;
            wave->waiting_at[start + lane] &= ~PARKED;
            freed |= 1U << lane;
        }
        check_one_place(machine, wave, start, freed);
        if (freed)
            ordering_join_warp(&machine->ordering, warp_of(wave->first_thread + start));
        released |= freed != 0;
    }
    return released;
}

/* A thread may end before a barrier. It has skipped the barrier if it did work that comes after. */
static bool check_ended(Machine *machine, Wave *wave, BlockIndex barrier) {
    BasicBlocks blocks = machine->program->blocks;
    BlockIndex cleared = 0;
    for (uint32_t lane = 0; wave->live_count < wave->lanes && lane < wave->lanes; lane++) {
        BlockIndex wrote = wave->last_write[lane];
        if (lane_is_live(wave, lane) || wrote <= blocks.at[barrier].loop_end)
            continue;
        if (wrote != cleared && block_reaches(blocks, barrier, wrote))
            return fail_at(machine, instruction_of(machine, barrier),
                           "some threads skip a barrier: thread %s of block %s went past it",
                           machine_thread_name(machine, wave->first_thread + lane).text,
                           machine_block_name(machine).text);
        cleared = wrote;
        wave->last_write[lane] = 0;
    }
    return true;
}

static uint32_t result_of(const Machine *machine, const BarrierState *barrier) {
    BarrierKind kind = machine->program->steps[barrier->block].barrier;
    if (kind == BARRIER_COUNT)
        return barrier->ayes;
    bool holds = kind == BARRIER_ALL ? barrier->ayes == barrier->threads : barrier->ayes > 0;
    return holds ? UINT32_MAX : 0;
}

static bool release(Machine *machine, uint32_t number) {
    BarrierState *barrier = &machine->barriers[number];
    uint32_t result = result_of(machine, barrier);
    for (size_t i = 0; i < machine->wave_count; i++) {
        Wave *wave = machine->waves[i];
        if (barrier->expected == 0 && !check_ended(machine, wave, barrier->block))
            return false;
        uint32_t *results = wave_words(wave, machine->program->barrier_result);
        for (size_t lane = 0; wave->live_count > 0 && lane < wave->lanes; lane++) {
            if (!is_parked_on(wave, lane, number))
                continue;
            wave->waiting_at[lane] &= ~PARKED;
            results[lane] = result;
        }
    }
    if (barrier->expected == 0)
        ordering_join_block(&machine->ordering);
    else
        ordering_join_warps(&machine->ordering, barrier->warps);
    *barrier = (BarrierState){};
    return true;
}

static bool report_deadlock(Machine *machine) {
    PlaceName block = machine_block_name(machine);
    for (uint32_t number = 0; number < BARRIERS; number++) {
        const BarrierState *barrier = &machine->barriers[number];
        if (barrier->threads > 0)
            return fail_at(machine, instruction_of(machine, barrier->block),
                           "some threads skip a barrier: %u threads of block %s wait at it for "
                           "others that never come",
                           barrier->threads, block.text);
    }
    return fail(machine->error, "threads of block %s wait for others of their warp that never come",
                block.text);
}

/* A barrier with a count of threads counts whole warps. */
bool barriers_release(Machine *machine) {
    uint32_t live = 0;
    for (size_t i = 0; i < machine->wave_count; i++)
        live += machine->waves[i]->live_count;
    for (uint32_t number = 0; number < BARRIERS; number++) {
        const BarrierState *barrier = &machine->barriers[number];
        uint32_t counted = (uint32_t)__builtin_popcount(barrier->warps) * WARP_LANES;
        if (barrier->threads > 0 &&
            (barrier->expected ? counted >= barrier->expected : barrier->threads >= live))
            return release(machine, number);
    }
    return report_deadlock(machine);
}
