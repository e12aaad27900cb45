#include "reference/reference.h"

#include "reference/exact.h"
#include "reference/screen.h"

/* Fewer unsettled lanes than this are not worth an attempt to cover them with one interval. */
enum { MIN_RUN = 16 };

/* Whether the formula is flat, that is, the same to within any error we rank, on a whole binade. */
typedef struct {
    enum { BINADE_UNTRIED, BINADE_FLAT, BINADE_VARIES } state;
    Ball value;
} Binade;

struct Reference {
    const Formula *formula;
    const Format *format;
    const ScreenLoops *screen;
    const UlpLoops *ulp;
    Exact *exact;
    BallBlock *nodes;
    BallBlock *decided; /* MPFR's answers, on their way into the truth */
    Binade *binades;
    uint64_t mpfr_calls;
};

static size_t binade_index(const Format *format, double x) {
    return format_ordinal(format, x) >> (format->precision - 1);
}

static void fill(BallBlock *block, size_t first, size_t count, Ball ball) {
    for (size_t i = first; i < first + count; i++)
        ball_store(block, i, ball);
}

Reference *reference_new(const Formula *formula, const Format *format) {
    Reference *reference = g_new(Reference, 1);
    *reference = (Reference){
        .formula = formula,
        .format = format,
        .screen = ISA_PICK(screen_loops),
        .ulp = ISA_PICK(ulp_loops),
        .exact = exact_new(formula),
        .nodes = g_aligned_alloc0((size_t)formula->count + 1, sizeof(BallBlock), 64),
        .binades = g_new0(Binade, binade_index(format, NAN) + 1),
    };
    reference->decided = &reference->nodes[formula->count];
    for (int i = 0; i < formula->count; i++)
        if (!formula->nodes[i].varies)
            fill(&reference->nodes[i], 0, BLOCK, exact_constant(reference->exact, i));
    return reference;
}

void reference_free(Reference *reference) {
    exact_free(reference->exact);
    g_aligned_free(reference->nodes);
    g_free(reference->binades);
    g_free(reference);
}

static const BallBlock *screen(Reference *reference, const double *x, size_t count) {
    BallBlock *nodes = reference->nodes;
    for (int i = 0; i < reference->formula->count; i++) {
        const Node *node = &reference->formula->nodes[i];
        if (node->operation == OPERATION_X)
            memcpy(nodes[i].head, x, count * sizeof *x);
        else if (node->varies)
            reference->screen->loops[node->operation](&nodes[i], &nodes[node->operands[0]],
                                                      &nodes[node->operands[1]],
                                                      &nodes[node->operands[2]], count);
    }
    return &nodes[reference->formula->count - 1];
}

/* Gives lanes one value, and says whether that settles them. */
static bool settle_as(Reference *reference, Ball value, Truth *truth, size_t first, size_t count) {
    fill(reference->decided, first, count, value);
    return reference->ulp->settle(reference->format, reference->decided, truth, first, count) == 0;
}

static Ball enclose(Reference *reference, int level, double first, double last) {
    reference->mpfr_calls++;
    return exact_enclose(reference->exact, level, first, last);
}

static bool find_flat(Reference *reference, double first, double last, Ball *value) {
    double huge = ldexp(8, reference->format->emax + 1);
    for (int level = 0; level < 2; level++) {
        *value = enclose(reference, level, first, last);
        if (value->radius < EXACT_STICKY || (fabs(value->head) > huge && ball_has_sign(*value)))
            return true;
        /* More precision helps only if rounding made the width. */
        if (!(value->radius < 0x1p-100 * fabs(value->head)))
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

static bool decide_point(Reference *reference, double x, Truth *truth, size_t lane) {
    Ball value = {0};
    for (int level = 0; level < EXACT_LEVELS; level++) {
        value = enclose(reference, level, x, x);
        if (settle_as(reference, value, truth, lane, 1))
            return true;
    }
    /* A value that stays on a grid point at the cap, as log(exp(x)) does, is taken to be there,
     * unless that would decide a rounding tie or the sign of a zero. */
    if (ball_reach(value) < EXACT_STICKY && value.head != 0 &&
        settle_as(reference, (Ball){value.head, 0, 0}, truth, lane, 1) &&
        fabs(truth->offset[lane]) != 0.5)
        return true;
    truth->want[lane] = NAN;
    truth->slack[lane] = BALL_UNKNOWN;
    return false;
}

/* Settles what is left in lanes [first, end), and returns the number that stay undecided. */
static size_t decide(Reference *reference, const double *x, Truth *truth, size_t first,
                     size_t end) {
    while (first < end && truth_is_settled(truth, first))
        first++;
    size_t run = 0;
    while (first + run < end && !truth_is_settled(truth, first + run))
        run++;
    if (run == 0)
        return 0;

    size_t undecided = 0;
    Ball value;
    if (run < MIN_RUN) {
        for (size_t lane = first; lane < first + run; lane++)
            undecided += !decide_point(reference, x[lane], truth, lane);
    } else if (!find_flat(reference, x[first], x[first + run - 1], &value) ||
               !settle_as(reference, value, truth, first, run)) {
        undecided += decide(reference, x, truth, first, first + run / 2);
        undecided += decide(reference, x, truth, first + run / 2, first + run);
    }
    return undecided + decide(reference, x, truth, first + run, end);
}

size_t reference_evaluate(Reference *reference, const double *x, size_t count, Truth *truth) {
    if (count >= MIN_RUN) {
        const Binade *binade = binade_of(reference, x[0]);
        if (binade->state == BINADE_FLAT && settle_as(reference, binade->value, truth, 0, count))
            return 0;
    }
    const BallBlock *screened = screen(reference, x, count);
    if (reference->ulp->settle(reference->format, screened, truth, 0, count) == 0)
        return 0;
    return decide(reference, x, truth, 0, count);
}

double reference_error(Reference *reference, double x, double got, double scale) {
    reference->mpfr_calls++;
    return exact_error(reference->exact, x, got, scale);
}

uint64_t reference_mpfr_calls(const Reference *reference) {
    return reference->mpfr_calls;
}
