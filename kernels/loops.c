/* Comes after the op, which is `T ulpscope_op(T x, T y, parameters...)`. */

#define S UlpscopeStored
#define ULPSCOPE_EXPORT __attribute__((visibility("default")))

/* A program that is linked with -ffast-math flushes subnormals. The caller restores the mode. */
static void ulpscope_set_mode(void) {
#if defined(__FAST_MATH__) && defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__FAST_MATH__) && defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(1ul << 24));
#endif
}

#define ULPSCOPE_LOOP(stride, expression)                                                          \
    for (size_t i = 0; i < count * (stride); i += (stride))                                        \
        out[i] = (expression);

#define ULPSCOPE_APPLY                                                                             \
    ulpscope_store(ulpscope_op(ulpscope_load(x[i]), ulpscope_load(y[i]) ULPSCOPE_ARGUMENTS))

ULPSCOPE_EXPORT void ulpscope_evaluate(const S *restrict x, const S *restrict y, S *restrict out,
                                       size_t count, size_t stride,
                                       const UlpscopeParameters *given) {
    ulpscope_set_mode();
    const UlpscopeParameters parameters = *given;
    if (stride == 1) {
        ULPSCOPE_LOOP(1, ULPSCOPE_APPLY)
    } else {
        ULPSCOPE_LOOP(stride, ULPSCOPE_APPLY)
    }
}

/* The loop alone, against which the op's cost is measured. With restrict it would become memcpy. */
ULPSCOPE_EXPORT void ulpscope_evaluate_copy(const S *x, const S *y, S *out, size_t count,
                                            size_t stride, const UlpscopeParameters *given) {
    if (stride == 1) {
        ULPSCOPE_LOOP(1, x[i])
    } else {
        ULPSCOPE_LOOP(stride, x[i])
    }
}
