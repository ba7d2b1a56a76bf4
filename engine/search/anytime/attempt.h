/* One try at a better tree: anneal it from a temperature down, then finish it with care. */
#pragma once

#include "engine/search/anytime/piece.h"
#include "engine/search/effort.h"

typedef struct {
    const TcxNetwork *network;
    int n_frozen; /* the nodes below this number are not opened while it is hot */
    TcxPrice price;
    double temperature; /* to start from */
    double turns;
    const TcxEffort *effort; /* only its clock and its cancellables end an attempt early */
} TcxAttempt;

/* Anneals `tree` in place, which keeps its frozen nodes. Returns the finished copy, which may not.
 */
TcxTree *tcx_attempt_run(const TcxAttempt *attempt, TcxTree *tree, TcxDice *dice);
