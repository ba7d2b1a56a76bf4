/* Which states and moves of a graph a view shows, and how they look. The best order and the one
 * that is shown are always among them. */
#pragma once

#include "ui/figures/views/kinds.h"

typedef struct {
    const TcxViewModel *model;
    GArray *states; /* ascending */
    GArray *moves;
    guint8 *has_move;
    char *note; /* what is left out, or NULL */

    TcxColouring colouring;
    double *shades; /* by state: from 0 to 1, or negative for the start and the goal */
    int ends[2];    /* the states of the least and the greatest shade, or -1 */
} TcxGraphContents;

void tcx_graph_contents_init(TcxGraphContents *contents, const TcxViewModel *model,
                             const TcxViewOptions *options);
void tcx_graph_contents_clear(TcxGraphContents *contents);

/* In rising prominence. */
typedef enum {
    TCX_MARK_NONE,
    TCX_MARK_BLOCKED,
    TCX_MARK_SELECTED,
    TCX_MARK_BEST,
    TCX_N_MARKS,
} TcxMark;

TcxMark tcx_mark_of_state(const TcxCaptions *captions, int state);
TcxMark tcx_mark_of_move(const TcxCaptions *captions, int move);
TcxStyle tcx_mark_line(TcxMark mark, const TcxTheme *theme);
TcxColour tcx_mark_text(TcxMark mark, const TcxTheme *theme);

/* Opens the group of a state or a move, with its classes. */
void tcx_mark_begin(TcxMark mark, TcxScene *scene, TcxPick pick);

#define TCX_BLOCKED_SIGN "✕ "

TcxColour tcx_graph_shade(double shade, const TcxTheme *theme);
TcxStyle tcx_graph_state_style(const TcxGraphContents *contents, int state, const TcxTheme *theme);

gboolean tcx_graph_is_forced(const TcxViewModel *model, int move);

/* The orders, the blocked moves and the shades. */
void tcx_graph_contents_add_legend(const TcxGraphContents *contents, TcxLegend *legend);
