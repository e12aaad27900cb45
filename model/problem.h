/* A problem: what is to be computed, from which arguments, and what is due. It says nothing of the
 * code, which is a Candidate. harness/catalog/op.h makes both from a stanza. */
#pragma once

#include "model/value.h"
#include "reference/number/bound.h"
#include "reference/truth.h"

/* The method is the rules by which rows are measured. The first rounded every parameter to the
 * type, and tried no tails and no constants. `check` still measures by it, to tell whether code is
 * unchanged since a baseline of its time. */
enum { METHOD_FIRST = 1, METHOD = 2 };

enum { MAX_ARGUMENTS = MAX_ARITY + 1, MAX_PARAMETERS = 8 };

typedef enum { DIRECTION_IN, DIRECTION_OUT } Direction;

/* An array that the code reads or writes. */
typedef struct {
    const char *name;
    Direction direction;
    const Format *format;
    size_t extent; /* its elements for each element of a launch: 1 in an elementwise problem */
} Argument;

/* What kernels receive: each parameter's bits at the start of its slot. A 16-bit one has its value
 * as a float in the upper half too, for code that computes in f32. */
typedef struct {
    uint64_t slots[MAX_PARAMETERS];
} ParameterBits;

typedef enum {
    TYPICAL_UNKNOWN,  /* in files of the first method */
    TYPICAL_STATED,   /* by the stanza, or by the catalog for its own ops */
    TYPICAL_SELECTED, /* the user chose the inputs, so all of them are typical */
    TYPICAL_ASSUMED,  /* nobody has said, for this code */
    TYPICAL_SOURCES
} TypicalSource;

extern const char *const typical_source_names[TYPICAL_SOURCES];

/* A tolerance and exemptions, as a stanza or the command line spells them. Each may be null. */
typedef struct {
    char *max_ulp, *rtol, *atol, *tolerance;
    char *allow; /* with commas or spaces between */
    char *waive; /* with semicolons between */
} Budget;

void budget_clear(Budget *budget);

typedef struct {
    char *name;
    char *origin; /* where it is written, for messages: a file and line, or "the command line" */
    bool built_in;
    int method;

    Argument arguments[MAX_ARGUMENTS]; /* the inputs, and then the output */
    size_t argument_count;
    int arity; /* the number of inputs */

    Parameter parameters[MAX_PARAMETERS];
    char *parameter_texts[MAX_PARAMETERS]; /* as they were typed */
    size_t parameter_count;
    ParameterBits parameter_bits;

    char *math; /* as it was written */
    TruthSource *truth;

    uint64_t typical_low, typical_high; /* ordinals of the inputs used for timing */
    TypicalSource typical_source;
    LIST_OF(Input) hard; /* known to be among the worst */
    char *hard_text;     /* the same as written; may be null */

    Bound bound; /* that `precise` is documented to keep */
    Budget budget;
    char *opencl; /* its limit in ULP under OpenCL, as written; may be null */
} Problem;

void problem_free(Problem *problem);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problem, problem_free)

/* Gives it inputs named x and y, and one output. */
void problem_set_elementwise(Problem *problem, int arity, const Format *input,
                             const Format *output);

/* The format that --dtype names. All inputs of an elementwise problem have it. */
static inline const Format *problem_input_format(const Problem *problem) {
    return problem->arguments[0].format;
}

static inline const Format *problem_output_format(const Problem *problem) {
    return problem->arguments[problem->arity].format;
}

/* The parameter with this name, or NULL. */
const Parameter *problem_parameter(const Problem *problem, const char *name);

/* The ordinal of a value drawn evenly from the typical range, from random bits. */
uint64_t problem_typical(const Problem *problem, uint64_t random);

/* Puts where the problem is written, and its name, before an error's message. */
void problem_prefix_error(const Problem *problem, GError **error);

/* The ULPs that the default tolerance allows beyond precise's error. */
static inline double default_margin(const Format *output) {
    return output->size < sizeof(float) ? 1 : 4;
}
