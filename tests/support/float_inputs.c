#include "tests/support/float_inputs.h"

#include "base/bits.h"

enum { EDGES = 32 };

typedef struct {
    int exponent_bits, fraction_bits;
} FieldWidths;

static uint64_t draw(uint64_t *state) {
    return bits_scramble(*state += 0x9e3779b97f4a7c15);
}

static int draw_between(uint64_t *state, int lowest, int highest) {
    return lowest + (int)(draw(state) % (uint64_t)(highest - lowest + 1));
}

static int bias_of(FieldWidths widths) {
    return (1 << (widths.exponent_bits - 1)) - 1;
}

static uint64_t sign_of(FieldWidths widths) {
    return UINT64_C(1) << (widths.exponent_bits + widths.fraction_bits);
}

static uint64_t edge_float(FieldWidths widths, size_t index) {
    const uint64_t binade = UINT64_C(1) << widths.fraction_bits;
    const uint64_t one = (uint64_t)bias_of(widths) * binade;
    const uint64_t infinity = sign_of(widths) - binade;
    const uint64_t quiet_nan = infinity + binade / 2;
    /* NaNs of the two signs have different payloads, which reach both words of an f64. */
    const uint64_t payload = (binade / 8 + 1) << index % 2;
    const uint64_t sizes[EDGES / 2] = {0,
                                       1,
                                       binade - 1,
                                       binade,
                                       binade + 1,
                                       one - binade,
                                       one - 2,
                                       one - 1,
                                       one,
                                       one + 1,
                                       one + binade + binade / 4,
                                       infinity - binade,
                                       infinity - 1,
                                       infinity,
                                       infinity + payload,
                                       quiet_nan + (payload ^ 4)};
    return sizes[index / 2] | (index % 2 ? sign_of(widths) : 0);
}

/* Many end in a run of zeros or of ones, so that they are at or beside a tie of a shorter format.
 */
static uint64_t random_bits(uint64_t *state, int width) {
    uint64_t bits = draw(state) >> (64 - width);
    uint64_t run = (UINT64_C(1) << draw_between(state, 0, width - 1)) - 1;
    const uint64_t choices[] = {bits, bits & ~run, bits & ~run, (bits & ~run) | 1, bits | run};
    return choices[draw(state) % G_N_ELEMENTS(choices)];
}

static uint64_t random_float(uint64_t *state, FieldWidths widths, int exponent) {
    int field = CLAMP(exponent + bias_of(widths), 0, 2 * bias_of(widths));
    uint64_t sign = draw(state) & sign_of(widths);
    return sign | (uint64_t)field << widths.fraction_bits |
           random_bits(state, widths.fraction_bits);
}

/* The product of the first two is mostly near the third, and often near underflow or overflow. */
static void random_floats(uint64_t *state, FieldWidths widths, uint64_t operands[FLOAT_OPERANDS]) {
    const int bias = bias_of(widths);
    const int reaches[] = {2, 4, 12, 26, 66, 152, bias, bias};
    int reach = reaches[draw(state) % G_N_ELEMENTS(reaches)];
    int first = draw_between(state, -MIN(reach, bias), MIN(reach, bias));
    const int seconds[] = {first, first, 0, -bias - first, bias - first, -first};
    int second = seconds[draw(state) % G_N_ELEMENTS(seconds)];
    second += draw_between(state, -3, 3);
    int spread = draw(state) % 2 ? 1 : 2 * widths.fraction_bits;
    int third = first + second + draw_between(state, -spread, spread);
    operands[0] = random_float(state, widths, first);
    operands[1] = random_float(state, widths, second);
    operands[2] = random_float(state, widths, third);
}

/* Says false if that input is a random one. */
static bool choose_edges(size_t index, size_t edges[FLOAT_OPERANDS]) {
    size_t turn = index / 2;
    edges[0] = turn % EDGES;
    edges[1] = turn / EDGES % EDGES;
    edges[2] = (edges[0] + 3 * edges[1] + turn / EDGES / EDGES) % EDGES;
    return index % 2 == 0 && turn < (size_t)EDGES * EDGES * EDGES;
}

static void float_operands(FieldWidths widths, size_t index, uint64_t operands[FLOAT_OPERANDS]) {
    uint64_t state = bits_scramble(index);
    size_t edges[FLOAT_OPERANDS];
    random_floats(&state, widths, operands);
    if (choose_edges(index, edges))
        for (int i = 0; i < FLOAT_OPERANDS; i++)
            operands[i] = edge_float(widths, edges[i]);
}

/* The high halves are other inputs. An odd multiplier takes the low half through all values. */
static void half_operands(FieldWidths widths, size_t index, uint64_t operands[FLOAT_OPERANDS]) {
    uint64_t high[FLOAT_OPERANDS];
    float_operands(widths, index, operands);
    float_operands(widths, index ^ 1, high);
    if (index % 2)
        operands[0] = index / 2 * 40503 & 0xffff;
    for (int i = 0; i < FLOAT_OPERANDS; i++)
        operands[i] |= high[i] << 16;
}

static void integer_operands(size_t index, uint64_t operands[FLOAT_OPERANDS]) {
    static const int powers[EDGES / 4] = {0, 7, 15, 16, 24, 31, 53, 63};
    uint64_t state = bits_scramble(index);
    size_t edges[FLOAT_OPERANDS];
    bool at_edges = choose_edges(index, edges);
    for (int i = 0; i < FLOAT_OPERANDS; i++) {
        uint64_t size = random_bits(&state, draw_between(&state, 1, 64));
        bool negative = draw(&state) % 2;
        if (at_edges) {
            size = (UINT64_C(1) << powers[edges[i] / 4]) - edges[i] / 2 % 2;
            negative = edges[i] % 2;
        }
        operands[i] = negative ? -size : size;
    }
}

uint64_t *float_inputs_new(size_t count) {
    uint64_t *inputs = g_new(uint64_t, count * FLOAT_POOLS * FLOAT_OPERANDS);
    for (size_t index = 0; index < count; index++) {
        uint64_t operands[FLOAT_POOLS][FLOAT_OPERANDS];
        half_operands((FieldWidths){5, 10}, index, operands[POOL_F16]);
        half_operands((FieldWidths){8, 7}, index, operands[POOL_BF16]);
        float_operands((FieldWidths){8, 23}, index, operands[POOL_F32]);
        float_operands((FieldWidths){11, 52}, index, operands[POOL_F64]);
        integer_operands(index, operands[POOL_INTEGER]);
        for (FloatPool pool = 0; pool < FLOAT_POOLS; pool++)
            for (unsigned i = 0; i < FLOAT_OPERANDS; i++)
                inputs[float_inputs_row(pool, i) * count + index] = operands[pool][i];
    }
    return inputs;
}
