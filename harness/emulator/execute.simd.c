/* The machine's inner loop. A wave is one block of threads, with a lane for each. Instructions
 * compute on all lanes, and keep the results only in the active ones where that matters. */
#include "harness/emulator/machine.h"

#include <fenv.h>

typedef struct {
    _Alignas(64) uint32_t
        waiting_at[LANES]; /* each lane's basic block, once the lanes have parted */
    _Alignas(64) uint32_t active[LANES];
    _Alignas(64) uint32_t guarded[LANES];
    _Alignas(64) uint64_t scratch[LANES];
    uint32_t active_count;
    uint64_t first_thread; /* in the grid */
} Wave;

/* On x86-64 fesetround also sets the x87 unit, which takes longer than an instruction's loop. */
static void set_rounding(int mode) {
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~0x6000U) | (unsigned)mode << 3);
#else
    fesetround(mode);
#endif
}

static void fill(uint32_t *lanes, uint32_t value) {
    for (size_t lane = 0; lane < LANES; lane++)
        lanes[lane] = value;
}

static void blend(void *restrict into, const void *restrict from, const uint32_t *restrict mask,
                  unsigned size) {
    for (size_t lane = 0; size == 4 && lane < LANES; lane++) {
        uint32_t *word = (uint32_t *)into + lane;
        *word ^= (*word ^ ((const uint32_t *)from)[lane]) & mask[lane];
    }
    for (size_t lane = 0; size == 8 && lane < LANES; lane++) {
        uint64_t *word = (uint64_t *)into + lane;
        *word ^= (*word ^ ((const uint64_t *)from)[lane]) & (uint64_t)(int64_t)(int32_t)mask[lane];
    }
}

/* Takes note of an access in which each lane has the element after its neighbour's, from `address`
 * on. Says false, having changed nothing, if the lanes must be looked at one by one. */
static bool claim_cells(const Machine *machine, const Instruction *access, uint64_t address,
                        const uint32_t *restrict mask, uint64_t first_thread) {
    uint32_t *restrict cells = machine->races ? races_cells(machine->races, address) : NULL;
    if (!cells)
        return true;
    if (access->size != 1U << machine->program->cell_shift)
        return false;
    size_t step = MAX(access->stride / access->size, 1);
    uint32_t first_owner = races_owner(first_thread);
    uint32_t use = access->action == DO_LOAD ? USE_LOAD : USE_STORE;
    uint32_t taken = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t owner = first_owner + (lane << USE_BITS);
        uint32_t cell = cells[lane * step];
        taken |= (cell ^ owner) & mask[lane] & -(uint32_t)(cell != 0);
    }
    if (taken >> USE_BITS)
        return false;
    for (uint32_t lane = 0; lane < LANES; lane++)
        cells[lane * step] |= ((first_owner + (lane << USE_BITS)) | use) & mask[lane];
    return true;
}

/* If the active lanes' words lie side by side in the host's memory, or are all one word, gives
 * the place of lane 0's. */
static uint32_t *locate_together(const Machine *machine, const Instruction *access,
                                 const uint64_t *addresses, const uint32_t *mask,
                                 uint64_t first_thread, bool *one_word) {
    size_t first = 0;
    while (first < LANES && !mask[first])
        first++;
    if (first == LANES || access->size != 4 || access->action == DO_ATOMIC)
        return NULL;
    uint64_t spread = 0;
    uint64_t unevenness = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        uint64_t active = (uint64_t)(int64_t)(int32_t)mask[lane];
        uint64_t distance = addresses[lane] - addresses[first];
        spread |= distance & active;
        unevenness |= (distance - 4 * (lane - first)) & active;
    }
    uint64_t address = addresses[first] + access->offset;
    bool writing = access->action == DO_STORE;
    if (address % access->alignment != 0)
        return NULL;
    if (address - LOCAL_BASE < machine->program->local_size)
        return spread == 0 ? &machine->local[(address - LOCAL_BASE) / 4 * LANES] : NULL;
    *one_word = spread == 0 && !writing;
    if (*one_word && machine->races && races_cells(machine->races, address))
        return NULL;
    if (*one_word)
        return machine_locate(machine, address, 4, false);
    if (unevenness != 0 || access->alignment != 4)
        return NULL;
    address -= 4 * first;
    uint32_t *words = machine_locate(machine, address, 4 * (size_t)LANES, writing);
    return words && claim_cells(machine, access, address, mask, first_thread) ? words : NULL;
}

#define COPY_ELEMENTS(Word, step)                                                                  \
    if (access->size == sizeof(Word) && access->stride == (step) * sizeof(Word)) {                 \
        for (size_t lane = 0; !writing && lane < LANES; lane++)                                    \
            values[lane] = ((const Word *)data)[lane * (step)];                                    \
        for (size_t lane = 0; writing && lane < LANES; lane++)                                     \
            ((Word *)data)[lane * (step)] = (Word)values[lane];                                    \
        return true;                                                                               \
    }

/* Moves every lane's element, from the one at `address` on. Says whether that was possible. */
static bool copy_elements(const Machine *machine, const Instruction *access, uint64_t address,
                          uint32_t *restrict values, const Wave *wave) {
    bool writing = access->action == DO_STORE;
    void *restrict data =
        machine_locate(machine, address, (LANES - 1) * access->stride + access->size, writing);
    if (!data || (address | access->stride) % access->alignment != 0 ||
        access->stride < access->size ||
        !claim_cells(machine, access, address, wave->active, wave->first_thread))
        return false;
    COPY_ELEMENTS(uint32_t, 1)
    COPY_ELEMENTS(uint32_t, 2)
    COPY_ELEMENTS(uint16_t, 1)
    COPY_ELEMENTS(uint8_t, 1)
    return false;
}

static bool access_memory(Machine *machine, const MachineStep *step, const uint32_t *mask,
                          Wave *wave) {
    const Instruction *access = step->instruction;
    const uint64_t *addresses = step->sources[0];
    uint32_t *values = access->action == DO_LOAD ? step->result : (uint32_t *)step->sources[1];
    if (access->stride > 0) {
        uint64_t first = addresses[0] + wave->first_thread * access->stride;
        if (wave->active_count == LANES && !step->guard &&
            copy_elements(machine, access, first + access->offset, values, wave))
            return true;
        for (size_t lane = 0; lane < LANES; lane++)
            wave->scratch[lane] = first + lane * access->stride;
        addresses = wave->scratch;
    }
    bool one_word = false;
    uint32_t *words =
        locate_together(machine, access, addresses, mask, wave->first_thread, &one_word);
    if (!words)
        return machine_access(machine, step, addresses, mask, wave->first_thread);
    _Alignas(64) uint32_t copies[LANES];
    if (one_word)
        fill(copies, *words);
    if (access->action == DO_LOAD)
        blend(values, one_word ? copies : words, mask, 4);
    else
        blend(words, values, mask, 4);
    return true;
}

static void test_bound(const MachineStep *step, const Wave *wave) {
    uint64_t count = *(const uint64_t *)step->sources[0];
    uint32_t inside = (uint32_t)MIN(count - MIN(count, wave->first_thread), LANES);
    uint32_t *result = step->result;
    /* Nothing else writes the slot, so its last lane tells whether it is all false already. */
    if (inside == LANES && !result[LANES - 1])
        return;
    for (uint32_t lane = 0; lane < LANES; lane++)
        result[lane] = lane >= inside ? UINT32_MAX : 0;
}

/* Any step, with every lane that is inactive or fails the guard left as it was. */
static bool run_carefully(Machine *machine, const MachineStep *step, Wave *wave) {
    const Instruction *instruction = step->instruction;
    const uint32_t *mask = wave->active;
    if (step->guard) {
        for (size_t lane = 0; lane < LANES; lane++)
            wave->guarded[lane] = wave->active[lane] & step->guard[lane];
        mask = wave->guarded;
    }
    if (instruction->action != DO_COMPUTE)
        return access_memory(machine, step, mask, wave);
    if (instruction->rounding != FE_TONEAREST)
        set_rounding(instruction->rounding);
    instruction->opcode->loop(wave->scratch, step->sources);
    if (instruction->rounding != FE_TONEAREST)
        set_rounding(FE_TONEAREST);
    blend(step->result, wave->scratch, mask, instruction->opcode->result_size);
    return true;
}

/* On a wave's first visit, no lane can yet hold a value from a register's only definition. */
static bool run_steps(Machine *machine, unsigned first, unsigned count, Wave *wave,
                      bool first_visit) {
    bool all_active = wave->active_count == LANES;
    for (const MachineStep *step = &machine->steps[first]; count-- > 0; step++) {
        if (step->loop && (all_active || step->temporary || (first_visit && step->only_definition)))
            step->loop(step->result, step->sources);
        else if (step->instruction->action == DO_BOUND)
            test_bound(step, wave);
        else if (!run_carefully(machine, step, wave))
            return false;
    }
    return true;
}

/* Sends the active lanes on from a basic block, and activates those at the earliest one. */
static uint32_t advance(const BasicBlock *block, const uint32_t *restrict condition,
                        Wave *restrict wave) {
    uint32_t taken = block->taken;
    uint32_t next = block->next;
    if (wave->active_count == LANES) {
        uint32_t any = 0;
        uint32_t all = UINT32_MAX;
        for (size_t lane = 0; taken != next && lane < LANES; lane++) {
            any |= condition[lane];
            all &= condition[lane];
        }
        if (all || !any)
            return any ? taken : next;
    }
    uint32_t earliest = BLOCK_EXIT;
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t target = condition[lane] ? taken : next;
        uint32_t place = wave->waiting_at[lane];
        wave->waiting_at[lane] = place = wave->active[lane] ? target : place;
        earliest = MIN(earliest, place);
    }
    uint32_t count = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        wave->active[lane] = wave->waiting_at[lane] == earliest ? UINT32_MAX : 0;
        count -= wave->active[lane];
    }
    wave->active_count = count;
    return earliest;
}

/* A lane past the end of a block of threads waits at the exit from the start. */
static bool run_wave(Machine *machine, Wave *wave, uint32_t lanes) {
    const uint64_t budget = 1 << 22;
    const Program *program = machine->program;
    uint64_t *costs = machine->launch->costs;
    uint64_t steps = 0;
    machine->wave++;
    for (uint32_t lane = 0; lanes < LANES && lane < LANES; lane++) {
        wave->active[lane] = lane < lanes ? UINT32_MAX : 0;
        wave->waiting_at[lane] = BLOCK_EXIT;
    }
    wave->active_count = lanes;
    for (uint32_t at = 0; at != BLOCK_EXIT;) {
        const BasicBlock *block = &g_array_index(program->blocks, BasicBlock, at);
        if (!run_steps(machine, block->first, block->count, wave,
                       machine->visited[at] != machine->wave))
            return false;
        machine->visited[at] = machine->wave;
        for (int kind = 0; costs && kind < COST_KINDS; kind++)
            costs[kind] += (uint64_t)block->costs[kind] * wave->active_count;
        at = advance(block, machine->slots[block->condition], wave);
        steps += block->count + 1;
        if (steps > budget)
            return fail(machine->error,
                        "it hung: a thread was still in a loop after %" G_GUINT64_FORMAT
                        " instructions",
                        budget);
    }
    return true;
}

/* Threads never wait for each other, so the parts of a block can run apart. A wave ends with all
 * lanes at the exit, and so active for the next. */
static bool execute(Machine *machine) {
    const Program *program = machine->program;
    const Launch *launch = machine->launch;
    Wave wave = {.active_count = LANES};
    fill(wave.active, UINT32_MAX);
    for (uint32_t first = 0; first < launch->threads; first += LANES) {
        for (uint32_t lane = 0; lane < LANES; lane++)
            ((uint32_t *)machine->slots[SLOT_THREAD])[lane] = first + lane;
        if (!run_steps(machine, program->instructions->len, program->prologue->len, &wave, true))
            return false;
        for (uint32_t index = 0; index < launch->blocks; index++) {
            fill(machine->slots[SLOT_BLOCK], index);
            wave.first_thread = (uint64_t)index * launch->threads + first;
            if (!run_wave(machine, &wave, MIN(launch->threads - first, LANES)))
                return false;
        }
    }
    return true;
}

const Executor ISA_NAME(executor) = {execute};
