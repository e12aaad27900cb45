#include "base/input.h"

#include <errno.h>
#include <stdio.h>

char *input_read(const char *path, size_t limit_mib, GError **error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t limit = limit_mib << 20;
    g_autofree char *text = g_malloc0(limit + 2);
    FILE *file = fopen(path, "r");
    size_t length = file ? fread(text, 1, limit + 1, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);

    if (cause)
        error_set(error, "cannot read %s: %s", path, g_strerror(cause));
    else if (length > limit)
        error_set(error, "%s is larger than such a file may be (%zu MiB)", path, limit_mib);
    else if (!g_utf8_validate_len(text, length, NULL))
        error_set(error, "%s is not UTF-8 text; save it as UTF-8", path);
    else
        return g_strdup(text +
                        (g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0));
    return NULL;
}
