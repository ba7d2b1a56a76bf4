#include "ui/order-pane.h"

#include "ui/report/describe.h"
#include "ui/widgets.h"

#define MAX_BAR_RATIO 30

struct _TcxOrderPane {
    GtkBox parent;
    GtkWidget *content;
    GtkLabel *steps_title;
    GtkListBox *steps;
    GtkLabel *prediction;
    GtkLabel *orders_title;
    GtkListBox *orders;
    GtkLabel *hint;
    TcxDocument *document;
    TcxSolution *listed; /* whose orders the rows show */
};

G_DEFINE_FINAL_TYPE(TcxOrderPane, tcx_order_pane, GTK_TYPE_BOX)

/* Takes the text. */
static GtkWidget *append_label(GtkWidget *box, char *text, const char *style, gboolean wraps)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", wraps,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", wraps,
                                    "max-width-chars", wraps ? 1 : -1, NULL);

    gtk_widget_add_css_class(label, style);
    gtk_box_append(GTK_BOX(box), label);
    g_free(text);
    return label;
}

static void fill_step_row(GtkListBoxRow *row, const TcxPlan *plan, int k)
{
    const TcxPlanStep *step = tcx_plan_step(plan, k);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
    g_autofree char *size = tcx_count_format(step->size);
    g_autofree char *madds = tcx_count_format(step->cost.of[TCX_OBJECTIVE_MADDS]);
    g_autofree char *arithmetic = tcx_describe_arithmetic(plan->slice, step->result);
    g_autofree char *tooltip = g_strdup_printf("%s elements", arithmetic);
    g_autofree char *runs = tcx_count_format(tcx_plan_count_runs(plan, step->level));
    g_autofree char *repeats =
        step->level > 0 ? g_strdup_printf(" over\u00a0%s\u00a0runs", runs) : g_strdup("");

    append_label(box, tcx_describe_step(plan, k), "monospace", TRUE);
    gtk_widget_add_css_class(
        append_label(box,
                     g_strdup_printf("%s\u00a0elements\u00a0· %s\u00a0multiply\u2011adds%s", size,
                                     madds, repeats),
                     "caption", TRUE),
        "dim-label");
    gtk_widget_set_tooltip_text(box, tooltip);
    gtk_list_box_row_set_activatable(row, FALSE);
    gtk_list_box_row_set_child(row, box);
}

static char *describe_all_costs(const TcxPlan *plan)
{
    GString *text = g_string_new(NULL);

    for (TcxObjective objective = 0; objective < TCX_N_OBJECTIVES; objective++) {
        g_autofree char *cost = tcx_describe_cost(plan, objective);

        g_string_append_printf(text, "%s%s", objective > 0 ? "\n" : "", cost);
    }
    return g_string_free(text, FALSE);
}

static TcxCount cost_at(const TcxSolution *solution, int rank)
{
    return tcx_plans_get(solution->answer->plans, rank)->cost.of[solution->answer->objective];
}

/* The cost of a full bar: the dearest that leaves the cheapest one visible. */
static TcxCount bar_scale(const TcxSolution *solution)
{
    TcxCount least = tcx_count(0);
    TcxCount scale = least;

    for (int rank = 0; rank < (int)solution->answer->plans->len; rank++) {
        least = least.value > 0 ? least : cost_at(solution, rank);
        if (tcx_count_ratio(cost_at(solution, rank), least) <= MAX_BAR_RATIO)
            scale = cost_at(solution, rank);
    }
    return scale;
}

static void fill_order_row(GtkListBoxRow *row, const TcxSolution *solution, int rank,
                           TcxCount scale)
{
    const TcxPlan *plan = solution->answer->plans->pdata[rank];
    const TcxCount cost = cost_at(solution, rank);
    const double share = cost.value > 0 ? tcx_count_ratio(cost, scale) : 0;
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 3);
    GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);
    GtkWidget *bar = gtk_progress_bar_new();
    g_autofree char *costs = describe_all_costs(plan);

    append_label(line, tcx_describe_order(plan), "order-name", TRUE);
    append_label(line, tcx_count_format(cost), "numeric", FALSE);
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(bar), MIN(share, 1));
    tcx_widget_set_class(bar, "beyond", share > 1);
    gtk_box_append(GTK_BOX(box), line);
    gtk_box_append(GTK_BOX(box), bar);
    gtk_widget_set_tooltip_text(box, costs);
    tcx_widget_set_class(row, "best", rank == 0);
    gtk_list_box_row_set_child(row, box);
}

static void show_orders(TcxOrderPane *self, const TcxSolution *solution)
{
    const int count = (int)solution->answer->plans->len;
    const TcxCount scale = bar_scale(solution);
    const char *noun = tcx_objective_noun(solution->answer->objective);
    const gboolean listed =
        solution->answer->graph && tcx_plan_n_sliced(solution->answer->plan) == 0;
    g_autofree char *total = tcx_count_format(solution->n_orders);

    gtk_widget_set_visible(GTK_WIDGET(self->orders_title), listed);
    gtk_widget_set_visible(GTK_WIDGET(self->orders), listed);
    gtk_widget_set_visible(GTK_WIDGET(self->hint), listed);
    tcx_label_take(self->orders_title,
                   tcx_count_compare(solution->n_orders, tcx_count(count)) == 0
                       ? g_strdup_printf("All orders, by %s", noun)
                   : solution->answer->plan->limit > 0
                       ? g_strdup_printf("Orders that fit, by %s", noun)
                       : g_strdup_printf("Best %d of %s orders, by %s", count, total, noun));
    tcx_list_box_resize(self->orders, count, GTK_TYPE_LIST_BOX_ROW);
    for (int rank = 0; rank < count; rank++)
        fill_order_row(gtk_list_box_get_row_at_index(self->orders, rank), solution, rank, scale);
    gtk_label_set_text(self->hint,
                       tcx_count_compare(cost_at(solution, count - 1), scale) > 0
                           ? "Click an order to see it and run it. Orange bars run off the scale."
                           : "Click an order to see it and run it.");
}

static void show_steps(TcxOrderPane *self, const TcxPlan *plan, TcxCount bytes)
{
    g_autoptr(GArray) steps = tcx_choose_steps_to_list(plan);
    g_autofree char *total = tcx_count_format_bytes(bytes);

    tcx_label_take(self->steps_title,
                   (int)steps->len < tcx_plan_n_steps(plan)
                       ? g_strdup_printf("The %u steps of most work", steps->len)
                       : g_strdup(tcx_plan_n_sliced(plan) > 0 ? "Steps of one slice" : "Steps"));
    tcx_list_box_resize(self->steps, (int)steps->len, GTK_TYPE_LIST_BOX_ROW);
    for (int i = 0; i < (int)steps->len; i++)
        fill_step_row(gtk_list_box_get_row_at_index(self->steps, i), plan,
                      g_array_index(steps, int, i));
    tcx_label_take(self->prediction,
                   g_strdup_printf("A run in %s needs at most %s.",
                                   tcx_dtype_names[plan->problem->settings.dtype], total));
}

/* Not the list's own selection, which follows the focus: tabbing past would pick the worst. */
static void on_row_activated(TcxOrderPane *self, GtkListBoxRow *row)
{
    tcx_document_set_rank(self->document, gtk_list_box_row_get_index(row));
}

static void on_solved(TcxOrderPane *self)
{
    TcxSolution *solution = tcx_document_get_solution(self->document);

    gtk_widget_set_visible(self->content, solution != NULL);
    if (solution != self->listed) {
        g_clear_pointer(&self->listed, tcx_solution_unref);
        if (solution) {
            show_orders(self, solution);
            self->listed = tcx_solution_ref(solution);
        }
    }
    if (solution)
        show_steps(self, tcx_document_get_plan(self->document),
                   solution->bytes[tcx_document_get_rank(self->document)]);
    for (int rank = 0; solution && rank < (int)solution->answer->plans->len; rank++) {
        GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->orders, rank);
        const gboolean chosen = rank == tcx_document_get_rank(self->document);

        tcx_widget_set_class(row, "chosen", chosen);
        gtk_accessible_update_state(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_STATE_SELECTED, chosen, -1);
    }
}

static void on_read(TcxOrderPane *self)
{
    tcx_widget_set_class(self->content, "stale", tcx_document_get_fault(self->document) != NULL);
}

void tcx_order_pane_set_document(TcxOrderPane *self, TcxDocument *document)
{
    self->document = document;
    tcx_observe(document, "solved", on_solved, self);
    tcx_observe(document, "read", on_read, self);
}

static void dispose(GObject *object)
{
    g_clear_pointer(&TCX_ORDER_PANE(object)->listed, tcx_solution_unref);
    G_OBJECT_CLASS(tcx_order_pane_parent_class)->dispose(object);
}

static void tcx_order_pane_class_init(TcxOrderPaneClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    G_OBJECT_CLASS(class)->dispose = dispose;
    gtk_widget_class_set_template_from_resource(widget, TCX_RESOURCES "order-pane.ui");
    gtk_widget_class_bind_template_child(widget, TcxOrderPane, content);
    gtk_widget_class_bind_template_child(widget, TcxOrderPane, steps_title);
    gtk_widget_class_bind_template_child(widget, TcxOrderPane, steps);
    gtk_widget_class_bind_template_child(widget, TcxOrderPane, prediction);
    gtk_widget_class_bind_template_child(widget, TcxOrderPane, orders_title);
    gtk_widget_class_bind_template_child(widget, TcxOrderPane, orders);
    gtk_widget_class_bind_template_child(widget, TcxOrderPane, hint);
    gtk_widget_class_bind_template_callback(widget, on_row_activated);
}

static void tcx_order_pane_init(TcxOrderPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
