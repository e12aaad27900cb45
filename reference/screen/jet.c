#include "reference/screen/jet.h"

#include "reference/exact/interval.h"

enum { AT_ZERO, ANYWHERE, SIDES };

/* What is left of a coefficient that cancels must stay negligible when divided by powers of t. */
static const mpfr_prec_t precisions[SIDES] = {1024, 64};

enum { MAX_ORDER = 128 };

struct Jet {
    int order;
    int length; /* coefficients that are known */
    Interval *at[SIDES];
};

enum { PRODUCT, SUM, COUNT, SCRATCH, TEMPORARIES };

struct JetSpace {
    int terms;
    GPtrArray *jets;
    Jet *t; /* with an order of 0 */
    Interval temporaries[SIDES][TEMPORARIES];
};

/* All zeros. */
static Jet *jet_new(JetSpace *space, int order, int length) {
    Jet *jet = g_new(Jet, 1);
    *jet = (Jet){.order = order, .length = length};
    for (int side = 0; side < SIDES; side++) {
        jet->at[side] = g_new(Interval, (size_t)space->terms);
        g_assert(jet->at[side]);
        for (int n = 0; n < space->terms; n++) {
            interval_init(&jet->at[side][n], precisions[side]);
            interval_set_range(&jet->at[side][n], 0, 0);
        }
    }
    g_ptr_array_add(space->jets, jet);
    return jet;
}

JetSpace *jet_space_new(double reach, int terms) {
    JetSpace *space = g_new(JetSpace, 1);
    space->terms = terms;
    space->jets = g_ptr_array_new_with_free_func(g_free);
    space->t = jet_new(space, 0, terms);
    interval_set_open(&space->t->at[ANYWHERE][0], 0, reach);
    for (int side = 0; side < SIDES; side++) {
        interval_set_range(&space->t->at[side][1], 1, 1);
        for (int i = 0; i < TEMPORARIES; i++)
            interval_init(&space->temporaries[side][i], precisions[side]);
    }
    return space;
}

void jet_space_free(JetSpace *space) {
    for (int side = 0; side < SIDES; side++) {
        for (guint i = 0; i < space->jets->len; i++) {
            Interval *coefficients = ((Jet *)space->jets->pdata[i])->at[side];
            for (int n = 0; n < space->terms; n++)
                interval_clear(&coefficients[n]);
            g_free(coefficients);
        }
        for (int i = 0; i < TEMPORARIES; i++)
            interval_clear(&space->temporaries[side][i]);
    }
    g_ptr_array_unref(space->jets);
    g_free(space);
}

static bool is_zero(const Interval *value) {
    return value->state == INTERVAL_POINT && mpfr_zero_p(value->low);
}

static int sign_of(const Interval *value) {
    if (value->state > INTERVAL_OPEN || mpfr_nan_p(value->low) || is_zero(value))
        return 0;
    if (mpfr_sgn(value->low) >= 0)
        return 1;
    return mpfr_sgn(value->high) <= 0 ? -1 : 0;
}

static void swap(Interval *a, Interval *b) {
    Interval first = *a;
    *a = *b;
    *b = first;
}

/* The result may be an operand. `b` is null for a function of one argument. */
static void compute(JetSpace *space, int side, Interval *result, Operation operation,
                    const Interval *a, const Interval *b) {
    Interval *temporaries = space->temporaries[side];
    interval_evaluate(
        &temporaries[SUM],
        &(Node){.operation = operation, .arity = operation < OPERATION_NEGATE ? 2 : 1},
        (const Interval *[]){a, b}, &temporaries[SCRATCH]);
    swap(result, &temporaries[SUM]);
}

static void scale(JetSpace *space, int side, Interval *result, Operation operation,
                  const Interval *value, int count) {
    Interval *number = &space->temporaries[side][COUNT];
    interval_set_range(number, count, count);
    compute(space, side, result, operation, value, number);
}

/* Adds a[j] b[n - j] to `sum`, for j from `first` to n. */
static void convolve(JetSpace *space, int side, Interval *sum, const Interval *a, const Interval *b,
                     int first, int n) {
    Interval *product = &space->temporaries[side][PRODUCT];
    for (int j = first; j <= n; j++) {
        if (is_zero(&a[j]) || is_zero(&b[n - j]))
            continue;
        compute(space, side, product, OPERATION_MULTIPLY, &a[j], &b[n - j]);
        compute(space, side, sum, OPERATION_ADD, sum, product);
    }
}

static bool is_finite(const Jet *jet) {
    bool finite = true;
    for (int side = 0; side < SIDES; side++)
        for (int n = 0; n < jet->length; n++) {
            const Interval *value = &jet->at[side][n];
            finite &= value->state <= INTERVAL_OPEN && mpfr_number_p(value->low) &&
                      mpfr_number_p(value->high);
        }
    return finite;
}

bool jet_is_zero(const Jet *jet) {
    return jet && is_zero(&jet->at[ANYWHERE][0]);
}

/* Moves factors of t into the order. If g(0) is 0, then coefficient n of g/t at any point is a mean
 * of g's coefficient n + 1 over the points before it. */
static Jet *finish(Jet *jet) {
    while (jet->length > 1 && is_zero(&jet->at[AT_ZERO][0]) && !jet_is_zero(jet)) {
        for (int side = 0; side < SIDES; side++)
            for (int n = 1; n < jet->length; n++)
                swap(&jet->at[side][n - 1], &jet->at[side][n]);
        jet->length--;
        jet->order += 2;
    }
    return is_finite(jet) && ABS(jet->order) <= MAX_ORDER ? jet : NULL;
}

static const Jet *monomial(JetSpace *space, double value, int order) {
    Jet *jet = jet_new(space, order, space->terms);
    for (int side = 0; side < SIDES; side++)
        interval_set_range(&jet->at[side][0], value, value);
    return jet;
}

const Jet *jet_number(JetSpace *space, double value) {
    return monomial(space, value, 0);
}

const Jet *jet_variable(JetSpace *space, bool negative, bool inverted) {
    return monomial(space, negative ? -1 : 1, inverted ? -2 : 2);
}

const Jet *jet_constant(JetSpace *space, const Node *node, const Jet *const *operands) {
    Jet *jet = jet_new(space, 0, space->terms);
    for (int side = 0; side < SIDES; side++) {
        const Interval *values[3] = {NULL};
        for (int i = 0; i < node->arity; i++)
            values[i] = &operands[i]->at[side][0];
        interval_evaluate(&jet->at[side][0], node, values, &space->temporaries[side][SCRATCH]);
    }
    return jet;
}

static Jet *product(JetSpace *space, const Jet *a, const Jet *b) {
    Jet *jet = jet_new(space, a->order + b->order, MIN(a->length, b->length));
    for (int side = 0; side < SIDES; side++)
        for (int n = 0; n < jet->length; n++)
            convolve(space, side, &jet->at[side][n], a->at[side], b->at[side], 0, n);
    return jet;
}

static Jet *quotient(JetSpace *space, const Jet *a, const Jet *b) {
    Jet *jet = jet_new(space, a->order - b->order, MIN(a->length, b->length));
    for (int side = 0; side < SIDES; side++) {
        Interval *w = jet->at[side];
        for (int n = 0; n < jet->length; n++) {
            convolve(space, side, &w[n], b->at[side], w, 1, n);
            compute(space, side, &w[n], OPERATION_SUBTRACT, &a->at[side][n], &w[n]);
            compute(space, side, &w[n], OPERATION_DIVIDE, &w[n], &b->at[side][0]);
        }
    }
    return jet;
}

const Jet *jet_multiply(JetSpace *space, const Jet *a, const Jet *b) {
    return is_finite(a) && is_finite(b) ? finish(product(space, a, b)) : NULL;
}

const Jet *jet_divide(JetSpace *space, const Jet *a, const Jet *b) {
    return is_finite(b) ? finish(quotient(space, a, b)) : NULL;
}

/* The same value with a lower order. */
static const Jet *lowered(JetSpace *space, const Jet *jet, int order) {
    if (jet->order < order || (jet->order - order) % 2 != 0 || !is_finite(jet))
        return NULL;
    while (jet->order > order) {
        Jet *lower = product(space, jet, space->t);
        lower->order -= 2;
        jet = lower;
    }
    return jet;
}

const Jet *jet_add(JetSpace *space, Operation add_or_subtract, const Jet *a, const Jet *b) {
    int order = MIN(a->order, b->order);
    if (jet_is_zero(a))
        order = b->order;
    else if (jet_is_zero(b))
        order = a->order;
    a = jet_is_zero(a) ? jet_new(space, order, space->terms) : lowered(space, a, order);
    b = jet_is_zero(b) ? jet_new(space, order, space->terms) : lowered(space, b, order);
    if (!a || !b)
        return NULL;
    Jet *jet = jet_new(space, order, MIN(a->length, b->length));
    for (int side = 0; side < SIDES; side++)
        for (int n = 0; n < jet->length; n++)
            compute(space, side, &jet->at[side][n], add_or_subtract, &a->at[side][n],
                    &b->at[side][n]);
    return finish(jet);
}

/* Coefficient n is n times g's, which makes it coefficient n - 1 of the derivative. */
static Jet *rates(JetSpace *space, const Jet *g) {
    Jet *jet = jet_new(space, 0, g->length);
    for (int side = 0; side < SIDES; side++)
        for (int n = 1; n < g->length; n++)
            scale(space, side, &jet->at[side][n], OPERATION_MULTIPLY, &g->at[side][n], n);
    return jet;
}

/* A jet with only its first coefficient so far. */
static Jet *start(JetSpace *space, Operation operation, const Jet *u, const Jet *v) {
    Jet *jet = jet_new(space, 0, u->length);
    for (int side = 0; side < SIDES; side++)
        compute(space, side, &jet->at[side][0], operation, &u->at[side][0],
                v ? &v->at[side][0] : NULL);
    return jet;
}

/* Finds coefficient n of w, where w' = sign * slope * g' and `changes` are g's rates. */
static void integrate(JetSpace *space, Jet *w, const Jet *changes, const Jet *slope, int n,
                      int sign) {
    for (int side = 0; side < SIDES; side++) {
        convolve(space, side, &w->at[side][n], changes->at[side], slope->at[side], 1, n);
        scale(space, side, &w->at[side][n], OPERATION_DIVIDE, &w->at[side][n], sign * n);
    }
}

/* Completes w, whose rates are w times `changes`. */
static Jet *grow(JetSpace *space, Jet *w, const Jet *changes) {
    for (int n = 1; n < w->length; n++)
        integrate(space, w, changes, w, n, 1);
    return finish(w);
}

const Jet *jet_power(JetSpace *space, Operation operation, const Jet *u, const Jet *exponent) {
    if (!exponent || !is_finite(exponent) || jet_sign(u) == 0)
        return NULL;
    Ball power = interval_ball(&exponent->at[AT_ZERO][0]);
    double order = power.head * u->order;
    if (u->order != 0 && (ball_reach(power) != 0 || fabs(order) > MAX_ORDER ||
                          fma(power.head, u->order, -rint(order)) != 0))
        return NULL;
    Jet *w = start(space, operation, u, operation == OPERATION_POWER ? exponent : NULL);
    w->order = u->order != 0 ? (int)order : 0;
    return grow(space, w, product(space, exponent, quotient(space, rates(space, u), u)));
}

const Jet *jet_exponential(JetSpace *space, Operation operation, const Jet *u, const Jet *rate) {
    u = lowered(space, u, 0);
    if (!u || !rate)
        return NULL;
    return grow(space, start(space, operation, u, NULL), product(space, rate, rates(space, u)));
}

const Jet *jet_wave(JetSpace *space, Operation operation, const Jet *u) {
    u = lowered(space, u, 0);
    if (!u)
        return NULL;
    bool circular = operation == OPERATION_SIN || operation == OPERATION_COS;
    const Jet *changes = rates(space, u);
    Jet *sine = start(space, circular ? OPERATION_SIN : OPERATION_SINH, u, NULL);
    Jet *cosine = start(space, circular ? OPERATION_COS : OPERATION_COSH, u, NULL);
    for (int n = 1; n < u->length; n++) {
        integrate(space, sine, changes, cosine, n, 1);
        integrate(space, cosine, changes, sine, n, circular ? -1 : 1);
    }
    return finish(operation == OPERATION_SIN || operation == OPERATION_SINH ? sine : cosine);
}

const Jet *jet_integral(JetSpace *space, Operation operation, const Jet *u, const Jet *slope) {
    u = lowered(space, u, 0);
    slope = slope ? lowered(space, slope, 0) : NULL;
    if (!u || !slope)
        return NULL;
    const Jet *changes = rates(space, u);
    Jet *w = start(space, operation, u, NULL);
    w->length = MIN(w->length, slope->length + 1);
    for (int n = 1; n < w->length; n++)
        integrate(space, w, changes, slope, n, 1);
    return finish(w);
}

int jet_order(const Jet *jet) {
    return jet->order;
}

bool jet_lacks_term(const Jet *jet, int n) {
    return n >= jet->length || sign_of(&jet->at[AT_ZERO][n]) == 0;
}

int jet_sign(const Jet *jet) {
    return jet ? sign_of(&jet->at[ANYWHERE][0]) : 0;
}

int jet_coefficients(const Jet *jet, Ball *coefficients) {
    for (int n = 0; n < jet->length; n++)
        coefficients[n] = interval_ball(&jet->at[n + 1 < jet->length ? AT_ZERO : ANYWHERE][n]);
    return jet->length;
}
