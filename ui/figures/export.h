/* Saves the state graph in any of its formats. Builds without figures have DOT and JSON only. */
#pragma once

#include "engine/search/search.h"

typedef enum {
    TCX_EXPORT_SVG,
    TCX_EXPORT_PDF,
    TCX_EXPORT_PNG,
    TCX_EXPORT_DOT,
    TCX_EXPORT_JSON,
} TcxExportFormat;

/* By TcxExportFormat, ending in NULL: "svg" and so on. */
extern const char *const tcx_export_extensions[];

/* How many orders an answer should rank, so that a graph too large to draw has some to show. */
#define TCX_EXPORT_ORDERS 20

/* From the file name's extension. Also fails if this build cannot write that format. */
gboolean tcx_export_format_of(const char *path, TcxExportFormat *format, GError **error);

/* `selected` is one of the answer's orders, or NULL. Any thread may call this. */
gboolean tcx_export_graph(const TcxAnswer *answer, const TcxOrder *selected, const char *path,
                          GError **error);
