/* Builds a formula's nodes. Equal nodes are shared, so each is evaluated once. */
#pragma once

#include "base/error.h"
#include "reference/formula/node.h"

enum { GRAPH_MAX_NODES = 4096, GRAPH_FAILED = -1 };

/* Gives the node's index. An operand that failed, or a graph that is full, gives GRAPH_FAILED. The
 * graph copies a literal's digits. */
int graph_add(GArray *graph, Node node);

int graph_operation(GArray *graph, Operation operation, int arity, int a, int b);

/* A graph that starts with a formula's nodes. */
GArray *graph_from(const Formula *formula);

/* What a user's formula may name besides the built-in functions. */
typedef struct {
    const Parameter *parameters;
    size_t parameter_count;
    int (*derive)(GArray *graph, int node, Operation variable); /* for diff(f, x) */
} Vocabulary;

/* Parses a user's formula. A syntax error names its column. A graph that is full gives GRAPH_FAILED
 * with no error. */
int graph_parse(GArray *graph, const char *text, const Vocabulary *vocabulary, GError **error);

/* Parses a formula in which u, v and w stand for the given nodes, and around(u) is
 * OPERATION_AROUND. */
int graph_expand(GArray *graph, const char *text, int u, int v, int w);

/* Frees the graph, and gives the nodes that `result` depends on. */
Formula *graph_finish(GArray *graph, int result);
