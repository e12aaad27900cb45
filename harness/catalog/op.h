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

/* What kernels receive: each parameter's bits at the start of its slot. A 16-bit one has its value
 * as a float in the upper half too, for code that computes in f32. */
typedef struct {
    uint64_t slots[OP_MAX_PARAMETERS];
} Arguments;

typedef enum {
    TYPICAL_STATED,   /* by the stanza, or by the catalog for its own ops */
    TYPICAL_SELECTED, /* the user chose the inputs, so all of them are typical */
    TYPICAL_ASSUMED   /* nobody has said, for this code */
} TypicalSource;

typedef struct {
    json_t *stanza;
    const char *name;
    const Format *format;
    Parameter parameters[OP_MAX_PARAMETERS];
    char *parameter_texts[OP_MAX_PARAMETERS]; /* as they were typed */
    size_t parameter_count;
    Arguments arguments;
    Formula *formula;
    int arity;
    int method;                         /* see reports/results.h */
    uint64_t typical_low, typical_high; /* ordinals of the inputs used for timing */
    TypicalSource typical_source;
    GArray *hard; /* Input: known to be among the worst */
    Bound bounds[VARIANT_COUNT];
} Op;

/* `selection` is that of a results document, and may be null. Its "params" that the op lacks are
 * ignored. It may also have an earlier "method" to measure by. */
Op *op_new(json_t *stanza, const Format *format, const json_t *selection, GError **error);
void op_free(Op *op);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Op, op_free)

/* Gives a parameter the value that it has in the type which a kernel declares for it. */
bool op_declare_parameter(Op *op, size_t index, const Format *declared, GError **error);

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

/* Whether the variant's flags flush subnormals of the op's type. */
bool op_flushes(const Op *op, const Variant *variant);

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

/* What input_parse reads as just this input. */
char *input_spell(const Format *format, int arity, Input input);
