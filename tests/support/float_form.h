/* One floating-point instruction of PTX with its sources, and kernels that run many such forms.
 *
 * A form reads like "fma.rn.f32 -a,|b|,#3f800000". A source is a, b or c, or after # the bits of
 * an immediate. It may have a sign and bars. Of a pair of halves, <a has the low one twice and >a
 * the high one; ^a swaps them, and ~a also negates the new low one. ptxas folds all of these into
 * the instruction where it can. A pair of f32 is the input that is named, and the next. */
#pragma once

#include "tests/support/float_inputs.h"

typedef enum { SCALAR_FLOAT, SCALAR_SIGNED, SCALAR_UNSIGNED, SCALAR_PREDICATE } ScalarKind;

typedef struct {
    const char *name;
    ScalarKind kind;
    unsigned bits; /* that one element takes up */
    FloatPool pool;
    unsigned exponent_bits, fraction_bits;
    enum { ALL_FINITE, HAS_ONE_NAN, HAS_INFINITY } top_codes;
} ScalarType;

typedef struct {
    const ScalarType *scalar;
    unsigned count; /* 2 for a pair */
} FormType;

typedef struct {
    FormType type;
    bool negated, absolute, is_immediate;
    char swizzle;   /* or 0 */
    unsigned input; /* 0 for a */
    uint64_t immediate;
} FormSource;

typedef struct {
    char mnemonic[64];
    char operation[16];
    FormType result;
    FormSource sources[FLOAT_OPERANDS];
    unsigned source_count;
} FloatForm;

FloatForm float_form_parse(const char *text);
bool float_form_has(const FloatForm *form, const char *modifier);

/* The forms of a pattern, in which each {x y} stands for x and for y, and _ for nothing. */
GStrv float_forms_expand(const char *pattern);

/* Adds a kernel (inputs, results), for one thread to each of the inputs. It stores a row of 64-bit
 * results for each form. The elements of a pair of predicates are bits 0 and 1. */
void float_forms_add_kernel(GString *ptx, const char *name, GStrv forms);
