#include "reference/zones.h"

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

typedef struct {
    bool negative, far;
    double least, most; /* t */
} Stretch;

struct Zones {
    const Formula *formula;
    Rung rungs[2][2][RUNGS + 1]; /* by sign, and by far; the last shows if anything cancels */
    Rung roots[2][2];
    Stretch stretch;
    const Expansion *expansions;
};

Zones *zones_new(const Formula *formula) {
    Zones *zones = g_new0(Zones, 1);
    zones->formula = formula;
    return zones;
}

void zones_free(Zones *zones) {
    for (int i = 0; i < 4; i++) {
        for (int rung = 0; rung <= RUNGS; rung++)
            g_free(zones->rungs[i / 2][i % 2][rung].expansions);
        g_free(zones->roots[i / 2][i % 2].expansions);
    }
    g_free(zones);
}

static Stretch stretch_between(double first, double last) {
    double least = lesser(fabs(first), fabs(last));
    double most = greater(fabs(first), fabs(last));
    bool far = fabs(first) > 1;
    return (Stretch){signbit(first), far, far ? 1 / most : least, far ? 1 / least : most};
}

static const Expansion *expansions_at(Zones *zones, int rung) {
    enum { FEW_TERMS = 4 };
    Stretch stretch = zones->stretch;
    Rung *found = &zones->rungs[stretch.negative][stretch.far][rung];
    if (!found->tried)
        found->expansions = expansions_find(
            zones->formula,
            (Zone){stretch.negative, stretch.far, rungs[MIN(rung, RUNGS - 1)].reach},
            rung < RUNGS ? rungs[rung].terms : FEW_TERMS, false);
    found->tried = true;
    return found->expansions;
}

bool zones_enter(Zones *zones, double first, double last) {
    Stretch stretch = zones->stretch = stretch_between(first, last);
    if (zones->formula->uses_y || !(stretch.most < rungs[0].reach) || stretch.most == 0 ||
        !expansions_at(zones, RUNGS))
        return false;
    int rung = RUNGS - 1;
    while (stretch.most >= rungs[rung].reach)
        rung--;
    return (zones->expansions = expansions_at(zones, rung)) != NULL;
}

static bool truncate_series(Stretch stretch, const Expansion *expansion, Truncation *series) {
    const Ball *terms = expansion->coefficients;
    int last = expansion->count - 1;
    /* Inexact constants that cancel leave a trace, which must not be taken for the leading term. */
    int first = 0;
    double radius = 0;
    for (; first < last && fabs(terms[first].head) <= 2 * terms[first].radius; first++)
        radius =
            terms[first].radius + radius == 0
                ? 0
                : (radius + fabs(terms[first].head) + ball_reach(terms[first])) / stretch.least;
    if (first >= last)
        return false;
    *series = (Truncation){stretch.far, expansion->order + 2 * first, terms[first], 0, {0}, 0};
    double power = 1;
    double rest = 0;
    for (int i = first + 1; i <= last; i++) {
        power *= stretch.most;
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
    return true;
}

bool zones_truncate(const Zones *zones, int node, Truncation *series) {
    return node < zones->formula->count &&
           truncate_series(zones->stretch, &zones->expansions[node], series) &&
           series->radius < 0x1p-46 * fabs(series->lead.head);
}

bool zones_leading(Zones *zones, double first, double last, Truncation *series) {
    enum { TERMS = 8 };
    const double reach = 0x1p-16;
    Stretch stretch = stretch_between(first, last);
    if (zones->formula->uses_y || !(stretch.most < reach) || stretch.least == 0)
        return false;
    Rung *root = &zones->roots[stretch.negative][stretch.far];
    if (!root->tried)
        root->expansions = expansions_find(
            zones->formula, (Zone){stretch.negative, stretch.far, reach}, TERMS, true);
    root->tried = true;
    if (!truncate_series(stretch, &root->expansions[zones->formula->count - 1], series))
        return false;
    double rest = 0;
    for (; series->count > 0; series->count--)
        rest = (rest + fabs(series->polynomial[series->count - 1])) * stretch.most;
    series->radius = (series->radius + rest + BALL_UNDERFLOW) * (1 + 0x1p-40);
    return true;
}
