/* What can be learnt of a PTX module without running it: its kernels, their parameters and their
 * instructions. This also serves PTX that the emulator cannot run. */
#pragma once

#include "base/list.h"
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
bool module_open_kernel(const Module *module, const char *kernel, PtxCursor *cursor,
                        GArray *parameters);

typedef struct {
    const char *mnemonic; /* lives as long as the module */
    size_t count;
} MnemonicCount;

typedef LIST_OF(MnemonicCount) Census;

/* How often each instruction stands in a kernel and the functions it calls, in the order of their
 * first appearance. An assertion counts as a trap. */
Census module_census(const Module *module, const char *kernel);

static inline void census_clear(Census *census) {
    g_free(census->at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Census, census_clear)
