/* The choices that a problem file or a flag can make, and their names. */
#pragma once

#include "engine/base/error.h"
#include "kernels/dtype.h"

typedef enum {
    TCX_MOVES_SINGLE,
    TCX_MOVES_INDEX,
    TCX_MOVES_PAIR,
    TCX_N_MOVES,
} TcxMoves;

typedef enum {
    TCX_OBJECTIVE_MEMORY,
    TCX_OBJECTIVE_PEAK,
    TCX_OBJECTIVE_LARGEST,
    TCX_OBJECTIVE_MADDS,
    TCX_N_OBJECTIVES,
    /* It can be asked for, but is no part of the cost model: see engine/planner/planner.h. */
    TCX_OBJECTIVE_TIME = TCX_N_OBJECTIVES,
} TcxObjective;

typedef enum {
    TCX_STRATEGY_ORDER,  /* the steps that the search finds */
    TCX_STRATEGY_FULL,   /* one tensor over all indices, and then its sum */
    TCX_STRATEGY_DIRECT, /* plain loops for each element of the output */
} TcxStrategy;

/* Each is indexed by its enum and ends in NULL. */
extern const char *const tcx_moves_names[];
extern const char *const tcx_objective_names[];
extern const char *const tcx_dtype_names[];
extern const char *const tcx_strategy_names[];

/* Of the long types too, which cannot be chosen. */
const char *tcx_dtype_name(TcxDtype dtype);

#define TCX_UNSET (-1)

typedef struct {
    int moves;     /* a TcxMoves or TCX_UNSET */
    int objective; /* a TcxObjective or TCX_UNSET */
    int dtype;     /* a TcxDtype or TCX_UNSET */
    guint64 seed;
    gint64 memory_limit; /* in bytes, or 0 for none */
    gboolean split_exponent;
} TcxSettings;

#define TCX_SETTINGS_INIT ((TcxSettings){TCX_UNSET, TCX_UNSET, TCX_UNSET, 0, 0, FALSE})

/* Sets "version", "moves", "objective", "dtype", "memory-limit", "seed" or "split-exponent"
 * from its text. Passes over "steps", "places" and "random", which need the problem. */
gboolean tcx_settings_set(TcxSettings *settings, const char *name, const char *value,
                          GError **error);

/* Reads a whole number from 1 to `most`. The error calls it `what`. */
gboolean tcx_read_count(const char *text, const char *what, int most, int *count, GError **error);

/* Reads seconds above 0, likewise. */
gboolean tcx_read_seconds(const char *text, const char *what, double *seconds, GError **error);

/* Finds `value` in `names`. The error calls it a `what` and lists the choices. */
gboolean tcx_choose_name(const char *const *names, const char *what, const char *value, int *choice,
                         GError **error);
