/* The section of a report that lists the environment and the selection, member by member. */
#include "reports/sections.h"

/* Nothing, if the text is null. */
static void add_text(Page *page, const char *name, const char *text) {
    if (!text)
        return;
    page_row(page, false);
    page_value(page, "%s ", name);
    page_value(page, "%s", text);
}

static void add_count(Page *page, const char *name, uint64_t count) {
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, count);
    add_text(page, name, text);
}

static void add_gpu(Page *page, const Gpu *gpu) {
    const struct {
        const char *name;
        int value;
    } attributes[] = {{"gpu driver api", gpu->driver_api},
                      {"gpu major", gpu->major},
                      {"gpu minor", gpu->minor},
                      {"gpu multiprocessors", gpu->multiprocessors},
                      {"gpu l2 bytes", gpu->l2_bytes},
                      {"gpu peak clock khz", gpu->peak_clock_khz},
                      {"gpu peak memory clock khz", gpu->peak_memory_clock_khz},
                      {"gpu memory bus bits", gpu->memory_bus_bits}};
    add_count(page, "gpu device", (uint64_t)gpu->device);
    add_text(page, "gpu name", gpu->name);
    add_text(page, "gpu driver", gpu->driver);
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++)
        add_count(page, attributes[i].name, (uint64_t)attributes[i].value);
}

static void add_environment(Page *page, const Environment *environment) {
    add_text(page, "ulpscope", environment->ulpscope);
    add_text(page, "date", environment->date);
    add_text(page, "backend", environment->backend);
    add_text(page, "toolkit", environment->toolkit);
    add_text(page, "arch", environment->arch);
    if (environment->gpu)
        add_gpu(page, environment->gpu);
    add_text(page, "cpu", environment->cpu);
    add_text(page, "cc", environment->cc);
    add_text(page, "libc", environment->libc);
    add_text(page, "mpfr", environment->mpfr);
    add_text(page, "profile", environment->profile);
}

/* Each is in quotes, since one input may have a comma. */
static void add_given_inputs(Page *page, char *const *inputs) {
    g_autoptr(GString) list = g_string_new("[");
    for (size_t i = 0; inputs[i]; i++) {
        g_autofree char *escaped = g_strescape(inputs[i], NULL);
        g_string_append_printf(list, "%s\"%s\"", i > 0 ? ", " : "", escaped);
    }
    add_text(page, "at", g_string_append_c(list, ']')->str);
}

static void add_selection(Page *page, const Selection *selection) {
    add_text(page, "exhaustive", selection->exhaustive ? "true" : "false");
    if (selection->samples.known)
        add_count(page, "samples", selection->samples.value);
    add_count(page, "seed", selection->seed);
    add_text(page, "range", selection->range);
    if (selection->at)
        add_given_inputs(page, selection->at);
    FOR_EACH (param, selection->params) {
        g_autofree char *name = g_strconcat("params ", param->name, NULL);
        add_text(page, g_strdelimit(name, "_", ' '), param->text);
    }
}

void section_settings(Page *page, const Results *results) {
    static const char *const headings[] = {"Setting", "~Value", NULL};
    page_fold(page, "Environment and selection");
    page_table(page, headings);
    add_environment(page, &results->environment);
    add_selection(page, &results->selection);
    page_unfold(page);
}
