/* What a formula is made of: a list of nodes, each an operation on earlier ones.
 *
 * The last node is the result. Both tiers of the reference (screen.h and exact.h) evaluate this one
 * list. */
#pragma once

enum { MAX_ARITY = 2 }; /* the arguments are x and y */

typedef enum {
    OPERATION_X,
    OPERATION_Y,
    OPERATION_PARAMETER,
    OPERATION_LITERAL,
    OPERATION_PI,
    OPERATION_SELECT,
    /* Two forms of one value. The first is valid, and the better, if the condition holds. */
    OPERATION_EITHER,
    OPERATION_LESS,
    OPERATION_LESS_EQUAL,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_POWER,
    OPERATION_ATAN2,
    OPERATION_HYPOT,
    OPERATION_FMOD,
    OPERATION_NEGATE, /* the first of one operand */
    OPERATION_ABS,
    OPERATION_RELU,
    OPERATION_ISNAN,
    OPERATION_AROUND, /* some number that is smaller in size than the operand, or 0 if that is */
    OPERATION_SQRT,
    OPERATION_EXP,
    OPERATION_LOG,
    OPERATION_SIN,
    OPERATION_COS,
    OPERATION_TANH,
    OPERATION_CBRT,
    OPERATION_EXP2,
    OPERATION_EXP10,
    OPERATION_EXPM1,
    OPERATION_LOG2,
    OPERATION_LOG10,
    OPERATION_LOG1P,
    OPERATION_TAN,
    OPERATION_ASIN,
    OPERATION_ACOS,
    OPERATION_ATAN,
    OPERATION_SINH,
    OPERATION_COSH,
    OPERATION_ASINH,
    OPERATION_ACOSH,
    OPERATION_ATANH,
    OPERATION_ERF,
    OPERATION_ERFC,
    OPERATION_COUNT
} Operation;

typedef struct {
    Operation operation;
    int arity;
    int operands[3]; /* indexes of earlier nodes; 0 beyond the arity */
    bool varies;     /* depends on x or y */
    double value;    /* of a parameter */
    char *digits;    /* of a literal, which means that exact number */
} Node;

typedef struct {
    Node *nodes;
    int count;
    bool uses_y;
    bool of_first_method; /* which had no fractions, and took remainders only of exact operands */
} Formula;

typedef struct {
    char *name;
    double value;
    bool integer; /* passed to kernels as an int, not as the type under test */
} Parameter;
