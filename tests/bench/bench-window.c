/* Times the real window: frames while the camera moves, and how soon an edit shows its answer. */
#include "engine/worker/record.h"
#include "tests/support/driver.h"
#include "tests/support/problems.h"
#include "ui/gtk/explore/canvas.h"

#include <math.h>

#define ROUNDS 5
#define NOTCHES 24
#define EDITS 40
#define HEARTBEAT_MILLISECONDS 2

static double milliseconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / 1000;
}

static double quantile(const GArray *times, double share)
{
    return tcx_quantile((gconstpointer)times->data, times->len, share);
}

/* The widget's own drawing, played onto an image as GTK's software renderer does. */
static void time_frame(GArray *times)
{
    GtkWidget *canvas = find("graph");
    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, gtk_widget_get_width(canvas), gtk_widget_get_height(canvas));
    cairo_t *cr = cairo_create(image);
    GtkSnapshot *snapshot = gtk_snapshot_new();
    const gint64 start = g_get_monotonic_time();

    GTK_WIDGET_GET_CLASS(canvas)->snapshot(canvas, snapshot);

    g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);

    gsk_render_node_draw(node, cr);

    const double time = milliseconds_since(start);

    g_array_append_val(times, time);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
}

/* Zooms in from the whole until text is at full size, and pans back and forth at each notch. */
static void tour(GArray *times)
{
    tcx_canvas_fit(find("graph"));
    drag_in_view((TcxPoint){3, 3}, (TcxPoint){0, gtk_widget_get_height(find("graph")) / 5.0});

    const TcxView *view = tcx_explorer_get_view(explorer());
    const double across = gtk_widget_get_width(find("graph")) / view->bounds.width;
    const double down = gtk_widget_get_height(find("graph")) / view->bounds.height;
    const double fitted = view->motion == TCX_MOTION_FREE   ? fmin(across, down)
                          : view->motion == TCX_MOTION_DOWN ? down
                                                            : across;

    for (int notch = 0; notch < NOTCHES && fitted * pow(1.25, notch) < 1.5; notch++) {
        time_frame(times);
        drag_in_view((TcxPoint){3, 3}, (TcxPoint){notch % 2 ? 37 : -37, notch % 2 ? -11 : 11});
        time_frame(times);
        tcx_canvas_zoom(find("graph"), 1);
    }
}

typedef struct {
    gint64 last;
    double longest;
} Heartbeat;

static gboolean on_beat(gpointer data)
{
    Heartbeat *heart = data;

    heart->longest = fmax(heart->longest, milliseconds_since(heart->last));
    heart->last = g_get_monotonic_time();
    return G_SOURCE_CONTINUE;
}

static void load(const char *text, const char *view)
{
    activate("view", view);
    tcx_document_load(document(), text, NULL, "benchmark");
    settle();
}

static void time_graphs(void)
{
    g_autofree char *small = problems_tucker_text(6);
    g_autofree char *large = problems_tucker_text(16);
    g_autoptr(GArray) of_small = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) of_large = g_array_new(FALSE, FALSE, sizeof(double));

    for (int round = 0; round < ROUNDS; round++) {
        load(small, "graph");
        tour(of_small);
        load(large, "graph");
        tour(of_large);
    }
    printf("| Frame of %d×%d | Median | 95th percentile |\n|---|---|---|\n",
           gtk_widget_get_width(find("graph")), gtk_widget_get_height(find("graph")));
    printf("| Graph of 64 states | %.1f ms | %.1f ms |\n", quantile(of_small, 0.5),
           quantile(of_small, 0.95));
    printf("| Graph of 65,536 states | %.1f ms | %.1f ms |\n", quantile(of_large, 0.5),
           quantile(of_large, 0.95));
    printf("| Their ratio | %.2f | %.2f |\n", quantile(of_large, 0.5) / quantile(of_small, 0.5),
           quantile(of_large, 0.95) / quantile(of_small, 0.95));
}

static void time_network(void)
{
    g_autofree char *text = problems_lattice_text(50, 60, 0);

    load(text, "graph");
    for (TcxViewKind kind = TCX_VIEW_TREE; kind <= TCX_VIEW_MEMORY; kind++) {
        g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));

        activate("view", tcx_view_names[kind]);
        settle();
        tour(times);
        printf("| 3,000 tensors, %s | %.1f ms | %.1f ms |\n", tcx_view_names[kind],
               quantile(times, 0.5), quantile(times, 0.95));
    }
}

static void time_edits(int order)
{
    g_autofree char *text = problems_tucker_text(order);
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));

    load(text, "graph");

    const int edits = order > 10 ? EDITS / 8 : EDITS;
    Heartbeat heart = {g_get_monotonic_time(), 0};
    const guint timer =
        g_timeout_add_full(G_PRIORITY_HIGH, HEARTBEAT_MILLISECONDS, on_beat, &heart, NULL);

    for (int edit = 0; edit < edits; edit++) {
        g_autofree char *size = g_strdup_printf("%d", 2 + edit * 37 % 200);
        const gint64 start = g_get_monotonic_time();

        gtk_editable_set_text(find_in(row_of("sizes", edit % order), "size"), size);
        settle();

        const double time = milliseconds_since(start);

        g_array_append_val(times, time);
    }
    g_source_remove(timer);
    printf("| Tucker %d | %.0f ms | %.0f ms | %.0f ms |\n", order, quantile(times, 0.5),
           quantile(times, 0.95), heart.longest);
}

int main(int argc, char **argv)
{
    driver_init(&argc, &argv);
    open_window();
    time_graphs();
    time_network();
    printf("\n| From an edit to its frame | Median | 95th percentile | Longest turn of the main "
           "loop |\n|---|---|---|---|\n");
    time_edits(3);
    time_edits(4);
    time_edits(6);
    time_edits(16);
    close_window();
    return 0;
}
