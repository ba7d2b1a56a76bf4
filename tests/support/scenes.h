/* Checks on figures. */
#pragma once

#include "engine/compare/results.h"
#include "ui/figures/scene.h"

/* No text leaves the scene or touches other text, or a box that it does not belong to. */
void scenes_check_legible(const TcxScene *scene);

/* The text of a saved comparison. */
TcxResults *scenes_read_results(const char *text);
