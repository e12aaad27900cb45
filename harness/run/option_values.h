/* Checks the texts of options, and reads their values. */
#pragma once

#include "model/options.h"

/* Checks and reads the options that choose the inputs and set parameters. After a failure,
 * `selection` must still be cleared. */
bool options_selection(const Options *options, Selection *selection, GError **error);

/* The values of --param by declaration, which may start with `int`. They must have passed
 * options_selection. */
Settings options_declarations(const Options *options);

/* The end of a declaration that is its name. */
const char *declared_name(const char *declaration);

/* Reads the text of the option with this name. A null text leaves the default in `value`. */
bool option_integer(const char *name, const char *text, int64_t lowest, int64_t highest,
                    int64_t *value, GError **error);
