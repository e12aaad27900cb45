/* Values of the types under test, and the ranges and cases that are made of them. */
#pragma once

#include "model/type.h"
#include "reference/formula/formula.h"
#include "reference/number/format.h"

typedef struct {
    const Format *format; /* null where there is no value */
    uint64_t ordinal;
} Value;

/* The format must be a float's. No value gives NaN. */
double value_real(Value value);

/* As it is stored: a hex float, inf, -inf or nan, or an integer's decimal. */
static inline Spelling value_spell(Value value) {
    return format_spell(value.format, value.ordinal);
}

/* Both ends are included. All NaNs together are a range from NaN to NaN. */
typedef struct {
    Value low, high;
    bool scattered; /* only some of the inputs inside are meant */
} Range;

typedef LIST_OF(Range) Ranges;

/* Reads LO:HI, with each end rounded into the format. -0 is below +0. */
bool range_parse(const Format *format, const char *text, uint64_t *low, uint64_t *high,
                 GError **error);

/* The ordinals of a problem's inputs. Those beyond its arity are 0. */
typedef struct {
    uint64_t at[MAX_ARITY];
} Input;

/* Reads X, or X,Y for two arguments. A NaN may have a sign and a payload, as in -nan(0x1). */
bool input_parse(const Format *format, int arity, const char *text, Input *input, GError **error);

/* A result, with the input that it came from and what was due. */
typedef struct {
    Value input[MAX_ARITY]; /* no value beyond the arity */
    Value got;
    Value want; /* no value if the truth is undecided */
} Case;

int case_arity(const Case *example);

/* What input_parse reads as just this case's input. */
char *case_spell_input(const Case *example);

extern const Type value_type, range_type, case_type;
