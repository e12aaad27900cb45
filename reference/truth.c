#include "reference/truth.h"

void truth_source_free(TruthSource *source) {
    if (source)
        source->methods->free(source);
}

const Formula *truth_graph(const TruthSource *source) {
    return source->methods->graph ? source->methods->graph(source) : NULL;
}

Reference *reference_new(const TruthSource *source, const Format *output) {
    return source->methods->reference_new(source, output);
}

void reference_free(Reference *reference) {
    if (reference)
        reference->methods->free(reference);
}

size_t reference_evaluate(Reference *reference, const double *x, const double *y, size_t count,
                          Truth *truth) {
    reference_begin(reference, x, y, count, truth);
    return reference_complete(reference, x, y, count, truth);
}

const Uniform *reference_begin(Reference *reference, const double *x, const double *y, size_t count,
                               Truth *truth) {
    if (!reference->methods->begin)
        return NULL;
    return reference->methods->begin(reference, x, y, count, truth);
}

size_t reference_complete(Reference *reference, const double *x, const double *y, size_t count,
                          Truth *truth) {
    return reference->methods->evaluate(reference, x, y, count, truth);
}

void reference_sharpen(Reference *reference, double x, double y, Truth *truth, size_t lane) {
    if (reference->methods->sharpen)
        reference->methods->sharpen(reference, x, y, truth, lane);
}

void reference_tighten(Reference *reference, const double *x, size_t count, Truth *truth) {
    if (reference->methods->tighten)
        reference->methods->tighten(reference, x, count, truth);
}

ExactError reference_error(Reference *reference, double x, double y, double got) {
    return reference->methods->error(reference, x, y, got);
}

void reference_integers(Reference *reference, const Format *input, const uint64_t *x,
                        const uint64_t *y, uint64_t *results, size_t count) {
    reference->methods->integers(reference, input, x, y, results, count);
}

uint64_t reference_mpfr_calls(const Reference *reference) {
    return reference->mpfr_calls;
}
