#include "harness/sweep/sweep.h"

#include "harness/sweep/conclude.h"
#include "harness/sweep/within.h"

#include <omp.h>
#include <stdatomic.h>

typedef struct {
    const Sweep *sweep;
    Station *stations; /* once the sample is done, the first has all the tallies */
    int count;
    uint64_t step;
    atomic_uint_fast64_t taken, done;
    atomic_bool failed;
    uint32_t *doubts; /* for each piece of within.h, the kernels that are to sweep it */
    json_t *rows[VARIANT_COUNT];
} Dispenser;

/* Chunks go out in a scattered order. That makes progress even, and soon finds an error near the
 * largest, after which few blocks hold a candidate. The step is near the golden section. */
static uint64_t scattering_step(uint64_t chunks) {
    for (uint64_t step = (uint64_t)((double)chunks * 0.618) + 1;; step++) {
        uint64_t a = step;
        for (uint64_t b = chunks; b != 0;) {
            uint64_t rest = a % b;
            a = b;
            b = rest;
        }
        if (a == 1)
            return step;
    }
}

static bool take_chunk(Dispenser *dispenser, uint64_t *chunk) {
    const Plan *plan = dispenser->sweep->plan;
    for (;; dispenser->done++) {
        uint64_t turn = dispenser->taken++;
        *chunk = (uint64_t)((unsigned __int128)turn * dispenser->step % plan->chunks);
        if (turn >= plan->chunks || plan_owns(plan, *chunk / plan->section_chunks))
            return turn < plan->chunks && !dispenser->failed;
    }
}

static void pulse(void *context) {
    Dispenser *dispenser = context;
    dispenser->sweep->progress((double)dispenser->done / (double)dispenser->sweep->plan->chunks);
}

static bool work(Station *station, Dispenser *dispenser, GError **error) {
    if (!station_open(station, dispenser->sweep, error))
        return false;
    station->judge.pulse = dispenser->sweep->progress ? pulse : NULL;
    station->judge.context = dispenser;
    bool pending = false;
    for (int set = 0;; set ^= 1) {
        uint64_t chunk = 0;
        bool taken = take_chunk(dispenser, &chunk);
        if ((taken && !station_submit(station, set, chunk, error)) ||
            (pending && !station_judge(station, set ^ 1, error)))
            return false;
        dispenser->done += pending;
        pending = taken;
        if (!pending)
            return true;
    }
}

/* Takes the next of `count` pieces of work. */
static bool take(Dispenser *dispenser, size_t count, size_t *index) {
    *index = dispenser->taken++;
    return *index < count && !dispenser->failed;
}

static bool gather_and_search(Station *station, Dispenser *dispenser, GError **error) {
    const Sweep *sweep = dispenser->sweep;
    for (size_t kernel; take(dispenser, sweep->kernel_count, &kernel);) {
        Tally *tally = &dispenser->stations[0].tallies[kernel];
        for (int i = 1; i < dispenser->count; i++)
            tally_merge(tally, &dispenser->stations[i].tallies[kernel], sweep->plan,
                        station->judge.reference);
        if (!conclude_searches(station, kernel, tally, error))
            return false;
    }
    return true;
}

static bool sweep_doubts(Station *station, Dispenser *dispenser, GError **error) {
    const Plan *plan = dispenser->sweep->plan;
    for (size_t piece; take(dispenser, within_pieces(plan), &piece);) {
        Stretch stretch = within_piece(plan, piece);
        if (dispenser->doubts[piece] &&
            !station_hold_all(station, stretch.low, stretch.high, dispenser->doubts[piece], error))
            return false;
    }
    return true;
}

static bool write_rows(Station *station, Dispenser *dispenser, GError **error) {
    for (size_t kernel; take(dispenser, dispenser->sweep->kernel_count, &kernel);) {
        dispenser->rows[kernel] =
            conclude_row(station, kernel, &dispenser->stations[0].tallies[kernel], error);
        if (!dispenser->rows[kernel])
            return false;
    }
    return true;
}

/* Runs a task on every station at once, and keeps the first error. */
static bool on_all(Dispenser *dispenser, bool (*task)(Station *, Dispenser *, GError **),
                   GError **error) {
    dispenser->taken = 0;
#pragma omp parallel for num_threads(dispenser->count)
    for (int i = 0; i < dispenser->count; i++) {
        g_autoptr(GError) failure = NULL;
        if (!task(&dispenser->stations[i], dispenser, &failure))
            dispenser->failed = true;
#pragma omp critical
        if (failure && error && !*error)
            g_propagate_error(error, g_steal_pointer(&failure));
        mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    }
    return !dispenser->failed;
}

/* Leaves in `doubts` what has not been swept yet, and says whether there is any. */
static bool find_doubts(Dispenser *dispenser, uint32_t *swept) {
    const Sweep *sweep = dispenser->sweep;
    for (size_t i = 0; i < sweep->kernel_count; i++)
        within_find_doubts(sweep->plan, sweep->op, sweep->policy,
                           &dispenser->stations[0].tallies[i], sweep->kernels[i] == sweep->advised,
                           UINT32_C(1) << i, dispenser->doubts);
    bool any = false;
    for (size_t piece = 0; piece < within_pieces(sweep->plan); piece++) {
        dispenser->doubts[piece] &= ~swept[piece];
        swept[piece] |= dispenser->doubts[piece];
        any |= dispenser->doubts[piece] != 0;
    }
    return any;
}

static bool may_have_doubts(const Sweep *sweep) {
    return within_can_sweep(sweep->plan) && sweep->policy->tolerance_count > 0;
}

static bool settle_doubts(Dispenser *dispenser, GError **error) {
    const Sweep *sweep = dispenser->sweep;
    const Plan *plan = sweep->plan;
    if (!may_have_doubts(sweep))
        return true;
    g_autofree uint32_t *swept = g_new0(uint32_t, 2 * within_pieces(plan));
    dispenser->doubts = swept + within_pieces(plan);
    Station *stations = dispenser->stations;
    while (find_doubts(dispenser, swept)) {
        for (int i = 1; i < dispenser->count; i++) {
            for (size_t kernel = 0; kernel < sweep->kernel_count; kernel++) {
                tally_clear(&stations[i].tallies[kernel]);
                tally_init(&stations[i].tallies[kernel], plan);
            }
        }
        if (!on_all(dispenser, sweep_doubts, error))
            return false;
        for (int i = 1; i < dispenser->count; i++)
            for (size_t kernel = 0; kernel < sweep->kernel_count; kernel++)
                tally_merge_policy(&stations[0].tallies[kernel], &stations[i].tallies[kernel],
                                   plan);
    }
    return true;
}

json_t *sweep_run(const Sweep *sweep, GError **error) {
    const Plan *plan = sweep->plan;
    int threads = (int)MIN((uint64_t)sweep->threads,
                           may_have_doubts(sweep) ? within_pieces(plan) : plan->chunks);
    g_autofree Station *stations = g_new0(Station, (size_t)threads);
    Dispenser dispenser = {.sweep = sweep,
                           .stations = stations,
                           .count = threads,
                           .step = scattering_step(plan->chunks)};
    bool clean = on_all(&dispenser, work, error) && on_all(&dispenser, gather_and_search, error) &&
                 settle_doubts(&dispenser, error) && on_all(&dispenser, write_rows, error);
    g_autoptr(json_t) all = json_array();
    for (size_t kernel = 0; kernel < sweep->kernel_count; kernel++)
        json_array_append_new(all, dispenser.rows[kernel]);
    for (int i = 0; i < threads; i++)
        clean &= station_close(&stations[i], error);
    return clean ? g_steal_pointer(&all) : NULL;
}
