/* Runs a compiler that is another program, in a folder of its own, through the cache.
 *
 * The compiler lists the files that it read. An entry is named by their contents too, so editing a
 * header at any depth makes a miss. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct {
    const char *identity; /* of the compiler */
    const char *source;
    const char *input;     /* the name to save the source under */
    const json_t *folders; /* of headers; may be null */
    /* Each command makes the file "op" with the extension beside it. The first also lists the files
     * that it read, in op.d. A null extension ends the list. */
    struct {
        const char *extension;
        GStrv command;
    } steps[3];
} External;

/* Gives the cache entry that holds the products. A command that fails gives ERROR_REFUSED. */
char *external_compile(const External *external, GError **error);
