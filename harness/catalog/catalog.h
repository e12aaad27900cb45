/* The catalog: the built-in stanzas of kernels/ops, then those of the user's ops files. */
#pragma once

#include "harness/catalog/links.h"

typedef struct {
    Stanzas stanzas;
    NameIndex names;
} Catalog;

/* A user's stanza may take a built-in op's name, and then `replaces` that op. No other name may be
 * used twice. `own` is a stanza from the command line, which stays outside the catalog but may
 * borrow from it. It and `paths` may be null. */
Catalog *catalog_load(char *const *paths, Stanza *own, GError **error);
void catalog_free(Catalog *catalog);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* Appends to `chosen` copies of the stanzas that the names of ops, aliases and groups (or "all")
 * stand for, each once, and then of `own`. Without either, those of the user's files, or else the
 * core group. Each has its own build keys applied. `names` and `own` may be null. After a failure,
 * `chosen` must still be cleared. */
bool catalog_select(const Catalog *catalog, char *const *names, const Stanza *own, Stanzas *chosen,
                    GError **error);

bool catalog_knows(const Catalog *catalog, const char *name);
