/* The section that opens a report: may fast math go on? One sentence, and a line for each op. */
#pragma once

#include "model/answer.h"
#include "reports/cells.h"

void section_answer(Page *page, const Results *results, const Answer *answer, Links links);
