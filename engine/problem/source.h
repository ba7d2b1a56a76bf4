/* A problem as it was written: names and their places in the text, before sizes are settled. */
#pragma once

#include "engine/problem/settings.h"

/* An index as written. In an einsum string it may be the ellipsis. */
typedef struct {
    char *name;
    TcxSpan span;
} TcxLabel;

#define TCX_ELLIPSIS "..."

/* A tensor with its indices: a factor of the equation, or its output. */
typedef struct {
    char *name;
    GArray *labels; /* of TcxLabel */
    TcxSpan span;
    GArray *shape; /* of gint64, if it was given apart from the text; else NULL */
} TcxTerm;

typedef enum {
    TCX_ENTRY_SIZE,    /* i = 5 */
    TCX_ENTRY_DATA,    /* G = "core.npy" */
    TCX_ENTRY_SETTING, /* @moves pair */
} TcxEntryKind;

typedef struct {
    TcxEntryKind kind;
    char *name;
    char *value; /* without quotes and escapes */
    gint64 size;
    TcxSpan span;
    TcxSpan value_span;
} TcxEntry;

typedef struct {
    char *text;
    char *folder; /* what data paths are relative to; NULL for the current folder */
    char *file;   /* how errors name the file; may be NULL */

    gboolean is_einsum;
    TcxSpan equation;
    TcxTerm *output;    /* worked out already if an einsum string leaves it implicit */
    GPtrArray *factors; /* of TcxTerm */
    guint n_labels;     /* that readers have added */
    GArray *entries;    /* of TcxEntry */
    GArray *comments;   /* of TcxSpan */
    TcxSettings settings;
    char *remark; /* for the user: what of a pasted call does not count; or NULL */
} TcxSource;

TcxSource *tcx_source_new(const char *text);
void tcx_source_free(TcxSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxSource, tcx_source_free)

/* The first entry of this kind and name, or NULL. */
const TcxEntry *tcx_source_find(const TcxSource *source, TcxEntryKind kind, const char *name);

gboolean tcx_source_has_factor(const TcxSource *source, const char *name);
/* In a factor. */
gboolean tcx_source_has_index(const TcxSource *source, const char *name);

/* Drops the entries of this kind whose names are in the set; with NULL, all of the kind. */
void tcx_source_forget(TcxSource *source, TcxEntryKind kind, GHashTable *names);

/* The absolute path of a data entry's file. */
char *tcx_source_data_path(const TcxSource *source, const TcxEntry *entry);

/* Sets a bad-input error that begins with the place of `span`, and returns FALSE. */
gboolean tcx_source_fail(const TcxSource *source, TcxSpan span, GError **error, const char *format,
                         ...) G_GNUC_PRINTF(4, 5);

/* For readers. These fail at `span` if they would pass one of limits.h. The source takes the factor
 * even then. */
gboolean tcx_source_add_factor(TcxSource *source, TcxTerm *factor, TcxSpan span, GError **error);
gboolean tcx_source_add_label(TcxSource *source, TcxTerm *term, const char *name, TcxSpan span,
                              GError **error);
gboolean tcx_source_check_name(const TcxSource *source, const char *name, TcxSpan span,
                               GError **error);
gboolean tcx_source_check_rank(const TcxSource *source, const char *tensor, guint rank,
                               TcxSpan span, GError **error);
gboolean tcx_source_fail_factors(const TcxSource *source, TcxSpan span, GError **error);

TcxTerm *tcx_term_new(const char *name);
void tcx_term_free(TcxTerm *term);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TcxTerm, tcx_term_free)

static inline const TcxLabel *tcx_term_label(const TcxTerm *term, guint position)
{
    return &g_array_index(term->labels, TcxLabel, position);
}

gboolean tcx_term_holds(const TcxTerm *term, const char *index);

/* "A(i,p)" */
char *tcx_term_format(const TcxTerm *term);
