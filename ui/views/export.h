/* Saves a view in the format that a name asks for. DOT and JSON hold the subject's graph, and are
 * all that a build without figures writes. */
#pragma once

#include "ui/explore/subject.h"
#include "ui/figures/export.h"
#include "ui/views/options.h"

/* Fails as tcx_export_view() would for the name alone. */
gboolean tcx_export_check_view(TcxViewKind kind, const char *path, GError **error);

/* `shown` is the view of that kind on the screen, whose findings the figure keeps; or NULL. Any
 * thread may call this. */
struct TcxView;
gboolean tcx_export_view(TcxSubject *subject, const TcxViewOptions *options,
                         const struct TcxView *shown, const char *path, GError **error);

/* In a build with figures. */
struct TcxScene *tcx_export_draw(TcxSubject *subject, const TcxViewOptions *options,
                                 const struct TcxView *shown, GError **error);
