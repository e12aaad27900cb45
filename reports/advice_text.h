/* The advice in results, as plain text. */
#pragma once

#include "model/results.h"

/* All of it, for the terminal. */
char *advice_render(const Results *results);

/* The recommendation for the whole build, as sentences; NULL if there is none. */
char *advice_recommendation(const Results *results);

/* The advice on the rows of one op and type, as indented lines; NULL if there is none. */
char *advice_details(const Results *results, const Rows *rows);
