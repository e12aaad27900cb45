/* What can be learnt of a PTX module without running it: its kernels, their parameters and their
 * instructions. This also serves PTX that the emulator cannot run. */
#pragma once

#include "base/json.h"
#include "harness/emulator/ptx.h"

typedef struct {
    GPtrArray *tokens;
    GHashTable
        *functions; /* from the name of each that has a body, to the token after .entry or .func */
    GPtrArray *kernels; /* their names, in order */
    int arch;           /* as in 90, from .target */
} Module;

/* Whether or not this succeeds, module_clear must follow. */
bool module_read(Module *module, const char *ptx, GError **error);
void module_clear(Module *module);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Module, module_clear)

/* Appends a Declaration for each parameter, and leaves the cursor after them. */
bool module_open_kernel(const Module *module, const char *kernel, Cursor *cursor,
                        GArray *parameters);

/* How often each instruction stands in a kernel and the functions it calls, by mnemonic. An
 * assertion counts as a trap. */
json_t *module_census(const Module *module, const char *kernel);
