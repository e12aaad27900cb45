#include "reference/tiers.h"

#include "reference/screen/screen.h"

/* Fewer unsettled lanes than this are not worth an attempt to cover them with one interval. */
enum { MIN_RUN = 16 };

typedef enum {
    BINADE_UNTRIED,
    BINADE_FLAT,         /* the value is the same to within any error that we rank */
    BINADE_STEADY,       /* `want` is the same, and its error uniform */
    BINADE_PROPORTIONAL, /* `want` is that number times |x|, and its error uniform */
    BINADE_VARIES
} BinadeState;

/* What the formula does on all of a binade. */
typedef struct {
    BinadeState state;
    Enclosure value;
    double want;
    Uniform uniform;
} Binade;

typedef struct {
    Reference base;
    const Formula *formula;
    const Format *format;
    SeriesCache *series;
    Screen *screen;
    const BallBlock *screened; /* the block that was begun, if it came to that */
    Uniform uniform;
    Truth *trial;
    const UlpLoops *ulp;
    Exact *exact;
    BallBlock *decided; /* MPFR's answers, on their way into the truth */
    Binade *binades;
} Tiers;

static size_t binade_index(const Format *format, double x) {
    return format_ordinal(format, x) >> (format->precision - 1);
}

static void free_tiers(Reference *reference) {
    Tiers *tiers = (Tiers *)reference;
    exact_free(tiers->exact);
    screen_free(tiers->screen);
    series_cache_free(tiers->series);
    g_aligned_free(tiers->trial);
    g_aligned_free(tiers->decided);
    g_free(tiers->binades);
    g_free(tiers);
}

/* Balls are settled in a format that is shifted as they are, so that nothing leaves double's range.
 */
static Format shifted_format(const Format *format, int shift) {
    enum { FAR = 500 };
    Format shifted = *format;
    shifted.emin = MAX(format->emin - shift, -FAR);
    shifted.emax = MIN(format->emax - shift, FAR);
    return shifted;
}

/* Gives lanes one value, and says whether that settles them. */
static bool settle_as(Tiers *tiers, Enclosure value, Truth *truth, size_t first, size_t count) {
    Format shifted = shifted_format(tiers->format, value.shift);
    ball_store(tiers->decided, first, value.ball);
    if (tiers->ulp->settle(&shifted, tiers->decided, truth, first, 1) > 0)
        return false;
    truth->want[first] = ldexp(truth->want[first], value.shift);
    truth->ulp[first] = ldexp(truth->ulp[first], value.shift);
    double *all[] = {truth->want, truth->ulp,    truth->nearest,
                     truth->cell, truth->offset, truth->slack};
    if (count > 1)
        for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
            tiers->ulp->fill(all[i] + first, all[i][first], count);
    return true;
}

static Enclosure enclose(Tiers *tiers, int level, double first, double last, double y) {
    tiers->base.mpfr_calls++;
    return exact_enclose(tiers->exact, level, first, last, y);
}

static bool find_flat(Tiers *tiers, double first, double last, Enclosure *value) {
    for (int level = 0; level < EXACT_LEVELS; level++) {
        Enclosure before = *value;
        *value = enclose(tiers, level, first, last, 0);
        Ball ball = value->ball;
        if (ball.radius < EXACT_STICKY)
            return true;
        /* More precision helps only if rounding made the width, or left nothing but width. */
        bool rounding = ball.radius < 0x1p-100 * fabs(ball.head) || fabs(ball.head) <= ball.radius;
        if (!rounding || (level > 0 && !(ldexp(ball.radius, value->shift - before.shift) <
                                         0x1p-100 * before.ball.radius)))
            break;
    }
    return false;
}

static BinadeState study(Tiers *tiers, double first, double last, Binade *binade) {
    Truth *trial = tiers->trial;
    bool flat = find_flat(tiers, first, last, &binade->value);
    if (settle_as(tiers, binade->value, trial, 0, 1)) {
        /* The factor covers the roundings of this bound.
         */
        double ulps = fabs(trial->offset[0]) * (1 + 4 * BALL_EPSILON) + trial->slack[0];
        binade->want = trial->want[0];
        binade->uniform = (Uniform){fabs(trial->cell[0]), ulps,
                                    error_absolute(error_rounded(ulps), 2 * trial->ulp[0])};
        return flat ? BINADE_FLAT : BINADE_STEADY;
    }
    Truncation series;
    int exponent = 0;
    if (!series_leading(tiers->series, first, last, &series) ||
        series.order != (series.far ? -2 : 2) || fabs(frexp(series.lead.head, &exponent)) != 0.5)
        return BINADE_VARIES;
    /* The value is |x| (lead ± radius), and |x| times a power of two is a number of the format. */
    binade->want = series.lead.head;
    double factor = fabs(series.lead.head);
    double most = factor * greater(fabs(first), fabs(last));
    double share = (ball_reach(series.lead) + series.radius) / factor;
    return uniform_within(tiers->format, share * most, share,
                          factor * lesser(fabs(first), fabs(last)), most, &binade->uniform)
               ? BINADE_PROPORTIONAL
               : BINADE_VARIES;
}

/* Gives NULL where a binade's shortcuts do not apply, or are not worth finding. */
static const Binade *binade_of(Tiers *tiers, double x, size_t count) {
    const Format *format = tiers->format;
    if (tiers->formula->uses_y || isinf(x))
        return NULL;
    size_t index = binade_index(format, x);
    Binade *binade = &tiers->binades[index];
    if (binade->state == BINADE_UNTRIED && count >= MIN_RUN) {
        uint64_t size = UINT64_C(1) << (format->precision - 1);
        double first = isnan(x) ? x : format_value(format, index * size);
        double last = isnan(x) ? x : format_value(format, index * size + size - 1);
        binade->state = study(tiers, first, last, binade);
    }
    bool has_shortcut = binade->state != BINADE_UNTRIED && binade->state != BINADE_VARIES;
    return has_shortcut ? binade : NULL;
}

static bool decide_point(Tiers *tiers, double x, double y, Truth *truth, size_t lane,
                         bool sharply) {
    const double top = power_of_two(tiers->format->precision);
    Enclosure value = {0};
    for (int level = 0; level < EXACT_LEVELS; level++) {
        value = enclose(tiers, level, x, x, y);
        if (settle_as(tiers, value, truth, lane, 1) &&
            !(sharply && truth_near_power_of_two(truth, lane, top)))
            return true;
        if (value.indeterminate)
            break;
    }
    /* A value that stays on a double at the cap, as log(exp(x)) does, is taken to be there, unless
     * that would decide a rounding tie or the sign of a zero. */
    bool stays = ball_reach(value.ball) < EXACT_STICKY && value.ball.head != 0;
    value.ball.tail = value.ball.radius = 0;
    if (stays && settle_as(tiers, value, truth, lane, 1) && fabs(truth->offset[lane]) != 0.5)
        return true;
    truth->want[lane] = NAN;
    truth->slack[lane] = BALL_UNKNOWN;
    return false;
}

/* Settles a run of unsettled lanes, and returns the number that stay undecided. */
static size_t decide(Tiers *tiers, const double *x, const double *y, Truth *truth, size_t first,
                     size_t count) {
    Enclosure value = {0};
    if (count >= MIN_RUN && !tiers->formula->uses_y) {
        if (find_flat(tiers, x[first], x[first + count - 1], &value) &&
            settle_as(tiers, value, truth, first, count))
            return 0;
        /* Halving finds the edge of a flat stretch. Where values are in range, there is none. */
        if (!(value.ball.radius < BALL_UNKNOWN) || value.shift == tiers->format->emin)
            return decide(tiers, x, y, truth, first, count / 2) +
                   decide(tiers, x, y, truth, first + count / 2, count - count / 2);
    }
    size_t undecided = 0;
    for (size_t lane = first; lane < first + count; lane++)
        undecided += !decide_point(tiers, x[lane], y[lane], truth, lane, false);
    return undecided;
}

/* Says whether the formula's leading term settles all of a block that is beyond the screen's range.
 */
static bool settle_shifted(Tiers *tiers, const double *x, size_t count, Truth *truth) {
    const Format *format = tiers->format;
    Truth *trial = tiers->trial;
    int shift = 0;
    const BallBlock *balls =
        format->size == sizeof(double) ? screen_shifted(tiers->screen, x, count, &shift) : NULL;
    if (!balls || shift < format->emin - 200 || shift > format->emax + 200)
        return false;
    Format shifted = shifted_format(format, shift);
    if (!tiers->ulp->settle_ordinary(&shifted, balls, trial, count) &&
        tiers->ulp->settle(&shifted, balls, trial, 0, count) > 0)
        return false;
    double factors[] = {power_of_two(shift / 2), power_of_two(shift - shift / 2)};
    for (size_t i = 0; i < count; i++) {
        truth->want[i] = trial->want[i] * factors[0] * factors[1];
        truth->ulp[i] = trial->ulp[i] * factors[0] * factors[1];
        truth->nearest[i] = trial->nearest[i];
        truth->cell[i] = trial->cell[i];
        truth->offset[i] = trial->offset[i];
        truth->slack[i] = trial->slack[i];
    }
    return true;
}

static const Uniform *begin(Reference *reference, const double *x, const double *y, size_t count,
                            Truth *truth) {
    Tiers *tiers = (Tiers *)reference;
    const Binade *binade = binade_of(tiers, x[0], count);
    tiers->screened = binade ? NULL : screen_evaluate(tiers->screen, x, y, count);
    if (!binade) {
        bool found = tiers->ulp->find_uniform(tiers->format, tiers->screened, truth->want, count,
                                              &tiers->uniform);
        return found ? &tiers->uniform : NULL;
    }
    if (binade->state == BINADE_PROPORTIONAL)
        tiers->ulp->scale(truth->want, x, binade->want * copysign(1, x[0]), count);
    else
        tiers->ulp->fill(truth->want, binade->want, count);
    return &binade->uniform;
}

static size_t evaluate(Reference *reference, const double *x, const double *y, size_t count,
                       Truth *truth) {
    Tiers *tiers = (Tiers *)reference;
    const Binade *binade = tiers->screened ? NULL : binade_of(tiers, x[0], count);
    truth->ordinary = false;
    if (binade && binade->state == BINADE_FLAT && settle_as(tiers, binade->value, truth, 0, count))
        return 0;
    const BallBlock *screened =
        binade ? screen_evaluate(tiers->screen, x, y, count) : tiers->screened;
    truth->ordinary = tiers->ulp->settle_ordinary(tiers->format, screened, truth, count);
    if (truth->ordinary || tiers->ulp->settle(tiers->format, screened, truth, 0, count) == 0 ||
        settle_shifted(tiers, x, count, truth))
        return 0;
    size_t undecided = 0;
    for (size_t first = 0; first < count; first++) {
        size_t run = 0;
        while (first + run < count && !truth_is_settled(truth, first + run))
            run++;
        if (run > 0)
            undecided += decide(tiers, x, y, truth, first, run);
        first += run;
    }
    return undecided;
}

static void sharpen(Reference *reference, double x, double y, Truth *truth, size_t lane) {
    Tiers *tiers = (Tiers *)reference;
    if (!decide_point(tiers, x, y, truth, lane, true))
        decide_point(tiers, x, y, truth, lane, false);
}

/* Where a block's values are all but equal, one interval over it is tighter than the screen. */
static void tighten(Reference *reference, const double *x, size_t count, Truth *truth) {
    Tiers *tiers = (Tiers *)reference;
    if (tiers->formula->uses_y)
        return;
    Enclosure value = enclose(tiers, 0, x[0], x[count - 1], 0);
    Truth *trial = tiers->trial;
    if (settle_as(tiers, value, trial, 0, 1) && trial->slack[0] < truth->slack[0] &&
        !truth_near_power_of_two(trial, 0, power_of_two(tiers->format->precision)))
        settle_as(tiers, value, truth, 0, count);
}

static ExactError exact_error_of(Reference *reference, double x, double y, double got) {
    Tiers *tiers = (Tiers *)reference;
    tiers->base.mpfr_calls++;
    return exact_error(tiers->exact, x, y, got);
}

Reference *tiers_new(const Formula *formula, const Format *output) {
    static const ReferenceMethods methods = {.free = free_tiers,
                                             .evaluate = evaluate,
                                             .error = exact_error_of,
                                             .begin = begin,
                                             .tighten = tighten,
                                             .sharpen = sharpen};
    Tiers *tiers = g_new(Tiers, 1);
    *tiers = (Tiers){
        .base = {.methods = &methods},
        .formula = formula,
        .format = output,
        .series = series_cache_new(formula),
        .trial = g_aligned_alloc0(1, sizeof(Truth), 64),
        .ulp = ISA_PICK(ulp_loops),
        .exact = exact_new(formula, output),
        .decided = g_aligned_alloc0(1, sizeof(BallBlock), 64),
        .binades = g_new0(Binade, binade_index(output, NAN) + 1),
    };
    tiers->screen = screen_new(formula, output, tiers->series);
    return &tiers->base;
}
