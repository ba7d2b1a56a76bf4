/* Saves or copies the order that the window shows, as code, a path or LaTeX. */
#include "engine/base/save.h"
#include "ui/gtk/widgets/file-dialogs.h"
#include "ui/gtk/widgets/message-dialogs.h"
#include "ui/gtk/window/window-private.h"

static void export_order(TcxWindow *self, TcxCode code, const char *path)
{
    const TcxPlan *plan = tcx_document_get_plan(self->document);
    g_autoptr(GError) error = NULL;

    if (!plan)
        return;

    g_autofree char *text = tcx_code_write(plan, code, &error);

    if (!text || (path && !(tcx_window_check_output(self, path, FALSE, &error) &&
                            tcx_save_text(path, text, &error)))) {
        tcx_show_error(GTK_WINDOW(self), "The Order Is Not Exported", error);
        return;
    }
    if (!path)
        gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), text);
    if (tcx_code_caveat(plan, code))
        tcx_window_tell(self, tcx_code_caveat(plan, code));
    else if (path)
        tcx_window_tell_exported(self, path);
    else
        tcx_window_tell(self, "Copied the order");
}

static TcxCode code_named(const char *name)
{
    int code = TCX_CODE_NUMPY;

    tcx_choose_name(tcx_code_names, "", name, &code, NULL);
    return code;
}

void tcx_window_copy_order(TcxWindow *self, const char *format)
{
    export_order(self, code_named(format), NULL);
}

static void on_file_chosen(GtkWidget *window, const char *path)
{
    export_order(TCX_WINDOW(window), TCX_WINDOW(window)->code, path);
}

void tcx_window_choose_order_file(TcxWindow *self, const char *format)
{
    g_autofree char *stem = tcx_window_get_stem(self);

    self->code = code_named(format);
    /* A hyphen would keep Python from importing the file. */
    tcx_choose_file_to_save(GTK_WIDGET(self), "Export the Order", g_strdelimit(stem, "- ", '_'),
                            tcx_code_extensions[self->code], on_file_chosen);
}
