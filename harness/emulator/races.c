#include "harness/emulator/races.h"

#include "harness/emulator/combine.h"

/* In `owners`, for a cell that has a history. */
#define NO_SINGLE_OWNER UINT32_MAX

typedef enum : uint8_t { USE_LOAD, USE_STORE, USE_ATOMIC, USE_SWAP } UseKind;

typedef struct {
    ThreadName thread; /* 0 if there was no such use */
    uint32_t time, instruction;
    UseKind kind;
    uint8_t combine;
    bool result_used;
} CellUse;

/* If any earlier use is not ordered before a thread's, then one of these two is not. */
typedef struct {
    CellUse latest, farthest;
} CellUses;

/* The atomic operations on one address, since they were last ordered. */
typedef struct {
    uint64_t start, first_operand;
    uint32_t count;
    bool varied; /* not all operands are the first */
} AtomicSeries;

struct CellHistory {
    CellUses reads, stores, atomics;
    AtomicSeries series;
    uint32_t block; /* in shared memory, the one that all this is about */
    bool written;   /* likewise, by a store */
};

void shadow_clear(Shadow *shadow) {
    g_clear_pointer(&shadow->owners, g_free);
    g_clear_pointer(&shadow->history, g_free);
}

static size_t cell_count(const Shadow *shadow) {
    return (shadow->size >> shadow->cell_shift) + 1;
}

uint32_t *shadow_owners(Shadow *shadow, size_t offset) {
    if (!shadow->owners)
        shadow->owners = g_new0(uint32_t, cell_count(shadow));
    return &shadow->owners[offset >> shadow->cell_shift];
}

static CellHistory *history_of(Shadow *shadow, size_t index) {
    if (!shadow->history)
        shadow->history = g_new0(CellHistory, cell_count(shadow));
    CellHistory *cell = &shadow->history[index];
    if (shadow->is_shared)
        return cell;
    uint32_t *owner = shadow_owners(shadow, index << shadow->cell_shift);
    if (*owner != NO_SINGLE_OWNER && *owner & OWNER_LOADED)
        cell->reads.latest = (CellUse){*owner >> OWNER_SHIFT, .kind = USE_LOAD};
    if (*owner != NO_SINGLE_OWNER && *owner & OWNER_STORED)
        cell->stores.latest = (CellUse){*owner >> OWNER_SHIFT, .kind = USE_STORE};
    *owner = NO_SINGLE_OWNER;
    return cell;
}

static Apart apart(const Ordering *ordering, const CellUse *use, ThreadName thread) {
    return use->thread ? ordering_apart(ordering, use->thread, use->time, thread) : APART_NOT;
}

static const CellUse *unordered(const Ordering *ordering, const CellUses *uses, ThreadName thread) {
    if (apart(ordering, &uses->latest, thread) != APART_NOT)
        return &uses->latest;
    return apart(ordering, &uses->farthest, thread) != APART_NOT ? &uses->farthest : NULL;
}

static void remember(const Ordering *ordering, CellUses *uses, CellUse use) {
    if (apart(ordering, &uses->latest, use.thread) > apart(ordering, &uses->farthest, use.thread))
        uses->farthest = uses->latest;
    uses->latest = use;
}

/* Adds an operand, and says whether every order of those so far is known to give one result. Two
 * additions of floats are tried both ways. Of more, the terms must be equal, or the start a NaN. */
static bool has_one_result(AtomicSeries *series, const Touch *touch) {
    Combine combine = touch->micro->mode;
    unsigned width = touch->micro->width;
    if (series->count++ == 0)
        *series = (AtomicSeries){touch->old, touch->value, .count = 1};
    series->varied |= touch->value != series->first_operand;
    if (!series->varied || combine <= COMBINE_XOR)
        return true;
    if (!combine_rounds(combine))
        return false;
    uint64_t swapped = combine_apply(combine, width, series->start, touch->value);
    swapped = combine_apply(combine, width, swapped, series->first_operand);
    return combine_is_nan(combine, series->start) ||
           (series->count == 2 &&
            swapped == combine_apply(combine, width, touch->old, touch->value));
}

/* Why two atomic operations by different threads make a result depend on their order, or NULL. */
static const char *collision(const CellUse *use, const CellUse *other, bool one_result) {
    if (use->kind == USE_SWAP || other->kind == USE_SWAP)
        return "atomic compare-and-swap operations collide, as in additions of floats in shared "
               "memory, and the result can depend on their order";
    if (use->result_used || other->result_used)
        return "atomic operations collide, and the old values that it uses depend on their order";
    if (one_result && use->combine == other->combine)
        return NULL;
    if (combine_rounds(use->combine))
        return "atomic additions of floats collide, and their sum can depend on their order";
    return "atomic operations collide, and the result can depend on their order";
}

static Hazard hazard_of(const CellUse *use, const CellUse *other, bool one_result) {
    Hazard hazard = {HAZARD_RACE,
                     "a thread uses memory that another writes, so the result can depend on their "
                     "order",
                     other->thread, other->instruction, other->kind != USE_LOAD};
    UseKind lesser = MIN(use->kind, other->kind);
    UseKind greater = MAX(use->kind, other->kind);
    if (greater == USE_STORE && lesser == USE_STORE)
        hazard.reason =
            "threads store different values to one address, and any of them may be last";
    /* A loop round a swap starts with a plain load, and the swap checks what that gave. */
    if (greater == USE_SWAP && lesser == USE_LOAD)
        hazard.kind = HAZARD_NONE;
    if (lesser >= USE_ATOMIC) {
        hazard.reason = collision(use, other, one_result);
        hazard.kind = hazard.reason ? HAZARD_ORDER : HAZARD_NONE;
    }
    return hazard;
}

static Hazard worse(Hazard a, Hazard b) {
    return b.kind > a.kind ? b : a;
}

static UseKind kind_of(const Micro *micro) {
    if (micro->kind != MICRO_ATOMIC)
        return micro->kind == MICRO_LOAD ? USE_LOAD : USE_STORE;
    return micro->mode == COMBINE_COMPARE_AND_SWAP ? USE_SWAP : USE_ATOMIC;
}

/* `changes` says whether the access is meant to change this cell. */
static Hazard note_cell(CellHistory *cell, const Ordering *ordering, const Touch *touch,
                        bool changes) {
    CellUse use = {touch->thread,
                   ordering->now,
                   touch->instruction,
                   kind_of(touch->micro),
                   (uint8_t)touch->micro->mode,
                   touch->result_used};
    if (use.kind == USE_SWAP && !changes)
        return (Hazard){};
    /* To store what is there already is no worse than to load it. Once several threads have stored
     * one value, any of them may read it. */
    if (use.kind == USE_STORE && !changes) {
        use.kind = USE_LOAD;
        if (unordered(ordering, &cell->stores, use.thread))
            cell->stores = (CellUses){};
    }
    const CellUse *atomic = unordered(ordering, &cell->atomics, use.thread);
    if (use.kind == USE_STORE || (!atomic && cell->atomics.latest.time != use.time))
        cell->series.count = 0;
    bool one_result = use.kind != USE_ATOMIC || has_one_result(&cell->series, touch);
    const CellUse *others[] = {
        atomic, use.kind == USE_LOAD ? NULL : unordered(ordering, &cell->reads, use.thread),
        unordered(ordering, &cell->stores, use.thread)};
    Hazard worst = {};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        worst = others[i] ? worse(worst, hazard_of(&use, others[i], one_result)) : worst;
    CellUses *const kept[] = {[USE_LOAD] = &cell->reads,
                              [USE_STORE] = &cell->stores,
                              [USE_ATOMIC] = &cell->atomics,
                              [USE_SWAP] = &cell->atomics};
    remember(ordering, kept[use.kind], use);
    return worst;
}

Hazard shadow_note(Shadow *shadow, const Ordering *ordering, const Touch *touch,
                   bool *read_unwritten) {
    unsigned cell_bits = 8U << shadow->cell_shift;
    UseKind kind = kind_of(touch->micro);
    uint64_t changes = touch->value ^ (kind == USE_SWAP ? touch->compared : touch->old);
    uint32_t block = touch->thread / MAX_BLOCK_THREADS;
    size_t last = (touch->offset + touch->micro->width - 1) >> shadow->cell_shift;
    Hazard worst = {};
    for (size_t index = touch->offset >> shadow->cell_shift; index <= last; index++) {
        CellHistory *cell = history_of(shadow, index);
        if (shadow->is_shared && cell->block != block)
            *cell = (CellHistory){.block = block};
        bool unwritten = shadow->is_shared && !cell->written;
        bool differs = changes << (64 - cell_bits) != 0;
        worst = worse(
            worst, note_cell(cell, ordering, touch, differs || (unwritten && kind == USE_STORE)));
        *read_unwritten |= unwritten && kind != USE_STORE;
        cell->written |= kind == USE_STORE;
        changes >>= cell_bits;
    }
    return worst;
}
