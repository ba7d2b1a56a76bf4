/* Replaces small parts of a piece with the best there are. */
#pragma once

#include "engine/search/anytime/piece.h"

/* Under each step that is charged more than `floor`, solves the few dearest steps again exactly.
 * Returns the work done, in turns of the annealing. */
double tcx_polish(TcxPiece *piece, TcxBits floor);
