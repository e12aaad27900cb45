/* A report's files. They are gathered first, so that none is written unless all may be: a file of
 * the same name that is not from an earlier report is the user's. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *directory;
    GPtrArray *names, *texts; /* a text is null if gnuplot writes the file */
} Folder;

void folder_init(Folder *folder, const char *directory);
void folder_clear(Folder *folder);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folder, folder_clear)

void folder_add(Folder *folder, const char *name, const char *text);
bool folder_write(const Folder *folder, GError **error);
