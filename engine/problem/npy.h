/* numpy's .npy files, versions 1 to 3. */
#pragma once

#include "engine/error.h"
#include "kernels/dtype.h"

typedef struct {
    char kind;        /* numpy's letter: b, i, u or f */
    gsize item_size;  /* in the file */
    gboolean swapped; /* in the other byte order */
    gboolean fortran;
    GArray *shape; /* of gint64 */
    gint64 count;
    gint64 data_offset;
} TcxNpyHeader;

void tcx_npy_header_clear(TcxNpyHeader *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TcxNpyHeader, tcx_npy_header_clear)

/* Also checks that the file is long enough for its shape. Errors name the file. */
gboolean tcx_npy_read_header(const char *path, TcxNpyHeader *header, GError **error);

/* The narrowest type that holds the file's values; integers and booleans count as f64. */
TcxDtype tcx_npy_dtype(const TcxNpyHeader *header);

/* Reads the elements, in the file's order, into `data` as `dtype`, through a small buffer. */
gboolean tcx_npy_read_data(const char *path, const TcxNpyHeader *header, TcxDtype dtype, void *data,
                           GError **error);

/* Saves an array in C order, whole or not at all. */
gboolean tcx_npy_write(const char *path, TcxDtype dtype, int rank, const gint64 *shape,
                       const void *data, GError **error);

/* "5×8", or "scalar". */
char *tcx_shape_format(int rank, const gint64 *shape);
