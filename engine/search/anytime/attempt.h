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
    gint64
        *chunks; /* unless NULL, indices are sliced to keep to the cap, and this is set by index */
    const TcxEffort *effort; /* only its clock and its cancellables end an attempt early */
} TcxAttempt;

/* The hot part, after which the tree still has its frozen nodes. */
void tcx_attempt_heat(const TcxAttempt *attempt, TcxTree *tree, TcxDice *dice);

/* The rest, which opens every node and slices nothing more. */
void tcx_attempt_finish(const TcxAttempt *attempt, TcxTree *tree, TcxDice *dice);
