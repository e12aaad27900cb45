/* A progress bar with the time remaining, on standard error, and only if that is a terminal. */
#pragma once

#include <glib.h>

typedef struct {
    bool shown;
    gint64 started;
    size_t done, total; /* jobs */
    const char *name;   /* of the job under way */
} Progress;

Progress progress_new(size_t total);

/* `progress` is a Progress, and `share` is how much of the job under way is done. */
void progress_show(void *progress, double share);
void progress_erase(const Progress *progress);
