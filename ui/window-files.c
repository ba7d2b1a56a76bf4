/* Opening and saving, and the question about unsaved changes. */
#include "ui/window-private.h"

#include "ui/file-dialogs.h"
#include "ui/history.h"
#include "ui/message-dialogs.h"
#include "ui/widgets.h"

static void go_on_leaving(TcxWindow *self)
{
    const TcxLeaveFunc leave = self->leave;
    g_autofree char *argument = g_steal_pointer(&self->leave_argument);

    self->leave = NULL;
    if (leave)
        leave(self, argument);
}

static void on_unsaved_choice(GtkWindow *window, TcxUnsavedChoice choice)
{
    TcxWindow *self = TCX_WINDOW(window);

    if (choice == TCX_UNSAVED_SAVE)
        tcx_window_choose_save(self, FALSE);
    else if (choice == TCX_UNSAVED_DISCARD)
        go_on_leaving(self);
}

void tcx_window_leave_document(TcxWindow *self, TcxLeaveFunc leave, const char *argument)
{
    tcx_window_finish_editing(self);
    g_free(self->leave_argument);
    self->leave_argument = g_strdup(argument);
    self->leave = leave;
    if (gtk_text_buffer_get_modified(tcx_document_get_buffer(self->document)))
        tcx_ask_about_unsaved(GTK_WINDOW(self), tcx_document_get_title(self->document),
                              on_unsaved_choice);
    else
        go_on_leaving(self);
}

void tcx_window_load_example(TcxWindow *self, const char *name)
{
    g_autofree char *resource = g_strconcat(TCX_RESOURCES "examples/", name, ".tcn", NULL);
    g_autoptr(GBytes) text = g_resources_lookup_data(resource, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);

    if (!text)
        return;
    tcx_runner_reset(self->runner);
    tcx_document_load(self->document, g_bytes_get_data(text, NULL), NULL, name);
}

static void remember_file(TcxWindow *self, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);

    tcx_history_add_recent(absolute);
    tcx_window_list_recent(self);
}

void tcx_window_open(TcxWindow *self, const char *path)
{
    const gboolean comparison = tcx_results_is_file(path);
    g_autoptr(GError) error = NULL;

    if (comparison ? !tcx_comparer_open(self->comparer, path, &error)
                   : !tcx_document_open(self->document, path, &error)) {
        tcx_show_error(GTK_WINDOW(self), "Cannot Open the File", error);
        return;
    }
    if (comparison)
        gtk_stack_set_visible_child(self->pages, GTK_WIDGET(self->compare_page));
    else
        tcx_runner_reset(self->runner);
    remember_file(self, path);
}

void tcx_window_ask_to_open(TcxWindow *self, const char *path)
{
    if (tcx_results_is_file(path))
        tcx_window_open(self, path);
    else
        tcx_window_leave_document(self, tcx_window_open, path);
}

void tcx_window_save(TcxWindow *self, const char *path)
{
    g_autoptr(GError) error = NULL;

    if (!tcx_document_save(self->document, path, &error)) {
        tcx_show_error(GTK_WINDOW(self), "The Problem Is Not Saved", error);
        return;
    }
    remember_file(self, path);
    go_on_leaving(self);
}

char *tcx_window_get_stem(TcxWindow *self)
{
    const char *title = tcx_document_get_title(self->document);
    const char *dot = strrchr(title, '.');

    return dot && dot > title ? g_strndup(title, dot - title) : g_strdup(title);
}

static void on_open_chosen(GtkWidget *window, const char *path)
{
    tcx_window_ask_to_open(TCX_WINDOW(window), path);
}

void tcx_window_choose_open(TcxWindow *self)
{
    tcx_choose_file_to_open(GTK_WIDGET(self), "Open a Problem or a Comparison", "tcn json",
                            on_open_chosen);
}

static void on_overwrite_choice(GtkWindow *window, TcxUnsavedChoice choice)
{
    TcxWindow *self = TCX_WINDOW(window);

    if (choice == TCX_UNSAVED_SAVE)
        tcx_window_save(self, tcx_document_get_path(self->document));
}

void tcx_window_choose_save(TcxWindow *self, gboolean always_ask)
{
    g_autofree char *stem = tcx_window_get_stem(self);

    if (always_ask || !tcx_document_get_path(self->document))
        tcx_choose_file_to_save(GTK_WIDGET(self), "Save the Problem", stem, "tcn",
                                (TcxFileFunc)tcx_window_save);
    else if (tcx_document_has_changed_on_disk(self->document))
        tcx_ask_about_overwriting(GTK_WINDOW(self), tcx_document_get_title(self->document),
                                  on_overwrite_choice);
    else
        tcx_window_save(self, tcx_document_get_path(self->document));
}

static void on_result_chosen(GtkWidget *window, const char *path)
{
    tcx_runner_save(TCX_WINDOW(window)->runner, path);
}

void tcx_window_choose_result(TcxWindow *self)
{
    const TcxRecord *record = tcx_runner_get_records(self->runner)->pdata[0];

    tcx_choose_file_to_save(GTK_WIDGET(self), "Save the Result",
                            record->program->plan->problem->output_name, "npy", on_result_chosen);
}
