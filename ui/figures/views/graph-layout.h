/* Where the states and moves of a graph go, as worked out by Graphviz. Any thread may make one. */
#pragma once

#include "ui/figures/views/graph-contents.h"

#define TCX_STATE_PADDING 7.0
#define TCX_FONT_REMAINING ((TcxFont){13, TRUE, FALSE})
#define TCX_FONT_FACTORS ((TcxFont){12, FALSE, TRUE})
#define TCX_FONT_SIZE ((TcxFont){11, FALSE, FALSE})
#define TCX_FONT_MOVE(bold) ((TcxFont){12, bold, FALSE})

typedef struct {
    int state;
    TcxRect box;
    gboolean has_more; /* it has a line to say so */
    GStrv remaining;   /* wrapped lines */
    GStrv factors;     /* none in a brief layout */
    char *size;
} TcxStatePlace;

/* A move runs from its source to its label, and from the label on to its target. */
typedef struct {
    int move;
    int from;
    int to;
    char *text;
    gboolean spine;    /* of a partial graph, which is kept straight */
    TcxRect label;     /* wide enough for any order's running cost */
    GArray *curves[2]; /* of TcxPoint */
    TcxPoint tip;      /* of the arrowhead, whose base is the end of the second curve */
} TcxMovePlace;

typedef struct {
    double width;
    double height;
    GArray *states; /* of TcxStatePlace */
    GArray *moves;  /* of TcxMovePlace */
} TcxGraphLayout;

typedef struct {
    gboolean downward;
    gboolean tight; /* labels get only the room that they need now */
    gboolean brief; /* boxes leave out the factors */
    /* Its places are kept if everything still fits them, so that a graph holds still while its
     * numbers change. May be NULL. */
    const TcxGraphLayout *earlier;
} TcxGraphLayoutOptions;

/* dot cannot be stopped, and past these it takes more than a second or two. */
#define TCX_LAYOUT_MAX_STATES 520
#define TCX_LAYOUT_MAX_MOVES 2400

#define TCX_MORE_MOVES "+ more moves"

TcxGraphLayout *tcx_graph_layout_new(const TcxGraphContents *contents,
                                     const TcxGraphLayoutOptions *options, GError **error);
void tcx_graph_layout_free(TcxGraphLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxGraphLayout, tcx_graph_layout_free)
