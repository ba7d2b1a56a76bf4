/* One try at a better tree: anneal it from a temperature down, then finish it with care. */
#pragma once

#include "engine/search/anytime/subtree.h"
#include "engine/search/budget.h"

typedef struct {
    const TcxNetwork *network;
    int n_frozen; /* the nodes below this number are not opened while it is hot */
    TcxCostWeights weights;
    double temperature; /* to start from */
    double iterations;
    gint64
        *chunks; /* unless NULL, indices are sliced to keep to the cap, and this is set by index */
    const TcxBudget *budget; /* only its clock and its cancellables end an attempt early */
} TcxAttempt;

/* The hot part, after which the tree still has its frozen nodes. */
void tcx_attempt_heat(const TcxAttempt *attempt, TcxTree *tree, TcxRng *rng);

/* The rest, which opens every node and slices nothing more. */
void tcx_attempt_finish(const TcxAttempt *attempt, TcxTree *tree, TcxRng *rng);
