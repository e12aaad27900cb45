/* The results document, which docs/formats.md describes. Every rendering is a function of it. */
#pragma once

#include "model/advice.h"
#include "model/environment.h"
#include "model/selection.h"

enum { RESULTS_FORMAT = 1 };

/* The variant of an omission that is about a whole op. */
#define ALL_VARIANTS "all"

/* A row that is not there, and why. */
typedef struct {
    RowKey key;
    char *reason;
} Omission;

typedef LIST_OF(Omission) Omissions;

/* Copies all that it is given. */
void omissions_add(Omissions *omissions, const RowKey *key, const char *reason);
Omission *omissions_find(const Omissions *omissions, const RowKey *key);

/* The words after `ulpscope run` that select an op again. They are shown, and never run. */
typedef struct {
    char *op;
    GStrv words;
} Rerun;

typedef LIST_OF(Rerun) Reruns;

MODEL_TYPE(Reruns, reruns)

/* The words for an op, or NULL. */
char *const *reruns_find(const Reruns *reruns, const char *op);

typedef struct {
    int index; /* from 1 */
    int count;
} Shard;

typedef struct {
    int method;
    Environment environment;
    Selection selection;
    Rows rows;
    Omissions skipped;  /* variants that an op cannot have */
    Omissions failures; /* variants that could not be measured */
    Reruns reruns;
    Shard *shard; /* null for a whole run */

    bool advised; /* by `advise`, which adds the rest */
    LIST_OF(Advice) advice;
    Recommendation *recommendation; /* null if some op allows no verdict */
} Results;

MODEL_TYPE(Results, results)

/* Checks every member on the way in. After a failure, `results` must still be cleared. */
bool results_read(const char *path, Results *results, GError **error);

/* The advice on a row's op and type, or NULL. */
const Advice *results_advice(const Results *results, const RowKey *key);

extern const Type skipped_type, failure_type;
