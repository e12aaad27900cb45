/* A row: all that was measured of one op, in one type, as one variant. */
#pragma once

#include "model/accuracy.h"
#include "model/cost.h"
#include "model/problem.h"
#include "model/standing.h"

typedef struct {
    char *op;
    const Format *format;
    char *variant;
} RowKey;

MODEL_TYPE(RowKey, row_key)

static inline bool row_key_same_op(const RowKey *a, const RowKey *b) {
    return a->format == b->format && g_str_equal(a->op, b->op);
}

static inline bool row_key_equal(const RowKey *a, const RowKey *b) {
    return row_key_same_op(a, b) && g_str_equal(a->variant, b->variant);
}

/* Where the results come from. docs/emulator.md tells the last two apart. */
typedef enum {
    EVIDENCE_GPU,
    EVIDENCE_CPU,
    EVIDENCE_EMULATED,
    EVIDENCE_ESTIMATED,
    EVIDENCES
} Evidence;

extern const char *const evidence_names[EVIDENCES];

typedef struct {
    char *name;
    double value;
} ParameterValue;

typedef LIST_OF(ParameterValue) ParameterValues;

typedef struct {
    RowKey key;
    Evidence evidence;
    char *estimated_because;
    char *same_as; /* the variant that is the same code, and whose figures these are; or null */
    char *code;    /* a hash of the compiled code; null in the oldest files */
    int arity;     /* 0 in the oldest files */

    /* The op as it was measured. All but `math` and `source` may be null. */
    char *math, *source, *kernel, *args, *block, *shared;
    GStrv include, flags;
    char *compiler, *arch;
    bool native;
    ParameterValues params;
    Range typical;
    TypicalSource typical_source;
    MaybeFlag own; /* whether the op is the user's */
    GStrv warnings;

    Accuracy accuracy;
    Standing standing;
    Cost cost;

    /* In a shard, for `merge`. */
    struct Tally *tally;
    char *hard; /* the stanza's hard inputs, which are part of the sample */
} Row;

MODEL_TYPE(Row, row)

/* Whether a row of a built-in op has the name of one that was the user's own. Either may be null.
 */
bool row_displaces(const Row *row, const Row *before);

/* Those of the row's flags that are fast math, or a part of it. */
GStrv row_fast_math_flags(const Row *row);

/* The rows of one op and type are neighbours. */
typedef LIST_OF(Row) Rows;

MODEL_TYPE(Rows, rows)

/* The row with this variant, and the op and type of `like`; or NULL. */
Row *rows_find(const Rows *rows, const RowKey *like, const char *variant);

/* The same among the rows of one op and type. */
Row *rows_variant(const Rows *rows, const char *variant);

/* Whether a row's figures are those of another among `rows`, as their code is the same. */
bool rows_repeat(const Rows *rows, const Row *row);

/* A view of the rows for each op and type. */
typedef LIST_OF(Rows) Groups;

Groups rows_by_op(const Rows *rows);

static inline void groups_clear(Groups *groups) {
    g_free(groups->at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Groups, groups_clear)

extern const Type parameter_values_type;
