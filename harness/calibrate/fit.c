#include "harness/calibrate/fit.h"

#include "base/bits.h"

#include <math.h>

enum { MAX_OFFSETS = 1 << 17, MAX_ACTIVE = 128 };

/* All are integers. The sum at an offset lies from `low` to `high`. */
typedef struct {
    int count;
    double step; /* what c1 adds for each offset */
    double squares[MAX_OFFSETS], low[MAX_OFFSETS], high[MAX_OFFSETS];
    int active[MAX_ACTIVE];
    int active_count;
} Constraints;

/* The values from `least` up to, and not including, `end`, before they are cut to `grid`. */
static void confine(Constraints *constraints, int k, double least, double end, double grid,
                    int exponent) {
    constraints->low[k] = fmax(
        constraints->low[k], ceil(ldexp(grid > 0 ? ceil(least / grid) * grid : least, -exponent)));
    constraints->high[k] = fmin(
        constraints->high[k], ceil(ldexp(grid > 0 ? ceil(end / grid) * grid : end, -exponent)) - 1);
}

static void pose(Constraints *constraints, const Capture *capture, SfuFunction function,
                 int segment) {
    static const double grids[SFU_FUNCTIONS] = {[SFU_LG2] = 0x1p-36, [SFU_SIN] = 0x1p-37};
    const SfuShape *shape = &sfu_shapes[function];
    const uint32_t *results = capture->tables[function] + (segment << shape->offset_bits);
    const int exponent = sfu_exponent(function, segment);
    const double grid = grids[function];
    constraints->count = 1 << shape->offset_bits;
    constraints->step = 1 << shape->slope_shift;
    for (int k = 0; k < constraints->count; k++) {
        constraints->squares[k] = sfu_square(k, shape->offset_bits);
        constraints->low[k] = -0x1p52;
        constraints->high[k] = 0x1p52;
        /* The SFU gives rsqrt(1), lg2(1) and lg2(1/2) without its tables' help. */
        if ((function == SFU_RSQRT || function == SFU_LG2) && segment == 0 && k == 0)
            continue;
        uint32_t bits = results[function == SFU_LG2 ? k + (1 << 23) : k];
        confine(constraints, k, (double)bits_float(bits), (double)bits_float(bits + 1), grid,
                exponent);
        /* Below 1 the result is minus the one's complement of the fraction. */
        double size = -(double)bits_float(results[k]);
        if (function == SFU_LG2 && size > 0)
            confine(constraints, k, 1 - ceil(-(double)bits_float(results[k] + 1) / grid) * grid,
                    1 - size, grid, exponent);
    }
}

/* The c1 that the active offsets allow with this c2. The range is empty if there is none. */
static void slopes_for(const Constraints *constraints, double c2, long double *least,
                       long double *most) {
    *least = -INFINITY;
    *most = INFINITY;
    for (int i = 0; i < constraints->active_count; i++) {
        for (int j = 0; j < constraints->active_count; j++) {
            int a = constraints->active[i];
            int b = constraints->active[j];
            if (a == b)
                continue;
            long double slope =
                ((long double)constraints->low[a] - constraints->high[b] -
                 (long double)c2 * (constraints->squares[a] - constraints->squares[b])) /
                (constraints->step * (a - b));
            *least = a > b ? MAX(*least, slope) : *least;
            *most = a < b ? MIN(*most, slope) : *most;
        }
    }
}

static long double room_for(const Constraints *constraints, double c2) {
    long double least = 0;
    long double most = 0;
    slopes_for(constraints, c2, &least, &most);
    return most - least;
}

/* The room for c1 is concave in c2, so the search starts at its peak and goes outwards. */
static bool solve_active(const Constraints *constraints, double *c1, double *c2) {
    enum { FARTHEST = 1 << 16 };
    double peak = -0x1p31;
    for (double top = 0x1p31; peak < top;) {
        double middle = floor((peak + top) / 2);
        if (room_for(constraints, middle) < room_for(constraints, middle + 1))
            peak = middle + 1;
        else
            top = middle;
    }
    for (int i = 0, closed = 0; i < FARTHEST; i++) {
        long double least = 0;
        long double most = 0;
        *c2 = peak + (i % 2 ? i + 1 : -i) / 2.0;
        slopes_for(constraints, *c2, &least, &most);
        *c1 = (double)rintl((least + most) / 2);
        if (*c1 >= least && *c1 <= most)
            return true;
        closed = most < least ? closed + 1 : 0;
        if (closed == 2)
            return false;
    }
    return false;
}

static bool solve(Constraints *constraints, Segment *segment) {
    const int last = constraints->count - 1;
    memcpy(constraints->active, (const int[]){1, last / 2, last}, 3 * sizeof(int));
    double c1 = 0;
    double c2 = 0;
    for (constraints->active_count = 3;
         constraints->active_count + 2 <= MAX_ACTIVE && solve_active(constraints, &c1, &c2);
         constraints->active_count += 2) {
        int *worst = &constraints->active[constraints->active_count];
        double least = -INFINITY;
        double most = INFINITY;
        for (int k = 0; k <= last; k++) {
            double rest = c1 * constraints->step * k + c2 * constraints->squares[k];
            worst[0] = constraints->low[k] - rest > least ? k : worst[0];
            worst[1] = constraints->high[k] - rest < most ? k : worst[1];
            least = greater(constraints->low[k] - rest, least);
            most = lesser(constraints->high[k] - rest, most);
        }
        if (least <= most && fabs(least) < 0x1p51) {
            *segment = (Segment){(int64_t)least, (int64_t)c1, (int64_t)c2};
            return true;
        }
    }
    return false;
}

Profile *fit_profile(const Capture *capture, GError **error) {
    g_autofree Profile *profile = g_new0(Profile, 1);
    g_strlcpy(profile->source, capture->source, sizeof profile->source);
    int misfit = INT_MAX;
#pragma omp parallel reduction(min : misfit)
    {
        g_autofree Constraints *constraints = g_new0(Constraints, 1);
#pragma omp for schedule(dynamic)
        for (int i = 0; i < SFU_FUNCTIONS * SFU_SEGMENTS; i++) {
            SfuFunction function = (SfuFunction)(i / SFU_SEGMENTS);
            if (i % SFU_SEGMENTS >= sfu_shapes[function].segments || misfit < i)
                continue;
            pose(constraints, capture, function, i % SFU_SEGMENTS);
            misfit =
                solve(constraints, &profile->segments[function][i % SFU_SEGMENTS]) ? misfit : i;
        }
    }
    if (misfit == INT_MAX)
        return g_steal_pointer(&profile);
    error_set(error,
              "this unit does not have the structure that the emulator knows: no quadratic gives "
              "segment %d of %s",
              misfit % SFU_SEGMENTS, sfu_shapes[misfit / SFU_SEGMENTS].name);
    return NULL;
}
