#include "reference/screen.h"

#include "reference/operations.h"

/* Zones of one kind nest. A narrower one has tighter remainders, and needs fewer terms. */
static const struct {
    double reach;
    int terms;
} rungs[] = {{0x1p-1, EXPANSION_TERMS},
             {0x1p-2, EXPANSION_TERMS},
             {0x1p-4, 18},
             {0x1p-8, 14},
             {0x1p-20, 12},
             {0x1p-64, 12}};

enum { RUNGS = G_N_ELEMENTS(rungs) };

typedef struct {
    bool tried;
    Expansion *expansions;
} Rung;

struct Screen {
    const Formula *formula;
    const ScreenLoops *loops;
    BallBlock *blocks;
    const BallBlock **values;    /* of this block of inputs; null until needed */
    Rung rungs[2][2][RUNGS + 1]; /* by sign, and by far; the last shows if anything cancels */

    const double *x, *y;
    size_t count;
    const Expansion *expansions; /* may be null */
    bool far;
    double least, most; /* t */
};

Screen *screen_new(const Formula *formula, Exact *exact) {
    Screen *screen = g_new(Screen, 1);
    *screen = (Screen){.formula = formula,
                       .loops = ISA_PICK(screen_loops),
                       .blocks = g_aligned_alloc0((size_t)formula->count, sizeof(BallBlock), 64),
                       .values = g_new(const BallBlock *, (size_t)formula->count)};
    for (int i = 0; i < formula->count; i++) {
        Ball constant = formula->nodes[i].varies ? (Ball){0} : exact_constant(exact, i);
        for (size_t lane = 0; !formula->nodes[i].varies && lane < BLOCK; lane++)
            ball_store(&screen->blocks[i], lane, constant);
    }
    return screen;
}

void screen_free(Screen *screen) {
    for (int i = 0; i < 4; i++)
        for (int rung = 0; rung <= RUNGS; rung++)
            g_free(screen->rungs[i / 2][i % 2][rung].expansions);
    g_aligned_free(screen->blocks);
    g_free((void *)screen->values);
    g_free(screen);
}

static const Expansion *expansions_at(Screen *screen, bool negative, int rung) {
    enum { FEW_TERMS = 4 };
    Rung *found = &screen->rungs[negative][screen->far][rung];
    if (!found->tried)
        found->expansions = expansions_find(
            screen->formula, (Zone){negative, screen->far, rungs[MIN(rung, RUNGS - 1)].reach},
            rung < RUNGS ? rungs[rung].terms : FEW_TERMS);
    found->tried = true;
    return found->expansions;
}

static void find_zone(Screen *screen) {
    /* Finding a series costs as much as MPFR does on some hundred inputs. */
    enum { MIN_INPUTS = 16 };
    double first = fabs(screen->x[0]);
    double last = fabs(screen->x[screen->count - 1]);
    bool negative = signbit(screen->x[0]);
    screen->far = first > 1;
    screen->least = screen->far ? 1 / greater(first, last) : lesser(first, last);
    screen->most = screen->far ? 1 / lesser(first, last) : greater(first, last);
    screen->expansions = NULL;
    if (screen->formula->uses_y || screen->count < MIN_INPUTS || !(screen->most < rungs[0].reach) ||
        screen->most == 0 || !expansions_at(screen, negative, RUNGS))
        return;
    int rung = RUNGS - 1;
    while (screen->most >= rungs[rung].reach)
        rung--;
    screen->expansions = expansions_at(screen, negative, rung);
}

/* Says whether the series is about as tight as one operation of the screen. */
static bool truncate_series(const Screen *screen, const Expansion *expansion, Truncation *series) {
    const Ball *terms = expansion->coefficients;
    int last = expansion->count - 1;
    /* Inexact constants that cancel leave a trace, which must not be taken for the leading term. */
    int first = 0;
    double radius = 0;
    for (; first < last && fabs(terms[first].head) <= 2 * terms[first].radius; first++)
        radius =
            terms[first].radius + radius == 0
                ? 0
                : (radius + fabs(terms[first].head) + ball_reach(terms[first])) / screen->least;
    if (first >= last)
        return false;
    *series = (Truncation){screen->far, expansion->order + 2 * first, terms[first], 0, {0}, 0};
    double power = 1;
    double rest = 0;
    for (int i = first + 1; i <= last; i++) {
        power *= screen->most;
        double size = fabs(terms[i].head) * power;
        bool kept = i < last && size > rest * 0x1p-56;
        if (kept) {
            series->count = i - first;
            series->polynomial[i - first - 1] = terms[i].head;
        }
        /* Term n has n roundings of t, and 2n of Horner's rule. */
        radius += ball_reach(terms[i]) * power + size * (kept ? 2 * (i - first) * BALL_EPSILON : 1);
        rest += size;
        /* A power that underflows could hide a huge coefficient. */
        radius += (fabs(terms[i].head) + ball_reach(terms[i]) + 1) * BALL_UNDERFLOW;
    }
    series->radius = radius * (1 + 0x1p-40);
    return radius < 0x1p-46 * fabs(series->lead.head);
}

static const BallBlock *value_of(Screen *screen, int index);

static const BallBlock *choose(Screen *screen, const Node *node, BallBlock *result) {
    const BallBlock *condition = value_of(screen, node->operands[0]);
    size_t yes = 0;
    size_t no = 0;
    screen->loops->count_truths(condition, screen->count, &yes, &no);
    bool either = node->operation == OPERATION_EITHER;
    if (either ? yes == 0 : no == screen->count)
        return value_of(screen, node->operands[2]);
    const BallBlock *first = value_of(screen, node->operands[1]);
    if (yes == screen->count && !(either && screen->loops->count_unknown(first, screen->count) > 0))
        return first;
    screen->loops->loops[node->operation](result, condition, first,
                                          value_of(screen, node->operands[2]), screen->count);
    return result;
}

static const BallBlock *evaluate(Screen *screen, int index) {
    const Node *node = &screen->formula->nodes[index];
    BallBlock *result = &screen->blocks[index];
    Truncation series;
    if (!node->varies)
        return result;
    if (node->arity == 0) {
        memcpy(result->head, node->operation == OPERATION_X ? screen->x : screen->y,
               screen->count * sizeof(double));
    } else if (screen->expansions && truncate_series(screen, &screen->expansions[index], &series)) {
        screen->loops->sum(result, &series, screen->x, screen->count);
    } else if (node->arity == 3) {
        return choose(screen, node, result);
    } else {
        const BallBlock *a = value_of(screen, node->operands[0]);
        const BallBlock *b = node->arity == 2 ? value_of(screen, node->operands[1]) : a;
        screen->loops->loops[node->operation](result, a, b, a, screen->count);
    }
    return result;
}

static const BallBlock *value_of(Screen *screen, int index) {
    if (!screen->values[index])
        screen->values[index] = evaluate(screen, index);
    return screen->values[index];
}

const BallBlock *screen_evaluate(Screen *screen, const double *x, const double *y, size_t count) {
    screen->x = x;
    screen->y = y;
    screen->count = count;
    find_zone(screen);
    memset((void *)screen->values, 0, (size_t)screen->formula->count * sizeof(void *));
    return value_of(screen, screen->formula->count - 1);
}
