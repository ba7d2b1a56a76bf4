/* plan --export and --path, on the worked example. */
#include "tests/support/command.h"

#define TUCKER "'X(i,j,k) = A(i,p) B(j,q) C(k,r) G(p,q,r)' --sizes i=5,j=60,k=7,p=8,q=9,r=10 "
#define WORST "'[(1, 3), (1, 2), (0, 1)]'"

static void assert_prints(const char *arguments, const char *part)
{
    g_autofree char *text = command_output(arguments);

    assert_contains(text, part);
}

static void test_formats(void)
{
    assert_prints("plan " TUCKER "--export numpy",
                  "    step1 = np.einsum(\"ip,pqr->iqr\", A, G, optimize=True)\n"
                  "    step2 = np.einsum(\"kr,iqr->ikq\", C, step1, optimize=True)\n"
                  "    del step1\n"
                  "    return np.einsum(\"jq,ikq->ijk\", B, step2, optimize=True)\n");
    assert_prints("plan " TUCKER "--export torch", "step1 = torch.einsum(\"ip,pqr->iqr\", A, G)");
    assert_prints("plan " TUCKER "--export path", "[(0, 3), (1, 2), (0, 1)]\n");
    assert_prints("plan " TUCKER "--export numpy-path",
                  "['einsum_path', (0, 3), (1, 2), (0, 1)]\n");
    assert_prints("plan " TUCKER "--export latex",
                  "T^{(1)}_{iqr} &= \\sum_{p} A_{ip}\\, G_{pqr} & & \\text{3,600}");
    assert_prints("plan '%$,$\\->%\\' --shapes 2x3,3x4 --export latex",
                  "\\sum_{\\mathrm{u0024}} A_{\\mathrm{u0025}\\mathrm{u0024}}");
    command_fails("plan " TUCKER "--export fortran", 2, "numpy, torch, path");
}

static void test_slices(void)
{
    const char *limited = "plan ip,jq,kr,pqr->ijk --sizes i=3000,j=200,k=3000,p=600,q=100,r=200 "
                          "--memory-limit 15GB --export ";
    g_autofree char *numpy = g_strconcat(limited, "numpy", NULL);
    g_autofree char *path = g_strconcat(limited, "path", NULL);
    g_auto(Outcome) outcome = command_run(path);

    assert_prints(numpy, " in chunks(");
    assert_contains(outcome.err, "A path cannot hold slices");
}

static void test_path_is_followed(void)
{
    g_autoptr(JsonObject) plan = command_json("plan " TUCKER "--path " WORST);
    g_autoptr(JsonObject) run = command_json("run " TUCKER "--path " WORST);
    g_autoptr(JsonObject) comparison =
        command_json("compare " TUCKER "--backends simd --repeat 1 --path " WORST);
    g_autoptr(JsonObject) begun = command_json("plan " TUCKER "--path '[(1, 3)]'");
    g_autoptr(JsonObject) at_once = command_json("plan " TUCKER "--path '[(0, 1, 2, 3)]'");

    assert_json(plan, "$.cost.memory", "[8160]");
    assert_json(run, "$.plan.cost.madds", "[93600]");
    assert_json(comparison, "$.runs[0].plan.cost.madds", "[93600]");
    assert_json(begun, "$.cost.memory", "[7800]");
    assert_json(at_once, "$.cost.madds", "[1512000]");
    assert_prints("graph " TUCKER "-o g.dot --path " WORST, "8,160");

    g_free(command_output("plan " TUCKER "--order q,p,r --export numpy-path -o mine.txt"));
    assert_prints("plan " TUCKER "--path mine.txt", "Given order: q → p → r");
}

static void assert_notes(const char *arguments, const char *notes)
{
    g_auto(Outcome) outcome = command_run(arguments);

    g_assert_cmpint(outcome.status, ==, 0);
    g_assert_cmpstr(outcome.err, ==, notes);
}

static void test_notes(void)
{
    assert_notes("plan 'self.y[0] = np.einsum(\"ij,j\", self.a, b)' --shapes 2x3,3", "");
    assert_notes("plan 'return np.einsum(\"ij,j\", a, b)  # why' --shapes 2x3,3", "");
    assert_notes("run 'y += 0.5 * np.einsum(\"ij,j\", a.T, b).real' --shapes 2x3,3",
                 "Note: The rest of “y += 0.5 * einsum(…).real” is left out. Operands are not "
                 "evaluated, so the data of a_T must already be a.T.\n");
    assert_notes("plan ir,jr,kr-\\>ijk --shapes 3x2,3x2,3x2 --export numpy",
                 "\nNote: A step has three or more operands, which is slow in Python. Pair moves "
                 "avoid that.\n");
}

static void test_problem_is_not_replaced(void)
{
    const char *network = "{\"inputs\": [\"a\"], \"output\": \"\", \"size_dict\": {\"a\": 2}}";

    files_write("p.json", network);
    command_fails("plan p.json --export numpy -o ./p.json", 2, "the problem's own file");
    command_fails("graph p.json -o p.json", 2, "the problem's own file");
    command_fails("run p.json -o p.json", 2, "the problem's own file");
    command_fails("compare p.json -o p.json -o c.csv", 2, "the problem's own file");
}

static void test_bad_paths(void)
{
    command_fails("plan " TUCKER "--path '[(0, 1), (0, 3)]'", 2,
                  "column 14: the places at this step go from 0 to 2");
    command_fails("plan " TUCKER "--path '[(1, 1)]'", 2, "names one place twice");
    command_fails("plan " TUCKER "--path none.txt", 2, "none.txt");
    command_fails("plan " TUCKER "--order p --path " WORST, 2, "not both");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    files_add_test("/export/each-format", test_formats);
    files_add_test("/export/slices-are-kept-or-warned-of", test_slices);
    files_add_test("/export/every-command-follows-a-path", test_path_is_followed);
    files_add_test("/export/bad-path-names-its-place", test_bad_paths);
    files_add_test("/export/what-does-not-carry-over-is-noted", test_notes);
    files_add_test("/export/output-never-replaces-the-problem", test_problem_is_not_replaced);
    return g_test_run();
}
