/* The numbers and words on a state graph, the same in JSON, DOT and the pictures. Text is plain,
 * and the caller frees it. */
#pragma once

#include "engine/search/search.h"

typedef struct {
    const TcxGraph *graph;
    TcxObjective objective;
    const TcxOrder *best;
    const TcxOrder *selected; /* may be NULL */
    TcxCount *to_reach;       /* by state */
} TcxCaptions;

/* Borrows the answer. `selected` is one of its orders, or NULL. */
void tcx_captions_init(TcxCaptions *captions, const TcxAnswer *answer, const TcxOrder *selected);
void tcx_captions_clear(TcxCaptions *captions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxCaptions, tcx_captions_clear)

/* `order` may be NULL. */
gboolean tcx_order_has_move(const TcxOrder *order, int move);
gboolean tcx_order_has_state(const TcxGraph *graph, const TcxOrder *order, int state);

/* The least cost of reaching the move's source, with the move added. On an order that the user
 * selected or asked for, that order's own running cost. */
TcxCount tcx_caption_cumulative(const TcxCaptions *captions, int move);

/* "p (450)" */
char *tcx_caption_move(const TcxGraph *graph, int move, TcxCount cumulative);

/* The indices still to sum, "q r", and the factors at hand, "jq kr iqr". */
char *tcx_caption_remaining(const TcxGraph *graph, int state);
char *tcx_caption_factors(const TcxGraph *graph, int state);

/* The elements of the state's intermediates; of the inputs at the start, and the output at the
 * goal. */
char *tcx_caption_size(const TcxGraph *graph, int state);

/* Several lines, with the arithmetic. */
char *tcx_caption_state_tooltip(const TcxCaptions *captions, int state);
char *tcx_caption_move_tooltip(const TcxCaptions *captions, int move);
