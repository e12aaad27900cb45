#include "harness/emulator/lane_access.h"

#include "harness/emulator/combine.h"

Area *area_find(const Machine *machine, uint64_t address, size_t size) {
    bool own = address < EMULATOR_USER_BASE;
    size_t end = own ? AREA_BUFFERS : machine->areas.count;
    for (size_t i = own ? 0 : AREA_BUFFERS; i < end; i++) {
        Area *area = &machine->areas.at[i];
        uint64_t offset = address - area->address;
        if (offset < area->size && size <= area->size - offset)
            return area;
    }
    return NULL;
}

static const char *space_of(uint64_t address) {
    uint64_t window = address >> 32 << 32;
    if (window == SHARED_WINDOW)
        return " in shared memory";
    if (window == LOCAL_WINDOW)
        return " in local memory";
    bool constant =
        window >= IMAGE_CONSTANT_BASE(0) && window < IMAGE_CONSTANT_BASE(CONSTANT_BANKS);
    return constant ? " in constant memory" : "";
}

bool lanes_locate(Machine *machine, Wave *wave, const Step *step) {
    Located *located = &machine->located;
    bool writing = step->micro.mode != ACCESS_LOAD;
    for (uint32_t lane = located->pattern.first; lane <= located->pattern.last; lane++) {
        if (!located->mask[lane])
            continue;
        uint64_t address = lane_address(wave, step, lane);
        Area *area = area_find(machine, address, step->micro.width);
        bool aligned = (address & (step->micro.width - 1)) == 0;
        if (!aligned || !area)
            return fail_at(machine, step->instruction, "%s %s%s by thread %s of block %s",
                           aligned ? "out-of-bounds" : "misaligned", writing ? "store" : "load",
                           space_of(address),
                           machine_thread_name(machine, wave->first_thread + lane).text,
                           machine_block_name(machine).text);
        if (writing && !area->writable)
            return fail_at(machine, step->instruction,
                           "forbidden store: the memory is an input, or constant");
        if (writing)
            area_note_write(area, wave, address - area->address);
        located->areas[lane] = area;
        located->offsets[lane] = address - area->address;
    }
    return true;
}

/* In global memory a race makes a doubt, since the host or an earlier kernel may have seen to it.
 */
static bool report(Machine *machine, const Area *area, const Touch *touch, Hazard hazard) {
    if (hazard.kind == HAZARD_ORDER || !area->shadow.is_shared) {
        if (!machine->launch->executions)
            program_add_doubt(machine->program, hazard.reason);
        return true;
    }
    PlaceName thread = machine_thread_name(machine, touch->thread % MAX_BLOCK_THREADS);
    PlaceName block = machine_block_name(machine);

    machine->culprit.other = hazard.other_instruction * INSTRUCTION_BYTES;
    bool same_warp = warp_of(touch->thread) == warp_of(hazard.other_thread);
    return fail_at(machine, touch->instruction,
                   "a race on shared memory: thread %s of block %s %s what thread %s %s, with no "
                   "%s between this access and the other",
                   thread.text, block.text, touch->micro->kind == MICRO_LOAD ? "reads" : "writes",
                   machine_thread_name(machine, hazard.other_thread % MAX_BLOCK_THREADS).text,
                   hazard.other_wrote ? "wrote" : "read",
                   same_warp ? "__syncwarp() or __syncthreads()" : "__syncthreads()");
}

static bool watch(Machine *machine, Area *area, const Step *step, const Touch *touch) {
    bool unwritten = !area->data && step->micro.kind == MICRO_LOAD &&
                     (uint32_t)touch->old == garbage_value(machine, step->micro.width);
    Hazard hazard = {};
    if (area->watched)
        hazard = shadow_note(&area->shadow, &machine->ordering, touch, &unwritten);
    if (unwritten)
        machine_note_unwritten(machine, area->data ? "shared" : "local", step,
                               touch->thread % MAX_BLOCK_THREADS);
    return hazard.kind == HAZARD_NONE || report(machine, area, touch, hazard);
}

static uint64_t read_lane(const Wave *wave, Slot slot, size_t lane, unsigned width) {
    if (slot == NO_SLOT)
        return 0;
    if (width == 8)
        return ((const uint64_t *)wave_slot(wave, slot))[lane];
    return wave_words(wave, slot)[lane] & ((UINT64_C(1) << 8 * width) - 1);
}

/* The words of local memory do not lie side by side, so 8 bytes move as two of them. */
static uint64_t read_memory(const Area *area, const Wave *wave, size_t lane, size_t offset,
                            unsigned width) {
    const uint8_t *data = area_byte(area, wave, lane, offset);
    if (width <= 2)
        return width == 1 ? *data : *(const uint16_t *)data;
    uint64_t high = width == 8 ? read_memory(area, wave, lane, offset + 4, 4) : 0;
    return high << 32 | *(const uint32_t *)data;
}

static void write_memory(const Area *area, const Wave *wave, size_t lane, size_t offset,
                         unsigned width, uint64_t value) {
    uint8_t *data = area_byte(area, wave, lane, offset);
    if (width == 1)
        *data = (uint8_t)value;
    else if (width == 2)
        *(uint16_t *)data = (uint16_t)value;
    else
        *(uint32_t *)data = (uint32_t)value;
    if (width == 8)
        write_memory(area, wave, lane, offset + 4, 4, value >> 32);
}

static void apply(const Area *area, const Wave *wave, size_t lane, const Touch *touch) {
    const Micro *micro = touch->micro;
    uint64_t value = touch->value;
    if (micro->kind == MICRO_ATOMIC) {
        if (micro->mode == COMBINE_COMPARE_AND_SWAP && touch->old != touch->compared)
            return;
        value = combine_apply(micro->mode, micro->width, touch->old, value);
    }
    write_memory(area, wave, lane, touch->offset, micro->width, value);
}

bool lanes_access(Machine *machine, const Wave *wave, const Step *step, void *result) {
    const Located *located = &machine->located;
    const AddressPattern *pattern = &located->pattern;
    const Micro *micro = &step->micro;
    Touch touch = {
        .micro = micro, .result_used = step->result_used, .instruction = step->instruction};
    for (uint32_t lane = pattern->first; lane <= pattern->last; lane++) {
        if (!located->mask[lane])
            continue;
        Area *area = located->area ? located->area : located->areas[lane];
        touch.offset = located->area ? located->offset + pattern->stride * (lane - pattern->first)
                                     : located->offsets[lane];
        touch.offset += micro->number;
        touch.thread = lane_thread(machine, wave, lane);
        touch.old = read_memory(area, wave, lane, touch.offset, micro->width);
        touch.value = read_lane(wave, step->sources[0], lane, micro->width);
        touch.compared = read_lane(wave, step->sources[1], lane, micro->width);
        if (!watch(machine, area, step, &touch))
            return false;
        if (micro->kind != MICRO_LOAD)
            apply(area, wave, lane, &touch);
        if (micro->size == 8)
            ((uint64_t *)result)[lane] = touch.old;
        else if (micro->size == 4)
            ((uint32_t *)result)[lane] = (uint32_t)touch.old;
    }
    return true;
}
