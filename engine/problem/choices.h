/* What a user chose by hand and a problem file keeps: the first steps of the order, as "@steps (0
 * 3) (2 4)", and where tensors lie in the network diagram, as "@places 0:120,40". */
#pragma once

#include "engine/problem/problem.h"

#define TCX_STEPS_SETTING "steps"
#define TCX_PLACES_SETTING "places"

/* Operands are numbered as in a plan. */
typedef struct {
    GArray *operands;   /* of int */
    int pick;           /* the index that it was said to sum, or -1 */
    gboolean from_path; /* among pair moves it may take any number of operands */
} TcxForcedStep;

/* An array that owns the operands of its steps. */
GArray *tcx_forced_steps_new(void);

/* Appends a step with no operands yet. It is valid until the next is added. */
TcxForcedStep *tcx_forced_steps_add(GArray *steps, gboolean from_path);

typedef struct {
    int input;
    int x;
    int y;
} TcxPlace;

#define TCX_MAX_PLACE 1000000

/* Fills the problem's steps and places. Each step takes only operands that are at hand. @steps
 * overrides the source's path. */
gboolean tcx_choices_read(TcxProblem *problem, const TcxSource *source, GError **error);

/* Appends a step to the value of @steps. `pick` is a name, or NULL. */
void tcx_choices_append_step(GString *text, const int *operands, int n_operands, const char *pick);

/* The value of @steps, from an array of TcxForcedStep. `problem` names what they sum. */
char *tcx_choices_format_steps(const GArray *steps, const TcxProblem *problem);

/* The value of @places, from an array of TcxPlace. */
char *tcx_choices_format_places(const GArray *places);
