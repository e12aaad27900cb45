/* Chooses the stanzas of a run: those that the options name, and the one that they write out. */
#pragma once

#include "harness/catalog/stanza.h"
#include "model/options.h"

/* Each has the build keys of the options and the flags of the environment applied. After a failure,
 * `chosen` must still be cleared. */
bool stanzas_choose(const Options *options, Stanzas *chosen, GError **error);
