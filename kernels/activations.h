/* Pieces of activations, in forms that neither overflow nor cancel. Compilers evaluate a repeated
 * call such as exp(-abs(x)) once. */

ULPSCOPE_FUNCTION T logistic(T x) {
    return (x < 0 ? exp(-abs(x)) : T(1)) / (1 + exp(-abs(x)));
}

/* The derivative of logistic. */
ULPSCOPE_FUNCTION T logistic_slope(T x) {
    return exp(-abs(x)) / ((1 + exp(-abs(x))) * (1 + exp(-abs(x))));
}

ULPSCOPE_FUNCTION T softplus(T x) {
    return (x > 0 ? x : T(0)) + log1p(exp(-abs(x)));
}

/* For a factor that multiplies something that decays: beyond this it no longer matters, and an
 * infinity would make NaN. */
ULPSCOPE_FUNCTION T bounded(T x) {
    return x < -2000 ? T(-2000) : x > 2000 ? T(2000) : x;
}

/* The standard normal distribution. */
ULPSCOPE_FUNCTION T normal_cdf(T x) {
    return T(0.5) * erfc(x * T(-0.70710678118654752440));
}

/* Twice the argument of tanh in GELU's approximation, since (1 + tanh(u)) / 2 is logistic(2u). */
ULPSCOPE_FUNCTION T gelu_argument(T x) {
    return T(1.5957691216057307118) * x * (1 + T(0.044715) * x * x);
}

/* A value as it comes back from memory, rounded to the type. */
ULPSCOPE_FUNCTION T saved(T x) {
    return ulpscope_load(ulpscope_store(x));
}

/* For a sum of terms of both signs that all underflow, which would make it +0. */
ULPSCOPE_FUNCTION T negative_if(bool condition, T x) {
    return condition ? -abs(x) : x;
}
