/* Whether fast math may go on, from whatever results a report is made of.
 *
 * Those of `advise` hold the answer. Those of `run` were not checked against a tolerance input by
 * input, so they settle it only where the bits are the same, or the default one is surely broken.
 */
#pragma once

#include "model/answer.h"
#include "model/results.h"

Answer answer_decide(const Results *results);
