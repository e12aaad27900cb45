/* The small runs that `check` makes once it has found something wrong. */
#pragma once

#include "harness/cli/agenda.h"
#include "harness/gate/gate.h"

/* Measures what fails against a baseline of an earlier method again, by that method. Where the code
 * turns out to be unchanged, that row takes the place of today's, and has its findings as
 * "found_today". */
void recheck_unchanged(const Agenda *agenda, const Gate *gate, json_t *document);

/* Times the rows that seem slower again, since a slowdown must show several times in a row. */
void recheck_slowdowns(const Agenda *agenda, const Gate *gate, const json_t *document);

/* Gives each finding of a case the example that shows it best, and a command for that. */
void recheck_examples(const Agenda *agenda, const json_t *entry);
