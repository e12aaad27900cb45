/* A document's advice, for the terminal. */
#pragma once

#include "base/json.h"

char *advice_render(const json_t *document);

/* The recommendation for the whole build, as sentences; NULL if the document has none. */
char *advice_recommendation(const json_t *document);

/* The advice on a row's op, and that advice as indented lines. Each gives NULL if there is none. */
const json_t *advice_find(const json_t *document, const json_t *row);
char *advice_details(const json_t *document, const json_t *rows);
