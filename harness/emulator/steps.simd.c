#include "harness/emulator/steps.h"

#include "harness/emulator/access.h"
#include "harness/emulator/collectives.h"

/* On x86-64 fesetround also sets the x87 unit, which takes longer than an instruction's loop. */
static void set_rounding(int mode) {
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~0x6000U) | (unsigned)mode << 3);
#else
    fesetround(mode);
#endif
}

/* `into` may be either source. */
static void select_words(uint32_t *into, const uint32_t *mask, const uint32_t *where_set,
                         const uint32_t *elsewhere) {
    INDEPENDENT_LANES for (size_t lane = 0; lane < LANES; lane++) {
        into[lane] = elsewhere[lane] ^ ((elsewhere[lane] ^ where_set[lane]) & mask[lane]);
    }
}

static void compute(const Machine *machine, const Wave *wave, const Step *step, void *result) {
    const Micro *micro = &step->micro;
    const void *sources[MAX_SOURCES];
    for (size_t i = 0; i < MAX_SOURCES; i++)
        sources[i] = wave_slot(wave, step->sources[i]);
    if (micro->opcode->uses_sfu)
        sources[1] = machine->program->sfu;
    if (micro->rounding != FE_TONEAREST)
        set_rounding(micro->rounding);
    micro->opcode->loop(result, sources);
    if (micro->rounding != FE_TONEAREST)
        set_rounding(FE_TONEAREST);
}

/* Gives where the value is: in `result`, or still where `otherwise` is. */
static const void *compute_guarded(Machine *machine, const Wave *wave, const Step *step,
                                   Holds holds, void *result) {
    const uint32_t *otherwise = wave_words(wave, step->otherwise);
    if (holds == HOLDS_NOWHERE)
        return otherwise;
    if (holds == HOLDS_EVERYWHERE) {
        compute(machine, wave, step, result);
        return result;
    }
    const uint32_t *computed = (const uint32_t *)machine->scratch;
    compute(machine, wave, step, machine->scratch);
    select_words(result, wave_words(wave, step->guard), step->guard_inverted ? otherwise : computed,
                 step->guard_inverted ? computed : otherwise);
    return result;
}

static uint32_t special_value(const Machine *machine, Special special, uint32_t thread) {
    const uint32_t *size = machine->block;
    switch (special) {
    case SPECIAL_THREAD_X:
        return thread % size[0];
    case SPECIAL_THREAD_Y:
        return thread / size[0] % size[1];
    case SPECIAL_THREAD_Z:
        return thread / size[0] / size[1];
    case SPECIAL_THREAD:
        return thread;
    case SPECIAL_BLOCK_X ... SPECIAL_BLOCK_Z:
        return machine->block_place[special - SPECIAL_BLOCK_X];
    case SPECIAL_BLOCK_SIZE_X ... SPECIAL_BLOCK_SIZE_Z:
        return size[special - SPECIAL_BLOCK_SIZE_X];
    case SPECIAL_GRID_SIZE_X ... SPECIAL_GRID_SIZE_Z:
        return machine->grid[special - SPECIAL_GRID_SIZE_X];
    case SPECIAL_DYNAMIC_SHARED:
        return machine->shared_bytes;
    default:
        return machine->stack_size;
    }
}

static void fill(const Machine *machine, const Wave *wave, const Micro *micro, void *result) {
    uint32_t *words = result;
    uint64_t value = micro->number;
    if (micro->kind == MICRO_SPECIAL && micro->number <= SPECIAL_THREAD) {
        for (uint32_t lane = 0; lane < LANES; lane++)
            words[lane] = special_value(machine, (Special)micro->number, wave->first_thread + lane);
        return;
    }
    if (micro->kind == MICRO_SPECIAL)
        value = special_value(machine, (Special)micro->number, 0);
    if (micro->kind == MICRO_PARAMETER)
        value = *(const uint32_t *)(machine->parameters + micro->number);
    for (size_t lane = 0; micro->size == 4 && lane < LANES; lane++)
        words[lane] = (uint32_t)value;
    for (size_t lane = 0; micro->size == 8 && lane < LANES; lane++)
        ((uint64_t *)result)[lane] = value;
}

/* The active lanes in which the step's guards hold. */
static const uint32_t *participants(Machine *machine, const Wave *wave, const Step *step) {
    const uint32_t *mask = wave->active;
    const uint32_t *guard = wave_words(wave, step->guard);
    if (step->guard && wave_test(wave, guard, step->guard_inverted) != HOLDS_EVERYWHERE) {
        mask_narrow(machine->guarded, mask, guard, step->guard_inverted);
        mask = machine->guarded;
    }
    if (step->micro.kind != MICRO_LOCATE || step->sources[1] == NO_SLOT)
        return mask;
    mask_narrow(machine->guarded, mask, wave_words(wave, step->sources[1]), false);
    return machine->guarded;
}

/* Any step. `holds` is what is known of the last guard. */
static bool run_carefully(Machine *machine, Wave *wave, const Step *step, Holds *holds) {
    bool blends = step->to_register && wave->active_count != wave->live_count;
    void *result = wave_slot(wave, step->result);
    void *place = blends ? machine->scratch : result;
    const void *value = place;
    switch (step->micro.kind) {
    case MICRO_COMPUTE:
        if (step->guard && !step->same_guard)
            *holds = wave_test(wave, wave_words(wave, step->guard), step->guard_inverted);
        if (step->guard)
            value = compute_guarded(machine, wave, step, *holds, place);
        else
            compute(machine, wave, step, place);
        break;
    case MICRO_CONSTANT:
    case MICRO_SPECIAL:
    case MICRO_PARAMETER:
        fill(machine, wave, &step->micro, place);
        break;
    case MICRO_LOCATE:
        return ISA_NAME(accessor).locate(machine, wave, step, participants(machine, wave, step));
    case MICRO_LOAD:
    case MICRO_STORE:
    case MICRO_ATOMIC:
        if (!ISA_NAME(accessor).access(machine, wave, step, place))
            return false;
        break;
    default:
        value = machine->scratch;
        collective_run(machine, wave, step, participants(machine, wave, step),
                       (uint32_t *)machine->scratch);
    }
    if (value == result || step->micro.size == 0)
        return true;
    if (blends)
        select_words(result, wave->active, value, result);
    else
        memcpy(result, value, sizeof(uint32_t) * LANES);
    return true;
}

static bool run(Machine *machine, Wave *wave, Steps steps) {
    bool alone = wave->active_count == wave->live_count;
    uint8_t *storage = wave->storage;
    Holds holds = HOLDS_SOMEWHERE;
    FOR_EACH (step, steps) {
        if (step->loop && (alone || !step->to_register)) {
            const Slot *slots = step->sources;
            const void *sources[] = {storage + slots[0], storage + slots[1], storage + slots[2],
                                     storage + slots[3]};
            step->loop(storage + step->result, sources);
        } else if (!run_carefully(machine, wave, step, &holds)) {
            return false;
        }
    }
    return true;
}

const Stepper ISA_NAME(stepper) = {run};
