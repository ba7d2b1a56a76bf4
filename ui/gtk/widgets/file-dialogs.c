#include "ui/gtk/widgets/file-dialogs.h"

typedef struct {
    GtkWidget *asker;
    TcxFileFunc func;
    char *extension; /* to add, or NULL */
} Request;

/* Problems, their data and their figures tend to lie together. */
static GFile *last_folder;

/* The chooser has asked about overwriting the name as typed, and no other. */
static char *complete_name(const char *path, const char *extension)
{
    g_autofree char *name = g_path_get_basename(path);
    char *whole = g_strconcat(path, ".", extension, NULL);

    if (extension && !strchr(name, '.') && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        for (int copy = 2; g_file_test(whole, G_FILE_TEST_EXISTS); copy++) {
            g_free(whole);
            whole = g_strdup_printf("%s-%d.%s", path, copy, extension);
        }
        return whole;
    }
    g_free(whole);
    return g_strdup(path);
}

static void on_response(GtkFileChooser *chooser, int response, Request *request)
{
    g_autoptr(GFile) file =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;

    if (file && g_file_peek_path(file) && gtk_widget_get_root(request->asker)) {
        g_autofree char *path = complete_name(g_file_peek_path(file), request->extension);

        g_clear_object(&last_folder);
        last_folder = g_file_get_parent(file);
        request->func(request->asker, path);
    }
    g_object_unref(request->asker);
    g_free(request->extension);
    g_free(request);
    g_object_unref(chooser);
}

static void add_filter(GtkFileChooser *chooser, const char *name, const char *patterns)
{
    g_auto(GStrv) each = g_strsplit(patterns, " ", -1);
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();

    gtk_file_filter_set_name(filter, name);
    for (guint i = 0; each[i]; i++)
        gtk_file_filter_add_pattern(filter, each[i]);
    gtk_file_chooser_add_filter(chooser, filter);
}

/* `name` is NULL to open a file. */
static void choose(GtkWidget *asker, const char *title, const char *name, const char *extension,
                   TcxFileFunc func)
{
    GtkFileChooser *chooser = GTK_FILE_CHOOSER(gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_root(asker)),
        name ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL));
    const Request request = {g_object_ref(asker), func, name ? g_strdup(extension) : NULL};
    g_autoptr(GString) patterns = g_string_new(extension);

    g_string_replace(g_string_prepend(patterns, "*."), " ", " *.", 0);
    add_filter(chooser, patterns->str, patterns->str);
    add_filter(chooser, "All files", "*");
    if (!last_folder)
        last_folder = g_file_new_for_path(".");
    gtk_file_chooser_set_current_folder(chooser, last_folder, NULL);
    if (name)
        gtk_file_chooser_set_current_name(chooser, name);
    g_signal_connect(chooser, "response", G_CALLBACK(on_response),
                     g_memdup2(&request, sizeof request));
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

void tcx_choose_file_to_open(GtkWidget *asker, const char *title, const char *extension,
                             TcxFileFunc func)
{
    choose(asker, title, NULL, extension, func);
}

void tcx_choose_file_to_save(GtkWidget *asker, const char *title, const char *stem,
                             const char *extension, TcxFileFunc func)
{
    g_autofree char *name = g_strconcat(stem, ".", extension, NULL);

    choose(asker, title, name, extension, func);
}
