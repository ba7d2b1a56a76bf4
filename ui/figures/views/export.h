/* Saves a view in the format that a name asks for. DOT and JSON hold the view model's graph, and
 * are all that a build without figures writes. */
#pragma once

#include "ui/figures/export.h"
#include "ui/figures/views/options.h"
#include "ui/text/explore/view-model.h"

/* Fails as tcx_export_view() would for the name alone. */
gboolean tcx_export_check_view(TcxViewKind kind, const char *path, GError **error);

/* `shown` is the view of that kind on the screen, whose findings the figure keeps; or NULL. Any
 * thread may call this. */
struct TcxView;
gboolean tcx_export_view(TcxViewModel *model, const TcxViewOptions *options,
                         const struct TcxView *shown, const char *path, GError **error);

/* In a build with figures. */
struct TcxScene *tcx_export_draw(TcxViewModel *model, const TcxViewOptions *options,
                                 const struct TcxView *shown, GError **error);
