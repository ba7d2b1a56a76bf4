/* A state of a large-graph view from near: its moves, its intermediates and what it holds. */
#pragma once

#include "ui/figures/views/graph-contents.h"

typedef struct {
    const TcxGraphContents *contents;
    gboolean numbered; /* on paper, where nothing can be clicked, a move names where it leads */
    int columns;       /* of moves */
    int rows;
    TcxPoint cell; /* with the gap around a card */
} TcxCardDesign;

TcxCardDesign tcx_card_design(const TcxGraphContents *contents, gboolean numbered);

/* In the units that the scene takes. */
void tcx_card_add(const TcxCardDesign *design, const TcxFrame *frame, int state, TcxPoint corner);

/* The measure that it is shaded by, in a few characters. */
char *tcx_card_describe_briefly(const TcxGraphContents *contents, int state);
