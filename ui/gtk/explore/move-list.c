#include "ui/gtk/explore/move-list.h"

#include "ui/gtk/widgets/widgets.h"
#include "ui/text/explore/facts.h"

#define MOST_ROWS 20

struct _TcxMoveList {
    GtkBox parent;
    GtkLabel *title;
    GtkListBox *moves;
    TcxExplorer *explorer;
    int listed[MOST_ROWS];
};

G_DEFINE_FINAL_TYPE(TcxMoveList, tcx_move_list, GTK_TYPE_BOX)

static void fill_row(GtkListBoxRow *row, const TcxViewModel *model, int move)
{
    g_autofree char *name = tcx_caption_move_name(model->captions.graph, move);
    g_autofree char *prospect = tcx_facts_prospect(model, move);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);

    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_LABEL, "label", name, "xalign", 0.0, "hexpand", TRUE,
                                "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL));
    gtk_box_append(GTK_BOX(box), g_object_new(GTK_TYPE_LABEL, "label", prospect, "css-classes",
                                              (const char *[]){"caption", NULL}, NULL));
    gtk_list_box_row_set_child(row, box);
    tcx_widget_set_class(row, "chosen",
                         tcx_order_has_move(tcx_captions_shown(&model->captions), move));
}

static void update(TcxMoveList *self)
{
    const TcxViewModel *model = tcx_explorer_get_view_model(self->explorer);
    const TcxSelection *selection = tcx_explorer_get_selection(self->explorer);
    g_autoptr(GArray) moves = selection && selection->state >= 0
                                  ? tcx_facts_rank_moves(model, selection->state)
                                  : tcx_ids_new();
    const int count = MIN((int)moves->len, MOST_ROWS);

    gtk_widget_set_visible(GTK_WIDGET(self), count > 0);
    tcx_label_take(self->title,
                   count < (int)moves->len
                       ? g_strdup_printf("Force one of the %d best moves", count)
                       : g_strdup(count > 0 && model->seconds > 0 ? "Force a move, by its work"
                                                                  : "Force a move from here"));
    tcx_list_box_resize(self->moves, count, GTK_TYPE_LIST_BOX_ROW);
    for (int i = 0; i < count; i++) {
        GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->moves, i);

        self->listed[i] = g_array_index(moves, int, i);
        fill_row(row, model, self->listed[i]);
        tcx_widget_set_class(row, "lit", selection && self->listed[i] == selection->move);
    }
}

static void on_activated(TcxMoveList *self, GtkListBoxRow *row)
{
    tcx_explorer_force(self->explorer, self->listed[gtk_list_box_row_get_index(row)]);
}

void tcx_move_list_set_explorer(TcxMoveList *self, TcxExplorer *explorer)
{
    self->explorer = explorer;
    tcx_observe(explorer, "picked", update, self);
}

static void tcx_move_list_class_init(TcxMoveListClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    gtk_widget_class_set_template_from_resource(widget, TCX_RESOURCES "move-list.ui");
    gtk_widget_class_bind_template_child(widget, TcxMoveList, title);
    gtk_widget_class_bind_template_child(widget, TcxMoveList, moves);
    gtk_widget_class_bind_template_callback(widget, on_activated);
}

static void tcx_move_list_init(TcxMoveList *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
