/* Moving about in a view. Each function leaves the camera where it may be for the port. */
#pragma once

#include "ui/figures/views/view.h"

#define TCX_FITTED_CAMERA ((TcxCamera){.fitted = TRUE, .zoom = 1})

/* For a view that has not been seen yet. */
TcxCamera tcx_camera_open(const TcxView *view, TcxRect port);

/* Centres a fitted camera, and keeps any other from losing the view. */
void tcx_camera_settle(TcxCamera *camera, const TcxView *view, TcxRect port);

void tcx_camera_pan(TcxCamera *camera, const TcxView *view, TcxRect port, TcxPoint by);

/* What is at `fixed`, in the scene, stays there. */
void tcx_camera_zoom(TcxCamera *camera, const TcxView *view, TcxRect port, double factor,
                     TcxPoint fixed);

/* `point` is in the view's units. */
void tcx_camera_centre(TcxCamera *camera, const TcxView *view, TcxRect port, TcxPoint point);

/* Brings the selection into the port. With `close`, also near enough to read. */
void tcx_camera_reveal(TcxCamera *camera, const TcxView *view, TcxRect port,
                       const TcxSelection *selection, gboolean close);
