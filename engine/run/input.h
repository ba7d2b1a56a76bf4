/* The elements of a run's input, in any ranges: from its data file, from the caller's buffer, or at
 * random. */
#pragma once

#include "engine/run/random.h"
#include "engine/run/run.h"

typedef struct {
    const TcxRun *run;
    int input;
    TcxNpyFile file;
    TcxRandom random;
    int probed; /* the index of the checked output whose probes this tensor holds, or negative */
} TcxReader;

/* `reader` starts zeroed. Close it even if this fails. */
gboolean tcx_reader_open(TcxReader *reader, const TcxRun *run, int input, GError **error);
void tcx_reader_close(TcxReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxReader, tcx_reader_close)

/* In the program's data type, and conjugated if the input is. Positions count in the order in which
 * the tensor is stored. */
gboolean tcx_reader_read(const TcxReader *reader, gint64 first, gint64 count, void *data,
                         GError **error);
