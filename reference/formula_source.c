/* A formula as a source of truth. */
#include "reference/exact/integer.h"
#include "reference/tiers.h"
#include "reference/truth.h"

typedef struct {
    TruthSource base;
    Formula *formula;
} FormulaSource;

typedef struct {
    Reference base;
    const Formula *formula;
    const Format *output;
} IntegerReference;

static void free_integer_reference(Reference *reference) {
    g_free(reference);
}

static void evaluate_integers(Reference *base, const Format *input, const uint64_t *x,
                              const uint64_t *y, uint64_t *results, size_t count) {
    const IntegerReference *reference = (const IntegerReference *)base;
    integer_evaluate(reference->formula, input, x, y, reference->output, results, count);
}

static const Formula *formula_of(const TruthSource *source) {
    return ((const FormulaSource *)source)->formula;
}

static Reference *new_reference(const TruthSource *source, const Format *output) {
    static const ReferenceMethods integer_methods = {.free = free_integer_reference,
                                                     .integers = evaluate_integers};
    if (format_is_float(output))
        return tiers_new(formula_of(source), output);
    IntegerReference *reference = g_new(IntegerReference, 1);
    *reference = (IntegerReference){{.methods = &integer_methods}, formula_of(source), output};
    return &reference->base;
}

static void free_source(TruthSource *source) {
    formula_free(((FormulaSource *)source)->formula);
    g_free(source);
}

TruthSource *truth_from_formula(Formula *formula) {
    static const TruthSourceMethods methods = {
        .reference_new = new_reference, .free = free_source, .graph = formula_of};
    FormulaSource *source = g_new(FormulaSource, 1);
    *source = (FormulaSource){{&methods}, formula};
    return &source->base;
}
