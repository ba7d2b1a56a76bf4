/* Slicing while annealing. A sliced index counts for nothing in a piece, and multiplies its charge.
 * Which are sliced is chosen again and again as the piece cools, so that each suits the other. */
#pragma once

#include "engine/search/anytime/piece.h"

/* Gives some sliced indices back, and slices others until no result is above the price's cap. */
void tcx_cuts_choose(TcxPiece *piece, TcxDice *dice);

/* Sets `chunks`, which is by index, to 1 for those that are sliced and to `whole` for the piece's
 * others. */
void tcx_cuts_list(const TcxPiece *piece, const TcxProblem *whole, gint64 *chunks);
