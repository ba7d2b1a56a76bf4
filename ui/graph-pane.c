#include "ui/graph-pane.h"

#include "ui/chart-view.h"
#include "ui/report/describe.h"
#include "ui/report/standing.h"
#include "ui/widgets.h"

/* A search shows its progress after this long. A graph stays up longer, since most edits to a
 * problem that has one are solved in that time. */
#define PATIENCE_SECONDS 0.25
#define GRAPH_PATIENCE_SECONDS 1.5

struct _TcxGraphPane {
    GtkBox parent;
    GtkLabel *headline;
    GtkLabel *standing;
    GtkSpinner *spinner;
    GtkWidget *offer;
    GtkLabel *offer_text;
    GtkLabel *remark;
    GtkWidget *stop;
    GtkWidget *longer;
    GtkWidget *zoom;
    GtkWidget *curve;
    TcxGraphView *view;
    TcxDocument *document;
};

G_DEFINE_FINAL_TYPE(TcxGraphPane, tcx_graph_pane, GTK_TYPE_BOX)

static char *describe_selection(const TcxAnswer *answer, const TcxPlan *plan)
{
    const double ratio =
        tcx_count_ratio(plan->cost.of[answer->objective], answer->plan->cost.of[answer->objective]);
    g_autofree char *cost = tcx_describe_cost(plan, answer->objective);
    g_autofree char *best = tcx_describe_order(answer->plan);
    g_autofree char *times = tcx_describe_ratio(ratio);

    if (ratio == 1)
        return g_strdup_printf("%s, the same as the best order, %s", cost, best);
    return g_strdup_printf("%s, %s times the best order, %s", cost, times, best);
}

static char *describe_remarks(const TcxAnswer *answer)
{
    g_autofree char *slices = tcx_describe_slices(answer->plan);
    g_autofree char *roomier = answer->roomier ? tcx_describe_roomier(answer) : NULL;

    return g_strconcat(slices ? slices : "", slices ? " " : "", roomier ? roomier : "", NULL);
}

static void show_progress(TcxGraphPane *self, const TcxPlan *plan)
{
    g_autofree char *cost = plan ? tcx_describe_cost(plan, plan->objective) : NULL;

    gtk_label_set_text(self->headline, "Searching…");
    tcx_label_take(self->standing,
                   cost ? g_strconcat(cost, " · best found so far", NULL) : g_strdup(""));
}

static void show_solution(TcxGraphPane *self, const TcxSolution *solution)
{
    const TcxPlan *plan = tcx_document_get_plan(self->document);
    const gboolean best = tcx_document_get_rank(self->document) == 0;
    g_autofree char *order = tcx_describe_order(plan);

    tcx_label_take(self->headline, g_strconcat(!best         ? "Selected order: "
                                               : plan->exact ? "Best order: "
                                                             : "Best found: ",
                                               order, NULL));
    tcx_label_take(self->remark, best ? describe_remarks(solution->answer) : g_strdup(""));
    tcx_label_take(self->standing, best ? g_strdup(solution->standing)
                                        : describe_selection(solution->answer, plan));
    if (solution->answer->cheaper)
        tcx_label_take(self->offer_text, tcx_describe_cheaper(solution->answer));
}

static void show_buttons(TcxGraphPane *self, gboolean live)
{
    const gboolean had_focus = gtk_widget_is_focus(live ? self->longer : self->stop);

    gtk_widget_set_visible(self->stop, live);
    gtk_widget_set_visible(self->longer, tcx_document_can_search_longer(self->document));
    if (had_focus)
        gtk_widget_grab_focus(live ? self->stop : self->longer);
}

static void update(TcxGraphPane *self)
{
    const TcxSolution *solution = tcx_document_get_solution(self->document);
    const GError *fault = tcx_document_get_fault(self->document);
    TcxProgress *progress = tcx_document_get_progress(self->document);
    const gboolean searching = tcx_document_is_searching(self->document);
    const gboolean live =
        searching && (solution && !solution->layout
                          ? TRUE
                          : tcx_progress_get_elapsed(progress) >
                                (solution ? GRAPH_PATIENCE_SECONDS : PATIENCE_SECONDS));
    const gboolean charted = live || (solution && !solution->layout);

    gtk_label_set_text(self->remark, "");
    if (fault) {
        gtk_label_set_text(self->headline, fault->code == TCX_ERROR_CANNOT_RUN
                                               ? "Nothing fits in the memory limit"
                                               : "The problem has a fault");
        gtk_label_set_text(self->standing,
                           fault->code == TCX_ERROR_CANNOT_RUN
                               ? "The least that would do is shown under the problem's text."
                               : "The reason is shown under its text.");
    } else if (solution && !live) {
        show_solution(self, solution);
    } else {
        show_progress(self, live ? tcx_progress_get_plan(progress) : NULL);
    }
    gtk_spinner_set_spinning(self->spinner, searching);
    gtk_widget_set_visible(GTK_WIDGET(self->remark), *gtk_label_get_text(self->remark) != '\0');
    gtk_widget_set_visible(self->offer, !fault && !live && solution && solution->answer->cheaper &&
                                            tcx_document_get_rank(self->document) == 0);
    gtk_widget_set_visible(self->curve, charted);
    gtk_widget_set_visible(GTK_WIDGET(self->view), !charted);
    gtk_widget_set_visible(self->zoom, !charted);
    tcx_widget_set_class(self->view, "stale", fault != NULL);
    tcx_widget_set_class(self->curve, "stale", fault != NULL);
    show_buttons(self, live);
}

static TcxScene *draw_curve(int chart, double width, double height, gpointer progress)
{
    return tcx_search_curve_scene(tcx_progress_get_curve(progress), width, height,
                                  tcx_current_theme());
}

static void on_take_offer(TcxGraphPane *self)
{
    const TcxAnswer *answer = tcx_document_get_solution(self->document)->answer;
    g_autoptr(TcxSource) source = tcx_document_copy_source(self->document);

    tcx_edit_entry(&source, TCX_ENTRY_SETTING, "objective",
                   tcx_objective_names[TCX_OBJECTIVE_MADDS], NULL);
    if (answer->cheaper->moves != answer->plan->moves)
        tcx_edit_entry(&source, TCX_ENTRY_SETTING, "moves", tcx_moves_names[answer->cheaper->moves],
                       NULL);
    tcx_document_apply(self->document, source);
}

void tcx_graph_pane_set_document(TcxGraphPane *self, TcxDocument *document)
{
    self->document = document;
    tcx_graph_view_set_document(self->view, document);
    self->curve = tcx_chart_view_new("The least cost found so far, over time", draw_curve, 0,
                                     tcx_document_get_progress(document));
    g_object_set(self->curve, "name", "curve", "vexpand", TRUE, "margin-top", 8, "visible", FALSE,
                 NULL);
    gtk_box_append(GTK_BOX(self), self->curve);
    tcx_observe(tcx_document_get_progress(document), "changed", update, self);
    tcx_observe(document, "read", update, self);
    tcx_observe(document, "solved", update, self);
}

TcxGraphView *tcx_graph_pane_get_view(TcxGraphPane *self)
{
    return self->view;
}

static void tcx_graph_pane_class_init(TcxGraphPaneClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    g_type_ensure(TCX_TYPE_GRAPH_VIEW);
    gtk_widget_class_set_template_from_resource(widget, TCX_RESOURCES "graph-pane.ui");
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, headline);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, standing);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, spinner);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, offer);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, offer_text);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, remark);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, stop);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, longer);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, zoom);
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, view);
    gtk_widget_class_bind_template_callback(widget, on_take_offer);
}

static void tcx_graph_pane_init(TcxGraphPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
