/* Which steps and places still apply after an edit of the equation or the move rule. */
#pragma once

#include "engine/base/list.h"
#include "engine/problem/source.h"

/* The values of @steps and @places, which may be empty. */
typedef struct {
    char *steps;
    char *places;
} TcxChoiceTexts;

void tcx_choice_texts_clear(TcxChoiceTexts *texts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxChoiceTexts, tcx_choice_texts_clear)

/* Fills `old` with those of `before`, and `kept` with what `after` should have. `numbers` has for
 * each input of `before` its number in `after`, or -1. FALSE if there are none, or if they cannot
 * be read and so are best left alone. */
gboolean tcx_keep_choices(const TcxSource *before, const TcxSource *after, const int *numbers,
                          TcxChoiceTexts *old, TcxChoiceTexts *kept);
