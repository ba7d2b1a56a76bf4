/* tcexplorer backends */
#include "src/commands.h"
#include "src/print.h"
#include "ui/text/json-run.h"

gboolean command_backends(Options *options, GError **error)
{
    if (options->json) {
        print_take(tcx_json_backends());
        return TRUE;
    }

    Table table = table_new("lll", (const char *[]){"Back end", "Available", "Details"});

    for (TcxBackend backend = 0; backend < TCX_N_BACKENDS; backend++) {
        const TcxConfig config = tcx_config_default(backend);
        const char *reason = tcx_backend_unavailable(backend, FALSE);

        table_add(&table, g_strdup(tcx_backend(backend)->name));
        table_add(&table, g_strdup(reason ? "no" : "yes"));
        table_add(&table, reason ? g_strdup(reason) : tcx_config_describe(&config));
    }
    table_print(&table);
    return TRUE;
}
