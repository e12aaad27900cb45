/* Which of a CUDA compiler's flags are fast math. */
#pragma once

#include <glib.h>

/* Whether a flag is fast math, or turns one of its parts on or off. Its value follows an =. */
static inline bool flag_is_fast_math(const char *flag) {
    return g_regex_match_simple("^--?(use_fast_math$|(ftz|prec-div|prec-sqrt)\\b|"
                                "Xcicc=.*(fast-math|ftz|prec[-_](div|sqrt)))",
                                flag, G_REGEX_RAW, 0);
}
