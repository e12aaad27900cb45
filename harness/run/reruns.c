#include "harness/run/reruns.h"

static bool has_parameter(const Stanza *stanza, const char *typed) {
    g_auto(GStrv) pieces = g_regex_split_simple("(\\w+)\\s*=", typed, 0, 0);
    return pieces[0] && pieces[1] && stanza_mentions(stanza_text(stanza, KEY_PARAM), pieces[1]);
}

static bool bears_on(const Option *option, const Stanza *stanza) {
    if (option->offset == offsetof(Options, without_fast_math))
        return stanza->build.has_fast_math;
    return option->kind != OPTION_OP_KEY || stanza->from_command_line;
}

static void add_option(GStrvBuilder *words, const Option *option, const Options *options,
                       const Stanza *stanza) {
    g_autofree char *spelling = g_strconcat("--", option->name, NULL);
    if (option->kind == OPTION_FLAG) {
        g_strv_builder_add(words, spelling);
        return;
    }
    g_auto(GStrv) values = option_values(option, options);
    for (char **value = values; *value; value++) {
        if (option->offset == offsetof(Options, parameters) && !has_parameter(stanza, *value))
            continue;
        g_autofree char *text = g_utf8_make_valid(*value, -1);
        g_strv_builder_add_many(words, spelling, text, NULL);
    }
}

GStrv rerun_words(const Options *options, const Stanza *stanza) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    bool by_name = !stanza->from_command_line;
    bool looks_like_option = *stanza->name == '-';
    if (by_name && !looks_like_option)
        g_strv_builder_add(words, stanza->name);
    for (int place = 1; place <= (int)option_table.count; place++)
        FOR_EACH (option, option_table)
            if (option->rerun == place && option_is_given(option, options) &&
                bears_on(option, stanza))
                add_option(words, option, options, stanza);
    if (by_name && looks_like_option)
        g_strv_builder_add_many(words, "--", stanza->name, NULL);
    return g_strv_builder_end(words);
}
