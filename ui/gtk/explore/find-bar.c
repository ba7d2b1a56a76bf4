#include "ui/gtk/explore/find-bar.h"

#include "ui/gtk/widgets/widgets.h"

struct _TcxFindBar {
    GtkBox parent;
    GtkEditable *entry;
    GtkLabel *count;
    TcxExplorer *explorer;
    int place; /* among the matches */
};

G_DEFINE_FINAL_TYPE(TcxFindBar, tcx_find_bar, GTK_TYPE_BOX)

static guint found_signal;
static guint closed_signal;

static void go_to(TcxFindBar *self, int place)
{
    const TcxViewModel *model = tcx_explorer_get_view_model(self->explorer);
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->entry)));
    g_autoptr(GArray) picks = model ? tcx_selection_find(model->plan->problem, text) : NULL;
    const int count = picks ? (int)picks->len : 0;

    tcx_widget_set_class(self->entry, "error", *text && count == 0);
    if (count == 0) {
        gtk_label_set_text(self->count, *text ? "No such name" : "");
        return;
    }
    self->place = (place % count + count) % count;
    tcx_label_take(self->count, g_strdup_printf("%d of %d", self->place + 1, count));
    tcx_explorer_pick(self->explorer, g_array_index(picks, TcxPick, self->place));
    g_signal_emit(self, found_signal, 0);
}

static void on_typed(TcxFindBar *self)
{
    go_to(self, 0);
}

static void on_next(TcxFindBar *self)
{
    go_to(self, self->place + 1);
}

static void on_previous(TcxFindBar *self)
{
    go_to(self, self->place - 1);
}

static void on_close(TcxFindBar *self)
{
    g_signal_emit(self, closed_signal, 0);
    gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
}

void tcx_find_bar_open(TcxFindBar *self)
{
    gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
    gtk_widget_grab_focus(GTK_WIDGET(self->entry));
    gtk_editable_select_region(self->entry, 0, -1);
}

void tcx_find_bar_set_explorer(TcxFindBar *self, TcxExplorer *explorer)
{
    self->explorer = explorer;
}

static void tcx_find_bar_class_init(TcxFindBarClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    found_signal = g_signal_new("found", TCX_TYPE_FIND_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
    closed_signal = g_signal_new("closed", TCX_TYPE_FIND_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget, TCX_RESOURCES "find-bar.ui");
    gtk_widget_class_bind_template_child(widget, TcxFindBar, entry);
    gtk_widget_class_bind_template_child(widget, TcxFindBar, count);
    gtk_widget_class_bind_template_callback(widget, on_typed);
    gtk_widget_class_bind_template_callback(widget, on_next);
    gtk_widget_class_bind_template_callback(widget, on_previous);
    gtk_widget_class_bind_template_callback(widget, on_close);
}

static void tcx_find_bar_init(TcxFindBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
