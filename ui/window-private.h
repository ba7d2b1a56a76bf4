/* What the window's own files share. */
#pragma once

#include "ui/code/export.h"
#include "ui/compare-page.h"
#include "ui/graph-pane.h"
#include "ui/order-pane.h"
#include "ui/problem-pane.h"
#include "ui/run-pane.h"
#include "ui/stash.h"
#include "ui/window.h"

/* Something that replaces or closes the document. */
typedef void (*TcxLeaveFunc)(TcxWindow *self, const char *argument);

struct _TcxWindow {
    AdwApplicationWindow parent;
    AdwToastOverlay *toasts;
    AdwWindowTitle *title;
    GMenu *recent;
    GtkToggleButton *show_problem;
    GtkToggleButton *show_orders;
    GtkMenuButton *export;
    GMenuModel *explore_exports;
    GMenuModel *compare_exports;
    GtkStack *pages;
    GtkPaned *split;
    TcxProblemPane *problem_pane;
    TcxGraphPane *graph_pane;
    TcxOrderPane *order_pane;
    TcxRunPane *run_pane;
    TcxComparePage *compare_page;

    TcxDocument *document;
    TcxExplorer *explorer;
    TcxRunner *runner;
    TcxComparer *comparer;
    TcxHardware *hardware;
    gboolean narrow;
    TcxCode code; /* that a file is being chosen for */
    /* What waits for unsaved changes to be saved or discarded. */
    TcxLeaveFunc leave;
    char *leave_argument;
    gboolean closing; /* once the result is saved */

    TcxStash *stash; /* of the unsaved edits, or NULL */
    guint stash_timer;
    gboolean stash_fails;
    TcxStash *offered; /* by the dialog that is open */
};

/* window.c */
void tcx_window_tell(TcxWindow *self, const char *message);
/* Applies a tensor's row that is being typed in, as Enter would. */
void tcx_window_finish_editing(TcxWindow *self);
void tcx_window_list_recent(TcxWindow *self);
gboolean tcx_window_shows_comparison(TcxWindow *self);

/* window-actions.c */
void tcx_window_add_actions(TcxWindow *self);
void tcx_window_enable(TcxWindow *self, const char *action, gboolean enabled);

/* window-code.c: `format` is one of tcx_code_names. */
void tcx_window_copy_order(TcxWindow *self, const char *format);
void tcx_window_choose_order_file(TcxWindow *self, const char *format);

/* window-explore.c */
void tcx_window_add_explore_actions(TcxWindow *self);

/* window-export.c */
void tcx_window_choose_export(TcxWindow *self, const char *extension);
void tcx_window_copy_view(TcxWindow *self);
void tcx_window_tell_exported(TcxWindow *self, const char *path);

/* window-files.c */
char *tcx_window_get_stem(TcxWindow *self);
void tcx_window_leave_document(TcxWindow *self, TcxLeaveFunc leave, const char *argument);
/* Opens a comparison at once, and a problem after asking about unsaved changes. */
void tcx_window_ask_to_open(TcxWindow *self, const char *path);
void tcx_window_load_example(TcxWindow *self, const char *name);
void tcx_window_choose_open(TcxWindow *self);
void tcx_window_choose_save(TcxWindow *self, gboolean always_ask);
void tcx_window_choose_result(TcxWindow *self);

/* window-recovery.c */
void tcx_window_keep_edits(TcxWindow *self);
void tcx_window_drop_edits(TcxWindow *self);
