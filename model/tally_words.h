/* Reads the tally of a shard from a release that stored it as a list of 64-bit words. */
#pragma once

#include "model/tally.h"

/* Fills in the tally from its `words` and `more_words`, and says whether they were sound. The words
 * do not say how many regions there are. */
bool tally_read_words(Tally *tally, size_t region_count);
