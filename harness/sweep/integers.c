#include "harness/sweep/integers.h"

#include "harness/sweep/row.h"
#include "harness/sweep/tail.h"
#include "reference/whole.h"
#include "reports/results.h"

/* The result that is furthest from what is due. All are ordinals. */
typedef struct {
    uint64_t distance;
    Input input;
    uint64_t got, want;
} Miss;

typedef struct {
    uint64_t wrong, digest;
    Tail tail;
    Miss worst, beyond[STATED_TOLERANCES];
    WaiverUse waivers[MAX_WAIVERS];
    json_t *points;
    Queue queue;
} Score;

/* Some inputs, and the ordinals of their arguments and of the results that are due. */
typedef struct {
    const Sweep *sweep;
    Batch batch;
    uint64_t *x, *y, *want;
} Chunk;

static uint64_t hash_of(Input input, uint64_t result) {
    return bits_scramble(bits_scramble(~input.at[0] ^ bits_scramble(input.at[1])) ^ result);
}

static void offer(Miss *worst, Miss rival, const Plan *plan) {
    if (rival.distance > worst->distance ||
        (rival.distance == worst->distance &&
         plan_pattern(plan, rival.input) < plan_pattern(plan, worst->input)))
        *worst = rival;
}

/* An error of 1 is one ULP. No bound is documented for integers. */
static bool is_beyond(const Tolerance *tolerance, const Format *format, Miss miss) {
    uint64_t zero = format_bits_to_ordinal(format, 0);
    long double size = MAX(miss.want, zero) - MIN(miss.want, zero);
    long double limit = (long double)(tolerance->ulps + tolerance->atol);
    return tolerance->kind != TOLERANCE_DOCUMENTED &&
           miss.distance > limit + (long double)tolerance->rtol * size;
}

/* Integers have no faults, so a waiver that names one covers nothing. */
static bool is_waived(Score *score, const Sweep *sweep, Miss miss, bool beyond) {
    bool waived = false;
    for (size_t i = 0; sweep->op->method > METHOD_FIRST && i < sweep->policy->waiver_count; i++) {
        if (!waiver_covers(&sweep->policy->waivers[i], score->queue.kernel->variant,
                           miss.input.at[0], FAULT_NONE))
            continue;
        waiver_use_merge(&score->waivers[i], (WaiverUse){beyond, (double)miss.distance});
        waived = true;
    }
    return waived;
}

/* Gives how far the result is off, or 0 if that is waived. */
static uint64_t judge(Score *score, const Chunk *chunk, size_t index, uint64_t got) {
    const Sweep *sweep = chunk->sweep;
    uint64_t want = chunk->want[index];
    Miss miss = {MAX(got, want) - MIN(got, want), {{chunk->x[index], chunk->y[index]}}, got, want};
    if (miss.distance == 0)
        return 0;
    bool beyond[STATED_TOLERANCES] = {false};
    for (size_t i = 0; i < sweep->policy->tolerance_count; i++)
        beyond[i] = is_beyond(&sweep->policy->tolerances[i], sweep->plan->format, miss);
    if (is_waived(score, sweep, miss, beyond[0] || beyond[1]))
        return 0;
    offer(&score->worst, miss, sweep->plan);
    for (size_t i = 0; i < STATED_TOLERANCES; i++)
        if (beyond[i])
            offer(&score->beyond[i], miss, sweep->plan);
    return miss.distance;
}

static void find_wants(Chunk *chunk) {
    const Sweep *sweep = chunk->sweep;
    for (size_t i = 0; i < chunk->batch.count; i++) {
        Input input = batch_input(sweep->plan, &chunk->batch, i);
        chunk->x[i] = input.at[0];
        chunk->y[i] = input.at[1];
    }
    whole_evaluate(sweep->op->formula, sweep->op->format, chunk->x, chunk->y, chunk->want,
                   chunk->batch.count);
}

static void set_inputs(Chunk *chunk, const Input *inputs, size_t count) {
    batch_set(&chunk->batch, chunk->sweep->plan, inputs, count);
    find_wants(chunk);
}

static uint64_t digest_wants(const Chunk *chunk) {
    uint64_t digest = 0;
    for (size_t i = 0; i < chunk->batch.count; i++)
        digest += hash_of((Input){{chunk->x[i], chunk->y[i]}}, chunk->want[i]);
    return digest;
}

static bool evaluate(Score *score, const Chunk *chunk, size_t copies, GError **error) {
    score->queue.copies = copies;
    return queue_submit(&score->queue, (Operands){chunk->batch.raw[0], chunk->batch.raw[1]},
                        chunk->batch.count, error) &&
           queue_collect(&score->queue, error);
}

static uint64_t result_at(const Score *score, size_t index) {
    const Format *format = score->queue.kernel->op->format;
    return format_bits_to_ordinal(format, format_bits_at(format, score->queue.outputs, index));
}

static bool count_chunk(Score *score, const Chunk *chunk, GError **error) {
    const Plan *plan = chunk->sweep->plan;
    if (!evaluate(score, chunk, 0, error))
        return false;
    for (size_t i = 0; i < chunk->batch.count; i++) {
        Input input = {{chunk->x[i], chunk->y[i]}};
        uint64_t got = result_at(score, i);
        score->digest += hash_of(input, got);
        score->wrong += judge(score, chunk, i, got) > 0;
        if (plan->coverage == COVER_LISTED)
            json_array_append_new(score->points, row_case(plan, input, got, chunk->want[i]));
    }
    return true;
}

static bool search_critical(Score *score, Chunk *chunk, GError **error) {
    const Sweep *sweep = chunk->sweep;
    g_autoptr(GArray) inputs =
        critical_inputs(sweep->critical, sweep->plan, score->queue.kernel->constants);
    for (size_t first = 0; first < inputs->len; first += PROBE_SIZE) {
        set_inputs(chunk, &g_array_index(inputs, Input, first),
                   MIN(inputs->len - first, PROBE_SIZE));
        if (!evaluate(score, chunk, 0, error))
            return false;
        for (size_t i = 0; i < chunk->batch.count; i++)
            judge(score, chunk, i, result_at(score, i));
    }
    return true;
}

/* As tail.h describes. `point` may be null. */
static bool try_tail(Score *score, Chunk *chunk, Input input, json_t *point, GError **error) {
    set_inputs(chunk, &input, 1);
    if (!evaluate(score, chunk, 0, error))
        return false;
    uint64_t body = result_at(score, 0);
    uint64_t in_body = judge(score, chunk, 0, body);
    Miss worst = {.got = body};
    for (size_t i = 0; i < TAIL_COUNTS; i++) {
        size_t copies = score->queue.kernel->tail_counts[i];
        if (!(tail_counts_for(chunk->sweep->plan, input) >> i & 1))
            continue;
        if (!evaluate(score, chunk, copies, error))
            return false;
        for (size_t index = 0; index < copies; index++) {
            uint64_t got = result_at(score, index);
            if (got != body && judge(score, chunk, 0, got) >= worst.distance)
                worst = (Miss){judge(score, chunk, 0, got), input, got, chunk->want[0]};
        }
    }
    score->tail.inputs++;
    if (worst.got == body)
        return true;
    score->tail.differing++;
    score->tail.worse += worst.distance > in_body;
    score->tail.digest += hash_of(input, ~worst.got);
    json_object_set_new(point, "tail", row_case(chunk->sweep->plan, input, worst.got, worst.want));
    return true;
}

static bool search_tail(Score *score, Chunk *chunk, GError **error) {
    const Sweep *sweep = chunk->sweep;
    if (!tail_is_tried(score->queue.kernel))
        return true;
    g_autoptr(GArray) inputs = tail_inputs(sweep->op, sweep->plan);
    for (guint i = 0; i < inputs->len; i++) {
        if (!try_tail(score, chunk, g_array_index(inputs, Input, i),
                      json_array_get(score->points, i), error))
            return false;
        if (sweep->progress)
            sweep->progress(1);
    }
    return true;
}

static json_t *miss_json(const Plan *plan, Miss miss) {
    return miss.distance > 0 ? row_case(plan, miss.input, miss.got, miss.want) : json_null();
}

static json_t *tolerances_json(const Sweep *sweep, const Score *score) {
    json_t *tolerances = json_array();
    for (size_t i = 0; i < sweep->policy->tolerance_count; i++) {
        const Tolerance *tolerance = &sweep->policy->tolerances[i];
        bool beyond = score->beyond[i].distance > 0;
        if (tolerance->kind != TOLERANCE_DOCUMENTED)
            json_array_append_new(
                tolerances, json_pack("{ss s{sf} so?}", "tolerance", tolerance->text, "overall",
                                      "share", beyond ? 2.0 : 0.0, "beyond",
                                      beyond ? json_pack("{so}", "example",
                                                         miss_json(sweep->plan, score->beyond[i]))
                                             : NULL));
    }
    return tolerances;
}

static json_t *row_of(const Sweep *sweep, const Score *score, uint64_t inputs, uint64_t wants) {
    const Plan *plan = sweep->plan;
    json_t *worst = miss_json(plan, score->worst);
    double error = (double)score->worst.distance;
    // clang-format off
    json_t *row = json_pack("{sI sb sb si sf sf sI sf sn sI so sO sO s[] s[] so so so* sO s[] s[]}",
        "inputs", (json_int_t)inputs, "exhaustive", row_is_exhaustive(plan, &score->tail) && inputs > 0,
        "listed", plan->coverage == COVER_LISTED, "undecided", 0,
        "max_ulp", error, "max_ulp_normal", error, "max_steps", (json_int_t)MIN(score->worst.distance, INT64_MAX),
        "max_abs", error, "mean_ulp", "misrounded", (json_int_t)score->wrong,
        "worst", worst, "worst_normal", worst, "worst_abs", worst, "faults", "bounds",
        "digest", row_digest(score->digest + score->tail.digest), "want_digest", row_digest(wants),
        "tail", row_tail(&score->tail), "points", score->points, "histogram", "regions");
    // clang-format on
    if (sweep->policy->purpose != PURPOSE_RUN)
        json_object_update_new(
            row,
            json_pack("{sb so so}", "exempts", policy_exempts(sweep->policy), "tolerances",
                      tolerances_json(sweep, score), "waivers",
                      row_waivers(sweep->policy, score->queue.kernel->variant, score->waivers)));
    return row;
}

static bool run(Chunk *chunk, Score *scores, uint64_t *inputs, uint64_t *wants, GError **error) {
    const Sweep *sweep = chunk->sweep;
    const Plan *plan = sweep->plan;
    for (uint64_t index = 0; index < plan->chunks; index++) {
        plan_fill(plan, index, &chunk->batch);
        find_wants(chunk);
        *inputs += chunk->batch.count;
        *wants += digest_wants(chunk);
        for (size_t i = 0; i < sweep->kernel_count; i++)
            if (!count_chunk(&scores[i], chunk, error))
                return false;
        if (sweep->progress)
            sweep->progress((double)index / (double)plan->chunks);
    }
    for (guint i = 0; i < plan->hints->len; i++) {
        set_inputs(chunk, &g_array_index(plan->hints, Input, i), 1);
        *wants -= digest_wants(chunk);
    }
    for (size_t i = 0; i < sweep->kernel_count; i++)
        if (!search_critical(&scores[i], chunk, error) || !search_tail(&scores[i], chunk, error))
            return false;
    return true;
}

json_t *integers_sweep(const Sweep *sweep, GError **error) {
    const Plan *plan = sweep->plan;
    size_t capacity = MAX(plan_capacity(plan), PROBE_SIZE);
    g_autofree uint64_t *ordinals = g_new(uint64_t, 3 * capacity);
    Chunk chunk = {
        .sweep = sweep, .x = ordinals, .y = ordinals + capacity, .want = ordinals + 2 * capacity};
    batch_init(&chunk.batch, plan, capacity);
    g_autofree Score *scores = g_new0(Score, sweep->kernel_count);
    bool going = true;
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        scores[i].points = json_array();
        going = going && queue_open(&scores[i].queue, sweep->kernels[i], capacity, error);
    }
    uint64_t inputs = 0;
    uint64_t wants = 0;
    going = going && (!plan_owns(plan, 0) || run(&chunk, scores, &inputs, &wants, error));
    g_autoptr(json_t) rows = json_array();
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        if (going)
            json_array_append_new(rows, row_of(sweep, &scores[i], inputs, wants));
        going &= queue_close(&scores[i].queue, error);
        json_decref(scores[i].points);
    }
    batch_clear(&chunk.batch);
    return going ? g_steal_pointer(&rows) : NULL;
}
