/* As much of Python's syntax as it takes to cut a pasted call into its arguments. */
#pragma once

#include "engine/problem/source.h"

/* The items between the bracket at `*at` and its partner, as TcxSpan without the white space and
 * the comments around them. Moves `*at` past the partner. With `note_comments`, adds those to the
 * source's. */
GArray *tcx_python_split(TcxSource *source, gsize *at, gboolean note_comments, GError **error);

/* These take such an item. */
gboolean tcx_python_is_list(const TcxSource *source, TcxSpan item);
gboolean tcx_python_is_string(const TcxSource *source, TcxSpan item);

/* A copy of the source's text in which all of the item is blank but what its quotes enclose, so
 * that every place stays where it was. The item may be several strings in a row. */
char *tcx_python_bare_string(const TcxSource *source, TcxSpan item, GError **error);
