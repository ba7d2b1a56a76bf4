/* A comparison as it stands, in the form in which it is saved. Tables and charts are made from that
 * form alone, so a saved comparison looks just as it did live. */
#pragma once

#include "engine/compare/comparison.h"
#include "engine/compare/results.h"

TcxResults *tcx_snapshot(const TcxComparison *comparison);
