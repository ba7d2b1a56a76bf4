#include "engine/search/study.h"

#include "engine/search/solve.h"

#include <math.h>

#define DECADES 4
#define FIRST_SEARCHES 5
#define MOST_SEARCHES 40
#define SEARCH_SHARE 0.25

/* The rivals are compared at this many sizes, and a change between two of them is then bisected. */
#define SCAN_STEPS 96

/* A step holds an index once at most, so a sum of sizes is a straight line in it. */
typedef struct {
    TcxCount fixed;
    TcxCount each;
} Line;

struct TcxRival {
    TcxPlan *plan;
    GArray *lines[2]; /* of the objective and of its tie-break; a cost is the highest line */
};

static Line line_of(const TcxProblem *problem, int index, TcxList one, TcxList other)
{
    TcxCount product = tcx_count(1);
    gboolean holds = FALSE;

    for (int i = 0; i < one.n + other.n; i++) {
        const int own = i < one.n ? one.at[i] : other.at[i - one.n];

        holds |= own == index;
        if (own != index)
            product = tcx_count_times(product, (double)problem->indices[own].size);
    }
    return holds ? (Line){.each = product} : (Line){.fixed = product};
}

static Line add_lines(Line a, Line b)
{
    return (Line){tcx_count_add(a.fixed, b.fixed), tcx_count_add(a.each, b.each)};
}

static GArray *find_lines(const TcxPlan *plan, int index, TcxObjective objective)
{
    const int n_steps = tcx_plan_n_steps(plan);
    const gboolean works = objective == TCX_OBJECTIVE_MADDS;
    g_autofree int *consumers = tcx_plan_consumers(plan);
    GArray *lines = g_array_new(FALSE, TRUE, sizeof(Line));

    g_array_set_size(lines, tcx_objective_is_bottleneck(objective) ? n_steps : 1);
    for (int k = 0; k < n_steps - (!works && objective != TCX_OBJECTIVE_PEAK); k++) {
        const TcxPlanStep *step = tcx_plan_step(plan, k);
        const Line own =
            line_of(plan->problem, index, step->result, works ? step->summed : (TcxList){NULL, 0});

        for (int during = k; during <= (objective == TCX_OBJECTIVE_PEAK ? consumers[k] : k);
             during++) {
            Line *line = &g_array_index(lines, Line, MIN(during, (int)lines->len - 1));

            *line = add_lines(*line, own);
        }
    }
    return lines;
}

static TcxCount highest(const GArray *lines, gint64 size)
{
    TcxCount cost = tcx_count(0);

    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);

        cost = tcx_count_max(cost,
                             tcx_count_add(line->fixed, tcx_count_times(line->each, (double)size)));
    }
    return cost;
}

TcxCount tcx_rival_cost(const TcxRival *rival, gint64 size)
{
    return highest(rival->lines[0], size);
}

const TcxPlan *tcx_rival_plan(const TcxRival *rival)
{
    return rival->plan;
}

static void rival_free(gpointer data)
{
    TcxRival *rival = data;

    tcx_plan_unref(rival->plan);
    g_array_unref(rival->lines[0]);
    g_array_unref(rival->lines[1]);
    g_free(rival);
}

static gboolean beats(const TcxRival *one, const TcxRival *other, gint64 size)
{
    int sign = 0;

    for (int i = 0; sign == 0 && i < 2; i++)
        sign = tcx_count_compare(highest(one->lines[i], size), highest(other->lines[i], size));
    return sign < 0;
}

/* The first wins a tie. */
static const TcxRival *best_at(const TcxStudy *study, gint64 size)
{
    const TcxRival *best = study->rivals->pdata[0];

    for (guint i = 1; i < study->rivals->len; i++) {
        if (beats(study->rivals->pdata[i], best, size))
            best = study->rivals->pdata[i];
    }
    return best;
}

static void add_rival(TcxStudy *study, TcxPlan *plan, gint64 size)
{
    TcxRival *rival = g_new0(TcxRival, 1);

    rival->plan = tcx_plan_ref(plan);
    rival->lines[0] = find_lines(plan, study->index, study->objective);
    rival->lines[1] = find_lines(plan, study->index, tcx_objective_tie_break(study->objective));
    if (study->rivals->len == 0 || beats(rival, best_at(study, size), size))
        g_ptr_array_add(study->rivals, rival);
    else
        rival_free(rival);
}

static gint64 size_at(const TcxStudy *study, double share)
{
    return share >= 1
               ? study->high
               : llround((double)study->low * pow((double)study->high / (double)study->low, share));
}

static void find_reigns(TcxStudy *study)
{
    TcxReign reign = {best_at(study, study->low), study->low};
    gint64 holds = study->low; /* a size up to which the reign is known to last */

    g_array_append_val(g_array_set_size(study->reigns, 0), reign);
    for (int i = 1; i <= SCAN_STEPS; i++) {
        const gint64 next = size_at(study, (double)i / SCAN_STEPS);

        while (holds < next && best_at(study, next) != reign.rival) {
            gint64 lost = next;

            while (lost - holds > 1) {
                const gint64 middle = holds + (lost - holds) / 2;

                *(best_at(study, middle) == reign.rival ? &holds : &lost) = middle;
            }
            reign = (TcxReign){best_at(study, lost), lost};
            holds = lost;
            g_array_append_val(study->reigns, reign);
        }
        holds = next;
    }
}

/* Returns whether it had not been searched yet. */
static gboolean search_at(TcxStudy *study, gint64 size, GArray *searched, TcxEffort *effort)
{
    for (guint i = 0; i < searched->len; i++) {
        if (g_array_index(searched, gint64, i) == size)
            return FALSE;
    }
    if (searched->len >= MOST_SEARCHES || tcx_effort_is_spent(effort, 0)) {
        study->exact = FALSE;
        return FALSE;
    }

    const TcxPlan *known = best_at(study, size)->plan;
    g_autoptr(TcxProblem) problem = tcx_problem_copy(known->problem, 0);
    const TcxQuestion question = {problem, 1U << known->moves, study->objective, .n_plans = 1,
                                  .start = known};
    gboolean proven = FALSE;

    tcx_problem_resize(problem, study->index, size);

    g_autoptr(TcxPlan) plan =
        tcx_solve_best(&question, tcx_effort_take(effort, SEARCH_SHARE), &proven);

    g_array_append_val(searched, size);
    study->exact &= proven;
    if (plan)
        add_rival(study, plan, size);
    return TRUE;
}

TcxStudy *tcx_study_new(TcxPlan *plan, int index, TcxEffort effort)
{
    const gint64 size = MAX(plan->problem->indices[index].size, 1);
    g_autoptr(GArray) searched = g_array_new(FALSE, FALSE, sizeof(gint64));
    TcxStudy *study = g_new0(TcxStudy, 1);

    *study = (TcxStudy){index,
                        plan->objective,
                        1,
                        100,
                        g_ptr_array_new_with_free_func(rival_free),
                        g_array_new(FALSE, FALSE, sizeof(TcxReign)),
                        TRUE};
    while (study->high / 10 < size && study->high < G_MAXINT64 / 10)
        study->high *= 10;
    study->low = MAX(llround((double)study->high / pow(10, DECADES)), 1);
    study->high = MAX(study->high, size);
    add_rival(study, plan, size);
    for (int i = 0; i < FIRST_SEARCHES; i++)
        search_at(study, size_at(study, i / (FIRST_SEARCHES - 1.0)), searched, &effort);
    for (gboolean again = TRUE; again;) {
        again = FALSE;
        find_reigns(study);
        for (guint i = 1; i < study->reigns->len; i++) {
            const gint64 from = g_array_index(study->reigns, TcxReign, i).from;

            again |= search_at(study, from - 1, searched, &effort);
            again |= search_at(study, from, searched, &effort);
        }
    }
    return study;
}

void tcx_study_free(TcxStudy *study)
{
    g_ptr_array_unref(study->rivals);
    g_array_unref(study->reigns);
    g_free(study);
}
