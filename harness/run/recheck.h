/* The small runs that `check` makes once it has found something wrong. */
#pragma once

#include "harness/gate/gate.h"
#include "harness/run/run.h"

/* Measures what fails against a baseline of an earlier method again, by that method. Where the code
 * turns out to be unchanged, that row takes the place of today's, whose outcome the gate keeps as
 * superseded. */
void recheck_unchanged(const Run *run, Gate *gate, Results *results);

/* Times the rows that seem slower again, since a slowdown must show several times in a row. */
void recheck_slowdowns(const Run *run, const Gate *gate, Results *results);

/* Gives each finding the example that shows it best, and a command for that. */
void recheck_examples(const Run *run, RowOutcomes *outcomes);
