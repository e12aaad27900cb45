/* The functions of a PTX module, with their parameters and their instructions. */
#pragma once

#include "base/list.h"
#include "harness/ptx/ptx.h"

typedef struct {
    GPtrArray *tokens;
    /* From the name of each that has a body, to the token after .entry or .func. */
    GHashTable *functions;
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
 * first appearance. */
Census module_census(const Module *module, const char *kernel);

static inline void census_clear(Census *census) {
    g_free(census->at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Census, census_clear)
