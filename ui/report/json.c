#include "ui/report/json.h"

#include "ui/report/describe.h"

#include <json-glib/json-glib.h>
#include <math.h>

/* Past a double's range the count is null, and its logarithm goes under the same key in "log2". */
static void set_count(JsonObject *object, const char *key, TcxCount count)
{
    const double value = tcx_count_to_double(count);

    if (value < 0x1p53) {
        json_object_set_int_member(object, key, (gint64)value);
    } else if (isfinite(value)) {
        json_object_set_double_member(object, key, value);
    } else {
        json_object_set_null_member(object, key);
        if (!json_object_has_member(object, "log2"))
            json_object_set_object_member(object, "log2", json_object_new());
        json_object_set_double_member(json_object_get_object_member(object, "log2"), key,
                                      tcx_count_log2(count));
    }
}

static JsonArray *add_array(JsonObject *object, const char *key)
{
    JsonArray *array = json_array_new();

    json_object_set_array_member(object, key, array);
    return array;
}

static JsonObject *add_object(JsonObject *object, const char *key)
{
    JsonObject *member = json_object_new();

    json_object_set_object_member(object, key, member);
    return member;
}

static JsonObject *append_object(JsonArray *array)
{
    JsonObject *element = json_object_new();

    json_array_add_object_element(array, element);
    return element;
}

static JsonArray *append_names(JsonArray *array, const TcxProblem *problem, TcxList indices)
{
    for (int i = 0; i < indices.n; i++)
        json_array_add_string_element(array, problem->indices[indices.at[i]].name);
    return array;
}

/* Takes the object. */
static GString *append_json(GString *text, JsonObject *object)
{
    g_autoptr(JsonNode) node = json_node_new(JSON_NODE_OBJECT);

    json_node_take_object(node, object);

    g_autofree char *written = json_to_string(node, FALSE);
    return g_string_append(text, written);
}

static char *finish(JsonObject *object)
{
    return g_string_free(g_string_append_c(append_json(g_string_new(NULL), object), '\n'), FALSE);
}

static void fill_plan(JsonObject *object, const TcxPlan *plan)
{
    json_object_set_boolean_member(object, "exact", plan->exact);
    json_object_set_string_member(object, "moves", tcx_moves_names[plan->moves]);
    json_object_set_string_member(object, "objective", tcx_objective_names[plan->objective]);

    JsonObject *cost = add_object(object, "cost");
    JsonArray *order = add_array(object, "order");
    JsonArray *steps = add_array(object, "steps");

    for (TcxObjective objective = 0; objective < TCX_N_OBJECTIVES; objective++)
        set_count(cost, tcx_objective_names[objective], plan->cost.of[objective]);
    for (int k = 0; k < tcx_plan_n_steps(plan); k++) {
        const TcxPlanStep *from = tcx_plan_step(plan, k);
        JsonObject *step = append_object(steps);
        JsonArray *operands = add_array(step, "operands");

        for (int i = 0; i < from->operands.n; i++)
            json_array_add_int_element(operands, from->operands.at[i]);
        append_names(add_array(step, "summed"), plan->problem, from->summed);
        append_names(add_array(step, "result"), plan->problem, from->result);
        append_names(order, plan->problem, from->summed);
    }
    add_array(object, "sliced");
}

static JsonObject *answer_object(const TcxAnswer *answer, const TcxBytes *bytes)
{
    JsonObject *object = json_object_new();

    fill_plan(object, answer->plan);
    json_object_set_string_member(object, "dtype",
                                  tcx_dtype_names[answer->plan->problem->settings.dtype]);

    JsonObject *memory = add_object(object, "bytes");

    set_count(memory, "inputs", bytes->inputs);
    set_count(memory, "peak", bytes->peak);
    set_count(memory, "workspace", bytes->workspace);
    set_count(memory, "total", bytes->total);
    json_object_set_double_member(object, "search_seconds", answer->plan->search_seconds);
    if (answer->cheaper) {
        g_autofree char *note = tcx_describe_cheaper(answer);

        json_object_set_string_member(object, "note", note);
        fill_plan(add_object(object, "cheaper"), answer->cheaper);
    }
    return object;
}

char *tcx_json_plan(const TcxAnswer *answer, const TcxBytes *bytes)
{
    return finish(answer_object(answer, bytes));
}

static JsonObject *state_object(const TcxGraph *graph, int state)
{
    const TcxList held = tcx_graph_state_factors(graph, state);
    g_autoptr(GArray) remaining = tcx_graph_state_remaining(graph, state);
    JsonObject *object = json_object_new();

    json_object_set_int_member(object, "id", state);
    append_names(add_array(object, "remaining"), graph->problem, tcx_ids_list(remaining));

    JsonArray *factors = add_array(object, "factors");

    for (int i = 0; i < held.n; i++)
        json_array_add_array_element(factors,
                                     append_names(json_array_new(), graph->problem,
                                                  tcx_graph_factor_indices(graph, held.at[i])));
    return object;
}

static JsonObject *move_object(const TcxCaptions *captions, int move)
{
    const TcxGraph *graph = captions->graph;
    g_autoptr(GArray) summed = tcx_graph_move_summed(graph, move);
    JsonObject *object = json_object_new();

    json_object_set_int_member(object, "from", tcx_graph_move(graph, move)->from);
    json_object_set_int_member(object, "to", tcx_graph_move(graph, move)->to);
    append_names(add_array(object, "summed"), graph->problem, tcx_ids_list(summed));
    set_count(object, "size", tcx_graph_factor_size(graph, tcx_graph_product(graph, move)->result));
    set_count(object, "cumulative", tcx_caption_cumulative(captions, move));
    json_object_set_boolean_member(object, "best", tcx_order_has_move(captions->best, move));
    return object;
}

/* One state or move at a time: a tree of a million nodes would take gigabytes. */
char *tcx_json_graph(const TcxCaptions *captions)
{
    const TcxGraph *graph = captions->graph;
    GString *text = g_string_new(NULL);

    g_string_printf(text, "{\"complete\":true,\"rule\":\"%s\",\"objective\":\"%s\",\"states\":[",
                    tcx_moves_names[graph->rule], tcx_objective_names[captions->objective]);
    for (int state = 0; state < (int)graph->states->len; state++)
        append_json(g_string_append(text, state > 0 ? ",\n" : "\n"), state_object(graph, state));
    g_string_append(text, "],\n\"moves\":[");
    for (int move = 0; move < (int)graph->moves->len; move++)
        append_json(g_string_append(text, move > 0 ? ",\n" : "\n"), move_object(captions, move));
    return g_string_free(g_string_append(text, "]}\n"), FALSE);
}

static void set_config(JsonObject *object, const TcxConfig *config)
{
    json_object_set_int_member(object, "threads", config->options.threads);
    json_object_set_string_member(object, "isa", tcx_isa_names[config->options.isa]);
}

char *tcx_json_run(const TcxAnswer *answer, const TcxRecord *record)
{
    const TcxProgram *program = record->program;
    const TcxProblem *problem = program->plan->problem;
    JsonObject *object = json_object_new();

    json_object_set_object_member(object, "plan", answer_object(answer, &program->bytes));
    json_object_set_string_member(object, "backend", tcx_backend_names[program->config.backend]);
    set_config(object, &program->config);

    JsonArray *seconds = add_array(object, "seconds");
    JsonArray *steps = add_array(object, "steps");
    JsonArray *random = add_array(object, "random");

    for (guint repeat = 0; repeat < record->seconds->len; repeat++)
        json_array_add_double_element(seconds, g_array_index(record->seconds, double, repeat));
    for (int k = 0; k < tcx_plan_n_steps(program->plan); k++) {
        JsonObject *step = append_object(steps);

        json_object_set_string_member(step, "kernel", program->kernels[k]->name);
        json_object_set_double_member(step, "median_seconds", tcx_record_spread(record, k).median);
    }
    for (int i = 0; i < problem->n_tensors; i++) {
        if (!problem->tensors[i].path)
            json_array_add_string_element(random, problem->tensors[i].name);
    }
    json_object_set_int_member(object, "measured_bytes", record->measured_bytes);
    json_object_set_double_member(object, "load_seconds", record->load_seconds);
    json_object_set_double_member(object, "save_seconds", record->save_seconds);
    return finish(object);
}

char *tcx_json_backends(void)
{
    JsonObject *object = json_object_new();
    JsonArray *all = add_array(object, "backends");

    for (TcxBackend backend = 0; backend < TCX_N_BACKENDS; backend++) {
        JsonObject *one = append_object(all);
        TcxConfig config;
        const gboolean available = tcx_config_init(&config, backend, 0, NULL, NULL);

        json_object_set_string_member(one, "name", tcx_backend_names[backend]);
        json_object_set_boolean_member(one, "available", available);
        json_object_set_string_member(one, "reason",
                                      available ? "" : tcx_backend_unavailable(backend));
        if (available)
            set_config(one, &config);
    }
    return finish(object);
}
