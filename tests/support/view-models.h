/* View models for tests, solved as the window solves them, but with a fixed amount of work. */
#pragma once

#include "ui/text/explore/view-model.h"

TcxViewModel *view_models_of(TcxProblem *problem);
TcxViewModel *view_models_of_text(const char *text);

/* Of a file in data/examples, such as "tucker3". */
char *view_models_example_text(const char *name);

/* The same solution after the user has forced a move. */
TcxViewModel *view_models_force(const TcxViewModel *model, int move);

/* Every path through a whole graph, by plain recursion: an array of arrays of moves. */
GPtrArray *view_models_list_paths(const TcxGraph *graph);

/* The objective along a path, added up from the moves' sizes. */
double view_models_path_cost(const TcxGraph *graph, const GArray *path, TcxObjective objective);
