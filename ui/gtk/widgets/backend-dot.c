#include "ui/gtk/widgets/backend-dot.h"

#include "ui/figures/paint.h"

#define DOT_SIZE 10

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer backend)
{
    tcx_paint_set_colour(cr, tcx_backend_colour(GPOINTER_TO_INT(backend)));
    cairo_arc(cr, width / 2.0, height / 2.0, DOT_SIZE / 2.0, 0, 2 * G_PI);
    cairo_fill(cr);
}

GtkWidget *tcx_backend_dot_new(TcxBackend backend)
{
    GtkDrawingArea *dot = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", DOT_SIZE, NULL);

    gtk_drawing_area_set_draw_func(dot, draw, GINT_TO_POINTER(backend), NULL);
    return GTK_WIDGET(dot);
}
