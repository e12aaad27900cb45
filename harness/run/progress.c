#include "harness/run/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR = 30 };

Progress progress_new(size_t total) {
    return (Progress){.shown = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
                      .started = g_get_monotonic_time(),
                      .total = total};
}

void progress_show(void *progress, double share) {
    const Progress *state = progress;
    if (!state->shown)
        return;
    double fraction = ((double)state->done + share) / (double)state->total;
    double elapsed = (double)(g_get_monotonic_time() - state->started) / G_USEC_PER_SEC;
    g_autofree char *filled = g_strnfill((size_t)(fraction * BAR), '#');
    g_autofree char *name =
        g_utf8_substring(state->name, 0, MIN(g_utf8_strlen(state->name, -1), 20));
    fprintf(stderr, "\r\033[K[%-*s] %3.0f%%  %s", BAR, filled, 100 * fraction, name);
    if (elapsed > 0.5 && fraction > 0) {
        long left = (long)(elapsed / fraction - elapsed) + 1;
        fprintf(stderr, "  %ld:%02ld left", left / 60, left % 60);
    }
}

void progress_erase(const Progress *progress) {
    if (progress->shown)
        fputs("\r\033[K", stderr);
}
