/* A part of a state graph that is too large to build: a stretch of an order, and some of the moves
 * that lead off it. */
#pragma once

#include "engine/plan/plan.h"
#include "engine/search/graph/order.h"

typedef struct {
    const TcxPlan *plan;
    const TcxPlan *other; /* or NULL. It is there too if it has the same rule and start */
    int first_step;
    int n_steps;
    int n_neighbours; /* the other moves from each state of the plan, and those that an opening adds
                       */
    TcxList opened;   /* states, in turn. One more leaves the earlier states their numbers */
} TcxPartialOptions;

/* The moves that take a factor of the plan's own move come first, and then the cheapest. */
TcxGraph *tcx_graph_build_partial(const TcxPartialOptions *options);
