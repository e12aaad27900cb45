#include "reference/reference.h"

#include "reference/screen.h"

/* Fewer unsettled lanes than this are not worth an attempt to cover them with one interval. */
enum { MIN_RUN = 16 };

typedef enum {
    BINADE_UNTRIED,
    BINADE_FLAT,         /* the value is the same to within any error that we rank */
    BINADE_STEADY,       /* `want` is the same, and plain */
    BINADE_PROPORTIONAL, /* `want` is that number times |x|, and plain */
    BINADE_VARIES
} BinadeState;

/* What the formula does on a whole binade. */
typedef struct {
    BinadeState state;
    Enclosure value;
    double want;
    Plain plain;
} Binade;

struct Reference {
    const Formula *formula;
    const Format *format;
    Zones *zones;
    Screen *screen;
    const BallBlock *screened; /* the block that was begun, if it came to that */
    Plain plain;
    Truth *trial;
    const UlpLoops *ulp;
    Exact *exact;
    BallBlock *decided; /* MPFR's answers, on their way into the truth */
    Binade *binades;
    uint64_t mpfr_calls;
};

static size_t binade_index(const Format *format, double x) {
    return format_ordinal(format, x) >> (format->precision - 1);
}

Reference *reference_new(const Formula *formula, const Format *format) {
    Reference *reference = g_new(Reference, 1);
    *reference = (Reference){
        .formula = formula,
        .format = format,
        .zones = zones_new(formula),
        .trial = g_aligned_alloc0(1, sizeof(Truth), 64),
        .ulp = ISA_PICK(ulp_loops),
        .exact = exact_new(formula, format),
        .decided = g_aligned_alloc0(1, sizeof(BallBlock), 64),
        .binades = g_new0(Binade, binade_index(format, NAN) + 1),
    };
    reference->screen = screen_new(formula, format, reference->zones);
    return reference;
}

void reference_free(Reference *reference) {
    exact_free(reference->exact);
    screen_free(reference->screen);
    zones_free(reference->zones);
    g_aligned_free(reference->trial);
    g_aligned_free(reference->decided);
    g_free(reference->binades);
    g_free(reference);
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
static bool settle_as(Reference *reference, Enclosure value, Truth *truth, size_t first,
                      size_t count) {
    Format shifted = shifted_format(reference->format, value.shift);
    ball_store(reference->decided, first, value.ball);
    if (reference->ulp->settle(&shifted, reference->decided, truth, first, 1) > 0)
        return false;
    truth->want[first] = ldexp(truth->want[first], value.shift);
    truth->ulp[first] = ldexp(truth->ulp[first], value.shift);
    double *all[] = {truth->want, truth->ulp,    truth->nearest,
                     truth->cell, truth->offset, truth->slack};
    for (size_t i = 0; count > 1 && i < G_N_ELEMENTS(all); i++)
        reference->ulp->fill(all[i] + first, all[i][first], count);
    return true;
}

static Enclosure enclose(Reference *reference, int level, double first, double last, double y) {
    reference->mpfr_calls++;
    return exact_enclose(reference->exact, level, first, last, y);
}

static bool find_flat(Reference *reference, double first, double last, Enclosure *value) {
    for (int level = 0; level < EXACT_LEVELS; level++) {
        Enclosure before = *value;
        *value = enclose(reference, level, first, last, 0);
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

static BinadeState study(Reference *reference, double first, double last, Binade *binade) {
    Truth *trial = reference->trial;
    bool flat = find_flat(reference, first, last, &binade->value);
    if (settle_as(reference, binade->value, trial, 0, 1)) {
        double ulps = fabs(trial->offset[0]) * (1 + 4 * BALL_EPSILON) + trial->slack[0];
        binade->want = trial->want[0];
        binade->plain = (Plain){fabs(trial->cell[0]), ulps,
                                error_absolute(error_rounded(ulps), 2 * trial->ulp[0])};
        return flat ? BINADE_FLAT : BINADE_STEADY;
    }
    Truncation series;
    int exponent = 0;
    if (!zones_leading(reference->zones, first, last, &series) ||
        series.order != (series.far ? -2 : 2) || fabs(frexp(series.lead.head, &exponent)) != 0.5)
        return BINADE_VARIES;
    binade->want = series.lead.head;
    double factor = fabs(series.lead.head);
    double most = factor * greater(fabs(first), fabs(last));
    double share = (ball_reach(series.lead) + series.radius) / factor;
    return plain_within(reference->format, share * most, share,
                        factor * lesser(fabs(first), fabs(last)), most, &binade->plain)
               ? BINADE_PROPORTIONAL
               : BINADE_VARIES;
}

/* Gives NULL where a binade's shortcuts do not apply, or are not worth finding. */
static const Binade *binade_of(Reference *reference, double x, size_t count) {
    const Format *format = reference->format;
    if (reference->formula->uses_y || isinf(x))
        return NULL;
    size_t index = binade_index(format, x);
    Binade *binade = &reference->binades[index];
    if (binade->state == BINADE_UNTRIED && count >= MIN_RUN) {
        uint64_t size = UINT64_C(1) << (format->precision - 1);
        double first = isnan(x) ? x : format_value(format, index * size);
        double last = isnan(x) ? x : format_value(format, index * size + size - 1);
        binade->state = study(reference, first, last, binade);
    }
    return binade->state == BINADE_UNTRIED || binade->state == BINADE_VARIES ? NULL : binade;
}

static bool decide_point(Reference *reference, double x, double y, Truth *truth, size_t lane,
                         bool sharply) {
    const double top = power_of_two(reference->format->precision);
    Enclosure value = {0};
    for (int level = 0; level < EXACT_LEVELS && !value.indeterminate; level++) {
        value = enclose(reference, level, x, x, y);
        if (settle_as(reference, value, truth, lane, 1) &&
            !(sharply && truth_hugs_binade(truth, lane, top)))
            return true;
    }
    /* A value that stays on a double at the cap, as log(exp(x)) does, is taken to be there, unless
     * that would decide a rounding tie or the sign of a zero. */
    bool stays = ball_reach(value.ball) < EXACT_STICKY && value.ball.head != 0;
    value.ball.tail = value.ball.radius = 0;
    if (stays && settle_as(reference, value, truth, lane, 1) && fabs(truth->offset[lane]) != 0.5)
        return true;
    truth->want[lane] = NAN;
    truth->slack[lane] = BALL_UNKNOWN;
    return false;
}

/* Settles a run of unsettled lanes, and returns the number that stay undecided. */
static size_t decide(Reference *reference, const double *x, const double *y, Truth *truth,
                     size_t first, size_t count) {
    Enclosure value = {0};
    if (count >= MIN_RUN && !reference->formula->uses_y) {
        if (find_flat(reference, x[first], x[first + count - 1], &value) &&
            settle_as(reference, value, truth, first, count))
            return 0;
        /* Halving finds the edge of a flat stretch. Where values are in range, there is none. */
        if (!(value.ball.radius < BALL_UNKNOWN) || value.shift == reference->format->emin)
            return decide(reference, x, y, truth, first, count / 2) +
                   decide(reference, x, y, truth, first + count / 2, count - count / 2);
    }
    size_t undecided = 0;
    for (size_t lane = first; lane < first + count; lane++)
        undecided += !decide_point(reference, x[lane], y[lane], truth, lane, false);
    return undecided;
}

/* Says whether the formula's leading term settles all of a block that is beyond the screen's range.
 */
static bool settle_shifted(Reference *reference, const double *x, size_t count, Truth *truth) {
    const Format *format = reference->format;
    Truth *trial = reference->trial;
    int shift = 0;
    const BallBlock *balls =
        format->size == sizeof(double) ? screen_shifted(reference->screen, x, count, &shift) : NULL;
    if (!balls || shift < format->emin - 200 || shift > format->emax + 200)
        return false;
    Format shifted = shifted_format(format, shift);
    if (!reference->ulp->settle_ordinary(&shifted, balls, trial, count) &&
        reference->ulp->settle(&shifted, balls, trial, 0, count) > 0)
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

const Plain *reference_begin(Reference *reference, const double *x, const double *y, size_t count,
                             Truth *truth) {
    const Binade *binade = binade_of(reference, x[0], count);
    reference->screened = binade ? NULL : screen_evaluate(reference->screen, x, y, count);
    if (!binade)
        return reference->ulp->hug(reference->format, reference->screened, truth->want, count,
                                   &reference->plain)
                   ? &reference->plain
                   : NULL;
    if (binade->state == BINADE_PROPORTIONAL)
        reference->ulp->scale(truth->want, x, binade->want * copysign(1, x[0]), count);
    else
        reference->ulp->fill(truth->want, binade->want, count);
    return &binade->plain;
}

size_t reference_evaluate(Reference *reference, const double *x, const double *y, size_t count,
                          Truth *truth) {
    reference_begin(reference, x, y, count, truth);
    return reference_complete(reference, x, y, count, truth);
}

size_t reference_complete(Reference *reference, const double *x, const double *y, size_t count,
                          Truth *truth) {
    const Binade *binade = reference->screened ? NULL : binade_of(reference, x[0], count);
    truth->ordinary = false;
    if (binade && binade->state == BINADE_FLAT &&
        settle_as(reference, binade->value, truth, 0, count))
        return 0;
    const BallBlock *screened =
        binade ? screen_evaluate(reference->screen, x, y, count) : reference->screened;
    truth->ordinary = reference->ulp->settle_ordinary(reference->format, screened, truth, count);
    if (truth->ordinary ||
        reference->ulp->settle(reference->format, screened, truth, 0, count) == 0 ||
        settle_shifted(reference, x, count, truth))
        return 0;
    size_t undecided = 0;
    for (size_t first = 0; first < count; first++) {
        size_t run = 0;
        while (first + run < count && !truth_is_settled(truth, first + run))
            run++;
        undecided += run > 0 ? decide(reference, x, y, truth, first, run) : 0;
        first += run;
    }
    return undecided;
}

void reference_sharpen(Reference *reference, double x, double y, Truth *truth, size_t lane) {
    if (!decide_point(reference, x, y, truth, lane, true))
        decide_point(reference, x, y, truth, lane, false);
}

void reference_tighten(Reference *reference, const double *x, size_t count, Truth *truth) {
    if (reference->formula->uses_y)
        return;
    Enclosure value = enclose(reference, 0, x[0], x[count - 1], 0);
    Truth *trial = reference->trial;
    if (settle_as(reference, value, trial, 0, 1) && trial->slack[0] < truth->slack[0] &&
        !truth_hugs_binade(trial, 0, power_of_two(reference->format->precision)))
        settle_as(reference, value, truth, 0, count);
}

ExactError reference_error(Reference *reference, double x, double y, double got) {
    reference->mpfr_calls++;
    return exact_error(reference->exact, x, y, got);
}

uint64_t reference_mpfr_calls(const Reference *reference) {
    return reference->mpfr_calls;
}
