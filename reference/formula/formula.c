#include "reference/formula/formula.h"

#include "reference/formula/derivative.h"
#include "reference/formula/rescale.h"

Formula *formula_parse(const char *text, const Parameter *parameters, size_t parameter_count,
                       GError **error) {
    if (strlen(text) > FORMULA_MAX_LENGTH) {
        error_set(error, "the formula is longer than %d characters", FORMULA_MAX_LENGTH);
        return NULL;
    }
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_autoptr(GError) problem = NULL;
    int result = graph_parse(nodes, text, &(Vocabulary){parameters, parameter_count, graph_derive},
                             &problem);
    g_autoptr(Formula) formula = graph_finish(nodes, result);
    if (result == GRAPH_FAILED) {
        error_set(error, "%s",
                  problem ? problem->message : "the formula's derivatives are too large");
        return NULL;
    }
    nodes = graph_from(formula);
    return graph_finish(nodes, graph_rescale(nodes, formula->count - 1));
}

void formula_free(Formula *formula) {
    for (int i = 0; i < formula->count; i++)
        g_free(formula->nodes[i].digits);
    g_free(formula->nodes);
    g_free(formula);
}
