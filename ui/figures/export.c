#include "ui/figures/export.h"

#include "config.h"
#include "engine/base/save.h"
#include "engine/problem/settings.h"

#if TCX_HAVE_FIGURES
#include "ui/figures/paint.h"
#include "ui/figures/svg.h"
#endif

const char *const tcx_export_extensions[] = {"svg", "pdf", "png", "dot", "json", NULL};

gboolean tcx_export_format_of(const char *path, const char *const *extensions,
                              TcxExportFormat *format, GError **error)
{
    g_autofree char *name = g_filename_display_basename(path);
    const char *dot = strrchr(name, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot + 1 : "", -1);
    int choice = 0;

    if (!tcx_choose_name(extensions, "", extension, &choice, NULL))
        return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                        "cannot tell the format of %s: end its name with .svg, .pdf, .png, .%s "
                        "or .json",
                        name, extensions[TCX_EXPORT_TEXT]);
    if (!TCX_HAVE_FIGURES && choice < TCX_EXPORT_TEXT)
        return tcx_fail(error, TCX_ERROR_CANNOT_RUN,
                        "this build has no Cairo, Pango or Graphviz to draw %s; .%s and .json work",
                        name, extensions[TCX_EXPORT_TEXT]);
    *format = choice;
    return TRUE;
}

#if TCX_HAVE_FIGURES
gboolean tcx_export_scene(const TcxScene *scene, TcxExportFormat format, const char *path,
                          GError **error)
{
    g_autoptr(GBytes) bytes =
        format == TCX_EXPORT_SVG
            ? tcx_scene_to_svg(scene)
            : (format == TCX_EXPORT_PDF ? tcx_scene_to_pdf : tcx_scene_to_png)(scene, error);

    return bytes && tcx_save(path, bytes, error);
}
#endif
