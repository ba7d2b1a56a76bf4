/* Sweeps that suit a problem, to pick instead of typing one. */
#pragma once

#include "engine/problem/problem.h"

#include <gio/gio.h>

/* Each item gives `action` the text of a sweep. `problem` may be NULL, or a draft. */
GMenuModel *tcx_sweep_menu_new(const TcxProblem *problem, const char *action);
