#include "harness/emulator/collectives.h"

#include "harness/emulator/combine.h"

/* One warp's part of a step. */
typedef struct {
    uint32_t present; /* a bit for each lane that takes part */
    const uint32_t *first, *second;
    uint32_t *result;
} WarpStep;

#define FOR_EACH_LANE(lane, bits)                                                                  \
    for (uint32_t lane##_left = (bits), lane = 0;                                                  \
         lane##_left && (lane = (uint32_t)__builtin_ctz(lane##_left), true);                       \
         lane##_left &= lane##_left - 1)

static void shuffle(const Machine *machine, WarpStep warp) {
    uint32_t read = 0;
    FOR_EACH_LANE (lane, warp.present) {
        uint32_t source = warp.second[lane] % WARP_LANES;
        read |= 1U << source;
        warp.result[lane] = warp.present >> source & 1 ? warp.first[source] : 0;
    }
    if (read & ~warp.present && !machine->launch->executions)
        program_add_doubt(machine->program, "a shuffle reads from a thread that does not take "
                                            "part in it, which gives an undefined value");
}

static void match(WarpStep warp, const uint64_t *values) {
    FOR_EACH_LANE (lane, warp.present) {
        warp.result[lane] = 0;
        FOR_EACH_LANE (other, warp.present & warp.second[lane])
            warp.result[lane] |= (uint32_t)(values[other] == values[lane]) << other;
    }
}

static void reduce(WarpStep warp, Combine combine) {
    for (uint32_t left = warp.present; left;) {
        uint32_t first = (uint32_t)__builtin_ctz(left);
        uint32_t group = (left & warp.second[first]) | 1U << first;
        uint64_t total = warp.first[first];
        FOR_EACH_LANE (lane, group & ~(1U << first))
            total = (uint32_t)combine_apply(combine, 4, total, warp.first[lane]);
        FOR_EACH_LANE (lane, group)
            warp.result[lane] = (uint32_t)total;
        left &= ~group;
    }
}

static void test_convergence(WarpStep warp, uint32_t live) {
    bool all_hold = (warp_bits(warp.first, 0) & warp.present) == warp.present;
    FOR_EACH_LANE (lane, warp.present)
        warp.result[lane] = all_hold && (warp.second[lane] & live) == warp.present ? UINT32_MAX : 0;
}

static void vote(WarpStep warp) {
    uint32_t ayes = warp_bits(warp.first, 0) & warp.present;
    for (size_t lane = 0; lane < WARP_LANES; lane++)
        warp.result[lane] = ayes & warp.second[lane];
}

void collective_run(Machine *machine, const Wave *wave, const Step *step, const uint32_t *mask,
                    uint32_t *result) {
    for (uint32_t start = 0; start < wave->lanes; start += WARP_LANES) {
        WarpStep warp = {warp_bits(mask + start, 0), wave_words(wave, step->sources[0]) + start,
                         wave_words(wave, step->sources[1]) + start, result + start};
        if (warp.present == 0)
            continue;
        switch (step->micro.kind) {
        case MICRO_SHUFFLE:
            shuffle(machine, warp);
            break;
        case MICRO_BALLOT:
            vote(warp);
            break;
        case MICRO_MATCH:
            match(warp, (const uint64_t *)wave_slot(wave, step->sources[0]) + start);
            break;
        case MICRO_REDUCE:
            reduce(warp, step->micro.mode);
            break;
        case MICRO_CONVERGED:
            test_convergence(warp, warp_live_bits(wave, start / WARP_LANES));
            break;
        default:
            ordering_join_warp(&machine->ordering, warp_of(wave->first_thread + start));
        }
    }
}
