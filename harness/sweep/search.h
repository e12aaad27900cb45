/* A beam search for the worst case, where a sample is a vanishing share of the inputs.
 *
 * The beam is the inputs with the largest errors so far. It starts from the regions where a
 * survey of its own finds most error, so that it needs nothing from other shards, and from the
 * typical range. Each round tries inputs at random distances from the beam's, on every scale from a
 * few binades down. The search is seeded, and runs on one thread. */
#pragma once

#include "harness/sweep/thread.h"

/* Sharpens the maxima and fault ranges of a tally. */
bool search_worst(SweepThread *thread, size_t kernel, Tally *tally, GError **error);

/* The same search for the input that uses most of a tolerance, where the sample comes near its
 * limit. It changes only how the tally stands under the policy. */
bool search_breach(SweepThread *thread, size_t kernel, Tally *tally, GError **error);

/* Sharpens a tally at the inputs of critical.h, or at those of them that are this shard's. */
bool search_critical(SweepThread *thread, size_t kernel, Tally *tally, GError **error);
