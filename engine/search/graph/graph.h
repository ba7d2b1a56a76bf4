/* The state graph: every order of a problem under one move rule, as paths from start to goal. It
 * never changes once built, and may be shared between threads. */
#pragma once

#include "engine/base/intern.h"
#include "engine/plan/cost.h"
#include "engine/problem/problem.h"
#include "engine/search/budget.h"
#include "engine/search/prefix.h"

/* Past these a graph is refused. They admit a Tucker model of order 17, or any pairing of 10
 * tensors, and keep a refusal within a second or two and a few hundred megabytes. */
#define TCX_GRAPH_MAX_STATES 150000
#define TCX_GRAPH_MAX_MOVES 1500000

typedef struct {
    int from;
    int to;
    int product;        /* shared by all moves that do the same sum to the same factors */
    gboolean off_order; /* it departs from the sequence of sums that was asked for */
} TcxMove;

typedef struct {
    int result; /* a factor */
    TcxCount madds;
} TcxProduct;

typedef struct {
    int first_move; /* the moves out of a state lie together */
    int n_moves;
    TcxCount alive;    /* the elements of its intermediates */
    gboolean has_more; /* moves that a partial graph leaves out */
} TcxState;

#define TCX_START 0
#define TCX_WORD_BITS 32

/* Factors 0 to n_inputs - 1 are the inputs. Read the lists through the functions below. */
typedef struct {
    TcxProblem *problem;
    TcxMoves rule;
    TcxList order;
    int goal;       /* a state, or -1 if it was cut off */
    GArray *states; /* of TcxState */
    GArray *moves;  /* of TcxMove */
    int *sorted;    /* the states, each before all that it leads to */

    gboolean partial; /* see partial.h */
    int first_step;   /* the steps that come before the start, and what they cost */
    TcxCost before;
    GArray *operands; /* by operand up to the start: its factor, or -1 if it is used up */

    GArray *products;          /* of TcxProduct */
    GArray *factor_sizes;      /* of TcxCount */
    int input_words;           /* ints in a bitset of inputs */
    TcxInterner *state_keys;   /* its factors, ascending */
    TcxInterner *product_keys; /* the picked index or -1, then the factors taken */
    TcxInterner *factor_keys;  /* a bitset of inputs, 1 for the output or 0, then its indices */
} TcxGraph;

typedef struct {
    TcxMoves rule;
    TcxPrefix prefix; /* steps must be moves of the rule */
    gboolean prune;   /* leave out the moves that are off the given sums; off steps, always */
    const TcxBudget *budget; /* or NULL for as long as it takes */
} TcxGraphOptions;

/* Fails with TCX_ERROR_TOO_LARGE. */
TcxGraph *tcx_graph_build(TcxProblem *problem, const TcxGraphOptions *options, GError **error);

/* A graph with no states, for the builder. */
TcxGraph *tcx_graph_new(TcxProblem *problem, TcxMoves rule, TcxList order);
TcxGraph *tcx_graph_ref(TcxGraph *graph);
void tcx_graph_unref(TcxGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxGraph, tcx_graph_unref)

static inline const TcxState *tcx_graph_state(const TcxGraph *graph, int state)
{
    return &g_array_index(graph->states, TcxState, state);
}

static inline const TcxMove *tcx_graph_move(const TcxGraph *graph, int move)
{
    return &g_array_index(graph->moves, TcxMove, move);
}

static inline const TcxProduct *tcx_graph_product(const TcxGraph *graph, int move)
{
    return &g_array_index(graph->products, TcxProduct, tcx_graph_move(graph, move)->product);
}

static inline TcxCount tcx_graph_factor_size(const TcxGraph *graph, int factor)
{
    return g_array_index(graph->factor_sizes, TcxCount, factor);
}

static inline TcxCost tcx_graph_move_cost(const TcxGraph *graph, int move)
{
    const TcxMove *edge = tcx_graph_move(graph, move);
    const TcxProduct *product = tcx_graph_product(graph, move);

    return tcx_cost_of_step(tcx_graph_factor_size(graph, product->result), product->madds,
                            tcx_graph_state(graph, edge->from)->alive, edge->to == graph->goal);
}

/* The graph owns these lists. An input's indices are as written; any other's ascend. */
TcxList tcx_graph_state_factors(const TcxGraph *graph, int state);
TcxList tcx_graph_move_factors(const TcxGraph *graph, int move);
TcxList tcx_graph_product_factors(const TcxGraph *graph, int product);
TcxList tcx_graph_factor_indices(const TcxGraph *graph, int factor);

/* These return new arrays of ints. */
GArray *tcx_graph_factor_inputs(const TcxGraph *graph, int factor);
GArray *tcx_graph_state_remaining(const TcxGraph *graph, int state);
/* The operands that the move takes, given the factor of each so far. Its result joins those. */
GArray *tcx_graph_take_move(const TcxGraph *graph, int move, GArray *factors);
/* Ordered so that, given back as a sequence of sums, they name this move. */
GArray *tcx_graph_move_summed(const TcxGraph *graph, int move);
