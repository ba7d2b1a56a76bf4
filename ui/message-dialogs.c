#include "ui/message-dialogs.h"

#include "config.h"

#include <adwaita.h>

static void on_unsaved_response(GtkWindow *dialog, const char *response, gpointer func)
{
    TcxUnsavedChoice choice = TCX_UNSAVED_CANCEL;

    if (g_str_equal(response, "save"))
        choice = TCX_UNSAVED_SAVE;
    else if (g_str_equal(response, "discard"))
        choice = TCX_UNSAVED_DISCARD;
    ((TcxUnsavedFunc)func)(g_object_get_data(G_OBJECT(dialog), "asker"), choice);
}

void tcx_ask_about_unsaved(GtkWindow *parent, const char *title, TcxUnsavedFunc func)
{
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(parent, "Save Changes?", NULL));

    adw_message_dialog_format_body(dialog, "“%s” has changes that are not saved.", title);
    adw_message_dialog_add_responses(dialog, "close", "_Cancel", "discard", "_Discard", "save",
                                     "_Save", NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "save");
    /* The dialog has closed, and let go of its parent, by the time it responds. */
    g_object_set_data(G_OBJECT(dialog), "asker", parent);
    g_signal_connect(dialog, "response", G_CALLBACK(on_unsaved_response), func);
    gtk_window_present(GTK_WINDOW(dialog));
}

void tcx_show_error(GtkWindow *parent, const char *heading, const GError *error)
{
    GtkWidget *dialog = adw_message_dialog_new(parent, heading, error->message);

    adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", "_Close");
    gtk_window_present(GTK_WINDOW(dialog));
}

void tcx_show_about(GtkWindow *parent)
{
    adw_show_about_window(parent, "application-name", "tcexplorer", "version", TCX_VERSION,
                          "comments", "See every order of a tensor contraction, and run the best.",
                          "license-type", GTK_LICENSE_MIT_X11, NULL);
}
