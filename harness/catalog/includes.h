/* Keeps the files that an op's code includes from being written over. */
#pragma once

#include "harness/catalog/stanza.h"

/* Follows #include lines through the op's own folders, whatever conditions are around them. Fails
 * if one of the files is an output. */
bool includes_protect(const Stanza *stanza, GError **error);
