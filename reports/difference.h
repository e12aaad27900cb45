/* What got better and what got worse from one row of results to another.
 *
 * A finding is {"level", "text"}, with the "example" of a result where there is one to show. An
 * example that has only its "input" is still to be looked up. One with a "range" is only the worst
 * in it, and may have been so before. One that names a member to "seek" is that case of a row which
 * is measured on the range. */
#pragma once

#include "base/json.h"

typedef enum { LEVEL_WORSE, LEVEL_BETTER, LEVEL_NOTE } Level;

G_GNUC_PRINTF(4, 5)
void finding_add(json_t *findings, Level level, const json_t *example, const char *pattern, ...);

static inline Level finding_level(const json_t *finding) {
    return (Level)json_number(finding, "level");
}

bool findings_have(const json_t *findings, Level level);

/* Whether rows of the same inputs are known to have been held to different functions. */
bool difference_of_function(const json_t *before, const json_t *after);

/* Whether the counted inputs fare differently, by more than those explain that only the second row
 * could decide. With the same bits, that means another function. */
bool difference_of_sample(const json_t *before, const json_t *after);

/* Whether both rows have the same inputs and the same bits. */
bool difference_is_none(const json_t *before, const json_t *after);

/* Adds findings on accuracy. Unless the rows come from the same selection of inputs, only their
 * maxima and kinds of fault are compared. `before` may come from a baseline. */
void difference_of_accuracy(json_t *findings, const json_t *before, const json_t *after,
                            bool same_selection);

/* Adds findings on times whose intervals are apart by more than the noise of their device. */
void difference_of_timing(json_t *findings, const json_t *before, const json_t *after);
