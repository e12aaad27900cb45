/* The ops of a catalog, as `ulpscope list --json` writes them. */
#pragma once

#include "model/type.h"

typedef struct {
    char *name;
    GStrv groups, dtypes, aliases;
    char *math, *param; /* as they are written for all types; may be null */
} ListedOp;

typedef struct {
    LIST_OF(ListedOp) ops;
} Listing;

MODEL_TYPE(Listing, listing)
