/* What compiled code tells of the parameters of a user's kernel, and of its blocks.
 *
 * A cubin has only the parameters' sizes. PTX tells floats from integers, and a mangled name has
 * the types of C++. */
#pragma once

#include "harness/compile/code.h"
#include "harness/ptx/module.h"

typedef enum {
    TAKES_UNKNOWN,
    TAKES_BITS,    /* PTX calls it .b32 or the like */
    TAKES_BYTES,   /* PTX calls it an array, as it does a struct */
    TAKES_INTEGER, /* or a pointer, where only PTX tells */
    TAKES_POINTER,
    TAKES_FLOAT,
    TAKES_F16,
    TAKES_BF16,
    TAKES_PAIR /* of 16-bit floats */
} Takes;

typedef struct {
    Takes takes;
    size_t size;
} ParameterType;

typedef struct {
    const char *symbol; /* lives as long as the code */
    LIST_OF(ParameterType) parameters;
    uint32_t block[3]; /* that it requires, or else its bound on threads; 0 where it states none */
} Prototype;

/* Whether or not these succeed, prototype_clear must follow. The module is the code's PTX. The
 * image is the kernel's, or null if that cannot be loaded. */
bool prototype_of_ptx(Prototype *prototype, const CudaCode *code, const Module *module,
                      GError **error);
bool prototype_of_cubin(Prototype *prototype, const CudaCode *code, const Image *image,
                        GError **error);

static inline void prototype_clear(Prototype *prototype) {
    g_free(prototype->parameters.at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prototype, prototype_clear)
