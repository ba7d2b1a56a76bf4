/* One rank's part of a run. Only programs that link MPI have this. */
#pragma once

#include "engine/run/run.h"
#include "kernels/mpi/world.h"

/* Every rank must call this. It fails on those whose host lacks the memory. */
TcxRun *tcx_mpi_run_new(const TcxExecutable *executable, TcxWorld *world, GError **error);
