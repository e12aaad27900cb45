/* A document's advice, for the terminal. */
#pragma once

#include "base/json.h"

char *advice_render(const json_t *document);

/* The recommendation for the whole build, as sentences; NULL if the document has none. */
char *advice_recommendation(const json_t *document);
