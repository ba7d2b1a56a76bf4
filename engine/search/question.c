#include "engine/search/question.h"

int tcx_question_keep(const TcxQuestion *question, GPtrArray *plans, TcxPlan *plan)
{
    int place = 0;

    for (; place < (int)plans->len; place++) {
        const int sign =
            tcx_question_compare(question, &plan->cost, &tcx_plans_get(plans, place)->cost);

        if (sign == 0)
            return -1;
        if (sign < 0)
            break;
    }
    if (place >= question->n_plans)
        return -1;
    g_ptr_array_insert(plans, place, tcx_plan_ref(plan));
    g_ptr_array_set_size(plans, MIN((int)plans->len, question->n_plans));
    return place;
}
