/* Functions that ops may call, in the common subset of C and CUDA. */

/* x^n by repeated squaring. pow(x, n) would not do: NVRTC squares, but nvcc and C go to double. */
ULPSCOPE_FUNCTION T powi(T x, int n) {
    T product = 1;
    for (unsigned bits = n < 0 ? 0u - n : n; bits; bits /= 2, x *= x)
        if (bits % 2)
            product *= x;
    return n < 0 ? 1 / product : product;
}
