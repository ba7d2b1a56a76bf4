/* The state graph as a scene. */
#pragma once

#include "ui/figures/graph-layout.h"

/* The graph alone, and its legend in a given width: for the window, which shows them apart. */
TcxScene *tcx_graph_scene(const TcxCaptions *captions, const TcxGraphLayout *layout,
                          const TcxTheme *theme);
TcxScene *tcx_graph_legend_scene(const TcxCaptions *captions, const TcxGraphLayout *layout,
                                 const TcxTheme *theme, double width);

/* Headline, graph and legend together, light and tightly cropped: for export. */
TcxScene *tcx_graph_figure(const TcxAnswer *answer, const TcxCaptions *captions,
                           const TcxGraphLayout *layout);
