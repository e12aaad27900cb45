/* How figures are worded, the same in every rendering. All text here is plain, not markup. */
#pragma once

#include "base/json.h"

typedef struct {
    char text[64];
} Figure;

/* With commas between thousands. */
Figure figure_count(double count);

/* A maximum of a row. From a sample it is a lower bound, so it is marked and rounded down. */
Figure figure_maximum(const json_t *row, const char *key);

/* A number to `digits` significant digits, or "-" if it is null. */
Figure figure_number(const json_t *number, int digits);

Figure figure_misrounded(const json_t *row);

/* A value of the row's type, as the shortest decimal that reads back as it. */
Figure figure_value(const json_t *row, const json_t *value);
Figure figure_input(const json_t *row, const json_t *entry);

/* A time per element, in the unit that suits it. */
Figure figure_time(double nanoseconds);

/* Elements per second and the share of copy bandwidth; "-" without a timing. */
Figure figure_streaming(const json_t *row);

/* The same for one entry of a timing. */
Figure figure_rate(const json_t *streaming);

/* The net compute-bound time, or else the count of instructions. */
Figure figure_compute(const json_t *row);

/* Which inputs a row covers. */
char *figure_inputs(const json_t *row);

/* The op's formula, with the values of its parameters. */
char *figure_formula(const json_t *row);

char *figure_fault_count(const json_t *fault);
char *figure_fault_ranges(const json_t *row, const json_t *fault);

/* "x = 1 gave 2, want 3". */
char *figure_case(const json_t *row, const json_t *entry);

/* The inputs that were not judged, with an example; NULL if there are none. */
char *figure_undecided(const json_t *row);

/* How a kernel's tail differs from its body; NULL if it does not. */
char *figure_tail(const json_t *row);

/* The typical range, and that it is assumed if it is. */
char *figure_typical(const json_t *row);

/* One clause of a documented bound, beside what was measured. */
char *figure_bound(const json_t *row, const json_t *bound);

/* Where the CUDA variants ran, or NULL if there were none. */
char *figure_target(const json_t *environment);

/* A command for a shell that runs a row at the input of a case. `reruns` is the document's, or
 * NULL. */
char *figure_command(const json_t *reruns, const json_t *row, const json_t *entry);

/* A speed-up of `advise`, with its interval. */
Figure figure_gain(const json_t *ratio);
