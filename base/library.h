/* Fills a struct of function pointers from a library that was opened with dlopen.
 *
 * A list macro names the functions once. LIBRARY_MEMBER makes the struct's members from it, typed
 * by the library's own header, and LIBRARY_SYMBOL makes the table for library_bind. Names pass
 * through the header's macros first, so cuMemAlloc binds cuMemAlloc_v2. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name;
    void *pointer; /* the address of the member */
} LibrarySymbol;

#define LIBRARY_MEMBER(function) typeof(function) *(function);
#define LIBRARY_SYMBOL(table, function) {G_STRINGIFY(function), &(table).function},

bool library_bind(void *library, const LibrarySymbol *symbols, size_t count, GError **error);
