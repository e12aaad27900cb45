/* The small runs that `check` makes once it has found something wrong. */
#pragma once

#include "harness/cli/agenda.h"
#include "harness/gate/gate.h"

/* Times the rows that seem slower again, since a slowdown must show several times in a row. */
void recheck_slowdowns(const Agenda *agenda, const Gate *gate, const json_t *document);

/* Gives each finding of a case the example that shows it best, and a command for that. */
void recheck_examples(const Agenda *agenda, const json_t *entry);
