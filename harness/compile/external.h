/* Runs a compiler that is another program, in a folder of its own, through the cache.
 *
 * Only the compiler knows which headers it would find, and which flags reach it from the
 * environment or from files. So it is asked on every run, and an entry is named by its answers: the
 * preprocessed source, the commands that it would run, and the dates of the programs in those. */
#pragma once

#include "base/error.h"

/* The command makes the file "op" with the extension beside it. */
typedef struct {
    const char *extension;
    GStrv command;
} ExternalStep;

typedef struct {
    const char *identity; /* of what else the products depend on */
    const char *source;
    const char *input; /* the name to save the source under */
    GStrv folders;     /* of headers; may be null */
    /* These print the preprocessed source on standard output, and the compiler's own commands on
     * standard error. A null ends the list. */
    GStrv queries[3];
    ExternalStep steps[4]; /* a null extension ends the list */
    /* A refusal is cached too, without its message. This is for a source that is only a shortcut.
     */
    bool remembers_refusal;
} External;

/* Gives the cache entry that holds the products. A command that fails gives ERROR_REFUSED. */
char *external_compile(const External *external, GError **error);
