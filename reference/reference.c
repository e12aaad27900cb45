#include "reference/reference.h"

#include "reference/screen.h"

/* Fewer unsettled lanes than this are not worth an attempt to cover them with one interval. */
enum { MIN_RUN = 16 };

/* Whether the formula is flat, that is, the same to within any error we rank, on a whole binade. */
typedef struct {
    enum { BINADE_UNTRIED, BINADE_FLAT, BINADE_VARIES } state;
    Enclosure value;
} Binade;

struct Reference {
    const Formula *formula;
    const Format *format;
    Screen *screen;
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
        .ulp = ISA_PICK(ulp_loops),
        .exact = exact_new(formula, format),
        .decided = g_aligned_alloc0(1, sizeof(BallBlock), 64),
        .binades = g_new0(Binade, binade_index(format, NAN) + 1),
    };
    reference->screen = screen_new(formula, reference->exact);
    return reference;
}

void reference_free(Reference *reference) {
    exact_free(reference->exact);
    screen_free(reference->screen);
    g_aligned_free(reference->decided);
    g_free(reference->binades);
    g_free(reference);
}

static void repeat(double *lanes, size_t first, size_t count, double value) {
    for (size_t i = first; i < first + count; i++)
        lanes[i] = value;
}

/* Gives lanes one value, and says whether that settles them. The ball is settled in a format that
 * is shifted as it is, so that nothing leaves double's range. */
static bool settle_as(Reference *reference, Enclosure value, Truth *truth, size_t first,
                      size_t count) {
    enum { FAR = 100 };
    Format shifted = *reference->format;
    shifted.emin = MAX(shifted.emin - value.shift, -FAR);
    shifted.emax = MIN(shifted.emax - value.shift, FAR);
    ball_store(reference->decided, first, value.ball);
    if (reference->ulp->settle(&shifted, reference->decided, truth, first, 1) > 0)
        return false;
    repeat(truth->want, first, count, ldexp(truth->want[first], value.shift));
    repeat(truth->ulp, first, count, ldexp(truth->ulp[first], value.shift));
    double *unscaled[] = {truth->nearest, truth->cell, truth->offset, truth->slack};
    for (size_t i = 0; count > 1 && i < G_N_ELEMENTS(unscaled); i++)
        repeat(unscaled[i], first, count, unscaled[i][first]);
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

static const Binade *binade_of(Reference *reference, double x) {
    const Format *format = reference->format;
    size_t index = binade_index(format, x);
    Binade *binade = &reference->binades[index];
    if (binade->state == BINADE_UNTRIED) {
        uint64_t size = UINT64_C(1) << (format->precision - 1);
        double first = isnan(x) ? x : format_value(format, index * size);
        double last = isnan(x) ? x : format_value(format, index * size + size - 1);
        bool flat = find_flat(reference, first, last, &binade->value);
        binade->state = flat ? BINADE_FLAT : BINADE_VARIES;
    }
    return binade;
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

size_t reference_evaluate(Reference *reference, const double *x, const double *y, size_t count,
                          Truth *truth) {
    if (count >= MIN_RUN && !reference->formula->uses_y) {
        const Binade *binade = binade_of(reference, x[0]);
        if (binade->state == BINADE_FLAT && settle_as(reference, binade->value, truth, 0, count))
            return 0;
    }
    const BallBlock *screened = screen_evaluate(reference->screen, x, y, count);
    if (reference->ulp->settle(reference->format, screened, truth, 0, count) == 0)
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
    g_autofree Truth *trial = g_new(Truth, 1);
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
