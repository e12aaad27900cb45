/* Parses the command line of the commands that measure, by the table in model/options.h. */
#pragma once

#include "model/options.h"

/* As command_parse, with the command's `own` options first. It takes those of SCOPE_COMMON and of
 * `scope`. The remaining arguments become the names. */
bool options_parse(Options *options, OptionScope scope, char **arguments, const GOptionEntry *own,
                   const char *summary, const char *examples, GError **error);
