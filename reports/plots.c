#include "reports/plots.h"

#include "base/process.h"
#include "reports/figures.h"

/* The palettes are safe for colour-blind readers: Okabe and Ito's, and Paul Tol's for the parts of
 * fast math. A vector loop's tail has the colour of its body. */
const char *plots_colour(const char *variant) {
    static const char *const colours[][2] = {
        {"precise", "#0072b2"},       {"intrinsic", "#e69f00"},
        {"fast-math", "#cc79a7"},     {"cpu", "#009e73"},
        {"cpu-simd", "#56b4e9"},      {"cpu-fast-math", "#d55e00"},
        {"cpu-simd-tail", "#56b4e9"}, {"cpu-fast-math-tail", "#d55e00"},
        {"ftz", "#999933"},           {"fast-div", "#44aa99"},
        {"fast-sqrt", "#aa4499"},     {"no-substitution", "#cc6677"},
        {"substitution", "#117733"},  {"substitution-div", "#6699cc"},
        {"no-ftz", "#997700"},        {"as-built", "#882255"}};
    for (size_t i = 0; i < G_N_ELEMENTS(colours); i++)
        if (g_str_equal(variant, colours[i][0]))
            return colours[i][1];
    return "#7a7a7a";
}

void plots_init(Plots *plots, bool wanted) {
    *plots = (Plots){g_string_new("set encoding utf8\n"), g_ptr_array_new_with_free_func(g_free),
                     wanted};
}

void plots_clear(Plots *plots) {
    g_string_free(plots->script, TRUE);
    g_ptr_array_unref(plots->files);
}

/* gnuplot's scan for backquotes takes any quote for the string's end, doubled or not, and its SVG
 * driver passes some ampersands through. Look-alikes keep both out of the script. */
static const char *look_alike(char character) {
    switch (character) {
    case '\'':
        return "\u2019";
    case '&':
        return "\uff06";
    case '\\':
        return "\uff3c";
    default:
        return g_ascii_iscntrl(character) ? " " : NULL;
    }
}

void plots_quote(Plots *plots, const char *text) {
    PLOTS_ADD(plots, "'");
    for (; *text; text++)
        if (look_alike(*text))
            PLOTS_ADD(plots, "%s", look_alike(*text));
        else
            PLOTS_ADD(plots, "%c", *text);
    PLOTS_ADD(plots, "'");
}

const char *plots_begin(Plots *plots, int width, int height) {
    char *file = g_strdup_printf("plots/%u.svg", plots->files->len + 1);
    g_ptr_array_add(plots->files, file);
    PLOTS_ADD(plots,
              "\nreset\nset terminal svg size %d,%d dynamic noenhanced font 'sans-serif,14'\nset "
              "output '%s'\n"
              "set border 3 lc " PLOTS_INK "\nset tics nomirror out tc " PLOTS_INK "\n"
              "set xlabel tc " PLOTS_INK "\nset ylabel tc " PLOTS_INK "\nset title tc " PLOTS_INK
              "\n"
              "set key above left Left reverse samplen 1.5 font ',12' tc " PLOTS_INK
              "\nset style fill solid noborder\n",
              width, height, file);
    return plots->wanted ? file : NULL;
}

void plots_series(Plots *plots, const Row *row, bool first, const char *style) {
    PLOTS_ADD(plots, "%s '-' with %s lc '%s' title ", first ? "plot" : ",", style,
              plots_colour(row->key.variant));
    g_autofree char *title = figure_variant(row);
    plots_quote(plots, title);
}

char *plots_find_gnuplot(GError **error) {
    char *version = NULL;
    if (!process_run((const char *const[]){"gnuplot", "--version", NULL}, NULL, &version, NULL)) {
        error_set(error,
                  "gnuplot was not found on the PATH; on Debian or Ubuntu, install gnuplot-nox");
        return NULL;
    }
    return g_strchomp(version);
}

void plots_save(const Plots *plots, Folder *folder) {
    if (!plots->wanted)
        return;
    folder_add(folder, "plots/plots.gp", plots->script->str);
    for (guint i = 0; i < plots->files->len; i++)
        folder_add(folder, plots->files->pdata[i], NULL);
}

bool plots_draw(const Plots *plots, const char *directory, GError **error) {
    return !plots->wanted || process_run((const char *const[]){"gnuplot", "--default-settings",
                                                               "plots/plots.gp", NULL},
                                         directory, NULL, error);
}
