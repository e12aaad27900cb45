#include "harness/emulator/races.h"

/* The atomic additions of floats to one address. */
typedef struct {
    uint64_t start, first_term;
    unsigned count;
    bool varied; /* not all terms are the first */
} Sum;

typedef struct {
    uint32_t *cells;
    Sum *sums; /* one for each cell */
} Shadow;

struct Races {
    Program *program;
    const Launch *launch;
    Shadow shadows[]; /* one for each buffer, allocated on first use */
};

Races *races_new(const Program *program, const Launch *launch) {
    Races *races = g_malloc0(sizeof(Races) + launch->buffer_count * sizeof(Shadow));
    races->program = (Program *)program;
    races->launch = launch;
    return races;
}

void races_free(Races *races) {
    for (size_t i = 0; i < races->launch->buffer_count; i++) {
        g_free(races->shadows[i].cells);
        g_free(races->shadows[i].sums);
    }
    g_free(races);
}

/* Gives the shadow of the writable buffer that holds an address, and the index of its cell. */
static Shadow *find_shadow(Races *races, uint64_t address, bool with_sums, size_t *index) {
    int shift = races->program->cell_shift;
    for (size_t i = 0; i < races->launch->buffer_count; i++) {
        const Buffer *buffer = &races->launch->buffers[i];
        Shadow *shadow = &races->shadows[i];
        if (!buffer->writable || address - buffer->address >= buffer->size)
            continue;
        if (!shadow->cells)
            shadow->cells = g_new0(uint32_t, (buffer->size >> shift) + 1);
        if (with_sums && !shadow->sums)
            shadow->sums = g_new0(Sum, (buffer->size >> shift) + 1);
        *index = (address - buffer->address) >> shift;
        return shadow;
    }
    return NULL;
}

uint32_t *races_cells(Races *races, uint64_t address) {
    size_t index = 0;
    Shadow *shadow = find_shadow(races, address, false, &index);
    return shadow ? &shadow->cells[index] : NULL;
}

/* Adds a term, and says whether every order of the terms so far is known to give one result. Two
 * terms are tried both ways. Of more, they must be equal, or the start a NaN. */
static bool has_one_result(Sum *sum, Addition addition, uint64_t old, uint64_t term) {
    if (sum->count == 0)
        *sum = (Sum){.start = old, .first_term = term};
    sum->count++;
    sum->varied |= term != sum->first_term;
    if (!sum->varied || addition_is_nan(addition, sum->start))
        return true;
    uint64_t as_run = addition_apply(addition, old, term);
    uint64_t swapped =
        addition_apply(addition, addition_apply(addition, sum->start, term), sum->first_term);
    return sum->count == 2 && as_run == swapped;
}

/* Why a use of a cell that other threads have used too depends on order, or NULL. */
static const char *conflict(unsigned uses, bool same_either_way) {
    if (uses == USE_LOAD || (same_either_way && (uses == USE_STORE || uses == USE_ADD)))
        return NULL;
    if (uses == USE_STORE)
        return "threads store different values to one address, and any of them may be last";
    if (uses == USE_ADD)
        return "atomic additions of floats collide, and their sum can depend on their order";
    if (uses == (USE_ADD | USE_OLD_VALUE))
        return "atomic additions collide, and the old values that it uses depend on their order";
    return "a thread uses memory that another writes, so the result can depend on their order";
}

void races_note(Races *races, const Instruction *access, uint64_t address, uint64_t thread,
                uint64_t old, uint64_t value) {
    bool atomic = access->action == DO_ATOMIC;
    bool rounds = atomic && access->addition != ADD_INTEGER;
    size_t first = 0;
    Shadow *shadow = find_shadow(races, address, rounds, &first);
    if (!shadow)
        return;
    unsigned use = access->action == DO_LOAD ? USE_LOAD : USE_STORE;
    bool same_either_way = old == value;
    if (atomic) {
        use = access->result ? USE_ADD | USE_OLD_VALUE : USE_ADD;
        same_either_way =
            !rounds || has_one_result(&shadow->sums[first], access->addition, old, value);
    }
    size_t last = first + ((access->size - 1) >> races->program->cell_shift);
    for (uint32_t *cell = &shadow->cells[first]; cell <= &shadow->cells[last]; cell++) {
        uint32_t owner = races_owner(thread);
        unsigned uses = (*cell & ALL_USES) | use;
        bool alone = *cell == 0 || (*cell & ~(uint32_t)ALL_USES) == owner;
        *cell = (alone ? owner : ~(uint32_t)ALL_USES) | uses;
        const char *reason = alone ? NULL : conflict(uses, same_either_way);
        if (reason && !races->program->race)
            races->program->race = reason;
    }
}
