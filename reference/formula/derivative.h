/* Symbolic differentiation, for diff(f, x) and for series. */
#pragma once

#include "reference/formula/graph.h"

/* The derivative of a node with respect to OPERATION_X or OPERATION_Y. */
int graph_derive(GArray *graph, int node, Operation variable);

/* A partial derivative of w = f(u, v), as a formula for graph_expand. */
const char *graph_partial(Operation operation, int operand);
