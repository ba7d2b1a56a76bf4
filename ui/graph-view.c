#include "ui/graph-view.h"

#include "ui/figures/graph-figure.h"
#include "ui/figures/paint.h"
#include "ui/widgets.h"

#include <math.h>

#define MARGIN 12.0
#define ZOOM_NOTCH 1.25
#define MOST_FITTED_SCALE 1.5
#define MOST_SCALE 6.0
#define KEY_PAN 60.0
#define TOOLTIP_REACH 4.0
#define SWIPE_PER_NOTCH 25.0

struct _TcxGraphView {
    GtkDrawingArea parent;
    TcxDocument *document;
    TcxCaptions captions;
    TcxScene *graph; /* NULL without a solution */
    TcxScene *legend;

    gboolean fitted;
    double scale;
    TcxPoint origin; /* where the scene's corner lies in the widget */
    TcxPoint pointer;
    TcxPoint dragged;
    double pinched;
    guint n_moves; /* of the graph that the camera was aimed at */
};

G_DEFINE_FINAL_TYPE(TcxGraphView, tcx_graph_view, GTK_TYPE_DRAWING_AREA)

/* The part above the legend. */
static TcxRect viewport(TcxGraphView *self)
{
    const double width = gtk_widget_get_width(GTK_WIDGET(self));
    const double inner = fmax(width - 2 * MARGIN, MARGIN);

    if (!self->legend || self->legend->width != inner) {
        g_clear_pointer(&self->legend, tcx_scene_free);
        self->legend = tcx_graph_legend_scene(&self->captions,
                                              tcx_document_get_solution(self->document)->layout,
                                              self->graph->theme, inner);
    }
    return (TcxRect){0, 0, width,
                     gtk_widget_get_height(GTK_WIDGET(self)) - self->legend->height - MARGIN};
}

static double fitting_scale(TcxGraphView *self)
{
    const TcxRect room = tcx_rect_grow(viewport(self), -MARGIN / 2);

    return CLAMP(fmin(room.width / self->graph->width, room.height / self->graph->height), 1e-3,
                 MOST_FITTED_SCALE);
}

/* Centres a fitted graph, and keeps any other from leaving the view altogether. */
static void aim(TcxGraphView *self)
{
    const TcxRect room = viewport(self);

    if (self->fitted)
        self->scale = fitting_scale(self);

    const TcxPoint size = {self->graph->width * self->scale, self->graph->height * self->scale};
    const TcxPoint middle = {room.width / 2, room.height / 2};

    if (self->fitted)
        self->origin = (TcxPoint){middle.x - size.x / 2, middle.y - size.y / 2};
    self->origin.x = CLAMP(self->origin.x, middle.x - size.x, middle.x);
    self->origin.y = CLAMP(self->origin.y, middle.y - size.y, middle.y);
}

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    TcxGraphView *self = TCX_GRAPH_VIEW(area);

    tcx_paint_background(tcx_current_theme(), cr);
    if (!self->graph)
        return;

    const TcxRect room = viewport(self);

    aim(self);
    cairo_save(cr);
    cairo_rectangle(cr, 0, 0, room.width, round(room.height));
    cairo_clip(cr);
    cairo_translate(cr, self->origin.x, self->origin.y);
    cairo_scale(cr, self->scale, self->scale);
    tcx_scene_paint(self->graph, cr);
    cairo_restore(cr);

    cairo_translate(cr, MARGIN, round(room.height + MARGIN / 2));
    tcx_scene_paint(self->legend, cr);
}

static void move_camera(TcxGraphView *self, TcxPoint origin)
{
    self->fitted = FALSE;
    self->origin = origin;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void zoom_about(TcxGraphView *self, double factor, TcxPoint fixed)
{
    if (!self->graph)
        return;
    aim(self);

    const double scale = CLAMP(self->scale * factor, fitting_scale(self) / 2, MOST_SCALE);
    const double change = scale / self->scale;

    self->scale = scale;
    move_camera(self, (TcxPoint){fixed.x - (fixed.x - self->origin.x) * change,
                                 fixed.y - (fixed.y - self->origin.y) * change});
}

void tcx_graph_view_zoom(TcxGraphView *self, int notches)
{
    if (self->graph)
        zoom_about(self, pow(ZOOM_NOTCH, notches),
                   (TcxPoint){viewport(self).width / 2, viewport(self).height / 2});
}

void tcx_graph_view_fit(TcxGraphView *self)
{
    self->fitted = TRUE;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void pan(TcxGraphView *self, double x, double y)
{
    move_camera(self, (TcxPoint){self->origin.x + x, self->origin.y + y});
}

static void on_motion(TcxGraphView *self, double x, double y)
{
    self->pointer = (TcxPoint){x, y};
}

static gboolean on_scroll(TcxGraphView *self, double x, double y, GtkEventControllerScroll *scroll)
{
    const gboolean wheel = gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL;

    zoom_about(self, pow(ZOOM_NOTCH, wheel ? -y : -y / SWIPE_PER_NOTCH), self->pointer);
    return TRUE;
}

static void on_gesture_begin(TcxGraphView *self)
{
    self->dragged = (TcxPoint){0, 0};
    self->pinched = 1;
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void on_drag(TcxGraphView *self, double x, double y)
{
    if (x != self->dragged.x || y != self->dragged.y)
        pan(self, x - self->dragged.x, y - self->dragged.y);
    self->dragged = (TcxPoint){x, y};
}

static void on_pinch(TcxGraphView *self, double scale, GtkGesture *gesture)
{
    TcxPoint middle = self->pointer;

    gtk_gesture_get_bounding_box_center(gesture, &middle.x, &middle.y);
    zoom_about(self, scale / self->pinched, middle);
    self->pinched = scale;
}

static gboolean on_key(TcxGraphView *self, guint key)
{
    const int x = (key == GDK_KEY_Left) - (key == GDK_KEY_Right);
    const int y = (key == GDK_KEY_Up) - (key == GDK_KEY_Down);

    if (x != 0 || y != 0)
        pan(self, x * KEY_PAN, y * KEY_PAN);
    return x != 0 || y != 0;
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
    TcxGraphView *self = TCX_GRAPH_VIEW(widget);

    if (!self->graph || by_key || y > viewport(self).height)
        return FALSE;

    const TcxPoint point = {(x - self->origin.x) / self->scale, (y - self->origin.y) / self->scale};
    const char *text = tcx_scene_tooltip_at(self->graph, point, TOOLTIP_REACH / self->scale);

    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static void forget_scenes(TcxGraphView *self)
{
    g_clear_pointer(&self->graph, tcx_scene_free);
    g_clear_pointer(&self->legend, tcx_scene_free);
    tcx_captions_clear(&self->captions);
}

/* The camera stays where it is while only the numbers on the graph change. */
static void rebuild(TcxGraphView *self)
{
    const TcxSolution *solution = tcx_document_get_solution(self->document);
    const guint n_moves = solution && solution->layout ? solution->layout->moves->len : 0;

    forget_scenes(self);
    if (solution && solution->layout) {
        tcx_captions_init(&self->captions, solution->answer,
                          tcx_document_get_other_order(self->document));
        self->graph = tcx_graph_scene(&self->captions, solution->layout, tcx_current_theme());
    }
    self->fitted |= n_moves != self->n_moves;
    self->n_moves = n_moves;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void tcx_graph_view_set_document(TcxGraphView *self, TcxDocument *document)
{
    self->document = document;
    tcx_observe(document, "solved", rebuild, self);
    tcx_observe(adw_style_manager_get_default(), "notify::dark", rebuild, self);
}

static void finalize(GObject *object)
{
    forget_scenes(TCX_GRAPH_VIEW(object));
    G_OBJECT_CLASS(tcx_graph_view_parent_class)->finalize(object);
}

static void tcx_graph_view_class_init(TcxGraphViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_WIDGET_CLASS(class)->query_tooltip = query_tooltip;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static gpointer listen(TcxGraphView *self, gpointer controller, const char *signal, GCallback func)
{
    g_signal_connect_swapped(controller, signal, func, self);
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
    return controller;
}

static void tcx_graph_view_init(TcxGraphView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    gpointer drag = listen(self, gtk_gesture_drag_new(), "drag-update", G_CALLBACK(on_drag));
    gpointer pinch = listen(self, gtk_gesture_zoom_new(), "scale-changed", G_CALLBACK(on_pinch));

    g_signal_connect_swapped(drag, "begin", G_CALLBACK(on_gesture_begin), self);
    g_signal_connect_swapped(pinch, "begin", G_CALLBACK(on_gesture_begin), self);
    listen(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion));
    listen(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
    listen(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
           G_CALLBACK(on_scroll));

    self->fitted = TRUE;
    self->scale = 1;
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
    gtk_widget_set_has_tooltip(widget, TRUE);
    gtk_widget_set_focusable(widget, TRUE);
    gtk_widget_set_cursor_from_name(widget, "grab");
}
