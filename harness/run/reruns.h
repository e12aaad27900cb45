/* The command lines that results show, to measure one op again. */
#pragma once

#include "harness/catalog/stanza.h"
#include "model/options.h"

/* The arguments that make `run` measure just this stanza, in the same way. */
GStrv rerun_words(const Options *options, const Stanza *stanza);
