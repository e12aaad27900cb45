/* How figures are worded, the same in every rendering. All text here is plain, not markup.
 *
 * A row may be from a baseline, which keeps only some of its members. */
#pragma once

#include "model/results.h"

typedef struct {
    char text[64];
} Figure;

/* With commas between thousands. */
Figure figure_count(uint64_t count);

/* A maximum of a row. From a sample it is a lower bound, so it is marked and rounded down. */
Figure figure_maximum(const Row *row, Metric metric);
Figure figure_max_steps(const Row *row);

/* A number to `digits` significant digits, or "-" if it is unknown. */
Figure figure_number(MaybeReal number, int digits);

Figure figure_misrounded(const Row *row);

/* The shortest decimal that reads back as the value, or "undecided" if there is no value. */
Figure figure_value(Value value);
Figure figure_input(const Case *example);

/* A time per element, in the unit that suits it. */
Figure figure_time(double nanoseconds);

/* Elements per second, and the share of copy bandwidth. */
Figure figure_rate(const Streaming *streaming);

/* The same for a row, or "-" if it has no timing. */
Figure figure_streaming(const Row *row);

/* The net compute-bound time, or else the count of instructions. */
Figure figure_compute(const Row *row);

/* A speed-up with its interval, or "not timed" for NULL. */
Figure figure_gain(const SpeedUp *speed_up);

/* "precise (gpu)". */
char *figure_variant(const Row *row);

/* Which inputs a row covers. */
char *figure_inputs(const Row *row);

/* The op's formula, with the values of its parameters. */
char *figure_formula(const Row *row);

/* "1:2, 4, 8:16 (scattered)". */
char *figure_ranges(const Ranges *ranges);

/* How many inputs have a fault or are beyond a tolerance, and where they are. */
char *figure_fault_count(const InputSet *inputs);
char *figure_fault_ranges(const InputSet *inputs);

/* "x = 1 gave 2, want 3". For NULL, each of the three is "undecided". */
char *figure_case(const Case *example);

/* The inputs that were not judged, with an example; NULL if there are none. */
char *figure_undecided(const Row *row);

/* How a kernel's tail differs from its body; NULL if it does not. */
char *figure_tail(const Row *row);

/* The typical range, and that it is assumed if it is. */
char *figure_typical(const Row *row);

/* One clause of a documented bound, beside what was measured. */
char *figure_bound(const BoundCheck *check);

/* Where the CUDA variants ran, or NULL if there were none. */
char *figure_target(const Environment *environment);

/* A command for a shell that runs a row at the input of a case. `reruns` may be null. */
char *figure_command(const Reruns *reruns, const RowKey *key, const Case *example);
