#include "harness/calibrate/fit.h"

#include "base/bits.h"

#include <math.h>

enum { MAX_OFFSETS = 1 << 17, MAX_ACTIVE = 128 };

/* All are whole numbers. The sum at an offset lies from `low` to `high`. */
typedef struct {
    int count;
    double step; /* what c1 adds for each offset */
    double squares[MAX_OFFSETS], low[MAX_OFFSETS], high[MAX_OFFSETS];
    int active[MAX_ACTIVE];
    int active_count;
} Problem;

/* The values from `least` up to, and not including, `end`, before they are cut to `grid`. */
static void confine(Problem *problem, int k, double least, double end, double grid, int exponent) {
    problem->low[k] =
        fmax(problem->low[k], ceil(ldexp(grid > 0 ? ceil(least / grid) * grid : least, -exponent)));
    problem->high[k] = fmin(problem->high[k],
                            ceil(ldexp(grid > 0 ? ceil(end / grid) * grid : end, -exponent)) - 1);
}

static void pose(Problem *problem, const Capture *capture, UnitFunction function, int segment) {
    const UnitShape *shape = &unit_shapes[function];
    const uint32_t *results = capture->tables[function] + (segment << shape->offset_bits);
    const int exponent = unit_exponent(function, segment);
    const double grid = function == UNIT_LG2 ? 0x1p-36 : function == UNIT_SIN ? 0x1p-37 : 0;
    problem->count = 1 << shape->offset_bits;
    problem->step = 1 << shape->slope_shift;
    for (int k = 0; k < problem->count; k++) {
        problem->squares[k] = unit_square(k, shape->offset_bits);
        problem->low[k] = -0x1p52;
        problem->high[k] = 0x1p52;
        /* The unit gives rsqrt(1), lg2(1) and lg2(1/2) without its tables' help. */
        if ((function == UNIT_RSQRT || function == UNIT_LG2) && segment == 0 && k == 0)
            continue;
        uint32_t bits = results[function == UNIT_LG2 ? k + (1 << 23) : k];
        confine(problem, k, (double)bits_float(bits), (double)bits_float(bits + 1), grid, exponent);
        /* Below 1 the result is minus the one's complement of the fraction. */
        double size = -(double)bits_float(results[k]);
        if (function == UNIT_LG2 && size > 0)
            confine(problem, k, 1 - ceil(-(double)bits_float(results[k] + 1) / grid) * grid,
                    1 - size, grid, exponent);
    }
}

/* The c1 that the active offsets allow with this c2. The range is empty if there is none. */
static void slopes_for(const Problem *problem, double c2, long double *least, long double *most) {
    *least = -INFINITY;
    *most = INFINITY;
    for (int i = 0; i < problem->active_count; i++) {
        for (int j = 0; j < problem->active_count; j++) {
            int a = problem->active[i];
            int b = problem->active[j];
            if (a == b)
                continue;
            long double slope = ((long double)problem->low[a] - problem->high[b] -
                                 (long double)c2 * (problem->squares[a] - problem->squares[b])) /
                                (problem->step * (a - b));
            *least = a > b ? MAX(*least, slope) : *least;
            *most = a < b ? MIN(*most, slope) : *most;
        }
    }
}

static long double room_for(const Problem *problem, double c2) {
    long double least = 0;
    long double most = 0;
    slopes_for(problem, c2, &least, &most);
    return most - least;
}

/* The room for c1 is concave in c2, so the search starts at its peak and goes outwards. */
static bool solve_active(const Problem *problem, double *c1, double *c2) {
    enum { FARTHEST = 1 << 16 };
    double peak = -0x1p31;
    for (double top = 0x1p31; peak < top;) {
        double middle = floor((peak + top) / 2);
        if (room_for(problem, middle) < room_for(problem, middle + 1))
            peak = middle + 1;
        else
            top = middle;
    }
    for (int i = 0, closed = 0; closed < 2 && i < FARTHEST; i++) {
        long double least = 0;
        long double most = 0;
        *c2 = peak + (i % 2 ? i + 1 : -i) / 2.0;
        slopes_for(problem, *c2, &least, &most);
        *c1 = (double)rintl((least + most) / 2);
        if (*c1 >= least && *c1 <= most)
            return true;
        closed = most < least ? closed + 1 : 0;
    }
    return false;
}

static bool solve(Problem *problem, Segment *segment) {
    const int last = problem->count - 1;
    memcpy(problem->active, (const int[]){1, last / 2, last}, 3 * sizeof(int));
    double c1 = 0;
    double c2 = 0;
    for (problem->active_count = 3;
         problem->active_count + 2 <= MAX_ACTIVE && solve_active(problem, &c1, &c2);
         problem->active_count += 2) {
        int *worst = &problem->active[problem->active_count];
        double least = -INFINITY;
        double most = INFINITY;
        for (int k = 0; k <= last; k++) {
            double rest = c1 * problem->step * k + c2 * problem->squares[k];
            worst[0] = problem->low[k] - rest > least ? k : worst[0];
            worst[1] = problem->high[k] - rest < most ? k : worst[1];
            least = greater(problem->low[k] - rest, least);
            most = lesser(problem->high[k] - rest, most);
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
        g_autofree Problem *problem = g_new0(Problem, 1);
#pragma omp for schedule(dynamic)
        for (int i = 0; i < UNIT_FUNCTIONS * UNIT_SEGMENTS; i++) {
            UnitFunction function = (UnitFunction)(i / UNIT_SEGMENTS);
            if (i % UNIT_SEGMENTS >= unit_shapes[function].segments || misfit < i)
                continue;
            pose(problem, capture, function, i % UNIT_SEGMENTS);
            misfit = solve(problem, &profile->segments[function][i % UNIT_SEGMENTS]) ? misfit : i;
        }
    }
    if (misfit == INT_MAX)
        return g_steal_pointer(&profile);
    error_set(error,
              "this unit does not have the structure that the emulator knows: no quadratic gives "
              "segment %d of %s",
              misfit % UNIT_SEGMENTS, unit_shapes[misfit / UNIT_SEGMENTS].name);
    return NULL;
}
