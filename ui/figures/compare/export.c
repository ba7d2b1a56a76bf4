#include "ui/figures/compare/export.h"

#include "config.h"
#include "engine/base/json.h"
#include "engine/base/save.h"
#include "ui/figures/export.h"
#include "ui/text/compare/csv.h"

#if TCX_HAVE_FIGURES
#include "ui/figures/compare/sheet.h"
#endif

const char *const tcx_plot_names[] = {"time",    "speed-up", "gflops",   "steps", "sweep",
                                      "scaling", "race",     "roofline", NULL};

static const char *const extensions[] = {"svg", "pdf", "png", "csv", "json", NULL};

gboolean tcx_results_check_export(const char *path, GError **error)
{
    TcxExportFormat format = TCX_EXPORT_JSON;

    return tcx_export_format_of(path, extensions, &format, error) && tcx_save_check(path, error);
}

char *tcx_results_to_json(const TcxResults *results)
{
    return tcx_json_finish(json_incref(results->json));
}

gboolean tcx_results_export(const TcxResults *results, TcxPlot plot, const char *path,
                            GError **error)
{
    TcxExportFormat format = TCX_EXPORT_JSON;

    if (!tcx_export_format_of(path, extensions, &format, error))
        return FALSE;
#if TCX_HAVE_FIGURES
    if (format < TCX_EXPORT_TEXT) {
        g_autoptr(TcxScene) scene = tcx_sheet_scene(results, plot, error);

        return scene && tcx_export_scene(scene, format, path, error);
    }
#endif

    g_autofree char *text =
        format == TCX_EXPORT_JSON ? tcx_results_to_json(results) : tcx_results_to_csv(results);

    return tcx_save_text(path, text, error);
}
