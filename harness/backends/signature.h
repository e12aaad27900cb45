/* How to call a kernel: one of kernels/loops.cu, or the user's own as its `args` describe it. */
#pragma once

#include "harness/catalog/op.h"
#include "harness/emulator/module.h"

enum { SIGNATURE_MAX_ARGUMENTS = 24, DEFAULT_BLOCK = 256, MAX_MULTIPLE = 8192 };

typedef enum { ROLE_X, ROLE_Y, ROLE_OUT, ROLE_COUNT, ROLE_SCALAR } Role;

typedef struct {
    char *entry;      /* the kernel's name in the PTX */
    unsigned threads; /* in a block */
    size_t count;     /* of the arguments; 0 for kernels/loops.cu */
    struct {
        Role role;
        uint64_t value; /* a scalar's bits, or what the count is divided by */
    } arguments[SIGNATURE_MAX_ARGUMENTS];
    bool in_place;    /* there is no `out`, and results replace x */
    bool with_ones;   /* the array in y's place is all ones */
    uint64_t scalars; /* see kernels/scalars.cu */
    bool takes_count;
    uint64_t multiple;                         /* that the count must be of */
    const Format *declared[OP_MAX_PARAMETERS]; /* of each parameter that the kernel receives */
} Signature;

bool signature_read(Signature *signature, const Op *op, const Module *module, GError **error);

/* The addresses and numbers of one launch. `setting` and `zero` are for kernels/loops.cu. */
typedef struct {
    uint64_t x, y, out, count;
    uint32_t setting, zero;
    Arguments arguments;
    uint64_t values[SIGNATURE_MAX_ARGUMENTS];
    void *parameters[SIGNATURE_MAX_ARGUMENTS];
} KernelCall;

/* The parameters as cuLaunchKernel takes them. They point into the call. */
void **signature_bind(const Signature *signature, KernelCall *call);
