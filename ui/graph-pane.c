#include "ui/graph-pane.h"

#include "ui/report/describe.h"
#include "ui/widgets.h"

struct _TcxGraphPane {
    GtkBox parent;
    GtkLabel *headline;
    GtkLabel *standing;
    GtkSpinner *spinner;
    GtkWidget *offer;
    GtkLabel *offer_text;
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

static void show_solution(TcxGraphPane *self, const TcxSolution *solution)
{
    const TcxPlan *plan = tcx_document_get_plan(self->document);
    const gboolean best = tcx_document_get_rank(self->document) == 0;
    g_autofree char *order = tcx_describe_order(plan);

    tcx_label_take(self->headline,
                   g_strconcat(best ? "Best" : "Selected", " order: ", order, NULL));
    tcx_label_take(self->standing, best ? g_strdup(solution->standing)
                                        : describe_selection(solution->answer, plan));
    if (solution->answer->cheaper)
        tcx_label_take(self->offer_text, tcx_describe_cheaper(solution->answer));
}

static void update(TcxGraphPane *self)
{
    const TcxSolution *solution = tcx_document_get_solution(self->document);
    const GError *fault = tcx_document_get_fault(self->document);

    if (fault && fault->code == TCX_ERROR_TOO_LARGE) {
        gtk_label_set_text(self->headline, "Too large to solve exactly");
        gtk_label_set_text(self->standing, "Try fewer tensors, or moves by index.");
    } else if (fault) {
        gtk_label_set_text(self->headline, "The problem has a fault");
        gtk_label_set_text(self->standing, "The reason is shown under its text.");
    } else if (solution) {
        show_solution(self, solution);
    } else {
        gtk_label_set_text(self->headline, "Searching…");
        gtk_label_set_text(self->standing, "");
    }
    gtk_spinner_set_spinning(self->spinner, tcx_document_is_searching(self->document));
    gtk_widget_set_visible(self->offer, !fault && solution && solution->answer->cheaper &&
                                            tcx_document_get_rank(self->document) == 0);
    tcx_widget_set_class(self->view, "stale", fault != NULL);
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
    gtk_widget_class_bind_template_child(widget, TcxGraphPane, view);
    gtk_widget_class_bind_template_callback(widget, on_take_offer);
}

static void tcx_graph_pane_init(TcxGraphPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
