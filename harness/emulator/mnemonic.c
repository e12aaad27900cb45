#include "harness/emulator/mnemonic.h"

#include <fenv.h>

static const struct {
    const char *name;
    int mode;
} roundings[] = {
    {"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}};

static void read_modifier(Mnemonic *mnemonic, const char *word) {
    for (size_t i = 0; i < G_N_ELEMENTS(roundings); i++) {
        if (g_str_equal(word, roundings[i].name)) {
            mnemonic->rounding = roundings[i].mode;
            mnemonic->rounds = true;
            return;
        }
    }
    if (ptx_type(word).kind && mnemonic->type_count < 2) {
        bool paired = mnemonic->paired[mnemonic->type_count] = g_str_has_suffix(word, "x2");
        mnemonic->types[mnemonic->type_count++] = ptx_type(!paired        ? word
                                                           : *word == 'b' ? "bf16"
                                                                          : "f16");
    } else if (g_strv_contains((const char *const[]){"rni", "rzi", "rmi", "rpi", NULL}, word)) {
        g_strlcpy(mnemonic->integral, word, sizeof mnemonic->integral);
    } else if (g_str_equal(word, "ftz")) {
        mnemonic->ftz = true;
    } else if (g_str_equal(word, "sat")) {
        mnemonic->sat = true;
    } else if (g_str_equal(word, "relu")) {
        mnemonic->relu = true;
    } else if (g_strv_contains((const char *const[]){"v2", "v4", NULL}, word)) {
        mnemonic->vector = (unsigned)(word[1] - '0');
    } else if (!g_regex_match_simple(
                   "^(L[12]::|(nc|ca|cg|cs|lu|cv|wb|wt|volatile|mmio|weak|relaxed|"
                   "acquire|release|acq_rel|cta|cluster|gpu|sys)$)",
                   word, G_REGEX_RAW, 0)) {
        /* Those were hints to caches and orderings, which cannot change a result. */
        g_strlcat(mnemonic->modifiers, "_", sizeof mnemonic->modifiers);
        g_strlcat(mnemonic->modifiers, word, sizeof mnemonic->modifiers);
    }
}

Mnemonic mnemonic_read(const char *text) {
    Mnemonic mnemonic = {.text = text, .rounding = FE_TONEAREST, .vector = 1};
    g_auto(GStrv) words = g_strsplit(text, ".", 0);
    for (int i = 0; words[i]; i++) {
        if (i == 0)
            g_strlcpy(mnemonic.base, words[i], sizeof mnemonic.base);
        else
            read_modifier(&mnemonic, words[i]);
    }
    return mnemonic;
}
