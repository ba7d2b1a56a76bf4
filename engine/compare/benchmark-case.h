/* One of the ways of running that a comparison sets side by side. */
#pragma once

#include "engine/backends/configuration.h"

typedef struct {
    TcxConfig config; /* not settled */
    int dtype;        /* a TcxDtype, or TCX_UNSET for the problem's */
} TcxBenchmarkCase;

/* Reads "openmp:threads=2:dtype=f32". What it leaves out comes from `defaults`. */
gboolean tcx_benchmark_case_parse(TcxBenchmarkCase *bench_case, const char *text,
                                  const TcxConfig *defaults, GError **error);

/* "OpenMP ×2, f32": the back end, and what is not as usual. Without `counts`, no "×2". */
char *tcx_benchmark_case_label(const TcxBenchmarkCase *bench_case, gboolean counts);
