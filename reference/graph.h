/* Builds a formula's nodes. Equal nodes are shared, so each is evaluated once. */
#pragma once

#include "reference/formula.h"

enum { GRAPH_MAX_NODES = 4096, GRAPH_FAILED = -1 };

/* Gives the node's index. An operand that failed, or a graph that is full, gives GRAPH_FAILED. The
 * graph copies a literal's digits. */
int graph_add(GArray *graph, Node node);

int graph_operation(GArray *graph, Operation operation, int arity, int a, int b);

/* The derivative of a node with respect to OPERATION_X or OPERATION_Y. */
int graph_derive(GArray *graph, int node, Operation variable);

/* A partial derivative of w = f(u, v), as a formula for graph_expand. */
const char *graph_partial(Operation operation, int operand);

/* A node of the same value that does not overflow on the way where exponentials are extreme. */
int graph_rescale(GArray *graph, int result);

/* A graph that starts with a formula's nodes. */
GArray *graph_from(const Formula *formula);

/* Parses a formula in which u, v and w stand for the given nodes, and around(u) is
 * OPERATION_AROUND. */
int graph_expand(GArray *graph, const char *text, int u, int v, int w);

/* Frees the graph, and gives the nodes that `result` depends on. */
Formula *graph_finish(GArray *graph, int result);
