#include "base/isa.h"
#include "base/output.h"
#include "base/signals.h"
#include "harness/cli/commands.h"

#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_CHECK_FAILED = 1, EXIT_BAD_INPUT = 2 };

static bool show_help(char **arguments, GError **error);

static bool show_version([[maybe_unused]] char **arguments, GError **error) {
    return output_write("-", "ulpscope " ULPSCOPE_VERSION "\n", error);
}

static const struct {
    const char *name;
    bool (*run)(char **arguments, GError **error);
    const char *summary; /* null to leave it out of the help */
} commands[] = {
    {"run", command_run, "measure the accuracy and cost of ops"},
    {"advise", command_advise, "say whether fast math is safe, and what to use"},
    {"check", command_check, "hold ops to budgets and a baseline, for CI"},
    {"compare", command_compare, "show what got better and worse between two runs"},
    {"merge", command_merge, "join the shards of a run"},
    {"inspect", command_inspect, "show what the compiler makes of an op"},
    {"report", command_report, "turn results into an HTML page with plots"},
    {"list", command_list, "show the ops"},
    {"calibrate", command_calibrate, "fit the emulator to a GPU's approximate instructions"},
    {"doctor", command_doctor, "show what was found, and how to get what was not"},
    {"--version", show_version, NULL},
    {"--help", show_help, NULL},
    {"-h", show_help, NULL},
    {"help", show_help, NULL},
};

static bool show_help([[maybe_unused]] char **arguments, GError **error) {
    g_autoptr(GString) help = g_string_new(
        "ulpscope measures what fast math and intrinsics cost in accuracy, and buy in speed.\n\n"
        "Usage: ulpscope COMMAND [OPTION...]\n\n");
    for (size_t i = 0; commands[i].summary; i++)
        g_string_append_printf(help, "  %-10s %s\n", commands[i].name, commands[i].summary);
    g_string_append(help, "\n`ulpscope COMMAND --help` shows the options of each.\n");
    return output_write("-", help->str, error);
}

static bool dispatch(char **arguments, GError **error) {
    const char *isa = g_getenv("ULPSCOPE_ISA");
    if (isa && *isa && !isa_limit(isa, error))
        return false;
    if (!arguments[0])
        return fail(error, "no command was given; `ulpscope --help` lists them");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(arguments[0], commands[i].name))
            return commands[i].run(arguments, error);
    return fail(error, "unknown command '%s'; `ulpscope --help` lists them", arguments[0]);
}

/* A pipe or a file would take the number of a standard stream that is closed, and be mistaken for
 * it. Writing to a closed standard output still fails. */
static void fill_closed_streams() {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
}

int main([[maybe_unused]] int count, char **arguments) {
    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    fill_closed_streams();
    signals_install();
    g_autoptr(GError) error = NULL;
    if (dispatch(arguments + 1, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "ulpscope: %s\n", error->message);
    return g_error_matches(error, ERROR_DOMAIN, ERROR_CHECK_FAILED) ? EXIT_CHECK_FAILED
                                                                    : EXIT_BAD_INPUT;
}
