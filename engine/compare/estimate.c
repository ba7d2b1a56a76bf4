#include "engine/compare/estimate.h"

#include "kernels/openmp/threads.h"

#include <math.h>

/* What one core does in a second: multiply-adds in each lane of a matrix product, operand elements
 * in other loops, and bytes of a result. */
#define LANE_RATE 3e9
#define LOOP_RATE 1e9
#define WRITE_RATE 5e9

/* A modest GPU is worth this many cores. */
#define GPU_CORES 50

/* A shorter run is mostly overhead, and says nothing of a longer one. */
#define TELLING_SECONDS 0.01

static double madds_of(const TcxCost *cost)
{
    return tcx_count_to_double(cost->of[TCX_OBJECTIVE_MADDS]);
}

static double step_seconds(const TcxProgram *program, int k)
{
    static const char *const products[] = {"matmul", "skinny", "direct", "strassen",
                                           "cublas", "tiled",  NULL};
    static const double double_lanes[TCX_N_ISAS] = {1, 2, 4, 8, 2};
    const TcxDtype dtype = program->plan->problem->settings.dtype;
    const TcxPlanStep *step = tcx_plan_step(program->plan, k);
    const TcxIsa isa = program->config.options.isa;
    const double lanes =
        double_lanes[isa] * (tcx_dtype_is_double(dtype) || isa == TCX_ISA_PORTABLE ? 1 : 2);
    const double rate = g_strv_contains(products, program->kernels[k]->name)
                            ? LANE_RATE * lanes * 2 / tcx_dtype_flops(dtype)
                            : LOOP_RATE / step->operands.n / tcx_dtype_parts(dtype);

    return madds_of(&step->cost) / rate +
           step->size.value * tcx_plan_count_runs(program->plan, step->level).value *
               (double)tcx_dtype_size(dtype) / WRITE_RATE;
}

double tcx_estimate_seconds(const TcxProgram *program, const TcxRecord *earlier)
{
    const TcxConfig *config = &program->config;
    const double measured = earlier ? tcx_record_spread(earlier, TCX_WHOLE_REPEAT).median : 0;
    double seconds = 0;

    if (earlier && measured >= TELLING_SECONDS)
        return measured * madds_of(&program->plan->cost) /
               fmax(madds_of(&earlier->program->plan->cost), 1);
    if (!program->addressable)
        return INFINITY;

    for (int k = 0; k < tcx_plan_n_steps(program->plan); k++)
        seconds += step_seconds(program, k);
    if (config->backend == TCX_BACKEND_GPU)
        return seconds / GPU_CORES;
    return seconds / (tcx_config_is_oversubscribed(config)
                          ? tcx_openmp_processors()
                          : config->options.threads * config->ranks);
}

gboolean tcx_estimate_check(const TcxProgram *program, const TcxRecord *earlier, GError **error)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {
        {"years", 31557600}, {"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}};
    const double seconds = tcx_estimate_seconds(program, earlier);
    gsize unit = 0;

    while (unit + 1 < G_N_ELEMENTS(units) && seconds < 2 * units[unit].seconds)
        unit++;
    return seconds <= TCX_SLOW_SECONDS ||
           tcx_fail(error, TCX_ERROR_CANNOT_RUN, "one repeat would take about %.0f %s",
                    seconds / units[unit].seconds, units[unit].name);
}
