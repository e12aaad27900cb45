/* Holds a judged block to the policy. */
#pragma once

#include "harness/sweep/block.h"

/* Whether correctly rounded results have anything to add. */
bool hold_needs_every_lane(const Judge *judge, const Entry *entry);

/* Otherwise this stands in for hold_to_policy where all results are right, and have one error. */
void hold_right(Judge *judge, const Block *block, double error, const Entry *entry);

/* Fills in the entry's marks. Says whether it changed the comparison, by making exempt results
 * correct. */
bool hold_to_policy(Judge *judge, const Block *block, const Summary *summary, const Entry *entry);
