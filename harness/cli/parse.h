/* Parses the options of one command. */
#pragma once

#include "base/error.h"

/* Parses options, and gives the remaining arguments, or NULL. --help prints and ends the program.
 * An option with one value may not be given two, unless that is a LIST, which they are joined into.
 */
GStrv command_parse(char **arguments, const char *usage, const char *summary, const char *examples,
                    const GOptionEntry *entries, GError **error);
