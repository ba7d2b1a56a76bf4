/* Subjects for tests, solved as the window solves them, but with a fixed amount of work. */
#pragma once

#include "ui/explore/subject.h"

TcxSubject *subjects_of(TcxProblem *problem);
TcxSubject *subjects_of_text(const char *text);

/* Of a file in data/examples, such as "tucker3". */
char *subjects_example_text(const char *name);

/* The same solution after the user has forced a move. */
TcxSubject *subjects_force(const TcxSubject *subject, int move);

/* Every path through a whole graph, by plain recursion: an array of arrays of moves. */
GPtrArray *subjects_list_paths(const TcxGraph *graph);

/* The objective along a path, added up from the moves' sizes. */
double subjects_path_cost(const TcxGraph *graph, const GArray *path, TcxObjective objective);
