#include "base/output.h"

#include <errno.h>
#include <stdint.h>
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

typedef enum { USE_NONE, USE_READ, USE_WRITE } Use;

/* One name for all spellings of a file, links too. Gives NULL for a device or pipe. */
static char *identity_of(const char *path) {
    struct stat file;
    if (stat(path, &file) == 0)
        return S_ISREG(file.st_mode)
                   ? g_strdup_printf("%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino)
                   : NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real_folder = final_path(folder);
    g_autofree char *name = g_path_get_basename(path);
    return g_build_filename(real_folder, name, NULL);
}

static bool claim(const char *path, Use use, GError **error) {
    static GData *uses;
    g_autofree char *identity = identity_of(path);
    if (!identity)
        return true;
    Use before = (Use)GPOINTER_TO_INT(g_datalist_get_data(&uses, identity));
    if (before == USE_WRITE && use == USE_WRITE)
        return fail(error, "%s is named for two outputs", path);
    if (before != USE_NONE && before != use)
        return fail(error, "%s is an input, so it cannot be an output too", path);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    g_datalist_set_data(&uses, identity, GINT_TO_POINTER(use));
    return true;
}

bool output_protect(const char *path, GError **error) {
    return claim(path, USE_READ, error);
}

bool output_is_free_or(const char *path, const char *pattern) {
    struct stat existing;
    if (stat(path, &existing) != 0 || !S_ISREG(existing.st_mode) || existing.st_size == 0)
        return true;
    char start[1 << 13] = "";
    FILE *file = fopen(path, "r");
    bool read = file && fread(start, 1, sizeof start - 1, file) > 0;
    if (file)
        fclose(file);
    return read &&
           g_regex_match_simple(pattern, start, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0);
}

static bool check_writable(const char *path, GError **error) {
    struct stat existing;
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

bool output_check(const char *path, GError **error) {
    static const char code[] = "\\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inc|inl|ptx|ini)$";
    if (g_str_equal(path, "-"))
        return true;
    if (!check_writable(path, error) || !claim(path, USE_WRITE, error))
        return false;
    g_autofree char *target = final_path(path);
    return !g_regex_match_simple(code, target, G_REGEX_RAW, 0) || output_is_free(path) ||
           fail(error, "%s is source code, which an output may not replace", path);
}

bool output_check_update(const char *path, GError **error) {
    return check_writable(path, error) && claim(path, USE_READ, error);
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
