/* Gives a problem the inputs that its stanza knows of: the typical range, and the hard ones. The
 * problem must have its arguments. */
#pragma once

#include "harness/catalog/stanza.h"
#include "model/problem.h"

/* Inputs that the user has selected count as the typical ones. */
bool known_inputs_read(Problem *problem, const Stanza *stanza, const Selection *selection,
                       GError **error);
