#include "harness/judge/envelope.h"

#include "harness/judge/compare.h"

/* A cell needs some inputs for its level to be steady. The sums for two arguments seldom repeat
 * from cell to cell, so they get fewer: four to a binade over all of f32 or f64. */
static size_t envelope_cells(const Plan *plan, Track track) {
    enum { LEAST_INPUTS = 16 };
    if (track == TRACK_PLANE)
        return (size_t)PLANE_SIDE * PLANE_SIDE;
    uint64_t for_pairs = plan->format->size == sizeof(double) ? 16384 : 2048;
    uint64_t most = plan->arity == 1 ? ENVELOPE_CELLS : for_pairs;
    return plan->coverage == COVER_LISTED ? most
                                          : CLAMP(plan->cells / LEAST_INPUTS, MAX_REGIONS, most);
}

static int shift_of(const Plan *plan) {
    return shift_to_fit(plan->lowest, plan->highest, envelope_cells(plan, TRACK_ULP));
}

static int plane_shift_of(const Plan *plan) {
    enum { LEAST_INPUTS = 256, LEAST_SIDE = 8 };
    uint64_t side = PLANE_SIDE;
    while (side > LEAST_SIDE && side * side * LEAST_INPUTS > plan->cells)
        side /= 2;
    return shift_to_fit(plan->lowest, plan->highest, side);
}

/* Critical inputs come and go with the code's constants, so one that is only somewhat worse than
 * the sample around it must not count as a change. There are far more of them for two arguments. */
static double weight_of(const Plan *plan, const BlockErrors *errors) {
    if (!errors->critical)
        return 1;
    return plan->arity == 1 ? 0x1p-2 : 0x1p-8;
}

/* The least L with value <= 2^L. */
static int level_of(double value) {
    return (int)((double_bits(value) - 1) >> 52) - 1022;
}

/* A result with no right digit is as wrong as any other, and a fault is one level above that. */
static double largest_error(const BlockErrors *errors) {
    return power_of_two(errors->output->precision);
}

static void raise_to(EnvelopeTally *envelope, Track track, size_t cell, double value) {
    uint64_t *cells = envelope_tally_track(envelope, track);
    cells[cell] = MAX(cells[cell], double_bits(value));
}

static bool has_fault(const BlockErrors *errors, size_t first, size_t count) {
    if (!errors->kinds)
        return false;
    for (size_t lane = first; lane < first + count; lane++)
        if (errors->kinds[lane] != FAULT_NONE)
            return true;
    return false;
}

static void add_singles(EnvelopeTally *envelope, const Plan *plan, const BlockErrors *errors) {
    int shift = shift_of(plan);
    for (size_t first = 0, count = 0; first < errors->count; first += count) {
        uint64_t x = batch_ordinal(plan, errors->batch, 0, errors->start + first);
        count =
            MIN(errors->count - first, batch_count_until(plan, errors->batch, errors->start + first,
                                                         x | ((UINT64_C(1) << shift) - 1)));
        Peaks peaks = ISA_PICK(compare_loops)
                          ->find_peaks(errors->errors + first, errors->ulps + first, count);
        double error = lesser(peaks.ulps * weight_of(plan, errors), largest_error(errors));
        if (!errors->critical && has_fault(errors, first, count))
            error = 2 * largest_error(errors);
        size_t cell = (x >> shift) - (plan->lowest >> shift);
        if (error > 2)
            raise_to(envelope, TRACK_ULP, cell, error);
        if (peaks.absolute > 0)
            raise_to(envelope, TRACK_ABSOLUTE, cell, peaks.absolute * weight_of(plan, errors));
    }
}

/* Faults gather on lines that a sample all but misses, such as y = 0, y = 1 and x = y. Any new
 * constant crosses those, so only a fault at a critical input away from them is news. */
static bool is_ordinary(double x, double y) {
    const double sizes[] = {fabs(x), fabs(y)};
    bool ordinary = fabs(sizes[0] - sizes[1]) > sizes[0] / 64;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        ordinary &= sizes[i] > 0x1p-20 && sizes[i] < 0x1p20 && fabs(sizes[i] - 1) > 0x1p-6;
    return ordinary;
}

static void add_pairs(EnvelopeTally *envelope, const Plan *plan, const BlockErrors *errors) {
    int shift = shift_of(plan);
    int plane_shift = plane_shift_of(plan);
    double largest = largest_error(errors);
    double weight = weight_of(plan, errors);
    uint64_t *plane = envelope_tally_track(envelope, TRACK_PLANE);
    uint64_t *sums[] = {envelope_tally_track(envelope, TRACK_SUM_X),
                        envelope_tally_track(envelope, TRACK_SUM_Y)};
    for (size_t lane = 0; lane < errors->count; lane++) {
        bool faulty = errors->kinds && errors->kinds[lane] != FAULT_NONE;
        double error = faulty ? 2 * largest : lesser(errors->errors[lane], largest);
        if (error * weight <= 2 ||
            (errors->critical && !is_ordinary(errors->x[lane], errors->y[lane])))
            continue;
        size_t cell = 0;
        for (int argument = 0; argument < MAX_ARITY; argument++) {
            uint64_t ordinal = batch_ordinal(plan, errors->batch, argument, errors->start + lane);
            cell = cell * PLANE_SIDE + (ordinal >> plane_shift) - (plan->lowest >> plane_shift);
            if (!errors->critical)
                sums[argument][(ordinal >> shift) - (plan->lowest >> shift)] +=
                    (uint64_t)level_of(error);
        }
        plane[cell] = MAX(plane[cell], double_bits(error * weight));
    }
}

void envelope_add(EnvelopeTally *envelope, const Plan *plan, const BlockErrors *errors) {
    (plan->arity == 1 ? add_singles : add_pairs)(envelope, plan, errors);
}

void envelope_merge(EnvelopeTally *envelope, const EnvelopeTally *other, const Plan *plan) {
    for (Track track = 0; track < TRACKS; track++) {
        size_t count = envelope_cells(plan, track);
        const uint64_t *others = other->tracks[track];
        if (!others)
            continue;
        uint64_t *cells = envelope_tally_track(envelope, track);
        for (size_t i = 0; i < count; i++)
            cells[i] = track < TRACK_SUM_X ? MAX(cells[i], others[i]) : cells[i] + others[i];
    }
}

/* A sum has four levels to each doubling, which its top three bits give. */
static int16_t level_in(Track track, uint64_t cell) {
    if (cell == 0)
        return NO_LEVEL;
    if (track < TRACK_SUM_X)
        return (int16_t)level_of(bits_double(cell));
    return (int16_t)((double_bits((double)cell) - double_bits(1)) >> 50);
}

Envelope *envelope_conclude(const EnvelopeTally *envelope, const Plan *plan) {
    Envelope *concluded = g_new(Envelope, 1);
    *concluded = (Envelope){.from = plan->lowest, .to = plan->highest, .shift = shift_of(plan)};
    if (plan->arity == 2)
        concluded->plane_shift = (MaybeCount){(uint64_t)plane_shift_of(plan), true};
    g_autofree int16_t *levels = g_new(int16_t, ENVELOPE_CELLS);
    for (Track track = 0; track < TRACKS; track++) {
        if (!envelope->tracks[track])
            continue;
        for (size_t i = 0; i < ENVELOPE_CELLS; i++)
            levels[i] = level_in(track, envelope->tracks[track][i]);
        concluded->tracks[track] = levels_pack(levels);
    }
    return concluded;
}
