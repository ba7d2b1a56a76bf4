#include "ui/gtk/explore/graph-pane.h"

#include "ui/gtk/explore/find-bar.h"
#include "ui/gtk/explore/headline.h"
#include "ui/gtk/explore/step-bar.h"
#include "ui/gtk/explore/view-bar.h"
#include "ui/gtk/widgets/widgets.h"

struct _TcxGraphPane {
    GtkBox parent;
    TcxHeadline *headline;
    GtkWidget *views;
    TcxViewBar *view_bar;
    TcxFindBar *find_bar;
    TcxCanvas *canvas;
    TcxStepBar *step_bar;
    TcxExplorer *explorer;
    GtkWidget *curve;
};

G_DEFINE_FINAL_TYPE(TcxGraphPane, tcx_graph_pane, GTK_TYPE_BOX)

static void update(TcxGraphPane *self)
{
    const gboolean live = tcx_explorer_awaits_search(self->explorer);

    gtk_widget_set_visible(self->curve, live);
    gtk_widget_set_visible(self->views, !live);
    tcx_widget_set_class(self->views, "stale",
                         tcx_explorer_awaits_rest(self->explorer) ||
                             tcx_document_get_fault(tcx_explorer_get_document(self->explorer)) !=
                                 NULL);
}

void tcx_graph_pane_set_explorer(TcxGraphPane *self, TcxExplorer *explorer)
{
    TcxDocument *document = tcx_explorer_get_document(explorer);

    self->explorer = explorer;
    tcx_headline_set_explorer(self->headline, explorer);
    tcx_view_bar_set_explorer(self->view_bar, explorer);
    tcx_find_bar_set_explorer(self->find_bar, explorer);
    tcx_canvas_set_explorer(self->canvas, explorer);
    tcx_step_bar_set_explorer(self->step_bar, explorer);
    self->curve = tcx_progress_view_new(tcx_document_get_progress(document));
    g_object_set(self->curve, "name", "curve", "vexpand", TRUE, "margin-bottom", 10, "visible",
                 FALSE, NULL);
    gtk_box_append(GTK_BOX(self), self->curve);
    tcx_observe(tcx_document_get_progress(document), "changed", update, self);
    tcx_observe(document, "read", update, self);
    tcx_observe(self->find_bar, "found", tcx_canvas_show_selection, self->canvas);
    tcx_observe(self->find_bar, "closed", gtk_widget_grab_focus, self->canvas);
}

TcxCanvas *tcx_graph_pane_get_canvas(TcxGraphPane *self)
{
    return self->canvas;
}

void tcx_graph_pane_find(TcxGraphPane *self)
{
    tcx_find_bar_open(self->find_bar);
}

static void tcx_graph_pane_class_init(TcxGraphPaneClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    g_type_ensure(TCX_TYPE_HEADLINE);
    g_type_ensure(TCX_TYPE_VIEW_BAR);
    g_type_ensure(TCX_TYPE_FIND_BAR);
    g_type_ensure(TCX_TYPE_CANVAS);
    g_type_ensure(TCX_TYPE_STEP_BAR);
    gtk_widget_class_set_template_from_resource(widget, TCX_RESOURCES "graph-pane.ui");
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, headline);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, views);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, view_bar);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, find_bar);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, canvas);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, step_bar);
}

static void tcx_graph_pane_init(TcxGraphPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
