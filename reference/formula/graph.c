#include "reference/formula/graph.h"

#include "base/bits.h"

static Node *node_at(const GArray *graph, int index) {
    return &g_array_index(graph, Node, index);
}

int graph_add(GArray *graph, Node node) {
    node.varies = node.operation == OPERATION_X || node.operation == OPERATION_Y;
    for (int i = 0; i < node.arity; i++) {
        if (node.operands[i] == GRAPH_FAILED)
            return GRAPH_FAILED;
        node.varies |= node_at(graph, node.operands[i])->varies;
    }
    for (int i = 0; i < (int)graph->len; i++) {
        const Node *other = node_at(graph, i);
        if (other->operation == node.operation && g_strcmp0(other->digits, node.digits) == 0 &&
            memcmp(other->operands, node.operands, sizeof node.operands) == 0 &&
            double_bits(other->value) == double_bits(node.value))
            return i;
    }
    if (graph->len == GRAPH_MAX_NODES)
        return GRAPH_FAILED;
    node.digits = g_strdup(node.digits);
    g_array_append_val(graph, node);
    return (int)graph->len - 1;
}

int graph_operation(GArray *graph, Operation operation, int arity, int a, int b) {
    return graph_add(graph, (Node){.operation = operation, .arity = arity, .operands = {a, b}});
}

GArray *graph_from(const Formula *formula) {
    GArray *graph = g_array_new(FALSE, FALSE, sizeof(Node));
    g_array_append_vals(graph, formula->nodes, (guint)formula->count);
    for (int i = 0; i < formula->count; i++)
        node_at(graph, i)->digits = g_strdup(formula->nodes[i].digits);
    return graph;
}

Formula *graph_finish(GArray *graph, int result) {
    g_autofree int *places = g_new0(int, graph->len + 1);
    for (int i = result; i >= 0; i--) {
        places[i] |= i == result;
        if (!places[i])
            continue;
        for (int j = 0; j < node_at(graph, i)->arity; j++)
            places[node_at(graph, i)->operands[j]] = 1;
    }
    Formula *formula = g_new0(Formula, 1);
    for (int i = 0; i < (int)graph->len; i++) {
        Node node = *node_at(graph, i);
        if (!places[i]) {
            g_free(node.digits);
            continue;
        }
        for (int j = 0; j < node.arity; j++)
            node.operands[j] = places[node.operands[j]];
        formula->uses_y |= node.operation == OPERATION_Y;
        places[i] = formula->count++;
        *node_at(graph, places[i]) = node;
    }
    formula->nodes = (Node *)g_array_free(graph, FALSE);
    return formula;
}
