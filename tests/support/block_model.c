/* The models of shared.cuh and language.cuh. */
#include "tests/support/block_model.h"

#include "base/bits.h"

static uint32_t sum_of(const uint32_t *words, uint32_t count) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += words[i];
    return sum;
}

static void put_place(ModelThread *t, uint32_t place, const uint32_t extent[3]) {
    uint32_t rows = place / extent[0];
    uint32_t height = MAX(extent[1], 1);
    model_put(t, place % extent[0] | rows % height << 11 | rows / height << 22);
}

static void put_extent(ModelThread *t, const uint32_t extent[3]) {
    model_put(t, extent[0] | MAX(extent[1], 1) << 11 | MAX(extent[2], 1) << 22);
}

static void geometry(ModelThread *t) {
    put_place(t, t->rank, t->kernel->block);
    put_place(t, t->index / t->size, t->kernel->grid);
    put_extent(t, t->kernel->block);
    put_extent(t, t->kernel->grid);
    model_put(t, t->lane);
    model_put(t, (1U << t->lane) - 1);
}

static void transpose(ModelThread *t) {
    model_put(t, t->block[t->rank % 32 * 32 + t->rank / 32]);
}

static void dynamic_memory(ModelThread *t) {
    uint32_t other = t->block[t->size - 1 - t->rank];
    model_put(t, (uint32_t)(int8_t)other);
    model_put(t, (uint32_t)(int16_t)(other >> 16));
    model_put(t, other * 3);
    model_put(t, other * 5);
}

static void tree_sum(ModelThread *t) {
    model_put(t, sum_of(t->block, t->size));
}

static void reducing_barriers(ModelThread *t) {
    uint32_t odd = 0;
    for (uint32_t i = 0; i < t->size; i++)
        odd += t->block[i] % 2;
    model_put(t, odd);
    model_put(t, t->index >= t->size);
    model_put(t, t->index < t->size);
}

static void early_return(ModelThread *t) {
    if (t->rank < 200)
        model_put(t, t->block[199 - t->rank]);
}

static void named_barriers(ModelThread *t) {
    uint32_t rounds = block_settings.count;
    if (t->rank < 256)
        model_put(t, t->block[511 - t->rank] * (rounds * (rounds + 1) / 2));
}

static void rotation(ModelThread *t) {
    model_put(t, t->block[(t->rank + block_settings.count + t->index / t->size) % t->size]);
}

static void global_exchange(ModelThread *t) {
    model_put(t, ~t->word);
    model_put(t, ~t->block[t->size - 1 - t->rank]);
}

static void harmless_sharing(ModelThread *t) {
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < 4; i++)
        bytes |= t->block[t->rank / 4 * 4 + i] % 256 << 8 * i;
    model_put(t, block_settings.count);
    model_put(t, bytes);
}

static void scan(ModelThread *t) {
    model_put(t, sum_of(t->block, t->rank + 1));
}

static void parameters(ModelThread *t) {
    model_put(t, (uint32_t)block_settings.small);
    model_put_long(t, double_bits(block_settings.wide));
    model_put(t, (uint32_t)block_settings.table[t->word % 7]);
}

static void variables(ModelThread *t) {
    uint32_t root = t->word % 6;
    model_put(t, root % 2 ? -(root * root) : root * root);
    model_put(t, float_bits((float)(t->word % 3) + 0.5f));
    model_put(t, t->word % 2 ? 1 : 27);
    model_put(t, (uint32_t)"machine"[t->word % 7]);
    model_put(t, 0);
    model_put(t, t->block[t->rank ^ 1]);
}

static void calls(ModelThread *t) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < t->word % 6; i++)
        sum += t->word >> i;
    model_put(t, sum);
    model_put(t, t->word % 2 ? ~t->word : t->memory->words[0]);
    model_put(t, t->block[t->rank ^ 33]);
    model_put(t, t->index ^ 33);
}

static void function_pointers(ModelThread *t) {
    const uint32_t results[] = {2 * t->word, t->word * t->word, t->word / 7};
    model_put(t, results[t->word % 3]);
}

static void recursion(ModelThread *t) {
    static const uint32_t fibonacci[] = {0, 1, 1, 2, 3, 5, 8, 13, 21};
    model_put(t, fibonacci[t->word % 9]);
}

static void switch_table(ModelThread *t) {
    for (uint32_t label = 0; label <= 10; label++)
        model_put(t, label >= t->word % 13 ? t->word + label : 0);
}

static void messages(ModelThread *t) {
    model_put(t, t->word);
}

static const BlockModel models[] = {{"geometry", geometry, 0},
                                    {"transpose", transpose, 0},
                                    {"dynamic_memory", dynamic_memory, 0},
                                    {"tree_sum", tree_sum, 0},
                                    {"reducing_barriers", reducing_barriers, 0},
                                    {"early_return", early_return, 0},
                                    {"named_barriers", named_barriers, 0},
                                    {"rotation", rotation, 0},
                                    {"global_exchange", global_exchange, 0},
                                    {"harmless_sharing", harmless_sharing, 0},
                                    {"scan", scan, 0},
                                    {"parameters", parameters, 0},
                                    {"variables", variables, 0},
                                    {"calls", calls, 0},
                                    {"function_pointers", function_pointers, 0},
                                    {"recursion", recursion, 0},
                                    {"switch_table", switch_table, 0},
                                    {"messages", messages, 0},
                                    {0}};

static const BlockModel *find_model(const char *kernel) {
    const BlockModel *const tables[] = {models, warp_models, arithmetic_models};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const BlockModel *model = tables[i]; model->kernel; model++)
            if (g_str_equal(model->kernel, kernel))
                return model;
    g_error("%s has no model", kernel);
}

double block_model_run(const BlockKernel *kernel, BlockMemory *memory) {
    const BlockModel *model = find_model(kernel->name);
    uint32_t size = extent_volume(kernel->block);
    for (uint32_t index = 0; index < size * extent_volume(kernel->grid); index++) {
        uint32_t rank = index % size;
        const uint32_t *word = &memory->words[index];
        model->run(&(ModelThread){.kernel = kernel,
                                  .memory = memory,
                                  .size = size,
                                  .rank = rank,
                                  .index = index,
                                  .lane = rank % 32,
                                  .word = *word,
                                  .block = word - rank,
                                  .warp = word - rank % 32});
    }
    return model->tolerance;
}
