#include "harness/emulator/access.h"

#include "harness/emulator/lane_access.h"

/* Keeps the products of lanes and strides far from overflow. */
enum { MAX_STRIDE = 1 << 20 };

static void find_lanes(AddressPattern *pattern, const uint32_t *restrict mask) {
    uint32_t first = LANES;
    uint32_t last = 0;
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        first = MIN(first, lane | ~mask[lane]);
        last = MAX(last, lane & mask[lane]);
        count -= mask[lane];
    }
    pattern->first = first;
    pattern->last = last;
    pattern->dense = count == last - first + 1;
}

#define DEFINE_IS_REGULAR(name, Address)                                                           \
    static bool name(const Address *restrict addresses, const uint32_t *restrict mask,             \
                     const AddressPattern *pattern) {                                              \
        Address stride = (Address)pattern->stride;                                                 \
        Address expected = addresses[pattern->first] - stride * pattern->first;                    \
        Address misses = 0;                                                                        \
        for (size_t lane = 0; lane < LANES; lane++, expected += stride)                            \
            misses |= (addresses[lane] ^ expected) & (Address)(int64_t)(int32_t)mask[lane];        \
        return misses == 0;                                                                        \
    }

DEFINE_IS_REGULAR(are_regular_narrow, uint32_t)
DEFINE_IS_REGULAR(are_regular_wide, uint64_t)

/* `whole` says that all lanes take part. */
static AddressPattern find_pattern(const Wave *wave, const Step *step, const uint32_t *mask,
                                   bool whole) {
    AddressPattern pattern = {.known = true, .dense = true, .last = LANES - 1};
    if (!whole)
        find_lanes(&pattern, mask);
    if (pattern.first == LANES)
        return pattern;
    pattern.address = lane_address(wave, step, pattern.first);
    uint32_t second = pattern.first + 1;
    while (second <= pattern.last && !mask[second])
        second++;
    if (second <= pattern.last)
        pattern.stride = lane_address(wave, step, second) - pattern.address;
    if (second > pattern.first + 1)
        pattern.stride /= second - pattern.first;
    const void *addresses = wave_slot(wave, step->sources[0]);
    if (pattern.stride <= MAX_STRIDE)
        pattern.regular = step->wide_address ? are_regular_wide(addresses, mask, &pattern)
                                             : are_regular_narrow(addresses, mask, &pattern);
    return pattern;
}

static void note_writers(Wave *wave, const uint32_t *restrict mask) {
    BlockIndex at = wave->at;
    for (size_t lane = 0; lane < LANES; lane++)
        wave->last_write[lane] = (at & mask[lane]) | (wave->last_write[lane] & ~mask[lane]);
}

static bool locate(Machine *machine, Wave *wave, const Step *step, const uint32_t *mask) {
    Located *located = &machine->located;
    AddressPattern *pattern = &located->pattern;
    bool whole = mask == wave->active && wave->active_count == LANES;
    AddressPattern *memo = whole && step->memo ? &wave->memos[step->memo - 1] : NULL;
    *pattern = memo && memo->known ? *memo : find_pattern(wave, step, mask, whole);
    if (memo)
        *memo = *pattern;
    located->mask = mask;
    located->area = NULL;
    if (pattern->first == LANES)
        return true;
    bool writing = step->micro.mode != ACCESS_LOAD;
    unsigned width = step->micro.width;
    if (pattern->regular && ((pattern->address | pattern->stride) & (width - 1)) == 0) {
        size_t span = pattern->stride * (pattern->last - pattern->first) + width;
        located->area = area_find(machine, pattern->address, span);
    }
    if (writing && machine->program->has_barriers &&
        located->area != &machine->areas.at[AREA_LOCAL])
        note_writers(wave, mask);
    if (!located->area || (writing && !located->area->writable)) {
        located->area = NULL;
        return lanes_locate(machine, wave, step);
    }
    located->offset = pattern->address - located->area->address;
    if (writing)
        area_note_write(located->area, wave, located->offset);
    return true;
}

/* Takes note of an access in which each lane has cells of its own. Says false, having changed
 * nothing, if the lanes must be looked at one by one. */
static bool claim_cells(Machine *machine, const Wave *wave, const Step *step) {
    const Located *located = &machine->located;
    const AddressPattern *pattern = &located->pattern;
    Shadow *shadow = &located->area->shadow;
    size_t cells = step->micro.width >> shadow->cell_shift;
    size_t gap = pattern->stride >> shadow->cell_shift;
    if (shadow->is_shared || machine->program->orders_memory || cells == 0 || gap < cells)
        return false;
    uint32_t *restrict owners = shadow_owners(shadow, located->offset + step->micro.number);
    const uint32_t *restrict mask = located->mask + pattern->first;
    uint32_t count = pattern->last - pattern->first + 1;
    uint32_t first = lane_thread(machine, wave, pattern->first) << OWNER_SHIFT;
    uint32_t use = step->micro.kind == MICRO_LOAD ? OWNER_LOADED : OWNER_STORED;
    uint32_t taken = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        for (uint32_t i = 0; i < count; i++) {
            uint32_t owner = owners[i * gap + cell];
            taken |= (owner ^ (first + (i << OWNER_SHIFT))) & mask[i] & -(uint32_t)(owner != 0);
        }
    }
    if (taken >> OWNER_SHIFT)
        return false;
    for (size_t cell = 0; cell < cells; cell++)
        for (uint32_t i = 0; i < count; i++)
            owners[i * gap + cell] |= ((first + (i << OWNER_SHIFT)) | use) & mask[i];
    return true;
}

/* A loop is vectorized only if its stride is a constant. */
#define WITH_STRIDE(Element, loop)                                                                 \
    do {                                                                                           \
        if (stride == sizeof(Element))                                                             \
            loop(Element, 1);                                                                      \
        else if (stride == 2 * sizeof(Element))                                                    \
            loop(Element, 2);                                                                      \
        else if (stride == 0)                                                                      \
            loop(Element, 0);                                                                      \
        else                                                                                       \
            loop(Element, stride / sizeof(Element));                                               \
    } while (0)

#define LOAD_LOOP(Element, gap)                                                                    \
    for (size_t i = 0; i < count; i++)                                                             \
    lanes[i] = ((const Element *)data)[i * (gap)]

#define STORE_LOOP(Element, gap)                                                                   \
    for (size_t i = 0; i < count; i++)                                                             \
    ((Element *)data)[i * (gap)] = (Element)lanes[i]

typedef void (*LoadLoop)(void *values, const void *data, size_t stride, size_t first, size_t count);
typedef void (*StoreLoop)(const void *values, void *data, size_t stride, size_t first,
                          size_t count);

#define DEFINE_MOVES(bits, Element, Lane)                                                          \
    static void load_##bits(void *values, const void *restrict data, size_t stride, size_t first,  \
                            size_t count) {                                                        \
        Lane *restrict lanes = (Lane *)values + first;                                             \
        WITH_STRIDE(Element, LOAD_LOOP);                                                           \
    }                                                                                              \
    static void store_##bits(const void *values, void *restrict data, size_t stride, size_t first, \
                             size_t count) {                                                       \
        const Lane *restrict lanes = (const Lane *)values + first;                                 \
        WITH_STRIDE(Element, STORE_LOOP);                                                          \
    }

DEFINE_MOVES(8, uint8_t, uint32_t)
DEFINE_MOVES(16, uint16_t, uint32_t)
DEFINE_MOVES(32, uint32_t, uint32_t)
DEFINE_MOVES(64, uint64_t, uint64_t)

static bool has_garbage(const Machine *machine, const Step *step, const uint32_t *restrict values) {
    const uint32_t *restrict mask = machine->located.mask;
    uint32_t garbage = garbage_value(machine, step->micro.width);
    uint32_t found = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        found |= mask[lane] & (values[lane] == garbage);
    return found != 0;
}

/* The lanes between the first and the last are within the area too, so they may as well load. */
static bool access_memory(Machine *machine, const Wave *wave, const Step *step, void *result) {
    static const LoadLoop loads[] = {[1] = load_8, [2] = load_16, [4] = load_32, [8] = load_64};
    static const StoreLoop stores[] = {
        [1] = store_8, [2] = store_16, [4] = store_32, [8] = store_64};
    const Located *located = &machine->located;
    const AddressPattern *pattern = &located->pattern;
    const Area *area = located->area;
    const Micro *micro = &step->micro;
    bool in_rows = area && (area->data || (pattern->stride == 0 && micro->width <= 4));
    bool plain = micro->kind == MICRO_LOAD || (micro->kind == MICRO_STORE && pattern->dense);
    if (!in_rows || !plain || (area->watched && !claim_cells(machine, wave, step)))
        return lanes_access(machine, wave, step, result);
    uint8_t *data = area_byte(area, wave, pattern->first, located->offset + micro->number);
    size_t stride = area->data ? pattern->stride : sizeof *wave->local;
    size_t count = pattern->last - pattern->first + 1;
    if (micro->kind == MICRO_LOAD)
        loads[micro->width](result, data, stride, pattern->first, count);
    else
        stores[micro->width](wave_slot(wave, step->sources[0]), data, stride, pattern->first,
                             count);
    if (!area->data && micro->kind == MICRO_LOAD && has_garbage(machine, step, result))
        return lanes_access(machine, wave, step, result);
    return true;
}

const Accessor ISA_NAME(accessor) = {locate, access_memory};
