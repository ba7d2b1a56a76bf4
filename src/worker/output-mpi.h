/* Ranks write one file through MPI-IO, which locks and aligns as each file system needs. Plain
 * writes from several hosts would overwrite each other's pages on NFS. */
#pragma once

#include "src/worker/serve.h"

extern const Output output_by_ranks;
