#include "reference/formula/form.h"

#include <math.h>

static bool is_weight(double value) {
    return fabs(value) < 0x1p12 && value * 0x1p12 == rint(value * 0x1p12);
}

static void add_term(Form *form, int node, double weight) {
    if (!form_fits(form))
        return;
    int i = 0;
    while (i < form->count && form->nodes[i] != node)
        i++;
    if (i == FORM_TERMS || !is_weight(weight) || node == GRAPH_FAILED) {
        form->count = FORM_TERMS + 1;
        return;
    }
    form->weights[i] = weight + (i < form->count ? form->weights[i] : 0);
    form->nodes[i] = node;
    form->count += i == form->count;
    if (form->weights[i] == 0) {
        form->nodes[i] = form->nodes[--form->count];
        form->weights[i] = form->weights[form->count];
    }
}

Form form_add(Form form, const Form *other, double weight) {
    if (!form_fits(other)) {
        form.count = other->count;
        return form;
    }
    for (int i = 0; i < other->count; i++)
        add_term(&form, other->nodes[i], weight * other->weights[i]);
    return form;
}

double form_weight(GArray *graph, int index) {
    Node node = g_array_index(graph, Node, index);
    if (node.operation == OPERATION_NEGATE)
        return -form_weight(graph, node.operands[0]);
    double value = node.operation == OPERATION_PARAMETER ? node.value : 0;
    /* A decimal this short is a weight only if its double is. */
    if (node.digits && strlen(node.digits) < 8)
        value = g_ascii_strtod(node.digits, NULL);
    return is_weight(value) ? value : 0;
}

/* Adds a node, taken apart into its terms. `budget` bounds the work on a shared graph. */
static void add_node(GArray *graph, Form *form, int index, double weight, int budget) {
    Node node =
        index == GRAPH_FAILED || budget == 0 ? (Node){0} : g_array_index(graph, Node, index);
    int a = node.operands[0];
    int b = node.operands[1];
    double left = node.operation == OPERATION_MULTIPLY ? form_weight(graph, a) : 0;
    double right = node.operation == OPERATION_MULTIPLY ? form_weight(graph, b) : 0;
    int exponent = 0;
    if (node.operation == OPERATION_DIVIDE && frexp(form_weight(graph, b), &exponent) == 0.5)
        right = ldexp(1, 1 - exponent);
    if (node.operation == OPERATION_ADD || node.operation == OPERATION_SUBTRACT) {
        add_node(graph, form, a, weight, budget - 1);
        add_node(graph, form, b, node.operation == OPERATION_ADD ? weight : -weight, budget - 1);
    } else if (node.operation == OPERATION_NEGATE) {
        add_node(graph, form, a, -weight, budget - 1);
    } else if (left != 0 || right != 0) {
        add_node(graph, form, left != 0 ? b : a, weight * (left != 0 ? left : right), budget - 1);
    } else {
        add_term(form, index, weight);
    }
}

Form form_of(GArray *graph, int node, double weight) {
    Form form = {0};
    add_node(graph, &form, node, weight, FORM_TERMS);
    return form;
}

int form_node(GArray *graph, const Form *form) {
    if (!form_fits(form))
        return GRAPH_FAILED;
    int sum = graph_expand(graph, "0", 0, 0, 0);
    for (int i = 0; i < form->count; i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE + 8];
        g_snprintf(text, sizeof text, fabs(form->weights[i]) == 1 ? "u %c v" : "u %c v*%a",
                   form->weights[i] < 0 ? '-' : '+', fabs(form->weights[i]));
        sum = graph_expand(graph, text, sum, form->nodes[i], 0);
    }
    return sum;
}

double form_ratio(const Form *form, const Form *other) {
    if (!form_fits(form) || !form_fits(other) || form->count == 0)
        return 0;
    for (int i = 0; i < other->count; i++)
        if (other->nodes[i] == form->nodes[0]) {
            Form rest =
                form_add(form_add((Form){0}, form, other->weights[i]), other, -form->weights[0]);
            return rest.count == 0 ? form->weights[0] / other->weights[i] : 0;
        }
    return 0;
}
