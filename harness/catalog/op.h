/* An op: a stanza made ready to measure in one format, and its variants. */
#pragma once

#include "base/json.h"
#include "reference/format.h"
#include "reference/formula.h"

enum { OP_MAX_PARAMETERS = 8 };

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
    double typical_low, typical_high; /* the inputs used for timing */
} Op;

typedef struct {
    const char *name;
    const char *key; /* of the stanza; `cuda` serves if the stanza lacks it */
    bool on_host;
    const char *const *flags;
} Variant;

enum { VARIANT_COUNT = 4 };
extern const Variant variants[VARIANT_COUNT];

const Variant *variant_find(const char *name, GError **error);

/* `overrides` maps names of parameters to values, as text. Names that the op lacks are ignored. */
Op *op_new(json_t *stanza, const Format *format, const json_t *overrides, GError **error);
void op_free(Op *op);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Op, op_free)

/* The key of the stanza that holds the variant's text. */
const char *op_source_key(const Op *op, const Variant *variant);

/* Reads LO:HI, with each end rounded into the format. -0 is below +0. */
bool range_parse(const Format *format, const char *text, double *low, double *high, GError **error);
