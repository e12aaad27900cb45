#include "reports/text.h"

#include "base/output.h"

#include <unistd.h>

enum { WIDTH = 100 };

void text_wrap(GString *out, int indent, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    g_autofree char *text = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    if (!words[0])
        return;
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

static char *replace(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

bool text_print(const char *text, GError **error) {
    /* A terminal would take control characters in users' text for commands. */
    g_autofree char *safe = replace(text, "[\\x01-\\x08\\x0b-\\x1f\\x7f]|\\xc2[\\x80-\\x9f]", " ");
    const char *no_colour = g_getenv("NO_COLOR");
    if (!isatty(STDOUT_FILENO) || (no_colour && *no_colour) ||
        g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return output_write("-", safe, error);
    g_autofree char *red = replace(
        safe,
        "^(  |  verdict:  )(FAIL|worse|unsafe|(?:lost|flushed|spurious|wrong|undecided)-\\w+)\\b",
        "\\1\033[1;31m\\2\033[m");
    g_autofree char *both =
        replace(red, "^(  |  verdict:  )(better|safe)(?=[:,])", "\\1\033[1;32m\\2\033[m");
    return output_write("-", both, error);
}
