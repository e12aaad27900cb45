#include "harness/sweep/sweep.h"

#include "harness/sweep/edges.h"
#include "harness/sweep/row.h"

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
    uint64_t chunks = dispenser->sweep->plan->chunks;
    uint64_t turn = dispenser->taken++;
    *chunk = (uint64_t)((unsigned __int128)turn * dispenser->step % chunks);
    return turn < chunks && !dispenser->failed;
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

static json_t *conclude(Station *stations, int count, GError **error) {
    Station *first = &stations[0];
    g_autoptr(json_t) rows = json_array();
    for (size_t kernel = 0; kernel < first->sweep->kernel_count; kernel++) {
        for (int i = 1; i < count; i++)
            tally_merge(&first->tallies[kernel], &stations[i].tallies[kernel],
                        first->judge.reference);
        json_t *row =
            edges_sharpen(first, kernel, error) ? row_accuracy(first, kernel, error) : NULL;
        if (!row)
            return NULL;
        json_array_append_new(rows, row);
    }
    return g_steal_pointer(&rows);
}

json_t *sweep_run(const Sweep *sweep, GError **error) {
    int threads = (int)MIN((uint64_t)sweep->threads, sweep->plan->chunks);
    g_autofree Station *stations = g_new0(Station, (size_t)threads);
    Dispenser dispenser = {.sweep = sweep, .step = scattering_step(sweep->plan->chunks)};
    int used = 0;
#pragma omp parallel num_threads(threads)
    {
#pragma omp single nowait
        used = omp_get_num_threads();
        g_autoptr(GError) failure = NULL;
        if (!work(&stations[omp_get_thread_num()], &dispenser, &failure) &&
            !atomic_exchange(&dispenser.failed, true))
            g_propagate_error(error, g_steal_pointer(&failure));
        mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    }
    g_autoptr(json_t) rows = dispenser.failed ? NULL : conclude(stations, used, error);
    bool clean = true;
    for (int i = 0; i < used; i++)
        clean &= station_close(&stations[i], error);
    return clean ? g_steal_pointer(&rows) : NULL;
}
