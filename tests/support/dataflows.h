/* Seeded dataflows that no plan gives: tensors with several readers, reads under other indices,
 * inputs with gaps, and several outputs, with and without slices. */
#pragma once

#include "engine/run/run.h"

typedef TcxRun *(*DataflowRunFunc)(const TcxExecutable *executable, GError **error);

/* Runs the dataflow of this seed twice, and compares every output with plain loops. Returns the
 * share of their elements that this process saw. */
double dataflows_check(guint seed, const TcxConfig *config, DataflowRunFunc run_new);
