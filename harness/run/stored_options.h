/* Repeats the run that a baseline was made from. */
#pragma once

#include "model/options.h"

/* Fills in what the command line leaves out. Without names, it takes those of the stored ones that
 * the catalog still has. Fails if the stored flags could bring in code. */
bool stored_options_apply(Options *options, const Options *stored, GError **error);
