/* A report's plots, as one gnuplot script that writes SVG files.
 *
 * Each function adds a plot and gives its file's path from the report's folder, or NULL if the rows
 * have nothing to draw. Users' text enters the script only inside single quotes, where gnuplot
 * substitutes nothing. */
#pragma once

#include "model/row.h"
#include "reports/folder.h"

typedef struct {
    GString *script;
    GPtrArray *files;
    bool wanted; /* if not, no function gives a file */
} Plots;

void plots_init(Plots *plots, bool wanted);
void plots_clear(Plots *plots);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plots, plots_clear)

/* `rows` are the variants of one op and type, and `row` is one of them. */
const char *plots_error_by_input(Plots *plots, const Rows *rows);
const char *plots_histogram(Plots *plots, const Rows *rows);
const char *plots_map(Plots *plots, const Rows *rows, const Row *row);
const char *plots_trade(Plots *plots, const Rows *rows);
const char *plots_by_size(Plots *plots, const Rows *rows);

typedef enum { PLOT_STREAMING, PLOT_COMPUTE, PLOT_INSTRUCTIONS } CostPlot;

/* Times on a GPU and on the host never share a plot. */
const char *plots_cost(Plots *plots, const Groups *groups, CostPlot kind, bool on_host);

/* The first line of `gnuplot --version`. */
char *plots_find_gnuplot(GError **error);

/* Adds the script and its plots. Once the folder is written, plots_draw runs it there. */
void plots_save(const Plots *plots, Folder *folder);
bool plots_draw(const Plots *plots, const char *directory, GError **error);

/* A variant's colour, the same in every plot and table. */
const char *plots_colour(const char *variant);

/* Plots have no background, and this grey can be read on white and on black. */
#define PLOTS_INK "'#7a7a7a'"
#define PLOTS_GRID "lt 1 lc '#c07a7a7a'"

/* For the files that write plots. plots_begin gives the new file's path. */
const char *plots_begin(Plots *plots, int width, int height);
/* One clause of a plot command, whose data follows the command. */
void plots_series(Plots *plots, const Row *row, bool first, const char *style);
void plots_quote(Plots *plots, const char *text);
#define PLOTS_ADD(plots, ...) g_string_append_printf((plots)->script, __VA_ARGS__)
