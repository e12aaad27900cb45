/* Adds computations to a graph of terms, less those whose results are known without them. Only
 * identities on bits are used, so no result changes. */
#pragma once

#include "harness/emulator/terms.h"

/* The sources of `micro` are TermIds. */
TermId simplify_compute(TermGraph *graph, Micro micro);

/* `value` in the threads where the predicate holds, and `otherwise` in the rest. If `value` is not
 * earlier than `fresh`, it is computed only when some thread needs it. */
TermId simplify_guarded(TermGraph *graph, TermId predicate, TermId value, TermId otherwise,
                        TermId fresh);

/* Gives the predicate without a negation, and says in `inverted` whether it had one. */
TermId simplify_negation(const TermGraph *graph, TermId predicate, bool *inverted);
