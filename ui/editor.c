#include "ui/editor.h"

#include "ui/widgets.h"

struct _TcxEditor {
    GtkBox parent;
    GtkTextView *text;
    GtkLabel *fault;
    TcxDocument *document;
};

G_DEFINE_FINAL_TYPE(TcxEditor, tcx_editor, GTK_TYPE_BOX)

static void tag_span(GtkTextBuffer *buffer, const char *text, const char *tag, TcxSpan span)
{
    GtkTextIter start;
    GtkTextIter end;

    gtk_text_buffer_get_iter_at_offset(buffer, &start,
                                       (int)g_utf8_pointer_to_offset(text, text + span.start));
    gtk_text_buffer_get_iter_at_offset(buffer, &end,
                                       (int)g_utf8_pointer_to_offset(text, text + span.end));
    gtk_text_buffer_apply_tag_by_name(buffer, tag, &start, &end);
}

static void on_read(TcxEditor *self)
{
    GtkTextBuffer *buffer = tcx_document_get_buffer(self->document);
    const TcxSource *source = tcx_document_get_source(self->document);
    const GError *fault = tcx_document_get_fault(self->document);
    GtkTextIter start;
    GtkTextIter end;

    gtk_text_buffer_get_bounds(buffer, &start, &end);

    g_autofree char *text = gtk_text_buffer_get_text(buffer, &start, &end, TRUE);

    gtk_text_buffer_remove_tag_by_name(buffer, "fault", &start, &end);
    if (source)
        gtk_text_buffer_remove_tag_by_name(buffer, "comment", &start, &end);
    for (guint i = 0; source && i < source->comments->len; i++)
        tag_span(buffer, text, "comment", g_array_index(source->comments, TcxSpan, i));

    gtk_widget_set_visible(GTK_WIDGET(self->fault), fault != NULL);
    if (fault) {
        g_autofree char *message = g_utf8_make_valid(fault->message, -1);

        message[0] = g_ascii_toupper(message[0]);
        gtk_label_set_text(self->fault, message);
        tag_span(buffer, text, "fault", tcx_error_get_span(fault));
    }
}

void tcx_editor_set_document(TcxEditor *self, TcxDocument *document)
{
    GtkTextBuffer *buffer = tcx_document_get_buffer(document);

    self->document = document;
    gtk_text_buffer_create_tag(buffer, "comment", "foreground", "#85848a", NULL);
    gtk_text_buffer_create_tag(buffer, "fault", "underline", PANGO_UNDERLINE_ERROR,
                               "underline-rgba", &(GdkRGBA){0.93F, 0.2F, 0.23F, 1},
                               "background-rgba", &(GdkRGBA){0.93F, 0.2F, 0.23F, 0.2F}, NULL);
    gtk_text_view_set_buffer(self->text, buffer);
    tcx_observe(document, "read", on_read, self);
}

static void tcx_editor_class_init(TcxEditorClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    gtk_widget_class_set_template_from_resource(widget, TCX_RESOURCES "editor.ui");
    gtk_widget_class_bind_template_child(widget, TcxEditor, text);
    gtk_widget_class_bind_template_child(widget, TcxEditor, fault);
}

static void tcx_editor_init(TcxEditor *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
