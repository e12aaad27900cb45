#include "base/output.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(const char *path, int cause, GError **error) {
    return fail(error, "cannot write %s: %s", g_str_equal(path, "-") ? "standard output" : path,
                g_strerror(cause));
}

static char *final_path(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return g_strdup(real ? real : path);
}

bool output_check(const char *path, GError **error) {
    struct stat existing;
    if (g_str_equal(path, "-"))
        return true;
    if (stat(path, &existing) == 0) {
        if (S_ISDIR(existing.st_mode))
            return refuse(path, EISDIR, error);
        if (access(path, W_OK) != 0)
            return refuse(path, errno, error);
        if (!S_ISREG(existing.st_mode))
            return true;
    }
    if (!*path)
        return fail(error, "the name of the output file is empty");
    g_autofree char *target = final_path(path);
    g_autofree char *trial = g_strconcat(target, ".XXXXXX", NULL);
    int file = g_mkstemp(trial);
    if (file < 0)
        return refuse(path, errno, error);
    close(file);
    unlink(trial);
    return true;
}

bool output_write(const char *path, const char *text, GError **error) {
    struct stat existing = {.st_mode = S_IFREG | 0666};
    if (g_str_equal(path, "-"))
        return (fputs(text, stdout) != EOF && fflush(stdout) == 0) || refuse(path, errno, error);
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode)) {
        FILE *file = fopen(path, "w");
        bool written = file && fputs(text, file) != EOF;
        return (file && fclose(file) == 0 && written) || refuse(path, errno, error);
    }
    g_autofree char *target = final_path(path);
    return g_file_set_contents_full(target, text, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                    (int)(existing.st_mode & 0777), error);
}
