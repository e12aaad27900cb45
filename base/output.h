/* Writes result files so that a reader, or a crash, finds either the old one or the new one. */
#pragma once

#include "base/error.h"

/* For before any long work. The path "-" is standard output. */
bool output_check(const char *path, GError **error);

/* A symbolic link is followed, and a device or pipe is written to, not replaced. */
bool output_write(const char *path, const char *text, GError **error);
