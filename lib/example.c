/* Plans a product of three matrices once, and runs it on changing data.
 *
 *   cc example.c $(pkg-config --cflags --libs tcx) */
#include <stdio.h>
#include <tcx.h>

int main(void)
{
    double a[2][3] = {{1, 2, 3}, {4, 5, 6}};
    const double b[3][2] = {{1, 0}, {0, 1}, {1, 1}};
    const double c[2][1] = {{1}, {10}};
    const void *inputs[] = {a, b, c};
    double x[2][1];
    tcx_problem *problem = NULL;
    tcx_plan *plan = NULL;

    tcx_status status = tcx_parse("ij,jk,kl->il", &problem);

    if (status == TCX_OK)
        status = tcx_set_option(problem, "sizes", "i=2,j=3,k=2,l=1");
    if (status == TCX_OK)
        status = tcx_make_plan(problem, &plan);
    if (status == TCX_OK)
        printf("%s: %.0f multiply-adds\n", tcx_get_path(plan), tcx_get_cost(plan, "madds"));

    for (int round = 0; round < 2 && status == TCX_OK; round++) {
        status = tcx_execute(plan, inputs, x);
        if (status == TCX_OK)
            printf("%g %g\n", x[0][0], x[1][0]);
        a[0][0] += 100;
    }

    if (status != TCX_OK)
        fprintf(stderr, "%s\n", tcx_last_error());
    tcx_free_plan(plan);
    tcx_free_problem(problem);
    return (int)status;
}
