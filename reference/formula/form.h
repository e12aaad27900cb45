/* Linear forms: sums of a graph's nodes times weights, in which like terms cancel. */
#pragma once

#include "reference/formula/graph.h"

enum { FORM_TERMS = 8 };

/* Weights are multiples of 2^-12 below 2^12, so that arithmetic on them is exact. */
typedef struct {
    int count; /* above FORM_TERMS once the terms or their weights do not fit */
    int nodes[FORM_TERMS];
    double weights[FORM_TERMS];
} Form;

static inline bool form_fits(const Form *form) {
    return form->count <= FORM_TERMS;
}

/* A node times a weight, taken apart into its terms. */
Form form_of(GArray *graph, int node, double weight);

/* A sum that is zero is +0, as it is when terms cancel. Fails if the form does not fit. */
int form_node(GArray *graph, const Form *form);

/* form + weight * other. */
Form form_add(Form form, const Form *other, double weight);

/* If the form is a multiple of the other, that multiple, or else 0. */
double form_ratio(const Form *form, const Form *other);

/* The value of a constant node if it could be a weight, or else 0. */
double form_weight(GArray *graph, int index);
