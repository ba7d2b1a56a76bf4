#include "ui/comparison/results.h"

#include "engine/text-file.h"
#include "ui/report/describe.h"

#include <math.h>

/* Numbers are kept within what a chart can scale. */
#define LEAST_SECONDS 1e-9
#define MOST_SECONDS 1e9
#define MOST_NUMBER 1e30

/* A saved file may have been edited, so a member that is missing or of another type reads as empty.
 */
static JsonNode *member(JsonObject *object, const char *key, JsonNodeType type)
{
    JsonNode *node = object ? json_object_get_member(object, key) : NULL;

    return node && JSON_NODE_TYPE(node) == type ? node : NULL;
}

static JsonObject *get_object(JsonObject *object, const char *key)
{
    JsonNode *node = member(object, key, JSON_NODE_OBJECT);

    return node ? json_node_get_object(node) : NULL;
}

static JsonArray *get_array(JsonObject *object, const char *key)
{
    JsonNode *node = member(object, key, JSON_NODE_ARRAY);

    return node ? json_node_get_array(node) : NULL;
}

static guint length_of(JsonArray *array)
{
    return array ? json_array_get_length(array) : 0;
}

static JsonObject *object_at(JsonArray *array, guint i)
{
    JsonNode *node = json_array_get_element(array, i);

    return JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

static const char *get_text(JsonObject *object, const char *key)
{
    JsonNode *node = member(object, key, JSON_NODE_VALUE);
    const char *text =
        node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node) : "";

    return g_utf8_validate(text, -1, NULL) ? text : "";
}

static gboolean get_flag(JsonObject *object, const char *key)
{
    JsonNode *node = member(object, key, JSON_NODE_VALUE);

    return node && json_node_get_boolean(node);
}

/* NaN unless it is a number from 0 up. */
static double number_of(JsonNode *node)
{
    const GType type =
        node && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_value_type(node) : G_TYPE_NONE;

    if (type != G_TYPE_DOUBLE && type != G_TYPE_INT64)
        return NAN;
    return json_node_get_double(node) >= 0 ? fmin(json_node_get_double(node), MOST_NUMBER) : NAN;
}

static double get_number(JsonObject *object, const char *key)
{
    return fmax(number_of(member(object, key, JSON_NODE_VALUE)), 0);
}

static double get_seconds(JsonObject *object, const char *key)
{
    return fmin(get_number(object, key), MOST_SECONDS);
}

static int get_count(JsonObject *object, const char *key)
{
    return (int)CLAMP(get_number(object, key), 1, G_MAXINT16);
}

static gboolean read_times(TcxResult *result, JsonArray *list)
{
    const guint count = length_of(list);
    const guint cold = count > 1;
    g_autofree double *seconds = g_new(double, count + 1);

    for (guint i = 0; i < count; i++) {
        seconds[i] = number_of(json_array_get_element(list, i));
        if (!(seconds[i] <= MOST_SECONDS))
            return FALSE;
        seconds[i] = fmax(seconds[i], LEAST_SECONDS);
    }
    if (count == 0)
        return FALSE;
    result->repeats = (int)count;
    result->low = tcx_quantile(seconds + cold, count - cold, 0.25);
    result->median = tcx_quantile(seconds + cold, count - cold, 0.5);
    result->high = tcx_quantile(seconds + cold, count - cold, 0.75);
    return TRUE;
}

static void read_steps(TcxResult *result, JsonArray *list, TcxDtype dtype)
{
    for (guint i = 0; i < length_of(list); i++) {
        JsonObject *object = object_at(list, i);
        TcxResultStep step = {get_text(object, "does"),
                              get_text(object, "kernel"),
                              get_text(object, "scheme"),
                              get_seconds(object, "median_seconds"),
                              get_seconds(object, "communication_seconds"),
                              get_number(object, "madds") * tcx_dtype_flops(dtype),
                              get_number(object, "bytes")};

        step.talk = fmin(step.talk, step.seconds);
        g_array_append_val(result->steps, step);
    }
}

static TcxResultOrder read_order(JsonObject *object)
{
    return (TcxResultOrder){(int)fmin(get_number(object, "rank"), G_MAXINT16),
                            get_flag(object, "own"), get_text(object, "name"),
                            get_text(object, "title"), get_text(object, "steps")};
}

static TcxObjective read_objective(JsonObject *json)
{
    int objective = TCX_OBJECTIVE_MADDS;

    tcx_choose_name(tcx_objective_names, "", get_text(get_object(json, "race"), "objective"),
                    &objective, NULL);
    return objective;
}

static void read_run(TcxResult *result, JsonObject *object, TcxObjective objective)
{
    JsonObject *plan = get_object(object, "plan");
    int dtype = TCX_F64;

    result->note = get_text(object, "note");
    result->threads = get_count(object, "threads");
    result->ranks = get_count(object, "ranks");
    result->oversubscribed = get_flag(object, "oversubscribed");
    result->isa = get_text(object, "isa");
    result->schedule = get_text(object, "schedule");
    result->algorithm = get_text(object, "algorithm");
    result->strategy = get_text(object, "strategy");
    result->dtype = get_text(plan, "dtype");
    result->settled = get_flag(object, "settled");
    tcx_choose_name(tcx_dtype_names, "", result->dtype, &dtype, NULL);
    result->cost = get_number(get_object(plan, "cost"), tcx_objective_names[objective]);
    result->madds = get_number(get_object(plan, "cost"), "madds");
    result->flops = result->madds * tcx_dtype_flops(dtype);
    result->roof_flops = get_number(get_object(object, "roof"), "flops_per_second");
    result->roof_bytes = get_number(get_object(object, "roof"), "bytes_per_second");
    result->upload = get_seconds(object, "upload_seconds");
    result->download = get_seconds(object, "download_seconds");
    result->predicted_bytes = get_number(get_object(plan, "bytes"), "total");
    result->measured_bytes = get_number(object, "measured_bytes");
    result->wrong = get_flag(object, "wrong");
    result->error = number_of(member(object, "error", JSON_NODE_VALUE));
    result->unchecked = get_text(object, "unchecked");
    read_steps(result, get_array(object, "steps"), dtype);
}

static void result_free(gpointer result)
{
    g_array_unref(((TcxResult *)result)->steps);
    g_free(result);
}

static gboolean read_list(GPtrArray *results, JsonObject *json, const char *key, GError **error)
{
    JsonArray *list = get_array(json, key);
    const gboolean ran = g_str_equal(key, "runs");

    for (guint i = 0; i < length_of(list); i++) {
        JsonObject *object = object_at(list, i);
        TcxResult *result = g_new0(TcxResult, 1);

        result->steps = g_array_new(FALSE, FALSE, sizeof(TcxResultStep));
        g_ptr_array_add(results, result);
        result->label = get_text(object, "label");
        result->family = get_text(object, "family");
        result->size = floor(get_number(object, "size"));
        result->failed = get_flag(object, "failed");
        result->slow = get_flag(object, "slow");
        result->configuration = get_text(object, "configuration");
        result->order = read_order(get_object(object, "order"));
        read_run(result, object, read_objective(json));
        if (!ran)
            result->note = get_text(object, "reason");

        if (!tcx_choose_name(tcx_backend_names, "", get_text(object, "backend"),
                             (int *)&result->backend, NULL))
            return tcx_fail(error, TCX_ERROR_BAD_INPUT, "%s[%u] names no known \"backend\"", key,
                            i);
        if (ran && !read_times(result, get_array(object, "seconds")))
            return tcx_fail(error, TCX_ERROR_BAD_INPUT,
                            "the \"seconds\" of %s[%u] are not a list of times", key, i);
    }
    return TRUE;
}

TcxResults *tcx_results_from_json(JsonObject *json, GError **error)
{
    if (!g_str_equal(get_text(json, "format"), TCX_RESULTS_FORMAT) || !get_array(json, "runs")) {
        tcx_fail(error, TCX_ERROR_BAD_INPUT, "it is not a comparison that tcexplorer saved");
        return NULL;
    }
    if (get_number(json, "version") != TCX_RESULTS_VERSION) {
        tcx_fail(error, TCX_ERROR_BAD_INPUT,
                 "it is a comparison of version %g, and this tcexplorer reads version %d",
                 get_number(json, "version"), TCX_RESULTS_VERSION);
        return NULL;
    }

    g_autoptr(TcxResults) results = g_new(TcxResults, 1);

    *results = (TcxResults){
        .json = json_object_ref(json),
        .problem = get_text(json, "problem"),
        .machine = get_text(get_object(json, "machine"), "description"),
        .date = get_text(json, "date"),
        .sweep = get_text(get_object(json, "sweep"), "name"),
        .square_product = get_flag(get_object(json, "sweep"), "square_product"),
        .complete = get_flag(json, "complete"),
        .race = get_object(json, "race") != NULL,
        .objective = read_objective(json),
        .race_note = get_text(get_object(json, "race"), "note"),
        .runs = g_ptr_array_new_with_free_func(result_free),
        .skipped = g_ptr_array_new_with_free_func(result_free),
    };
    if (!read_list(results->runs, json, "runs", error) ||
        !read_list(results->skipped, json, "skipped", error))
        return NULL;
    return g_steal_pointer(&results);
}

TcxResults *tcx_results_load(const char *path, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_autoptr(JsonNode) root = tcx_read_json(path, TCX_RESULTS_MAX_MIB, error);

    if (!root)
        return NULL;

    TcxResults *results = tcx_results_from_json(
        JSON_NODE_HOLDS_OBJECT(root) ? json_node_get_object(root) : NULL, error);

    if (!results)
        g_prefix_error(error, "%s: ", name);
    return results;
}

gboolean tcx_results_is_file(const char *path)
{
    static const char mark[] = "\"" TCX_RESULTS_FORMAT "\"";
    g_autoptr(GMappedFile) file =
        tcx_is_json_name(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR)
            ? g_mapped_file_new(path, FALSE, NULL)
            : NULL;
    const gsize length =
        file ? MIN(g_mapped_file_get_length(file), (gsize)TCX_RESULTS_MAX_MIB << 20) : 0;

    return length > 0 && memmem(g_mapped_file_get_contents(file), length, mark, strlen(mark));
}

void tcx_results_free(TcxResults *results)
{
    g_ptr_array_unref(results->runs);
    g_ptr_array_unref(results->skipped);
    json_object_unref(results->json);
    g_free(results);
}

double tcx_result_talk(const TcxResult *result)
{
    double talk = 0;

    for (guint k = 0; k < result->steps->len; k++)
        talk += g_array_index(result->steps, TcxResultStep, k).talk;
    return talk;
}

char *tcx_results_format_cost(const TcxResults *results, const TcxResult *result)
{
    return results->objective == TCX_OBJECTIVE_TIME ? tcx_describe_seconds(result->cost)
                                                    : tcx_count_format(tcx_count(result->cost));
}

char *tcx_results_place(const TcxResults *results, double size)
{
    return size > 0 ? g_strdup_printf(" at %s=%.0f", results->sweep, size) : g_strdup("");
}

gboolean tcx_results_have_slow(const TcxResults *results)
{
    for (guint i = 0; i < results->skipped->len; i++) {
        if (tcx_result_at(results->skipped, i)->slow)
            return TRUE;
    }
    return FALSE;
}
