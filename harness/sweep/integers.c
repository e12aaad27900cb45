#include "harness/sweep/integers.h"

#include "harness/sweep/row.h"
#include "reference/whole.h"

typedef struct {
    uint64_t wrong, digest;
    uint64_t distance; /* the largest, and where it is */
    Input input;
    uint64_t got, want;
} Score;

/* A chunk's inputs, and the ordinals of its arguments and of the results that are due. */
typedef struct {
    Batch batch;
    uint64_t *x, *y, *want;
} Chunk;

static void score(Score *score, json_t *points, const Plan *plan, const Chunk *chunk,
                  const void *outputs) {
    const Format *format = plan->format;
    for (size_t i = 0; i < chunk->batch.count; i++) {
        Input input = {{chunk->x[i], chunk->y[i]}};
        uint64_t got = format_bits_to_ordinal(format, format_bits_at(format, outputs, i));
        uint64_t distance = MAX(got, chunk->want[i]) - MIN(got, chunk->want[i]);
        score->digest +=
            bits_scramble(bits_scramble(~input.at[0] ^ bits_scramble(input.at[1])) ^ got);
        if (plan->coverage == COVER_LISTED)
            json_array_append_new(points, row_case(plan, input, got, chunk->want[i]));
        if (distance == 0)
            continue;
        score->wrong++;
        if (distance > score->distance ||
            (distance == score->distance &&
             plan_pattern(plan, input) < plan_pattern(plan, score->input)))
            *score = (Score){score->wrong, score->digest, distance, input, got, chunk->want[i]};
    }
}

static json_t *row_of(const Plan *plan, const Score *score, json_t *points, uint64_t inputs) {
    json_t *worst =
        score->wrong ? row_case(plan, score->input, score->got, score->want) : json_null();
    double error = (double)score->distance;
    // clang-format off
    return json_pack("{sI sb sb si sf sf sI sf sn sI so sO sO s[] s[] so sO s[] s[]}",
        "inputs", (json_int_t)inputs, "exhaustive", plan->coverage == COVER_ALL && inputs > 0,
        "listed", plan->coverage == COVER_LISTED, "undecided", 0,
        "max_ulp", error, "max_ulp_normal", error, "max_steps", (json_int_t)MIN(score->distance, INT64_MAX),
        "max_abs", error, "mean_ulp", "misrounded", (json_int_t)score->wrong,
        "worst", worst, "worst_normal", worst, "worst_abs", worst, "faults", "bounds",
        "digest", json_sprintf("%016" G_GINT64_MODIFIER "x", score->digest),
        "points", points, "histogram", "regions");
    // clang-format on
}

/* An integer may be off by max_ulp or by atol. */
static json_t *tolerance_of(const Tolerance *tolerance, const json_t *row) {
    bool beyond = json_number(row, "max_ulp") > tolerance->ulps + tolerance->atol;
    return json_pack("[{ss s{sf} so}]", "tolerance", tolerance->text, "overall", "share",
                     beyond ? 2.0 : 0.0, "beyond",
                     beyond ? json_pack("{sO}", "example", json_object_get(row, "worst"))
                            : json_null());
}

static void load_chunk(Chunk *chunk, const Sweep *sweep, uint64_t index) {
    plan_fill(sweep->plan, index, &chunk->batch);
    for (size_t i = 0; i < chunk->batch.count; i++) {
        Input input = batch_input(sweep->plan, &chunk->batch, i);
        chunk->x[i] = input.at[0];
        chunk->y[i] = input.at[1];
    }
    whole_evaluate(sweep->op->formula, sweep->op->format, chunk->x, chunk->y, chunk->want,
                   chunk->batch.count);
}

json_t *integers_sweep(const Sweep *sweep, GError **error) {
    const Plan *plan = sweep->plan;
    size_t capacity = plan_capacity(plan);
    g_autofree uint64_t *ordinals = g_new(uint64_t, 3 * capacity);
    Chunk chunk = {.x = ordinals, .y = ordinals + capacity, .want = ordinals + 2 * capacity};
    batch_init(&chunk.batch, plan, capacity);
    Queue queues[VARIANT_COUNT] = {0};
    Score scores[VARIANT_COUNT] = {0};
    g_autoptr(json_t) points = json_array();
    bool going = true;
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        json_array_append_new(points, json_array());
        going = going && queue_open(&queues[i], sweep->kernels[i], capacity, error);
    }
    uint64_t inputs = 0;
    for (uint64_t index = 0; going && plan_owns(plan, 0) && index < plan->chunks; index++) {
        load_chunk(&chunk, sweep, index);
        inputs += chunk.batch.count;
        for (size_t i = 0; going && i < sweep->kernel_count; i++) {
            going = queue_submit(&queues[i], (Operands){chunk.batch.raw[0], chunk.batch.raw[1]},
                                 chunk.batch.count, error) &&
                    queue_collect(&queues[i], error);
            if (going)
                score(&scores[i], json_array_get(points, i), plan, &chunk, queues[i].outputs);
        }
        if (sweep->progress)
            sweep->progress((double)index / (double)plan->chunks);
    }
    g_autoptr(json_t) rows = json_array();
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        going &= queue_close(&queues[i], error);
        json_t *row = row_of(plan, &scores[i], json_array_get(points, i), inputs);
        if (sweep->policy->tolerance_count > 0 &&
            sweep->policy->tolerances[0].kind != TOLERANCE_DOCUMENTED)
            json_object_set_new(row, "tolerances",
                                tolerance_of(&sweep->policy->tolerances[0], row));
        json_array_append_new(rows, row);
    }
    batch_clear(&chunk.batch);
    return going ? g_steal_pointer(&rows) : NULL;
}
