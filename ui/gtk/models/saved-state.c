#include "ui/gtk/models/saved-state.h"

#define GROUP "window"
#define OPTIONS_GROUP "run"
#define MAX_RECENT 8

static char *saved_state_path(void)
{
    return g_build_filename(g_get_user_state_dir(), "tcexplorer", "history.ini", NULL);
}

static GKeyFile *load(void)
{
    g_autofree char *path = saved_state_path();
    GKeyFile *file = g_key_file_new();

    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
    return file;
}

static void store(GKeyFile *file)
{
    g_autofree char *path = saved_state_path();
    g_autofree char *folder = g_path_get_dirname(path);

    g_mkdir_with_parents(folder, 0700);
    g_key_file_save_to_file(file, path, NULL);
}

void tcx_saved_state_get_size(int *width, int *height, gboolean *maximized)
{
    g_autoptr(GKeyFile) file = load();
    const int stored_width = g_key_file_get_integer(file, GROUP, "width", NULL);
    const int stored_height = g_key_file_get_integer(file, GROUP, "height", NULL);

    if (stored_width > 0 && stored_height > 0) {
        *width = stored_width;
        *height = stored_height;
        *maximized = g_key_file_get_boolean(file, GROUP, "maximized", NULL);
    }
}

void tcx_saved_state_set_size(int width, int height, gboolean maximized)
{
    g_autoptr(GKeyFile) file = load();

    g_key_file_set_integer(file, GROUP, "width", width);
    g_key_file_set_integer(file, GROUP, "height", height);
    g_key_file_set_boolean(file, GROUP, "maximized", maximized);
    store(file);
}

char *tcx_saved_state_get_option(const char *name)
{
    g_autoptr(GKeyFile) file = load();
    char *value = g_key_file_get_string(file, OPTIONS_GROUP, name, NULL);

    return value ? value : g_strdup("");
}

void tcx_saved_state_set_option(const char *name, const char *value)
{
    g_autoptr(GKeyFile) file = load();

    g_key_file_set_string(file, OPTIONS_GROUP, name, value);
    store(file);
}

GStrv tcx_saved_state_get_recent(void)
{
    g_autoptr(GKeyFile) file = load();
    GStrv recent = g_key_file_get_string_list(file, GROUP, "recent", NULL, NULL);

    return recent ? recent : g_new0(char *, 1);
}

void tcx_saved_state_add_recent(const char *path)
{
    g_autoptr(GKeyFile) file = load();
    g_auto(GStrv) earlier = tcx_saved_state_get_recent();
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    const char *recent[MAX_RECENT] = {uri};
    gsize count = 1;

    for (gsize i = 0; earlier[i] && count < MAX_RECENT; i++) {
        if (!g_str_equal(earlier[i], uri))
            recent[count++] = earlier[i];
    }
    g_key_file_set_string_list(file, GROUP, "recent", recent, count);
    store(file);
}
