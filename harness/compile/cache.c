#include "harness/compile/cache.h"

#include "base/signals.h"

#include <errno.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHECKSUM_LENGTH = 64 };

char *cache_directory(GError **error) {
    return cache_subdirectory(NULL, error);
}

char *cache_subdirectory(const char *name, GError **error) {
    g_autofree char *directory = g_build_filename(g_get_user_cache_dir(), "ulpscope", name, NULL);
    if (g_mkdir_with_parents(directory, 0700) == 0 && access(directory, W_OK) == 0)
        return g_steal_pointer(&directory);
    error_set(error, "cannot write to the cache %s: %s; set XDG_CACHE_HOME to a writable folder",
              directory, g_strerror(errno));
    return NULL;
}

char *cache_entry(const char *compiler, const char *const *options, const char *source,
                  GError **error) {
    g_autofree char *directory = cache_directory(error);
    if (!directory)
        return NULL;
    g_autofree char *flags = g_strjoinv("\n", (char **)options);
    g_autofree char *identity = g_strjoin("\n\n", compiler, flags, source, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_build_filename(directory, hash, NULL);
}

void cache_stamp(GString *identity, const char *path) {
    struct stat file;
    if (stat(path, &file) == 0 && S_ISREG(file.st_mode))
        g_string_append_printf(identity, " %jd %jd %jd.%ld", (intmax_t)file.st_size,
                               (intmax_t)file.st_mtime, (intmax_t)file.st_ctime,
                               file.st_ctim.tv_nsec);
}

GBytes *cache_read(const char *entry, const char *extension) {
    g_autofree char *path = g_strconcat(entry, extension, NULL);
    g_autofree char *contents = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &contents, &length, NULL) || length < CHECKSUM_LENGTH)
        return NULL;
    length -= CHECKSUM_LENGTH;
    g_autofree char *checksum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)contents, length);
    if (!g_str_equal(checksum, contents + length))
        return NULL;
    contents[length] = '\0';
    return g_bytes_new_take(g_steal_pointer(&contents), length);
}

bool cache_write(const char *entry, const char *extension, GBytes *data, GError **error) {
    g_autofree char *path = g_strconcat(entry, extension, NULL);
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, data);
    g_autoptr(GString) contents =
        g_string_new_len(g_bytes_get_data(data, NULL), (gssize)g_bytes_get_size(data));
    g_string_append(contents, checksum);
    /* The entry has a temporary name until it is complete. */
    signals_defer();
    bool written = g_file_set_contents_full(path, contents->str, (gssize)contents->len,
                                            G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
    signals_resume();
    return written;
}
