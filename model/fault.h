/* The kinds of fault, and the inputs that have one. docs/method.md defines the kinds. */
#pragma once

#include "model/value.h"

/* An input has the first of these that fits. */
typedef enum {
    FAULT_NONE,
    FAULT_LOST_NAN,
    FAULT_FLUSHED_INPUT,
    FAULT_SPURIOUS_NAN,
    FAULT_SPURIOUS_INF,
    FAULT_LOST_INF,
    FAULT_FLUSHED_OUTPUT,
    FAULT_SPURIOUS_ZERO,
    FAULT_WRONG_SIGN,
    FAULT_UNDECIDED_NAN, /* where the formula has no value, so that none of the others applies */
    FAULT_KINDS
} FaultKind;

/* That of FAULT_NONE is null. */
extern const char *const fault_names[FAULT_KINDS];

/* FAULT_NONE if no kind has the name. */
FaultKind fault_named(const char *name);

/* The inputs that have a fault, or are beyond a tolerance. For integers there is only an example.
 */
typedef struct {
    uint64_t count;           /* 0 if only a search found them */
    Ranges ranges[MAX_ARITY]; /* by argument; none beyond the arity */
    Case example;             /* a baseline keeps none, so that its arity is 0 */
} InputSet;

typedef struct {
    FaultKind kind;
    InputSet inputs;
} Fault;

typedef LIST_OF(Fault) Faults;

/* The one of that kind, or NULL. */
const Fault *faults_find(const Faults *faults, FaultKind kind);

extern const Type input_set_type, fault_type;
