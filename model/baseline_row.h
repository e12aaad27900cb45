/* The short form in which a baseline stores a Row. Only model/baseline.c needs this. */
#pragma once

#include "model/row.h"

/* A row that is the same as another is read as just its key and `same_as`. Copy and clear rows with
 * row_type. */
extern const Type baseline_row_type;
