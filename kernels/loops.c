/* Comes after the op, which is `T ulpscope_op(T x, parameters...)`. */

/* Every parameter has a slot, which is read as the parameter's type. */
typedef struct {
    union {
        T real;
        int integer;
        long long padding;
    } slot[ULPSCOPE_MAX_PARAMETERS];
} UlpscopeParameters;

void ulpscope_evaluate(const T *restrict in, T *restrict out, size_t count,
                       const UlpscopeParameters *given) {
    const UlpscopeParameters parameters = *given;
    for (size_t i = 0; i < count; i++)
        out[i] = ulpscope_op(in[i] ULPSCOPE_ARGUMENTS);
}

/* The loop alone, against which the op's cost is measured. With restrict it would become memcpy. */
void ulpscope_evaluate_copy(const T *in, T *out, size_t count, const UlpscopeParameters *given) {
    for (size_t i = 0; i < count; i++)
        out[i] = in[i];
}
