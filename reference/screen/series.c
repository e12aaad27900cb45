#include "reference/screen/series.h"

/* Domains of one kind nest. A narrower one has tighter remainders, and needs fewer terms. */
static const struct {
    double reach;
    int terms;
} domains[] = {{0x1p-1, EXPANSION_TERMS},
               {0x1p-2, EXPANSION_TERMS},
               {0x1p-4, 18},
               {0x1p-8, 14},
               {0x1p-20, 12},
               {0x1p-64, 12}};

enum { DOMAINS = G_N_ELEMENTS(domains) };

typedef struct {
    bool tried;
    Expansion *expansions;
} CachedExpansions;

typedef struct {
    bool negative, far;
    double least, most; /* t */
} SeriesSpan;

struct SeriesCache {
    const Formula *formula;
    CachedExpansions
        domains[2][2][DOMAINS + 1]; /* by sign, and by far; the last shows if anything cancels */
    CachedExpansions leading[2][2]; /* for series_leading */
    SeriesSpan span;
    const Expansion *expansions;
};

SeriesCache *series_cache_new(const Formula *formula) {
    SeriesCache *cache = g_new0(SeriesCache, 1);
    cache->formula = formula;
    return cache;
}

void series_cache_free(SeriesCache *cache) {
    for (int i = 0; i < 4; i++) {
        for (int domain = 0; domain <= DOMAINS; domain++)
            g_free(cache->domains[i / 2][i % 2][domain].expansions);
        g_free(cache->leading[i / 2][i % 2].expansions);
    }
    g_free(cache);
}

static SeriesSpan span_between(double first, double last) {
    double least = lesser(fabs(first), fabs(last));
    double most = greater(fabs(first), fabs(last));
    bool far = fabs(first) > 1;
    return (SeriesSpan){signbit(first), far, far ? 1 / most : least, far ? 1 / least : most};
}

static const Expansion *expansions_at(SeriesCache *cache, int domain) {
    enum { FEW_TERMS = 4 };
    SeriesSpan span = cache->span;
    CachedExpansions *found = &cache->domains[span.negative][span.far][domain];
    if (!found->tried)
        found->expansions = expansions_find(
            cache->formula,
            (SeriesDomain){span.negative, span.far, domains[MIN(domain, DOMAINS - 1)].reach},
            domain < DOMAINS ? domains[domain].terms : FEW_TERMS, false);
    found->tried = true;
    return found->expansions;
}

bool series_select(SeriesCache *cache, double first, double last) {
    SeriesSpan span = cache->span = span_between(first, last);
    if (cache->formula->uses_y || !(span.most < domains[0].reach) || span.most == 0 ||
        !expansions_at(cache, DOMAINS))
        return false;
    int domain = DOMAINS - 1;
    while (span.most >= domains[domain].reach)
        domain--;
    cache->expansions = expansions_at(cache, domain);
    return cache->expansions != NULL;
}

/* The radius bounds, for every t of the span, all that is not in the lead or in the polynomial as
 * it is summed in doubles. Relative to the lead's power of t, that is:
 * - each coefficient before the lead, over its power of the least t;
 * - each later coefficient's distance from its head, times its power of the greatest t;
 * - all of a term that is dropped, as the remainder always is;
 * - 4nu of term n if it is kept, for n roundings of t and 2n of Horner's rule. */
static bool truncate_series(SeriesSpan span, const Expansion *expansion, Truncation *series) {
    const Ball *terms = expansion->coefficients;
    int last = expansion->count - 1;
    /* Inexact constants that cancel leave a trace, which must not be taken for the leading term. */
    int first = 0;
    double radius = 0;
    for (; first < last && fabs(terms[first].head) <= 2 * terms[first].radius; first++)
        if (terms[first].radius + radius != 0)
            radius = (radius + fabs(terms[first].head) + ball_reach(terms[first])) / span.least;
    if (first >= last)
        return false;
    *series = (Truncation){span.far, expansion->order + 2 * first, terms[first], 0, {0}, 0};
    double power = 1;
    double rest = 0;
    for (int i = first + 1; i <= last; i++) {
        power *= span.most;
        double size = fabs(terms[i].head) * power;
        bool kept = i < last && size > rest * 0x1p-56;
        if (kept) {
            series->count = i - first;
            series->polynomial[i - first - 1] = terms[i].head;
        }
        radius += ball_reach(terms[i]) * power + size * (kept ? 2 * (i - first) * BALL_EPSILON : 1);
        rest += size;
        /* A power that underflows could hide a huge coefficient. */
        radius += (fabs(terms[i].head) + ball_reach(terms[i]) + 1) * BALL_UNDERFLOW;
    }
    series->radius = radius * BALL_MARGIN;
    return true;
}

bool series_of_node(const SeriesCache *cache, int node, Truncation *series) {
    return node < cache->formula->count &&
           truncate_series(cache->span, &cache->expansions[node], series) &&
           series->radius < 0x1p-46 * fabs(series->lead.head);
}

bool series_leading(SeriesCache *cache, double first, double last, Truncation *series) {
    enum { TERMS = 8 };
    const double reach = 0x1p-16;
    SeriesSpan span = span_between(first, last);
    if (cache->formula->uses_y || !(span.most < reach) || span.least == 0)
        return false;
    CachedExpansions *found = &cache->leading[span.negative][span.far];
    if (!found->tried)
        found->expansions = expansions_find(
            cache->formula, (SeriesDomain){span.negative, span.far, reach}, TERMS, true);
    found->tried = true;
    if (!truncate_series(span, &found->expansions[cache->formula->count - 1], series))
        return false;
    /* The polynomial goes into the radius, at its largest. */
    double rest = 0;
    for (; series->count > 0; series->count--)
        rest = (rest + fabs(series->polynomial[series->count - 1])) * span.most;
    series->radius = (series->radius + rest + BALL_UNDERFLOW) * BALL_MARGIN;
    return true;
}
