/* Whether fast math is safe, from results that were held to a policy of PURPOSE_ADVICE. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* The variants that advice needs, with commas between. Of two that cost the same, the earlier is
 * advised. */
extern const char advice_variants[];

/* Adds "advice" and "recommendation", as docs/formats.md describes them. If some op allows no
 * verdict, this fails, and adds the advice on the others but no recommendation. */
bool advice_add(json_t *document, GError **error);
