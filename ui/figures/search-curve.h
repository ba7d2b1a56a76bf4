/* The best cost that a search has found, over its time. */
#pragma once

#include "engine/base/count.h"
#include "engine/problem/settings.h"
#include "ui/figures/scene.h"

typedef struct {
    double seconds;
    TcxCount cost;
} TcxSearchPoint;

typedef struct {
    GArray *points; /* of TcxSearchPoint, by rising time and falling cost */
    TcxObjective objective;
    double seconds; /* searched so far */
    double planned; /* when it will end at the latest, or 0 if it has */
} TcxSearchCurve;

TcxScene *tcx_search_curve_scene(const TcxSearchCurve *curve, double width, double height,
                                 const TcxTheme *theme);
