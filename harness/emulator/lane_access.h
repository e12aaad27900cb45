/* A machine's memory, as its lanes reach it one by one: bounds, atomic operations and races. */
#pragma once

#include "harness/emulator/state.h"

/* The area that has all of these bytes, or NULL. */
Area *area_find(const Machine *machine, uint64_t address, size_t size);

static inline uint8_t *area_byte(const Area *area, const Wave *wave, size_t lane, size_t offset) {
    if (area->data)
        return area->data + offset;
    return (uint8_t *)&wave->local[offset / 4 * LANES + lane] + offset % 4;
}

static inline void area_note_write(Area *area, Wave *wave, size_t offset) {
    area->written = true;
    if (!area->data)
        wave->local_used = MIN(wave->local_used, offset);
}

/* Local memory has no shadow. A value that looks like the garbage is taken to be that, and at worst
 * the launch is then checked for nothing. */
static inline uint32_t garbage_value(const Machine *machine, unsigned width) {
    return (uint32_t)(machine->garbage * (((UINT64_C(1) << 8 * MIN(width, 4)) - 1) / 0xff));
}

/* Of a step of MICRO_LOCATE. */
static inline uint64_t lane_address(const Wave *wave, const Step *step, size_t lane) {
    uint64_t base = step->micro.number;
    if (step->wide_address)
        return base + ((const uint64_t *)wave_slot(wave, step->sources[0]))[lane];
    return base >> 32 << 32 | (uint32_t)(base + wave_words(wave, step->sources[0])[lane]);
}

static inline ThreadName lane_thread(const Machine *machine, const Wave *wave, uint32_t lane) {
    return machine->block_number * MAX_BLOCK_THREADS + wave->first_thread + lane;
}

/* These do for `machine->located` what those of access.h do. */
bool lanes_locate(Machine *machine, Wave *wave, const Step *step);
bool lanes_access(Machine *machine, const Wave *wave, const Step *step, void *result);
