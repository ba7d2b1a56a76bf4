#include "ui/text/compare/race-json.h"

#include "engine/base/json.h"
#include "engine/search/follow-prefix.h"
#include "engine/search/graph/steps-text.h"
#include "ui/text/compare/order-names.h"

/* How the orders differ from the so many best that were asked for, or an empty text. */
static char *describe_top_orders(const TcxPlanResult *ranking, int asked)
{
    const TcxTopOrders *top_orders = ranking->top_orders;
    const int found = top_orders->n_ranked;
    const char *plural = found == 1 ? "" : "s";
    GString *text = g_string_new(ranking->has_prefix ? "Every order begins as you gave. " : "");

    if (found < asked && tcx_plan_n_sliced(tcx_top_order(top_orders, 0)->plan) > 0)
        g_string_append(text, "No order was found to fit in memory without slices, so only the "
                              "best is run.");
    else if (found < asked)
        g_string_append_printf(text, "%s only %d order%s to race%s, not %d.",
                               !top_orders->exact ? "The search found"
                               : found == 1       ? "There is"
                                                  : "There are",
                               found, plural, top_orders->limited ? " within memory" : "", asked);
    else if (!top_orders->exact)
        g_string_append(text, "The orders are the best that the search found, without proof.");
    return g_strchomp(g_string_free(text, FALSE));
}

void tcx_race_json_fill(json_t *race, const TcxRequest *request, const TcxPlanResult *ranking)
{
    json_object_set_new(race, "asked", json_integer(request->n_orders));
    if (!ranking)
        return;

    const TcxTopOrders *top_orders = ranking->top_orders;
    const TcxObjective objective =
        tcx_plan_result_finding(ranking, tcx_top_order(top_orders, 0)->plan).seconds > 0
            ? TCX_OBJECTIVE_TIME
            : ranking->objective;
    g_autofree char *note = describe_top_orders(ranking, request->n_orders);

    json_object_set_new(race, "found", json_integer(top_orders->n_ranked));
    json_object_set_new(race, "objective", json_string(tcx_objective_names[objective]));
    json_object_set_new(race, "exact", json_boolean(top_orders->exact));
    if (*note)
        json_object_set_new(race, "note", json_string(note));
}

void tcx_race_json_set_order(json_t *object, const TcxRequest *request, const TcxTrial *trial,
                             const char *name)
{
    const TcxRankedOrder *ranked_order = trial->ranked_order;
    json_t *order = tcx_json_add_object(object, "order");
    g_autofree char *tag = tcx_order_tag(ranked_order);
    g_autofree char *title =
        g_str_equal(name, tag) ? g_strdup(tag) : g_strconcat(tag, " ", name, NULL);
    g_autofree char *steps =
        tcx_prefix_write_plan(ranked_order->plan, tcx_plan_n_steps(ranked_order->plan));
    g_autofree char *label = g_strconcat(title, " on ", trial->label, NULL);
    g_autofree char *family = g_strconcat(title, " on ", trial->family, NULL);

    if (ranked_order->rank > 0)
        json_object_set_new(order, "rank", json_integer(ranked_order->rank));
    else
        json_object_set_new(order, "rank", json_null());
    json_object_set_new(order, "name", json_string(name));
    json_object_set_new(order, "title", json_string(title));
    json_object_set_new(order, "steps", json_string(steps));
    json_object_set_new(order, "own", json_boolean(ranked_order->own));
    json_object_set_new(object, "configuration", json_string(trial->label));
    json_object_set_new(object, "label", json_string(request->cases->len > 1 ? label : title));
    json_object_set_new(object, "family", json_string(family));
}
