/* The options that say what to measure and where. */
#pragma once

#include "harness/cli/own_op.h"
#include "harness/sweep/policy.h"

/* As typed; null where not given. */
typedef struct {
    char *dtypes, *variants, *backend, *arch, *device, *threads, *timeout;
    char *samples, *seed, *range, *shard, *profile, *max_ulp, *rtol, *atol, *tolerance;
    GStrv points, parameters, files, allowances, waivers;
    gboolean exhaustive, no_timing, full_timing, without_fast_math;
    GStrv left_out; /* ops of the files that a baseline does not select */
    OwnOp own;
    const char *default_variants; /* null for those of `run` */
    const char *first_variants;   /* those that the command needs in any case */
    Purpose purpose;              /* only `run` has no tolerance */
} Selection;

/* As command_parse, with the options of the selection after the command's own. */
GStrv selection_parse(Selection *selection, char **arguments, const GOptionEntry *own,
                      const char *summary, const char *examples, GError **error);

/* The "selection" of a results document. */
json_t *selection_inputs(const Selection *selection, GError **error);

/* The parameters that were set, by name or else by declaration, which may start with `int`. */
json_t *selection_parameters(const Selection *selection, bool as_names, GError **error);

/* Reads an option's text, or leaves the default in `value` if there is none. */
bool selection_whole(const char *option, const char *text, json_int_t lowest, json_int_t highest,
                     json_int_t *value, GError **error);

void selection_clear(Selection *selection);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)
