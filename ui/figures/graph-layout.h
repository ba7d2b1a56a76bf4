/* Where the states and moves of a graph go, as worked out by Graphviz. Any thread may make one. */
#pragma once

#include "ui/figures/scene.h"
#include "ui/report/captions.h"

#define TCX_STATE_PADDING 7.0
#define TCX_FONT_REMAINING ((TcxFont){13, TRUE, FALSE})
#define TCX_FONT_FACTORS ((TcxFont){12, FALSE, TRUE})
#define TCX_FONT_SIZE ((TcxFont){11, FALSE, FALSE})
#define TCX_FONT_MOVE(bold) ((TcxFont){12, bold, FALSE})

typedef struct {
    int state;
    TcxRect box;
    GStrv remaining; /* wrapped lines */
    GStrv factors;
    char *size;
} TcxStatePlace;

/* A move runs from its source to its label, and from the label on to its target. */
typedef struct {
    int move;
    TcxRect label;     /* wide enough for any order's running cost */
    GArray *curves[2]; /* of TcxPoint */
    TcxPoint tip;      /* of the arrowhead, whose base is the end of the second curve */
} TcxMovePlace;

typedef struct {
    double width;
    double height;
    GArray *states;   /* of TcxStatePlace */
    GArray *moves;    /* of TcxMovePlace */
    int shown_orders; /* 0 if the graph is whole; else only the ranked orders, this many, are there
                       */
} TcxGraphLayout;

TcxGraphLayout *tcx_graph_layout_new(const TcxAnswer *answer, GError **error);
void tcx_graph_layout_free(TcxGraphLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxGraphLayout, tcx_graph_layout_free)
