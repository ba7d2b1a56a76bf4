/* Saves a scene in the format that a name asks for. Builds without figures
 * have only the formats that are text. */
#pragma once

#include "engine/base/error.h"

typedef enum {
    TCX_EXPORT_SVG,
    TCX_EXPORT_PDF,
    TCX_EXPORT_PNG,
    TCX_EXPORT_TEXT, /* DOT for a graph, and CSV for a comparison */
    TCX_EXPORT_JSON,
} TcxExportFormat;

/* A graph's, by TcxExportFormat and ending in NULL: "svg" and so on. */
extern const char *const tcx_export_extensions[];

/* From the file name's extension. Also fails if this build cannot write that format. */
gboolean tcx_export_format_of(const char *path, const char *const *extensions,
                              TcxExportFormat *format, GError **error);

/* As SVG, PDF or PNG, in a build with figures. */
struct TcxScene;
gboolean tcx_export_scene(const struct TcxScene *scene, TcxExportFormat format, const char *path,
                          GError **error);
