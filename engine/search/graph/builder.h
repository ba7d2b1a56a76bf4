/* What building a whole state graph and a part of one share: factors, products and states, each
 * made once. */
#pragma once

#include "engine/search/graph/graph.h"

#define TCX_ANY_INDEX (-1)

typedef struct {
    TcxGraph *graph;
    const TcxProblem *problem;
    gint64 work;        /* the ints handled so far */
    GArray *potentials; /* by state: factors plus unsummed indices, which every move lowers */

    /* The state that was entered last. */
    int state;
    GArray *factors;
    GArray *unsummed;
    GArray **holders; /* by index: the factors that hold it */

    GArray *key;
    GArray *touched;
    int *times_touched; /* by index */
} TcxGraphBuilder;

void tcx_graph_builder_init(TcxGraphBuilder *builder, TcxGraph *graph);
void tcx_graph_builder_clear(TcxGraphBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxGraphBuilder, tcx_graph_builder_clear)

/* The factor that is made of these inputs and has these indices. */
int tcx_graph_builder_add_factor(TcxGraphBuilder *builder, TcxList inputs, TcxList indices);

/* Adds the next input as a factor and as an operand. */
void tcx_graph_builder_add_input(TcxGraphBuilder *builder, int input);

/* Adds the start, which holds the graph's operands. */
void tcx_graph_builder_add_start(TcxGraphBuilder *builder);

void tcx_graph_builder_enter(TcxGraphBuilder *builder, int state);

/* The rest is about the state that was entered. `taken` ascends. The product sums `pick`, or with
 * TCX_ANY_INDEX all that no other factor holds. */
int tcx_graph_builder_product(TcxGraphBuilder *builder, TcxList taken, int pick);
int tcx_graph_builder_state_after(TcxGraphBuilder *builder, int product);

/* The product of a step, which then has a place in `factors`, by operand. Under single moves a pick
 * that is not given is the first there could be. */
int tcx_graph_builder_follow(TcxGraphBuilder *builder, TcxList operands, int pick, GArray *factors);

/* Once every state has been entered. */
void tcx_graph_builder_sort(TcxGraphBuilder *builder);
