/* The models of warps.cuh. */
#include "tests/support/block_model.h"

/* The lanes of the warp for which the condition holds of `other`, which is the lane's word. */
#define LANES_WHERE(t, condition)                                                                  \
    ({                                                                                             \
        uint32_t found = 0;                                                                        \
        for (uint32_t i = 0; i < MIN(32, (t)->size - (t)->rank + (t)->lane); i++) {                \
            uint32_t other = (t)->warp[i];                                                         \
            found |= (uint32_t)((condition) != 0) << i;                                            \
        }                                                                                          \
        found;                                                                                     \
    })

static uint32_t sum_over(const ModelThread *t, uint32_t lanes) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < 32; i++)
        sum += lanes >> i & 1 ? t->warp[i] : 0;
    return sum;
}

/* A thread can reach the segments before its own with xor, but not those after it. */
static void shuffles(ModelThread *t) {
    for (uint32_t width = 2; width <= 32; width *= 2) {
        uint32_t place = t->lane % width;
        uint32_t start = t->lane - place;
        uint32_t down = block_settings.count;
        model_put(t, t->warp[start + (t->word >> 8) % width]);
        model_put(t, place >= 3 ? t->warp[t->lane - 3] : t->word);
        model_put(t, place + down < width ? t->warp[t->lane + down] : t->word);
        model_put(t, (t->lane ^ 5) < start + width ? t->warp[t->lane ^ 5] : t->word);
    }
    uint64_t opposite = t->warp[31 - t->lane];
    model_put_long(t, opposite * opposite);
}

static void votes(ModelThread *t) {
    bool unanimous = t->rank / 32 != 1;
    model_put(t, LANES_WHERE(t, other & 1));
    uint32_t zeros = LANES_WHERE(t, other % 32 == 0);
    uint32_t ones = LANES_WHERE(t, other % 32 == 1);
    model_put(t, zeros != 0);
    model_put(t, ones == 0);
    model_put(t, unanimous);
    uint32_t alike = LANES_WHERE(t, other % 5 == t->word % 5);
    model_put(t, alike);
    model_put(t, alike);
    model_put(t, unanimous ? UINT32_MAX : 0);
    model_put(t, unanimous);
}

static void divergent_groups(ModelThread *t) {
    uint32_t group = LANES_WHERE(t, other % 2 == t->word % 2);
    if (t->word % 2) {
        model_put(t, t->warp[__builtin_ctz(group)]);
        model_put(t, group & LANES_WHERE(t, other & 2));
    } else {
        model_put(t, t->warp[31 - __builtin_clz(group)]);
        model_put(t, LANES_WHERE(t, other % 4 == t->word % 4));
    }
    model_put(t, group & LANES_WHERE(t, other & 4));
    model_put(t, t->warp[t->lane ^ 1]);
}

static void shrinking_loop(ModelThread *t) {
    uint32_t sum = 0;
    for (uint32_t round = 0; round < t->word % 8; round++)
        sum += t->warp[__builtin_ctz(LANES_WHERE(t, round < other % 8))];
    model_put(t, sum);
}

static void partial_warp(ModelThread *t) {
    model_put(t, LANES_WHERE(t, other & 1));
    model_put(t, t->warp[2]);
}

static void warp_exchange(ModelThread *t) {
    model_put(t, sum_over(t, UINT32_MAX));
    if (t->lane < 8)
        model_put(t, t->warp[7 - t->lane]);
}

static void warp_reductions(ModelThread *t) {
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    int32_t least_signed = INT32_MAX;
    int32_t most_signed = INT32_MIN;
    uint32_t bits = 0;
    uint32_t parity = 0;
    for (const uint32_t *word = t->warp; word < t->warp + 32; word++) {
        least = MIN(least, *word);
        most = MAX(most, *word);
        least_signed = MIN(least_signed, (int32_t)*word);
        most_signed = MAX(most_signed, (int32_t)*word);
        bits |= 1U << *word % 32;
        parity ^= *word;
    }
    const uint32_t results[] = {sum_over(t, UINT32_MAX), least, most, (uint32_t)least_signed,
                                (uint32_t)most_signed,   ~bits, bits, parity};
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
        model_put(t, results[i]);
}

static void tiles(ModelThread *t) {
    uint32_t start = t->lane / 8 * 8;
    uint32_t tile = 0xffU << start;
    model_put(t, sum_over(t, tile));
    model_put(t, sum_over(t, tile & UINT32_MAX >> (31 - t->lane)));
    model_put(t, (tile & LANES_WHERE(t, other & 1)) >> start);
    if (t->rank / 8 % 3 == 0)
        model_put(t, t->warp[start + 5]);
}

static void coalesced(ModelThread *t) {
    if (t->word % 2 == 0)
        return;
    uint32_t group = LANES_WHERE(t, other & 1);
    model_put(t, (uint32_t)__builtin_popcount(group));
    model_put(t, (uint32_t)__builtin_popcount(group & ((1U << t->lane) - 1)));
    model_put(t, sum_over(t, group));
}

const BlockModel warp_models[] = {{"shuffles", shuffles, 0},
                                  {"votes", votes, 0},
                                  {"divergent_groups", divergent_groups, 0},
                                  {"shrinking_loop", shrinking_loop, 0},
                                  {"partial_warp", partial_warp, 0},
                                  {"warp_exchange", warp_exchange, 0},
                                  {"warp_reductions", warp_reductions, 0},
                                  {"tiles", tiles, 0},
                                  {"coalesced", coalesced, 0},
                                  {0}};
