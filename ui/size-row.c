#include "ui/size-row.h"

#include "ui/widgets.h"

#define NO_SIZE (-1)

struct _TcxSizeRow {
    GtkListBoxRow parent;
    GtkLabel *index;
    GtkLabel *role;
    GtkWidget *controls;
    GtkEditable *size;
    TcxDocument *document;
    gint64 value;
    gboolean showing; /* the text is being set, not typed */
};

G_DEFINE_FINAL_TYPE(TcxSizeRow, tcx_size_row, GTK_TYPE_LIST_BOX_ROW)

static gint64 typed_size(TcxSizeRow *self)
{
    gint64 size = NO_SIZE;

    g_ascii_string_to_signed(gtk_editable_get_text(self->size), 10, 0, G_MAXINT64, &size, NULL);
    return size;
}

static void show_value(TcxSizeRow *self)
{
    g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, self->value);

    self->showing = TRUE;
    tcx_editable_show(self->size, self->value == NO_SIZE ? "" : digits);
    self->showing = FALSE;
    tcx_widget_set_class(self->size, "error", self->value == NO_SIZE);
}

static void set_size(TcxSizeRow *self, gint64 size)
{
    g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, size);

    tcx_document_set_entry(self->document, TCX_ENTRY_SIZE, gtk_label_get_text(self->index), digits);
}

static void on_typed(TcxSizeRow *self)
{
    if (self->showing)
        return;
    tcx_widget_set_class(self->size, "error", typed_size(self) == NO_SIZE);
    if (typed_size(self) != NO_SIZE)
        set_size(self, typed_size(self));
}

static void on_step(GtkWidget *widget, const char *action, GVariant *parameter)
{
    TcxSizeRow *self = TCX_SIZE_ROW(widget);
    const int step = g_variant_get_int32(parameter);

    if (self->value < G_MAXINT64 || step < 0)
        set_size(self, MAX(self->value + step, 1));
}

void tcx_size_row_show(TcxSizeRow *self, TcxDocument *document, const char *index)
{
    const TcxSource *source = tcx_document_get_source(document);
    const TcxProblem *draft = tcx_document_get_draft(document);
    const TcxEntry *entry = tcx_source_find(source, TCX_ENTRY_SIZE, index);
    const int id = draft ? tcx_problem_find_index(draft, index) : -1;
    const gboolean from_data = id >= 0 && draft->indices[id].from_data;
    const gint64 value = entry ? entry->size : id >= 0 ? draft->indices[id].size : NO_SIZE;
    const gboolean same = self->document && value == self->value &&
                          g_str_equal(index, gtk_label_get_text(self->index));
    g_autofree char *name = g_strconcat("Size of ", index, NULL);

    self->document = document;
    self->value = value;
    gtk_label_set_text(self->index, index);
    gtk_label_set_text(self->role, tcx_term_holds(source->output, index) ? "output" : "summed");
    gtk_widget_set_sensitive(self->controls, !from_data);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self), from_data ? "A data file gives this size" : NULL);
    tcx_widget_set_accessible_name(self->size, name);
    /* What is being typed stays, even if it is not yet a size. */
    if (!same && (value == NO_SIZE || value != typed_size(self)))
        show_value(self);
}

static void tcx_size_row_class_init(TcxSizeRowClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    gtk_widget_class_set_template_from_resource(widget, TCX_RESOURCES "size-row.ui");
    gtk_widget_class_bind_template_child(widget, TcxSizeRow, index);
    gtk_widget_class_bind_template_child(widget, TcxSizeRow, role);
    gtk_widget_class_bind_template_child(widget, TcxSizeRow, controls);
    gtk_widget_class_bind_template_child(widget, TcxSizeRow, size);
    gtk_widget_class_bind_template_callback(widget, on_typed);
    gtk_widget_class_bind_template_callback(widget, show_value);
    gtk_widget_class_install_action(widget, "size.step", "i", on_step);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Up, 0, "size.step", "i", 1);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Down, 0, "size.step", "i", -1);
}

static void tcx_size_row_init(TcxSizeRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
