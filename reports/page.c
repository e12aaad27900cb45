#include "reports/page.h"

#include "base/embedded.h"

static void add(Page *page, const char *html, const char *markdown) {
    g_string_append(page->html, html);
    g_string_append(page->markdown, markdown);
}

static void add_html_text(Page *page, const char *text) {
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    g_string_append(page->html, escaped);
}

/* No dialect of Markdown finds syntax in a character reference, not even the end of a cell. A colon
 * or a point before a word could make a link or an emoji. */
static void add_markdown_text(Page *page, const char *text) {
    for (; *text; text++)
        if (strchr("\\`*_[]<>&|~#!$@", *text) || (*text == ':' && text[1] == '/') ||
            (strchr(".:", *text) && g_ascii_isalpha(text[1])))
            g_string_append_printf(page->markdown, "&#%d;", *text);
        else
            g_string_append_c(page->markdown, g_ascii_iscntrl(*text) ? ' ' : *text);
}

static void add_text(Page *page, const char *text) {
    add_html_text(page, text);
    add_markdown_text(page, text);
}

static void end_block(Page *page) {
    if (page->closing)
        add(page, page->closing, page->in_table ? " |\n\n" : "\n\n");
    page->closing = NULL;
    page->in_table = false;
}

void page_init(Page *page, const char *title) {
    *page =
        (Page){.html = g_string_new("<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
                                    "<meta name=viewport content='width=device-width'>\n<title>"),
               .markdown = g_string_new(NULL)};
    add_html_text(page, title);
    g_string_append_printf(page->html, "</title>\n<style>\n%s</style>\n",
                           embedded_text("reports/style.css"));
}

void page_clear(Page *page) {
    g_string_free(page->html, TRUE);
    g_string_free(page->markdown, TRUE);
}

void page_save(Page *page, Folder *folder, const char *name) {
    end_block(page);
    g_autofree char *html = g_strconcat(name, ".html", NULL);
    g_autofree char *markdown = g_strconcat(name, ".md", NULL);
    folder_add(folder, html, page->html->str);
    folder_add(folder, markdown, page->markdown->str);
}

void page_heading(Page *page, int level, const char *anchor) {
    static const char *const closings[] = {"</h1>\n", "</h2>\n", "</h3>\n", "</h4>\n"};
    end_block(page);
    g_string_append_printf(page->html, "<h%d%s%s>", level, anchor ? " id=" : "",
                           anchor ? anchor : "");
    g_string_append_printf(page->markdown, "%.*s ", level, "####");
    if (anchor)
        g_string_append_printf(page->markdown, "<a id=\"%s\"></a>", anchor);
    page->closing = closings[level - 1];
}

void page_paragraph(Page *page, const char *class) {
    end_block(page);
    g_string_append_printf(page->html, "<p class='%s'>", class);
    page->closing = "</p>\n";
}

/* An indented block needs no escaping. */
void page_code(Page *page, const char *text) {
    end_block(page);
    add(page, "<pre>", "    ");
    add_html_text(page, text);
    for (; *text; text++)
        if (*text == '\n')
            add(page, "", text[1] ? "\n    " : "");
        else
            g_string_append_c(page->markdown, g_ascii_iscntrl(*text) ? ' ' : *text);
    page->closing = "</pre>\n";
}

void page_figure(Page *page, const char *file, const char *caption) {
    static const char closing[] = "</div>\n";
    if (!file)
        return;
    if (page->closing == closing) {
        add(page, "", "\n\n");
    } else {
        end_block(page);
        add(page, "<div class=plots>\n", "");
    }
    g_string_append_printf(page->html, "<figure><img src='%s' alt='", file);
    add(page, "", "![");
    add_text(page, caption);
    g_string_append_printf(page->markdown, "](%s)", file);
    add(page, "'><figcaption>", "<br>");
    add_text(page, caption);
    add(page, "</figcaption></figure>\n", "");
    page->closing = closing;
}

void page_fold(Page *page, const char *title) {
    end_block(page);
    add(page, "<details><summary>", "<details><summary>");
    add_text(page, title);
    add(page, "</summary>\n", "</summary>\n\n");
}

void page_unfold(Page *page) {
    end_block(page);
    add(page, "</details>\n", "</details>\n\n");
}

void page_table(Page *page, const char *const *headings) {
    end_block(page);
    add(page, "<div class=scroll><table><thead><tr>", "");
    for (const char *const *heading = headings; *heading; heading++) {
        add(page, **heading == '#' ? "<th class=n>" : "<th>", "| ");
        add_text(page, *heading + (**heading == '#' || **heading == '~'));
        add(page, "", " ");
    }
    add(page, "<tbody>", "|\n");
    for (const char *const *heading = headings; *heading; heading++)
        add(page, "", **heading == '#' ? "|--:" : "|---");
    *page = (Page){page->html, page->markdown, "</table></div>\n", true, headings, 0};
}

void page_row(Page *page, bool ruled) {
    add(page, ruled ? "\n<tr class=first>" : "\n<tr>", " |\n");
    page->column = 0;
}

static const char *cell_tag(const char *heading) {
    if (*heading == '#')
        return "<td class=n>";
    return *heading == '~' ? "<td class=w>" : "<td>";
}

void page_cell(Page *page) {
    add(page, cell_tag(page->headings[page->column]), page->column > 0 ? " | " : "| ");
    page->column++;
}

void page_span(Page *page, SpanStyle style, const char *pattern, ...) {
    static const char *const marks[][4] = {
        [SPAN_PLAIN] = {"", "", "", ""},
        [SPAN_NOTE] = {"<small>", "</small>", "", ""},
        [SPAN_CODE] = {"<code>", "</code>", "<code>", "</code>"},
        [SPAN_BAD] = {"<b class=bad>", "</b>", "<b>", "</b>"},
        [SPAN_DOUBTFUL] = {"<b class=doubtful>", "</b>", "<b>", "</b>"},
        [SPAN_GOOD] = {"<b class=good>", "</b>", "", ""}};
    va_list arguments;
    va_start(arguments, pattern);
    g_autofree char *text = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    add(page, marks[style][0], marks[style][2]);
    add_text(page, text);
    add(page, marks[style][1], marks[style][3]);
}

void page_break(Page *page) {
    add(page, "<br>", "<br>");
}

void page_swatch(Page *page, const char *colour) {
    g_string_append_printf(page->html, "<i style=color:%s></i>", colour);
}

void page_link(Page *page, const char *name, bool is_anchor, const char *text) {
    g_string_append_printf(page->html, is_anchor ? "<a href='#%s'>" : "<a href='%s.html'>", name);
    add(page, "", "[");
    add_text(page, text);
    add(page, "</a>", "");
    g_string_append_printf(page->markdown, is_anchor ? "](#%s)" : "](%s.md)", name);
}
