#include "harness/sweep/sweep.h"

#include "harness/sweep/conclude.h"

#include <omp.h>
#include <stdatomic.h>

typedef struct {
    const Sweep *sweep;
    uint64_t step;
    atomic_uint_fast64_t taken, done;
    atomic_bool failed;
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

/* Gathers a kernel's tallies into the first station's, and finishes its row on any station. */
static json_t *gather(Station *stations, int count, Station *own, size_t kernel, GError **error) {
    Tally *tally = &stations[0].tallies[kernel];
    for (int i = 1; i < count; i++)
        tally_merge(tally, &stations[i].tallies[kernel], own->sweep->plan, own->judge.reference);
    return conclude(own, kernel, tally, error);
}

json_t *sweep_run(const Sweep *sweep, GError **error) {
    int threads = (int)MIN((uint64_t)sweep->threads, sweep->plan->chunks);
    g_autofree Station *stations = g_new0(Station, (size_t)threads);
    Dispenser dispenser = {.sweep = sweep, .step = scattering_step(sweep->plan->chunks)};
    json_t *rows[VARIANT_COUNT] = {NULL};
    int used = 0;
#pragma omp parallel num_threads(threads)
    {
        Station *own = &stations[omp_get_thread_num()];
        g_autoptr(GError) failure = NULL;
        if (!work(own, &dispenser, &failure))
            dispenser.failed = true;
#pragma omp single
        used = omp_get_num_threads();
#pragma omp for schedule(dynamic)
        for (size_t kernel = 0; kernel < sweep->kernel_count; kernel++)
            if (!dispenser.failed &&
                !(rows[kernel] = gather(stations, used, own, kernel, &failure)))
                dispenser.failed = true;
#pragma omp critical
        if (failure && error && !*error)
            g_propagate_error(error, g_steal_pointer(&failure));
        mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    }
    g_autoptr(json_t) all = json_array();
    for (size_t kernel = 0; kernel < sweep->kernel_count; kernel++)
        json_array_append_new(all, rows[kernel]);
    bool clean = !dispenser.failed;
    for (int i = 0; i < used; i++)
        clean &= station_close(&stations[i], error);
    return clean ? g_steal_pointer(&all) : NULL;
}
