/* A cubin, which is an ELF file of machine code for one architecture: what can be learnt of it
 * without loading a kernel. This also serves architectures that the emulator cannot run. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { CUBIN_MAX_BYTES = 256 << 20 };

typedef struct Cubin Cubin;

/* The bytes may be anything that a user has named a .cubin. */
Cubin *cubin_open(GBytes *bytes, GError **error);
void cubin_free(Cubin *cubin);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cubin, cubin_free)

/* As in 90. */
int cubin_arch(const Cubin *cubin);

/* Whether it runs on that very architecture alone, as sm_90a does. */
bool cubin_is_specific(const Cubin *cubin);

/* The names of the kernels' symbols, and then NULL. */
const char *const *cubin_kernels(const Cubin *cubin);

/* The symbol of the one kernel that has this name, as it is or mangled. The error lists them all.
 */
const char *cubin_find_kernel(const Cubin *cubin, const char *name, GError **error);

/* The sizes of a kernel's parameters in bytes, as uint32_t. A cubin does not have their types. */
GArray *cubin_parameter_sizes(const Cubin *cubin, const char *kernel, GError **error);

/* A function's place in the table of symbols, or 0. */
size_t cubin_symbol_index(const Cubin *cubin, const char *function);
