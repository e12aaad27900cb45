/* A stanza's `math`: mathematics without rounding, parsed into a list of nodes.
 *
 * Operands come before the nodes that use them, and the last node is the result. Both tiers of the
 * reference (screen.h and exact.h) evaluate this one list. */
#pragma once

#include "base/error.h"

enum { FORMULA_MAX_LENGTH = 4096, FORMULA_MAX_DEPTH = 100 };

typedef enum {
    OPERATION_X,
    OPERATION_PARAMETER,
    OPERATION_LITERAL,
    OPERATION_PI,
    OPERATION_SELECT,
    OPERATION_LESS,
    OPERATION_LESS_EQUAL,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_POWER,
    OPERATION_NEGATE,
    OPERATION_ABS,
    OPERATION_RELU,
    OPERATION_ISNAN,
    OPERATION_SQRT,
    OPERATION_EXP,
    OPERATION_LOG,
    OPERATION_SIN,
    OPERATION_COS,
    OPERATION_TANH,
    OPERATION_COUNT
} Operation;

typedef struct {
    Operation operation;
    int arity;
    int operands[3]; /* indexes of earlier nodes; 0 beyond the arity */
    bool varies;     /* depends on x */
    double value;    /* of a parameter */
    char *digits;    /* of a literal, which means that exact number */
} Node;

typedef struct {
    Node *nodes;
    int count;
} Formula;

typedef struct {
    char *name;
    double value;
    bool integer; /* passed to kernels as an int, not as the type under test */
} Parameter;

/* A syntax error names its column. */
Formula *formula_parse(const char *text, const Parameter *parameters, size_t parameter_count,
                       GError **error);
void formula_free(Formula *formula);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)
