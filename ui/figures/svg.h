/* Writes a scene as SVG whose text stays text. Cairo's own SVG would turn it into outlines. */
#pragma once

#include "ui/figures/scene.h"

GBytes *tcx_scene_to_svg(const TcxScene *scene);
