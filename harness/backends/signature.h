/* How to call a kernel: one of kernels/loops.cu, or the user's own as its options describe it. */
#pragma once

#include "model/candidate.h"

enum {
    SIGNATURE_MAX_PARAMETERS = 24,
    SIGNATURE_MAX_BINDINGS = 64,
    DEFAULT_BLOCK = 256,
    MAX_MULTIPLE = 8192
};

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_COUNT, ROLE_SCALAR } Role;

/* What one parameter of a kernel receives, or one member of a struct. */
typedef struct {
    Role role;
    uint64_t value;      /* an argument's index, what the count is divided by, or a scalar's bits */
    size_t offset, size; /* in its parameter */
} Binding;

typedef struct {
    char *entry;           /* the kernel's symbol */
    uint32_t block[3];     /* its threads along each axis */
    uint32_t shared_bytes; /* dynamic */
    /* The bindings of parameter i are those from starts[i] up to starts[i + 1]. kernels/loops.cu
     * has none. */
    size_t parameter_count, starts[SIGNATURE_MAX_PARAMETERS + 1];
    Binding bindings[SIGNATURE_MAX_BINDINGS];
    bool in_place;  /* there is no `out`, and results replace the first input */
    bool with_ones; /* it reads an array of ones, as the input after the problem's last */
    bool takes_count;
    uint64_t multiple;                      /* that the count must be of */
    const Format *declared[MAX_PARAMETERS]; /* of each of the problem's that the kernel receives */
} Signature;

/* That of a kernel of kernels/loops.cu, from which args.h and signature_read_launch make a user's.
 * The entry is to be freed. */
Signature signature_new(const char *entry);

/* Takes the block, the shared memory and the multiple. `stated` is the block that the code asks
 * for, with 0 where it says nothing. */
bool signature_read_launch(Signature *signature, const UserKernel *kernel, const uint32_t stated[3],
                           GError **error);

/* In a block. */
static inline size_t signature_threads(const Signature *signature) {
    return (size_t)signature->block[0] * signature->block[1] * signature->block[2];
}

/* The addresses and numbers of one launch. `setting` and `zero` are for kernels/loops.cu. */
typedef struct {
    uint64_t inputs[MAX_ARITY]; /* each must be readable, as in Operands */
    uint64_t output, count;
    uint32_t setting, zero;
    ParameterBits parameter_bits;
    uint64_t values[SIGNATURE_MAX_BINDINGS]; /* with its padding, none takes more than 8 bytes */
    void *parameters[SIGNATURE_MAX_PARAMETERS];
} KernelCall;

/* The parameters as cuLaunchKernel takes them. They point into the call. */
void **signature_bind(const Signature *signature, KernelCall *call);
