#include "reports/text.h"

enum { WIDTH = 100 };

void text_wrap(GString *out, int indent, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    g_autofree char *text = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    g_string_append_printf(out, "%*s%s", indent, "", words[0]);
    long column = indent + g_utf8_strlen(words[0], -1);
    for (char **word = words + 1; *word; word++) {
        long length = g_utf8_strlen(*word, -1);
        if (column + 1 + length > WIDTH) {
            g_string_append_printf(out, "\n%*s", indent + 1, "");
            column = indent + 1;
        }
        g_string_append_printf(out, " %s", *word);
        column += 1 + length;
    }
    g_string_append_c(out, '\n');
}
