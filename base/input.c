#include "base/input.h"

#include "base/output.h"

#include <errno.h>
#include <stdio.h>

/* Stops once it is past the limit, or at a null byte, which shows at once that this is no text. */
static void read_chunks(FILE *file, size_t limit, GString *text) {
    char chunk[1 << 16];
    while (text->len <= limit) {
        size_t size = fread(chunk, 1, sizeof chunk, file);
        g_string_append_len(text, chunk, (gssize)size);
        if (size < sizeof chunk || memchr(chunk, 0, size))
            return;
    }
}

static bool is_at_end(FILE *file) {
    return feof(file) || ferror(file) || fgetc(file) == EOF;
}

char *input_read(const char *path, size_t limit_mib, GError **error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (!output_protect(path, error))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    FILE *file = fopen(path, "r");
    if (file) {
        read_chunks(file, limit_mib << 20, text);
        /* PTX that a program saved from NVRTC often has its terminator. */
        if (text->len > 0 && text->str[text->len - 1] == 0 && is_at_end(file))
            g_string_truncate(text, text->len - 1);
    }
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);

    if (cause)
        error_set(error, "cannot read %s: %s", path, g_strerror(cause));
    else if (text->len > limit_mib << 20)
        error_set(error, "%s is larger than such a file may be (%zu MiB)", path, limit_mib);
    else if (!g_utf8_validate_len(text->str, text->len, NULL))
        error_set(error, "%s is not UTF-8 text; save it as UTF-8", path);
    else
        return g_strdup(text->str + (g_str_has_prefix(text->str, byte_order_mark)
                                         ? strlen(byte_order_mark)
                                         : 0));
    return NULL;
}
