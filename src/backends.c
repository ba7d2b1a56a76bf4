/* tcexplorer backends */
#include "src/commands.h"
#include "src/print.h"
#include "ui/report/json.h"

gboolean command_backends(Options *options, GError **error)
{
    if (options->json) {
        print_take(tcx_json_backends());
        return TRUE;
    }

    Table table = table_new("lll", (const char *[]){"Back end", "Available", "Details"});

    for (TcxBackend backend = 0; backend < TCX_N_BACKENDS; backend++) {
        TcxConfig config;
        const gboolean available = tcx_config_init(&config, backend, 0, NULL, NULL);

        table_add(&table, g_strdup(tcx_backend_names[backend]));
        table_add(&table, g_strdup(available ? "yes" : "no"));
        table_add(&table, available ? tcx_config_describe(&config)
                                    : g_strdup(tcx_backend_unavailable(backend)));
    }
    table_print(&table);
    return TRUE;
}
