#include "ui/figures/graph-layout.h"

#include <gvc.h>

/* dot cannot be stopped, and past these it takes more than a second or two. */
#define MAX_STATES 520
#define MAX_MOVES 2400
/* From here on it gets fewer passes. */
#define HURRY_MOVES 500

#define MAX_TEXT_WIDTH 112.0
#define MAX_TEXT_LINES 6
#define LEAST_STATE_WIDTH 64.0
#define LABEL_PADDING 3.0
#define MARGIN 6.0

static void clear_state(gpointer data)
{
    TcxStatePlace *place = data;

    g_strfreev(place->remaining);
    g_strfreev(place->factors);
    g_free(place->size);
}

static void clear_move(gpointer data)
{
    TcxMovePlace *place = data;

    g_array_unref(place->curves[0]);
    g_array_unref(place->curves[1]);
}

void tcx_graph_layout_free(TcxGraphLayout *layout)
{
    g_array_unref(layout->states);
    g_array_unref(layout->moves);
    g_free(layout);
}

static void make_room(TcxRect *box, const char *const *lines, TcxFont font)
{
    for (; *lines; lines++) {
        box->width = MAX(box->width, tcx_text_width(*lines, font) + 2 * TCX_STATE_PADDING);
        box->height += tcx_font_line_height(font);
    }
}

static void add_state(TcxGraphLayout *layout, const TcxGraph *graph, int state)
{
    g_autofree char *remaining = tcx_caption_remaining(graph, state);
    g_autofree char *factors = tcx_caption_factors(graph, state);
    TcxStatePlace place = {
        .state = state,
        .box = {.width = LEAST_STATE_WIDTH, .height = 2 * TCX_STATE_PADDING},
        .remaining = tcx_text_wrap(remaining, TCX_FONT_REMAINING, MAX_TEXT_WIDTH, MAX_TEXT_LINES),
        .factors = tcx_text_wrap(factors, TCX_FONT_FACTORS, MAX_TEXT_WIDTH, MAX_TEXT_LINES),
        .size = tcx_caption_size(graph, state),
    };

    make_room(&place.box, (const char *const *)place.remaining, TCX_FONT_REMAINING);
    make_room(&place.box, (const char *const *)place.factors, TCX_FONT_FACTORS);
    make_room(&place.box, (const char *[]){place.size, NULL}, TCX_FONT_SIZE);
    g_array_append_val(layout->states, place);
}

static double label_width(const TcxCaptions *captions, int move)
{
    g_autofree char *label =
        tcx_caption_move(captions->graph, move, tcx_caption_cumulative(captions, move));

    return tcx_text_width(label, TCX_FONT_MOVE(TRUE));
}

static void add_move(TcxGraphLayout *layout, const TcxAnswer *answer, TcxCaptions *captions,
                     int move)
{
    TcxMovePlace place = {.move = move, .label.height = tcx_font_line_height(TCX_FONT_MOVE(TRUE))};

    captions->selected = NULL;
    place.label.width = label_width(captions, move);
    for (guint rank = 0; rank < answer->orders->len; rank++) {
        captions->selected = tcx_answer_order(answer, (int)rank);
        if (tcx_order_has_move(captions->selected, move))
            place.label.width = MAX(place.label.width, label_width(captions, move));
    }
    place.label.width += 2 * LABEL_PADDING;
    for (int half = 0; half < 2; half++)
        place.curves[half] = g_array_new(FALSE, FALSE, sizeof(TcxPoint));
    g_array_append_val(layout->moves, place);
}

static void choose_contents(TcxGraphLayout *layout, const TcxAnswer *answer)
{
    const TcxGraph *graph = answer->graph;
    g_autoptr(GArray) states = tcx_ids_new();
    g_autoptr(GArray) moves = tcx_ids_new();
    g_auto(TcxCaptions) captions = {0};

    if (graph->states->len > MAX_STATES || graph->moves->len > MAX_MOVES)
        layout->shown_orders = (int)answer->orders->len;
    for (int rank = 0; rank < layout->shown_orders; rank++)
        g_array_append_vals(moves, tcx_answer_order(answer, rank)->moves.at,
                            tcx_answer_order(answer, rank)->moves.n);
    for (int move = 0; layout->shown_orders == 0 && move < (int)graph->moves->len; move++)
        tcx_ids_add(moves, move);
    tcx_ids_normalise(moves);

    tcx_captions_init(&captions, answer, NULL);
    tcx_ids_add(states, TCX_START);
    for (guint i = 0; i < moves->len; i++) {
        add_move(layout, answer, &captions, g_array_index(moves, int, i));
        tcx_ids_add(states, tcx_graph_move(graph, g_array_index(moves, int, i))->to);
    }
    tcx_ids_normalise(states);
    for (guint i = 0; i < states->len; i++)
        add_state(layout, graph, g_array_index(states, int, i));
}

/* cgraph took its strings without const until version 3. */
static void set(void *object, const char *name, const char *value)
{
    agsafeset(object, (char *)name, (char *)value, "");
}

static void set_length(void *object, const char *name, double points)
{
    char inches[G_ASCII_DTOSTR_BUF_SIZE];

    set(object, name, g_ascii_dtostr(inches, sizeof inches, points / POINTS_PER_INCH));
}

static Agnode_t *find_node(Agraph_t *dot, char kind, int id)
{
    char name[16];

    g_snprintf(name, sizeof name, "%c%d", kind, id);
    return agnode(dot, name, TRUE);
}

/* Graphviz sees only sizes, never the user's text. */
static void add_node(Agraph_t *dot, char kind, int id, TcxRect box)
{
    Agnode_t *node = find_node(dot, kind, id);

    set_length(node, "width", box.width);
    set_length(node, "height", box.height);
}

/* A label is a node of its own, so that it sits on its line and no other line crosses it. */
static Agraph_t *describe(const TcxGraphLayout *layout, const TcxGraph *graph, Agedge_t **edges)
{
    Agraph_t *dot = agopen("states", Agdirected, NULL);

    set(dot, "rankdir", "LR");
    /* A taller graph has steeper lines, which need wider gaps to be told apart. */
    set_length(dot, "ranksep", CLAMP(0.8 * layout->moves->len, 24, 420));
    set_length(dot, "nodesep", MAX(32 - 0.5 * layout->moves->len, 7));
    if (layout->moves->len > HURRY_MOVES) {
        set(dot, "nslimit", "0.2");
        set(dot, "mclimit", "0.2");
    }
    agattr(dot, AGNODE, "shape", "box");
    agattr(dot, AGNODE, "fixedsize", "true");
    agattr(dot, AGNODE, "label", "");
    agattr(dot, AGEDGE, "arrowsize", "0.8");

    for (guint i = 0; i < layout->states->len; i++) {
        const TcxStatePlace *place = &g_array_index(layout->states, TcxStatePlace, i);

        add_node(dot, 's', place->state, place->box);
    }
    for (guint i = 0; i < layout->moves->len; i++, edges += 2) {
        const TcxMovePlace *place = &g_array_index(layout->moves, TcxMovePlace, i);
        const TcxMove *move = tcx_graph_move(graph, place->move);
        Agnode_t *label = find_node(dot, 'm', place->move);

        add_node(dot, 'm', place->move, place->label);
        edges[0] = agedge(dot, find_node(dot, 's', move->from), label, NULL, TRUE);
        edges[1] = agedge(dot, label, find_node(dot, 's', move->to), NULL, TRUE);
        set(edges[0], "dir", "none");
        set(edges[0], "headport", "w");
        set(edges[1], "tailport", "e");
    }
    return dot;
}

/* Graphviz's y runs upward. */
static TcxPoint convert(Agraph_t *dot, pointf point)
{
    return (TcxPoint){point.x - GD_bb(dot).LL.x + MARGIN, GD_bb(dot).UR.y - point.y + MARGIN};
}

static void read_box(Agraph_t *dot, char kind, int id, TcxRect *box)
{
    const TcxPoint centre = convert(dot, ND_coord(find_node(dot, kind, id)));

    box->x = centre.x - box->width / 2;
    box->y = centre.y - box->height / 2;
}

/* Returns where the edge ends: the tip of its arrowhead, if it has one. */
static TcxPoint read_curve(Agraph_t *dot, Agedge_t *edge, GArray *points)
{
    const TcxPoint ends[] = {convert(dot, ND_coord(agtail(edge))),
                             convert(dot, ND_coord(aghead(edge)))};

    /* dot gives up on an edge now and then. */
    if (!ED_spl(edge)) {
        g_array_append_vals(points, ((TcxPoint[]){ends[0], ends[0], ends[1], ends[1]}), 4);
        return ends[1];
    }

    const bezier *curve = ED_spl(edge)->list;

    for (int i = 0; i < (int)curve->size; i++) {
        TcxPoint point = convert(dot, curve->list[i]);

        g_array_append_val(points, point);
    }
    return convert(dot, curve->eflag ? curve->ep : curve->list[curve->size - 1]);
}

static void read_places(TcxGraphLayout *layout, Agraph_t *dot, Agedge_t **edges)
{
    layout->width = GD_bb(dot).UR.x - GD_bb(dot).LL.x + 2 * MARGIN;
    layout->height = GD_bb(dot).UR.y - GD_bb(dot).LL.y + 2 * MARGIN;
    for (guint i = 0; i < layout->states->len; i++) {
        TcxStatePlace *place = &g_array_index(layout->states, TcxStatePlace, i);

        read_box(dot, 's', place->state, &place->box);
    }
    for (guint i = 0; i < layout->moves->len; i++, edges += 2) {
        TcxMovePlace *place = &g_array_index(layout->moves, TcxMovePlace, i);

        read_box(dot, 'm', place->move, &place->label);
        read_curve(dot, edges[0], place->curves[0]);
        place->tip = read_curve(dot, edges[1], place->curves[1]);
    }
}

/* Graphviz keeps global state, and crashes if two threads are inside it. */
static gboolean run_dot(TcxGraphLayout *layout, const TcxGraph *graph)
{
    static GMutex lock;
    static GVC_t *context;
    g_autofree Agedge_t **edges = g_new(Agedge_t *, 2 * (gsize)layout->moves->len);

    g_mutex_lock(&lock);
    if (!context) {
        agseterr(AGMAX);
        context = gvContext();
    }

    Agraph_t *dot = describe(layout, graph, edges);
    const gboolean done = gvLayout(context, dot, "dot") == 0;

    if (done)
        read_places(layout, dot, edges);
    gvFreeLayout(context, dot);
    agclose(dot);
    g_mutex_unlock(&lock);
    return done;
}

TcxGraphLayout *tcx_graph_layout_new(const TcxAnswer *answer, GError **error)
{
    g_autoptr(TcxGraphLayout) layout = g_new0(TcxGraphLayout, 1);

    layout->states = g_array_new(FALSE, FALSE, sizeof(TcxStatePlace));
    layout->moves = g_array_new(FALSE, FALSE, sizeof(TcxMovePlace));
    g_array_set_clear_func(layout->states, clear_state);
    g_array_set_clear_func(layout->moves, clear_move);
    choose_contents(layout, answer);
    if (!run_dot(layout, answer->graph)) {
        tcx_fail(error, TCX_ERROR_FAILED,
                 "Graphviz could not lay out the graph; is its dot plugin installed?");
        return NULL;
    }
    return g_steal_pointer(&layout);
}
