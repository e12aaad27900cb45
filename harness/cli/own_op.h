/* The options that are named like a stanza's keys. Some write out an op on the command line, and
 * the others change how all the chosen ops are compiled. */
#pragma once

#include "base/error.h"
#include "base/json.h"

enum { OWN_OP_OPTIONS = 13 };

/* As typed. */
typedef struct {
    GStrv values[OWN_OP_OPTIONS];
} OwnOp;

void own_op_add_options(OwnOp *own, GArray *entries);
void own_op_clear(OwnOp *own);

/* Sets an option unless it was given, or the value is null, and says whether it did. */
bool own_op_default(OwnOp *own, const char *key, const char *value);

bool own_op_is_for_all(const char *key);

/* The options that were given, as an object of strings. */
json_t *own_op_keys(const OwnOp *own, GError **error);

/* Leaves `stanza` null if the keys write out no op. It declares those of the `parameters` (an
 * object of values by declaration) that its texts mention. */
bool own_op_stanza(const json_t *keys, const json_t *parameters, json_t **stanza, GError **error);

/* Applies the keys that are for all ops. */
bool own_op_apply(const json_t *keys, json_t *stanza, GError **error);
