#include "ui/text/compare/race-json.h"

#include "engine/search/graph/steps-text.h"

#include "engine/search/follow-prefix.h"
#include "ui/text/compare/order-names.h"
#include "ui/text/json-parts.h"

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

void tcx_race_json_fill(JsonObject *race, const TcxRequest *request, const TcxPlanResult *ranking)
{
    json_object_set_int_member(race, "asked", request->n_orders);
    if (!ranking)
        return;

    const TcxTopOrders *top_orders = ranking->top_orders;
    const TcxObjective objective =
        tcx_plan_result_finding(ranking, tcx_top_order(top_orders, 0)->plan).seconds > 0
            ? TCX_OBJECTIVE_TIME
            : ranking->objective;
    g_autofree char *note = describe_top_orders(ranking, request->n_orders);

    json_object_set_int_member(race, "found", top_orders->n_ranked);
    json_object_set_string_member(race, "objective", tcx_objective_names[objective]);
    json_object_set_boolean_member(race, "exact", top_orders->exact);
    if (*note)
        json_object_set_string_member(race, "note", note);
}

void tcx_race_json_set_order(JsonObject *object, const TcxRequest *request, const TcxTrial *trial,
                             const char *name)
{
    const TcxRankedOrder *ranked_order = trial->ranked_order;
    JsonObject *order = tcx_json_add_object(object, "order");
    g_autofree char *tag = tcx_order_tag(ranked_order);
    g_autofree char *title =
        g_str_equal(name, tag) ? g_strdup(tag) : g_strconcat(tag, " ", name, NULL);
    g_autofree char *steps =
        tcx_prefix_write_plan(ranked_order->plan, tcx_plan_n_steps(ranked_order->plan));
    g_autofree char *label = g_strconcat(title, " on ", trial->label, NULL);
    g_autofree char *family = g_strconcat(title, " on ", trial->family, NULL);

    if (ranked_order->rank > 0)
        json_object_set_int_member(order, "rank", ranked_order->rank);
    else
        json_object_set_null_member(order, "rank");
    json_object_set_string_member(order, "name", name);
    json_object_set_string_member(order, "title", title);
    json_object_set_string_member(order, "steps", steps);
    json_object_set_boolean_member(order, "own", ranked_order->own);
    json_object_set_string_member(object, "configuration", trial->label);
    json_object_set_string_member(object, "label", request->cases->len > 1 ? label : title);
    json_object_set_string_member(object, "family", family);
}
