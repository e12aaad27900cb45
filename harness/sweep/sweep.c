#include "harness/sweep/sweep.h"

#include "harness/inputs/landmarks.h"
#include "harness/judge/row.h"
#include "harness/judge/within.h"
#include "harness/sweep/conclude.h"

#include <stdatomic.h>

/* Hands out the work of each stage to the threads. */
typedef struct {
    const Sweep *sweep;
    Critical critical;
    SweepThread *threads; /* once the sample is done, the first has all the tallies */
    int count;
    uint64_t step;
    atomic_uint_fast64_t taken, done;
    atomic_bool failed;
    uint32_t *doubts; /* for each piece of within.h, the kernels that are to sweep it */
    Row *rows;
} Scheduler;

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

/* Chunks go out in a scattered order. That makes progress even, and soon finds an error near the
 * largest, after which few blocks hold a candidate. The step is near the golden section. */
static uint64_t scattering_step(uint64_t chunks) {
    uint64_t step = (uint64_t)((double)chunks * 0.618) + 1;
    while (greatest_common_divisor(step, chunks) != 1)
        step++;
    return step;
}

static bool take_chunk(Scheduler *scheduler, uint64_t *chunk) {
    const Plan *plan = scheduler->sweep->plan;
    for (;; scheduler->done++) {
        uint64_t turn = scheduler->taken++;
        *chunk = (uint64_t)((unsigned __int128)turn * scheduler->step % plan->chunks);
        if (turn >= plan->chunks || plan_owns(plan, *chunk / plan->section_chunks))
            return turn < plan->chunks && !scheduler->failed;
    }
}

static void pulse(void *context) {
    Scheduler *scheduler = context;
    scheduler->sweep->progress((double)scheduler->done / (double)scheduler->sweep->plan->chunks);
}

static bool work(SweepThread *thread, Scheduler *scheduler, GError **error) {
    if (!thread_open(thread, scheduler->sweep, &scheduler->critical, error))
        return false;
    thread->judge.pulse = scheduler->sweep->progress ? pulse : NULL;
    thread->judge.context = scheduler;
    bool pending = false;
    for (int set = 0;; set ^= 1) {
        uint64_t chunk = 0;
        bool taken = take_chunk(scheduler, &chunk);
        if ((taken && !thread_submit(thread, set, chunk, error)) ||
            (pending && !thread_judge(thread, set ^ 1, error)))
            return false;
        scheduler->done += pending;
        pending = taken;
        if (!pending)
            return true;
    }
}

/* Takes the next of `count` pieces of work. */
static bool take(Scheduler *scheduler, size_t count, size_t *index) {
    *index = scheduler->taken++;
    return *index < count && !scheduler->failed;
}

static bool gather_and_search(SweepThread *thread, Scheduler *scheduler, GError **error) {
    const Sweep *sweep = scheduler->sweep;
    for (size_t kernel; take(scheduler, sweep->kernel_count, &kernel);) {
        Tally *tally = scheduler->threads[0].kernels[kernel].tally;
        for (int i = 1; i < scheduler->count; i++)
            tally_merge(tally, scheduler->threads[i].kernels[kernel].tally, sweep->plan,
                        thread->judge.reference);
        if (!conclude_searches(thread, kernel, tally, error))
            return false;
    }
    return true;
}

static bool sweep_doubts(SweepThread *thread, Scheduler *scheduler, GError **error) {
    const Plan *plan = scheduler->sweep->plan;
    for (size_t piece; take(scheduler, within_pieces(plan), &piece);) {
        Stretch stretch = within_piece(plan, piece);
        if (scheduler->doubts[piece] &&
            !thread_check_all(thread, stretch.low, stretch.high, scheduler->doubts[piece], error))
            return false;
    }
    return true;
}

static bool write_rows(SweepThread *thread, Scheduler *scheduler, GError **error) {
    for (size_t kernel; take(scheduler, scheduler->sweep->kernel_count, &kernel);)
        if (!conclude_row(thread, kernel, scheduler->threads[0].kernels[kernel].tally,
                          &scheduler->rows[kernel], error))
            return false;
    return true;
}

/* Runs a task on every thread at once, and keeps the first error. */
static bool on_all(Scheduler *scheduler, bool (*task)(SweepThread *, Scheduler *, GError **),
                   GError **error) {
    scheduler->taken = 0;
#pragma omp parallel for num_threads(scheduler->count)
    for (int i = 0; i < scheduler->count; i++) {
        g_autoptr(GError) failure = NULL;
        if (!task(&scheduler->threads[i], scheduler, &failure))
            scheduler->failed = true;
#pragma omp critical
        if (failure && error && !*error)
            g_propagate_error(error, g_steal_pointer(&failure));
        mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    }
    return !scheduler->failed;
}

/* Leaves in `doubts` what has not been swept yet, and says whether there is any. */
static bool find_doubts(Scheduler *scheduler, uint32_t *swept) {
    const Sweep *sweep = scheduler->sweep;
    for (size_t i = 0; i < sweep->kernel_count; i++)
        within_find_doubts(
            sweep->plan, sweep->problem, sweep->policy, scheduler->threads[0].kernels[i].tally,
            sweep->kernels[i] == sweep->advised, UINT32_C(1) << i, scheduler->doubts);
    bool any = false;
    for (size_t piece = 0; piece < within_pieces(sweep->plan); piece++) {
        scheduler->doubts[piece] &= ~swept[piece];
        swept[piece] |= scheduler->doubts[piece];
        any |= scheduler->doubts[piece] != 0;
    }
    return any;
}

static bool may_have_doubts(const Sweep *sweep) {
    return within_can_sweep(sweep->plan) && sweep->policy->tolerance_count > 0;
}

static bool settle_doubts(Scheduler *scheduler, GError **error) {
    const Sweep *sweep = scheduler->sweep;
    const Plan *plan = sweep->plan;
    if (!may_have_doubts(sweep))
        return true;
    g_autofree uint32_t *swept = g_new0(uint32_t, 2 * within_pieces(plan));
    scheduler->doubts = swept + within_pieces(plan);
    SweepThread *threads = scheduler->threads;
    while (find_doubts(scheduler, swept)) {
        for (int i = 1; i < scheduler->count; i++) {
            for (size_t kernel = 0; kernel < sweep->kernel_count; kernel++) {
                tally_free(threads[i].kernels[kernel].tally);
                threads[i].kernels[kernel].tally = tally_new();
            }
        }
        if (!on_all(scheduler, sweep_doubts, error))
            return false;
        for (int i = 1; i < scheduler->count; i++)
            for (size_t kernel = 0; kernel < sweep->kernel_count; kernel++)
                tally_merge_policy(threads[0].kernels[kernel].tally,
                                   threads[i].kernels[kernel].tally, plan);
    }
    return true;
}

static bool run_on_threads(const Sweep *sweep, Row *rows, GError **error) {
    const Plan *plan = sweep->plan;
    uint64_t tasks = may_have_doubts(sweep) ? within_pieces(plan) : plan->chunks;
    int count = (int)MIN((uint64_t)sweep->threads, tasks);
    g_autofree SweepThread *threads = g_new0(SweepThread, (size_t)count);
    Scheduler scheduler = {.sweep = sweep,
                           .threads = threads,
                           .count = count,
                           .step = scattering_step(plan->chunks),
                           .rows = rows};
    critical_init(&scheduler.critical, sweep->problem, plan);
    bool clean = on_all(&scheduler, work, error) && on_all(&scheduler, gather_and_search, error) &&
                 settle_doubts(&scheduler, error) && on_all(&scheduler, write_rows, error);
    for (int i = 0; i < count; i++)
        clean &= thread_close(&threads[i], error);
    critical_clear(&scheduler.critical);
    return clean;
}

/* In the format of shards, one has all of a row of integers, and the others have it empty. */
static bool run_in_one_shard(const Sweep *sweep, Row *rows, GError **error) {
    if (plan_owns(sweep->plan, 0)) {
        Plan plan = *sweep->plan;
        plan.shards = 1;
        plan.is_shard = false;
        Sweep all = *sweep;
        all.plan = &plan;
        return run_on_threads(&all, rows, error);
    }
    g_autoptr(Tally) empty = tally_new();
    for (size_t i = 0; i < sweep->kernel_count; i++)
        rows[i].accuracy =
            row_accuracy(sweep->plan, problem_output_format(sweep->problem), empty, &(Bound){0});
    return true;
}

bool sweep_run(const Sweep *sweep, Row *rows, GError **error) {
    if (plan_is_sample(sweep->plan))
        landmarks_add(sweep->plan, sweep->problem);
    if (sweep->plan->is_shard && !sweep_is_of_floats(sweep))
        return run_in_one_shard(sweep, rows, error);
    return run_on_threads(sweep, rows, error);
}
