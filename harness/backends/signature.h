/* How to call a kernel: one of kernels/loops.cu, or the user's own as its `args` describe it. */
#pragma once

#include "harness/emulator/module.h"
#include "model/candidate.h"

enum { SIGNATURE_MAX_PARAMETERS = 24, DEFAULT_BLOCK = 256, MAX_MULTIPLE = 8192 };

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_COUNT, ROLE_SCALAR } Role;

/* What one parameter of a kernel receives. */
typedef struct {
    Role role;
    uint64_t value; /* an argument's index, what the count is divided by, or a scalar's bits */
} Binding;

typedef struct {
    char *entry;      /* the kernel's name in the PTX */
    unsigned threads; /* in a block */
    size_t count;     /* of the bindings; 0 for kernels/loops.cu */
    Binding bindings[SIGNATURE_MAX_PARAMETERS];
    bool in_place;    /* there is no `out`, and results replace the first input */
    bool with_ones;   /* it reads an array of ones, as the input after the problem's last */
    uint64_t scalars; /* see kernels/scalars.cu */
    bool takes_count;
    uint64_t multiple;                      /* that the count must be of */
    const Format *declared[MAX_PARAMETERS]; /* of each of the problem's that the kernel receives */
} Signature;

/* The entry is to be freed, whether or not this succeeds. */
bool signature_read(Signature *signature, const Problem *problem, const Candidate *candidate,
                    const Module *module, GError **error);

/* The addresses and numbers of one launch. `setting` and `zero` are for kernels/loops.cu. */
typedef struct {
    uint64_t inputs[MAX_ARITY]; /* each must be readable, as in Operands */
    uint64_t output, count;
    uint32_t setting, zero;
    ParameterBits parameter_bits;
    uint64_t values[SIGNATURE_MAX_PARAMETERS];
    void *parameters[SIGNATURE_MAX_PARAMETERS];
} KernelCall;

/* The parameters as cuLaunchKernel takes them. They point into the call. */
void **signature_bind(const Signature *signature, KernelCall *call);
