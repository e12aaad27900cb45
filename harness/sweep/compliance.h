/* Holds a judged block to a documented bound. */
#pragma once

#include "harness/sweep/block.h"

/* Adds the block to what the entry's tally knows of its own bound. */
void compliance_add(const Judge *judge, const Block *block, const Summary *summary,
                    const Entry *entry);

/* The share of a bound that a lane's result uses, as in shares.h. */
double compliance_share(const Comparison *comparison, size_t lane, Fault fault, const Bound *bound);
