/* The engine for bench_run.py, which loads this to run it in turn with its peers on the same
 * arrays.
 */
#include "engine/run/fit.h"
#include "engine/run/run.h"
#include "tests/support/problems.h"

typedef struct {
    TcxAnswer *answer;
    TcxProgram *program;
    TcxRun *run;
    double *timings;
    GString *text;
} Case;

/* The order is the one of that rank by the objective. NULL if there are fewer. */
Case *case_open(const char *einsum, const char *sizes, const char *objective, int rank, int threads,
                const char *isa);
void case_close(Case *self);
double *case_input(Case *self, int input);
double *case_output(Case *self);
double case_madds(Case *self);

/* The mean seconds. */
double case_run(Case *self, int repeats);

/* A line for each step: its kernel, and its microseconds in the last repeat. */
const char *case_describe(Case *self);

void case_close(Case *self)
{
    g_clear_pointer(&self->run, tcx_run_free);
    g_clear_pointer(&self->program, tcx_program_free);
    tcx_answer_unref(self->answer);
    g_free(self->timings);
    g_string_free(self->text, TRUE);
    g_free(self);
}

Case *case_open(const char *einsum, const char *sizes, const char *objective, int rank, int threads,
                const char *isa)
{
    g_autoptr(TcxProblem) problem = problems_from_einsum(einsum, sizes);
    const TcxSearch search = {TCX_PURPOSE_RUN, .n_ranked = rank > 0 ? rank + 1 : 0, .budget = 2};
    TcxConfig config = TCX_CONFIG_INIT(threads > 1 ? TCX_BACKEND_OPENMP : TCX_BACKEND_SIMD);
    g_autoptr(GError) error = NULL;
    Case *self = g_new0(Case, 1);

    config.options.threads = threads;
    if ((*isa && !tcx_config_set(&config, "isa", isa, &error)) ||
        !tcx_config_settle(&config, &error) ||
        !tcx_settings_set(&problem->settings, "objective", objective, &error) ||
        !(self->answer = tcx_search_to_fit(problem, &search, &config, TCX_ANY_MEMORY, &error)))
        g_error("%s", error->message);
    self->text = g_string_new(NULL);
    if (rank >= (int)self->answer->plans->len) {
        case_close(self);
        return NULL;
    }
    self->program = tcx_program_new(self->answer->plans->pdata[rank], &config);
    self->timings = g_new0(double, tcx_program_n_timings(self->program));
    self->run = tcx_run_new(self->program, &error);
    if (!self->run || !self->run->ops->load(self->run, &error))
        g_error("%s", error->message);
    return self;
}

double *case_input(Case *self, int input)
{
    return (gpointer)(self->run->inputs + self->program->input_offsets[input]);
}

double *case_output(Case *self)
{
    return tcx_run_output(self->run);
}

double case_madds(Case *self)
{
    return tcx_count_to_double(self->program->plan->cost.of[TCX_OBJECTIVE_MADDS]);
}

double case_run(Case *self, int repeats)
{
    const double start = tcx_run_clock();

    for (int repeat = 0; repeat < repeats; repeat++)
        self->run->ops->repeat(self->run, self->timings, NULL);
    return (tcx_run_clock() - start) / repeats;
}

const char *case_describe(Case *self)
{
    const TcxPlan *plan = self->program->plan;

    g_string_truncate(self->text, 0);
    for (int k = 0; k < tcx_plan_n_steps(plan); k++)
        g_string_append_printf(self->text, "%s %.1f %.0f %.0f\n", self->program->kernels[k]->name,
                               1e6 * self->timings[k + 1],
                               tcx_plan_step(plan, k)->cost.of[TCX_OBJECTIVE_MADDS].value,
                               tcx_plan_step(plan, k)->size.value);
    return self->text->str;
}
