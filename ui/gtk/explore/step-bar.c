#include "ui/gtk/explore/step-bar.h"

#include "ui/gtk/widgets/widgets.h"
#include "ui/text/explore/facts.h"

struct _TcxStepBar {
    GtkBox parent;
    GtkButton *play;
    GtkLabel *what;
    GtkLabel *costs;
    TcxExplorer *explorer;
};

G_DEFINE_FINAL_TYPE(TcxStepBar, tcx_step_bar, GTK_TYPE_BOX)

static const char *hint_for(TcxViewKind kind)
{
    static const char *const hints[TCX_N_VIEWS] = {
        "Click a move to force it, and the rest is found again. Click a state to see its costs.",
        "Click a step or a tensor to see it in every view.",
        "Click a tensor or an index to see it in every view.",
        "Click a step or a tensor to see it in every view.",
        "An order further left needs less memory, and one further down less work.",
        "Choose an index above, or drag its size beside the problem.",
    };

    return hints[kind];
}

static void update(TcxStepBar *self)
{
    const TcxViewModel *model = tcx_explorer_get_view_model(self->explorer);
    const TcxSelection *selection = tcx_explorer_get_selection(self->explorer);
    const gboolean picked = selection && selection->pick.kind != TCX_PICK_NONE;
    const gboolean playing = tcx_explorer_is_playing(self->explorer);
    const char *action = playing ? "Pause" : "Play the Steps";

    tcx_label_take(self->what, picked ? tcx_facts_what(model, selection) : g_strdup(""));
    tcx_label_take(self->costs,
                   picked ? tcx_facts_costs(model, selection)
                          : g_strdup(hint_for(tcx_explorer_get_options(self->explorer)->kind)));
    tcx_widget_set_tooltip(self->what, picked ? gtk_label_get_text(self->what) : NULL);
    tcx_widget_set_class(self->costs, "dim-label", !picked);
    gtk_button_set_icon_name(self->play, playing ? "media-playback-pause-symbolic"
                                                 : "media-playback-start-symbolic");
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->play), action);
    tcx_widget_set_accessible_name(self->play, action);
}

void tcx_step_bar_set_explorer(TcxStepBar *self, TcxExplorer *explorer)
{
    self->explorer = explorer;
    tcx_observe(explorer, "changed", update, self);
    tcx_observe(explorer, "picked", update, self);
}

static void tcx_step_bar_class_init(TcxStepBarClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    gtk_widget_class_set_template_from_resource(widget, TCX_RESOURCES "step-bar.ui");
    gtk_widget_class_bind_template_child(widget, TcxStepBar, play);
    gtk_widget_class_bind_template_child(widget, TcxStepBar, what);
    gtk_widget_class_bind_template_child(widget, TcxStepBar, costs);
}

static void tcx_step_bar_init(TcxStepBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
