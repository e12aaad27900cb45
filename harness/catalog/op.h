/* An op: a stanza made ready to measure in one format, and its variants. */
#pragma once

#include "harness/catalog/stanza.h"
#include "harness/catalog/variant.h"
#include "reference/bound.h"
#include "reference/formula.h"

enum { OP_MAX_PARAMETERS = 8 };

/* The ordinals of x and y. An op of one argument has a y of 0. */
typedef struct {
    uint64_t at[MAX_ARITY];
} Input;

/* What kernels receive: each parameter's bits at the start of its slot. */
typedef struct {
    uint64_t slots[OP_MAX_PARAMETERS];
} Arguments;

typedef struct {
    json_t *stanza;
    const char *name;
    const Format *format;
    Parameter parameters[OP_MAX_PARAMETERS];
    size_t parameter_count;
    Arguments arguments;
    Formula *formula;
    int arity;
    uint64_t typical_low, typical_high; /* ordinals of the inputs used for timing */
    GArray *hard;                       /* Input: known to be among the worst */
    Bound bounds[VARIANT_COUNT];
} Op;

/* `overrides` maps names of parameters to values, as text. Names that the op lacks are ignored. */
Op *op_new(json_t *stanza, const Format *format, const json_t *overrides, GError **error);
void op_free(Op *op);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Op, op_free)

/* The value of a key for the op's format: that of key.f16, or else key.half, key.float or key. */
const char *op_text(const Op *op, const char *key);

/* The key of the stanza that holds the variant's text, or names its `source` file. */
const char *op_source_key(const Op *op, const Variant *variant);

/* Fails with ERROR_INAPPLICABLE if the op has nothing to build the variant from. */
bool op_has_variant(const Op *op, const Variant *variant, GError **error);

/* The variant's flags, and for CUDA the user's, other than those of the preprocessor. */
GStrv op_flags(const Op *op, const Variant *variant);

/* All of them, for showing. */
GStrv op_flags_as_typed(const Op *op, const Variant *variant);

/* Whether the variant computes in a 16-bit type, not in f32. */
bool op_is_native(const Op *op, const Variant *variant);

/* The ordinal of a value drawn evenly from the typical range, from random bits. */
uint64_t op_typical(const Op *op, uint64_t random);

/* The op for one step of a chain. */
Op *op_new_step(const Op *chain, size_t step, GError **error);

/* Reads LO:HI into ordinals, with each end rounded into the format. -0 is below +0. */
bool range_parse(const Format *format, const char *text, uint64_t *low, uint64_t *high,
                 GError **error);

/* Reads X, or X,Y for two arguments. */
bool input_parse(const Format *format, int arity, const char *text, Input *input, GError **error);
