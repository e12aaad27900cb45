/* Hands over a run's results, and says whether they are complete. */
#pragma once

#include "harness/run/journal.h"

/* Fails if some variant could not be measured, or if none was. */
bool delivery_check(const Results *results, GError **error);

/* Writes the results to `path`, if that is not null, and then the text to standard output, unless
 * the results went there. Results without rows never replace a file. `journal` may be null. */
bool delivery_write(const Results *results, const char *path, const char *text, Journal *journal,
                    GError **error);
