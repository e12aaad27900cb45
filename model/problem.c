#include "model/problem.h"

const char *const typical_source_names[TYPICAL_SOURCES] = {
    [TYPICAL_STATED] = "stated", [TYPICAL_SELECTED] = "selected", [TYPICAL_ASSUMED] = "assumed"};

void budget_clear(Budget *budget) {
    g_free(budget->max_ulp);
    g_free(budget->rtol);
    g_free(budget->atol);
    g_free(budget->tolerance);
    g_free(budget->allow);
    g_free(budget->waive);
    *budget = (Budget){0};
}

void problem_free(Problem *problem) {
    if (!problem)
        return;
    for (size_t i = 0; i < problem->parameter_count; i++) {
        g_free(problem->parameters[i].name);
        g_free(problem->parameter_texts[i]);
    }
    g_clear_pointer(&problem->truth, truth_source_free);
    budget_clear(&problem->budget);
    g_free(problem->name);
    g_free(problem->origin);
    g_free(problem->math);
    g_free(problem->hard.at);
    g_free(problem->hard_text);
    g_free(problem->opencl);
    g_free(problem);
}

void problem_set_elementwise(Problem *problem, int arity, const Format *input,
                             const Format *output) {
    static const char *const names[] = {"x", "y"};
    static_assert(G_N_ELEMENTS(names) == MAX_ARITY);
    g_assert(arity <= MAX_ARITY);
    for (int i = 0; i < arity; i++)
        problem->arguments[i] = (Argument){names[i], DIRECTION_IN, input, .extent = 1};
    problem->arguments[arity] = (Argument){"out", DIRECTION_OUT, output, .extent = 1};
    problem->arity = arity;
    problem->argument_count = (size_t)arity + 1;
}

const Parameter *problem_parameter(const Problem *problem, const char *name) {
    for (size_t i = 0; i < problem->parameter_count; i++)
        if (g_str_equal(problem->parameters[i].name, name))
            return &problem->parameters[i];
    return NULL;
}

uint64_t problem_typical(const Problem *problem, uint64_t random) {
    const Format *format = problem_input_format(problem);
    uint64_t low = problem->typical_low;
    uint64_t high = problem->typical_high;
    double share = (double)(random >> 11) * 0x1p-53;
    if (!format_is_float(format))
        return low + (uint64_t)(((double)(high - low) + 1) * share);
    return format_ordinal(format,
                          format_value(format, low) * (1 - share) +
                              format_value(format, high) * share);
}

void problem_prefix_error(const Problem *problem, GError **error) {
    g_prefix_error(error, "%s: [%s]: ", problem->origin, problem->name);
}
