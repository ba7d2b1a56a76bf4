/* Problems for tests: from text, and at random. */
#pragma once

#include "engine/planner/planner.h"

/* From the text of a .tcn file, which must be sound. */
TcxProblem *problems_parse(const char *text);

/* From an einsum string and sizes such as "i=5,j=6". */
TcxProblem *problems_from_einsum(const char *einsum, const char *sizes);

/* Labels a to h, with diagonals, scalars, indices that join many tensors, and sizes up to
 * `most_size`. Few different sizes make many ties. */
TcxProblem *problems_random(GRand *rand, int most_inputs, int most_size);

/* Mostly bonds between two of its tensors, with some indices that are open, that one tensor alone
 * holds or that join more. It may fall into parts. */
TcxProblem *problems_network(GRand *rand, int n_inputs, int most_size);

/* A closed lattice with bonds of size 2. Unless `shuffle` is 0, it seeds the tensors' sequence. */
char *problems_lattice_text(int rows, int columns, guint32 shuffle);

/* The text of a Tucker model of the given order, whose graph has 2^order states. */
char *problems_tucker_text(int order);

/* With the given settings in place of the problem's own; must succeed. */
TcxPlanResult *problems_solve(TcxProblem *problem, TcxMoves moves, TcxObjective objective,
                              const TcxPlanOptions *search);

/* For a run with `config`, at the rates that were kept for it. */
TcxPlanResult *problems_plan(TcxProblem *problem, TcxPlanOptions options, const TcxConfig *config,
                             guint64 available, GError **error);
