#include "ui/views/export.h"

#include "config.h"
#include "engine/save.h"
#include "ui/report/dot.h"
#include "ui/report/json.h"

#if TCX_HAVE_FIGURES
#include "ui/views/render.h"
#endif

const char *const tcx_view_names[] = {"graph",     "tree",  "network", "memory",
                                      "trade-off", "sizes", NULL};
const char *const tcx_colouring_names[] = {"size", "distance", NULL};
const char *const tcx_unit_names[] = {"elements", "bytes", NULL};

static gboolean find_format(TcxViewKind kind, const char *path, TcxExportFormat *format,
                            GError **error)
{
    if (!tcx_export_format_of(path, tcx_export_extensions, format, error))
        return FALSE;
    return *format < TCX_EXPORT_TEXT || kind == TCX_VIEW_GRAPH ||
           tcx_fail(error, TCX_ERROR_BAD_INPUT,
                    "the %s view is a picture: end its name with .svg, .pdf or .png",
                    tcx_view_names[kind]);
}

gboolean tcx_export_check_view(TcxViewKind kind, const char *path, GError **error)
{
    return find_format(kind, path, &(TcxExportFormat){0}, error) && tcx_save_check(path, error);
}

#if TCX_HAVE_FIGURES
TcxScene *tcx_export_draw(TcxSubject *subject, const TcxViewOptions *options, const TcxView *shown,
                          GError **error)
{
    TcxViewRequest request = {subject, *options, shown, NULL};

    request.options.for_paper = TRUE;

    g_autoptr(TcxView) view = tcx_view_new(&request, error);

    return view ? tcx_render_figure(view) : NULL;
}
#endif

gboolean tcx_export_view(TcxSubject *subject, const TcxViewOptions *options,
                         const struct TcxView *shown, const char *path, GError **error)
{
    TcxExportFormat format = TCX_EXPORT_SVG;

    if (!find_format(options->kind, path, &format, error))
        return FALSE;
#if TCX_HAVE_FIGURES
    if (format < TCX_EXPORT_TEXT) {
        g_autoptr(TcxScene) scene = tcx_export_draw(subject, options, shown, error);

        return scene && tcx_export_scene(scene, format, path, error);
    }
#endif

    g_autofree char *text =
        (format == TCX_EXPORT_TEXT ? tcx_dot_format : tcx_json_graph)(&subject->captions);

    return tcx_save_text(path, text, error);
}
