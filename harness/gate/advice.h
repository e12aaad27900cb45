/* Whether fast math is safe, from results that were checked against a policy of PURPOSE_ADVICE. */
#pragma once

#include "model/results.h"

/* The variants that advice needs, with commas between. Of two that cost the same, the earlier is
 * advised. */
extern const char advice_variants[];

/* Adds the advice and the recommendation, as docs/formats.md describes them. If some op allows no
 * verdict, this fails, and adds the advice on the others but no recommendation. Results with
 * failures, or without rows, get none either; for those it gives false, and leaves the error to the
 * caller. */
bool advice_add(Results *results, GError **error);

/* What a verdict on these two rows rests on: it is only an estimate if either is. */
Evidence advice_evidence(const Row *precise, const Row *fast);
