/* Exported orders: numpy runs the functions and the paths, and plain indexing judges them. */
#include "engine/plan/path.h"
#include "engine/problem/formats/override.h"
#include "engine/problem/formats/tcn.h"
#include "engine/problem/path.h"
#include "tests/support/files.h"
#include "tests/support/plans.h"
#include "tests/support/problems.h"
#include "ui/text/code/export.h"

static JsonArray *cases;

static JsonArray *add_array(JsonArray *parent)
{
    JsonArray *array = json_array_new();

    json_array_add_array_element(parent, array);
    return array;
}

static JsonArray *set_array(JsonObject *parent, const char *name)
{
    JsonArray *array = json_array_new();

    json_object_set_array_member(parent, name, array);
    return array;
}

static void add_case(TcxPlan *plan, int round)
{
    const TcxProblem *problem = plan->problem;
    JsonObject *one = json_object_new();
    JsonArray *sizes = set_array(one, "sizes");
    JsonArray *shapes = set_array(one, "shapes");
    JsonArray *inputs = set_array(one, "inputs");
    g_autofree char *code = tcx_code_write(plan, TCX_CODE_NUMPY, NULL);
    g_autofree char *path = tcx_code_write(plan, TCX_CODE_NUMPY_PATH, NULL);

    for (int index = 0; index < problem->n_indices; index++)
        json_array_add_int_element(sizes, problem->indices[index].size);
    for (int tensor = 0; tensor < problem->n_tensors; tensor++) {
        JsonArray *shape = add_array(shapes);

        for (int axis = 0; axis < problem->tensors[tensor].rank; axis++)
            json_array_add_int_element(shape, problem->tensors[tensor].shape[axis]);
    }
    for (int input = 0; input < problem->n_inputs; input++) {
        JsonArray *axes = add_array(inputs);

        json_array_add_int_element(axes, problem->inputs[input].tensor);
        for (int axis = 0; axis < tcx_problem_input_tensor(problem, input)->rank; axis++)
            json_array_add_int_element(axes, problem->inputs[input].axes[axis]);
    }
    json_object_set_double_member(one, "coefficient", (double)creall(problem->coefficient.value));
    json_object_set_boolean_member(one, "conjugates_last",
                                   problem->inputs[problem->n_inputs - 1].conjugated);
    json_object_set_int_member(one, "n_output", problem->n_output);
    json_object_set_string_member(one, "code", code);
    json_object_set_string_member(one, "path", path ? path : "");
    g_assert_true(!path == (tcx_plan_n_sliced(plan) > 0));
    json_array_add_object_element(cases, one);
}

/* A limit with nothing to spare makes every larger step run in blocks. */
static void add_limited_case(TcxPlan *plan, int round)
{
    TcxProblem *problem = plan->problem;
    const TcxCount held = tcx_count_add(tcx_problem_inputs_size(problem), tcx_plan_held(plan));

    problem->settings.memory_limit = (gint64)tcx_problem_bytes(problem, held).value + 1;
    problem->coefficient = (TcxConstant){round % 2 ? -0.5 : 1, round % 2 == 0};
    problem->inputs[problem->n_inputs - 1].conjugated = round % 3 == 0;
    add_case(plan, round);
}

static void add_problem(const char *text, const char *shapes)
{
    g_autoptr(TcxSource) source = tcx_tcn_parse_inline(text, NULL);

    g_assert_true(!shapes || tcx_override_shapes(source, shapes, NULL));

    g_autoptr(TcxProblem) problem = tcx_problem_from_source(source, NULL);
    g_autoptr(TcxPlanResult) answer =
        tcx_plan_problem(problem, &(TcxPlanOptions){.work = 1}, NULL, NULL);

    add_case(answer->plan, 0);
}

static void test_numpy_agrees(void)
{
    g_autoptr(JsonNode) root = json_node_new(JSON_NODE_ARRAY);
    g_autoptr(GString) many = g_string_new("x(j) = ");

    json_node_take_array(root, cases = json_array_new());
    plans_random(200, add_case);
    plans_random(200, add_limited_case);
    add_problem("...a,...a->...", "3x1x4,5x4");
    add_problem("\"α,α\\->\\", "2x3,3x4");
    add_problem("lambda(i',np) = np(i',for) np(for,i_p) step1(i_p,np,ﬁ) fi(ﬁ,range) 名(range)\n"
                "i' = 3, for = 3, i_p = 3, np = 2, ﬁ = 2, range = 4",
                NULL);
    for (int i = 0; i < 70; i++)
        g_string_append_printf(many, "T%d(i,j) ", i);
    add_problem(g_string_append(many, "\ni = 3, j = 2\n@moves index")->str, NULL);

    g_autofree char *text = json_to_string(root, FALSE);

    assert_contains(text, "chunks(");
    assert_contains(text, "conjugated=[");
    files_write("cases.json", text);
    files_numpy("code", "cases.json", NULL);
}

/* A path says only what is multiplied, and its steps then sum all that they can. */
static void check_path_returns(TcxPlan *plan, int round)
{
    if (plan->moves == TCX_MOVES_SINGLE || plan->strategy != TCX_STRATEGY_ORDER)
        return;

    g_autofree char *path = tcx_path_format(plan, round % 2);
    g_autoptr(TcxProblem) problem = tcx_problem_copy(plan->problem, 0);

    problem->settings.moves = TCX_UNSET;
    g_assert_true(tcx_path_apply(problem, path, NULL));

    g_autoptr(TcxPlanResult) answer =
        tcx_plan_problem(problem, &(TcxPlanOptions){.prefix.steps = problem->steps}, NULL, NULL);
    g_autofree char *again = tcx_path_format(answer->plan, round % 2);

    g_assert_cmpstr(again, ==, path);
    if (tcx_plan_n_sliced(plan) == 0)
        g_assert_cmpmem(answer->plan->cost.of, sizeof plan->cost.of, plan->cost.of,
                        sizeof plan->cost.of);
}

static void test_path_round_trip(void)
{
    plans_random(300, check_path_returns);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    files_add_test("/code/numpy-runs-functions-and-paths", test_numpy_agrees);
    g_test_add_func("/code/path-gives-its-order-back", test_path_round_trip);
    return g_test_run();
}
