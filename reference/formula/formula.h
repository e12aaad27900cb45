/* A stanza's `math`: mathematics without rounding, parsed into nodes. */
#pragma once

#include "base/error.h"
#include "reference/formula/node.h"

enum { FORMULA_MAX_LENGTH = 4096 };

/* A syntax error names its column. */
Formula *formula_parse(const char *text, const Parameter *parameters, size_t parameter_count,
                       GError **error);
void formula_free(Formula *formula);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)
