#include "engine/run/scaling.h"

/* Bits kept free below overflow, and again so that later slices seldom need another scale. */
#define MARGIN 2
#define SLACK 8

/* Each level of Strassen's algorithm halves the sum, and its own sums grow by five bits at most. */
#define STRASSEN_GROWTH 6

/* Every double in this file is a base-2 logarithm, so a sum of them stands for a product. */
typedef struct {
    double exponent; /* its values are what is held times 2^exponent; -inf while all are 0 */
    double largest;  /* these two are of what is held */
    double least;
    double error; /* in its values */
} Operand;

struct TcxScaling {
    TcxRun *run;
    const TcxPlan *plan;
    TcxRange range;
    gboolean only_measures;
    /* Operands between these two cannot overflow or underflow in any step. */
    double lowest;
    double highest;
    double slack;
    Operand *operands; /* as the plan numbers them */
    Operand product;   /* of the steps that are running */
    double most;
    double rounding; /* as in TcxScaled */
    gboolean changed;
};

static int last_step(const TcxScaling *self)
{
    return tcx_plan_n_steps(self->plan) - 1;
}

static Operand *result_of(const TcxScaling *self, int step)
{
    return &self->operands[self->plan->problem->n_inputs + step];
}

static double log_add(double a, double b)
{
    return isinf(a) || isinf(b) ? fmax(a, b) : fmax(a, b) + log2(1 + exp2(-fabs(a - b)));
}

/* The last step of the fusion that starts at `first`, or else that step. */
static int end_of_group(const TcxScaling *self, int first)
{
    const TcxFusion *fusion = tcx_fusion_of(self->run->executable->fusions, first);

    return fusion ? fusion->last : first;
}

/* What passes between fused steps is never whole, so they count as one step of many operands. */
static GArray *list_operands(const TcxScaling *self, int first, int last)
{
    GArray *operands = tcx_ids_new();

    for (int k = first; k <= last; k++) {
        const TcxList own = tcx_plan_step(self->plan, k)->operands;

        for (int i = 0; i < own.n; i++) {
            if (own.at[i] < self->plan->problem->n_inputs + first)
                tcx_ids_add(operands, own.at[i]);
        }
    }
    return operands;
}

/* How many products of real numbers go into one number of the result. */
static double count_terms(const TcxScaling *self, int first, int last, int n_operands)
{
    const TcxExecutable *executable = self->run->executable;
    double terms = 0;

    for (int k = first; k <= last; k++) {
        const TcxList summed = tcx_plan_step(self->plan, k)->summed;

        terms += tcx_count_log2(tcx_problem_size(self->plan->slice, summed.at, summed.n));
    }
    if (executable->config.algorithm == TCX_ALGORITHM_STRASSEN)
        terms *= STRASSEN_GROWTH;
    if (last == last_step(self))
        terms += tcx_count_log2(tcx_plan_count_runs(self->plan, tcx_plan_n_sliced(self->plan)));
    return terms + (tcx_dtype_is_complex(executable->dtype) ? n_operands / 2.0 : 0);
}

static void choose_limits(TcxScaling *self)
{
    self->lowest = -INFINITY;
    self->highest = INFINITY;
    self->slack = SLACK;
    for (int k = 0; k <= last_step(self); k = end_of_group(self, k) + 1) {
        g_autoptr(GArray) operands = list_operands(self, k, end_of_group(self, k));
        const int n = (int)operands->len;
        const double terms = count_terms(self, k, end_of_group(self, k), n);

        self->lowest = fmax(self->lowest, (double)self->range.normal / n);
        self->highest = fmin(self->highest, (self->range.overflow - MARGIN - terms) / n);
        self->slack = fmin(self->slack, (double)SLACK / n);
    }
}

static gboolean measure(const TcxScaling *self, int number, GError **error)
{
    TcxRun *run = self->run;
    TcxMagnitudes magnitudes = TCX_NO_MAGNITUDES;

    if (!run->ops->survey(run, tcx_run_array(run, number), &magnitudes, error))
        return FALSE;
    if (tcx_executable_share(run->executable, 0))
        tcx_run_join_magnitudes(run, &magnitudes);
    self->operands[number].largest = magnitudes.largest;
    self->operands[number].least = magnitudes.least;
    return TRUE;
}

/* Gives a measured operand another exponent, and leaves its values as they are. */
static gboolean rescale(TcxScaling *self, int number, double exponent, GError **error)
{
    TcxRun *run = self->run;
    Operand *operand = &self->operands[number];
    const double shift = isinf(operand->largest) ? 0 : operand->exponent - exponent;
    const double longest = MIN(-self->range.normal, -tcx_dtype_range(TCX_F64).normal);
    double left = fmax(shift, self->range.subnormal - self->range.overflow - MARGIN);

    if (shift < 0 && operand->least + shift < self->range.normal)
        operand->error = log_add(operand->error, self->range.subnormal + exponent);
    operand->exponent = exponent;
    operand->largest += shift;
    operand->least += shift;
    self->changed |= shift != 0;
    while (left != 0) {
        const double part = CLAMP(left, -longest, longest);

        if (!run->ops->multiply(run, tcx_run_array(run, number), exp2(part), error))
            return FALSE;
        left -= part;
    }
    return TRUE;
}

/* One that needs scaling goes as high as is safe, which leaves the most room for its small entries.
 */
static double choose_exponent(const TcxScaling *self, const Operand *operand)
{
    if (isinf(operand->largest) ||
        (operand->largest <= self->highest && operand->least >= self->lowest))
        return operand->exponent;
    return operand->exponent + ceil(operand->largest - self->highest + self->slack);
}

/* A tensor that appears twice may be held once. */
static gboolean is_copy(const TcxScaling *self, int input)
{
    const int original = self->run->executable->originals[input];

    return original != input &&
           tcx_run_array(self->run, original).data == tcx_run_array(self->run, input).data;
}

TcxScaling *tcx_scaling_new(TcxRun *run, GError **error)
{
    const TcxExecutable *executable = run->executable;
    const TcxProblem *problem = executable->plan->problem;
    g_autoptr(TcxScaling) self = g_new0(TcxScaling, 1);

    self->run = run;
    self->plan = executable->plan;
    self->range = tcx_dtype_range(executable->dtype);
    self->only_measures = problem->settings.dtype == TCX_I64;
    self->operands = g_new0(Operand, problem->n_inputs + tcx_plan_n_steps(self->plan));
    choose_limits(self);
    for (int input = 0; input < problem->n_inputs; input++) {
        self->operands[input].error =
            run->load_faults & FE_UNDERFLOW ? (double)self->range.subnormal : -INFINITY;
        if (is_copy(self, input))
            self->operands[input] = self->operands[executable->originals[input]];
        else if (!measure(self, input, error))
            return NULL;
    }
    return g_steal_pointer(&self);
}

void tcx_scaling_free(TcxScaling *self)
{
    g_free(self->operands);
    g_free(self);
}

gboolean tcx_scaling_scale_inputs(TcxScaling *self, GError **error)
{
    const TcxExecutable *executable = self->run->executable;

    for (int input = 0; input < self->plan->problem->n_inputs; input++) {
        Operand *operand = &self->operands[input];

        if (executable->config.buffers == TCX_BUFFERS_EXTERNAL) {
            if (operand->largest > self->highest)
                return tcx_fail(error, TCX_ERROR_RETRY, "an input has to be rescaled");
        } else if (is_copy(self, input)) {
            *operand = self->operands[executable->originals[input]];
        } else if (!rescale(self, input, choose_exponent(self, operand), error)) {
            return FALSE;
        }
    }
    return TRUE;
}

/* Bounds on the result of the steps from `first` to `last`. */
static Operand multiply(TcxScaling *self, int first, int last)
{
    g_autoptr(GArray) operands = list_operands(self, first, last);
    const int n = (int)operands->len;
    const double terms = count_terms(self, first, last, n);
    Operand product = {.largest = terms, .error = -INFINITY};
    double size = 0;                            /* of the exact product so far */
    double growth = 0;                          /* of any product of some of the operands */
    double two_least[2] = {INFINITY, INFINITY}; /* of the operands' shares in that */

    for (int i = 0; i < n; i++) {
        const Operand *operand = &self->operands[g_array_index(operands, int, i)];
        const double own = operand->largest + operand->exponent;
        const double share = fmax(operand->largest, 0);

        product.error =
            log_add(product.error + log_add(own, operand->error), size + operand->error);
        product.exponent += operand->exponent;
        product.largest += operand->largest;
        product.least += fmin(operand->least, 0);
        size += own;
        growth += share;
        two_least[1] = fmin(two_least[1], fmax(two_least[0], share));
        two_least[0] = fmin(two_least[0], share);
    }

    /* What underflows in a product of two is then multiplied by the others. */
    if (product.least < self->range.normal && !isinf(product.largest))
        product.error =
            log_add(product.error, self->range.subnormal + log2(n) + product.exponent +
                                       (n > 2 ? growth - two_least[0] - two_least[1] : 0));
    product.error += terms;
    self->most = fmax(self->most, growth + terms);
    return product;
}

TcxBounds tcx_scaling_predict(TcxScaling *self)
{
    tcx_scaling_begin(self);
    for (int k = 0; k <= last_step(self); k = end_of_group(self, k) + 1) {
        Operand *result = result_of(self, end_of_group(self, k));

        *result = multiply(self, k, end_of_group(self, k));
        /* A sum may cancel to anything. */
        result->least = -INFINITY;
    }
    return (TcxBounds){self->most, result_of(self, last_step(self))->error};
}

void tcx_scaling_begin(TcxScaling *self)
{
    self->most = 0;
    self->rounding = -INFINITY;
    for (int k = 0; k <= last_step(self); k++)
        *result_of(self, k) = (Operand){-INFINITY, -INFINITY, INFINITY, -INFINITY};
}

static gboolean raise_output(TcxScaling *self, double exponent, GError **error)
{
    const int number = self->plan->problem->n_inputs + last_step(self);

    if (exponent <= self->operands[number].exponent)
        return TRUE;
    return (isinf(self->operands[number].exponent) || measure(self, number, error)) &&
           rescale(self, number, exponent, error);
}

/* Of the product that is running, as it is held. */
static double bound_rounding(const TcxScaling *self)
{
    return self->product.largest + self->range.subnormal - self->range.normal + 1;
}

/* From slice to slice no exponent falls, so only what the output holds so far needs scaling. */
gboolean tcx_scaling_before(TcxScaling *self, int first, int last, GError **error)
{
    Operand *output = result_of(self, last_step(self));

    self->product = multiply(self, first, last);
    if (last < last_step(self))
        return TRUE;
    output->error = fmax(output->error, self->product.error);
    self->rounding = fmax(self->rounding, bound_rounding(self) + self->product.exponent);
    return raise_output(self, self->product.exponent, error);
}

gboolean tcx_scaling_after(TcxScaling *self, int last, GError **error)
{
    const int number = self->plan->problem->n_inputs + last;
    Operand *result = &self->operands[number];
    const double earlier = result->exponent; /* in the slice before */

    if (last == last_step(self))
        return TRUE;
    *result = self->product;
    if (!measure(self, number, error))
        return FALSE;
    if (self->only_measures)
        return TRUE;
    if (!isinf(result->largest) && result->largest <= bound_rounding(self))
        self->rounding = INFINITY;

    const gboolean keeps =
        isinf(result->largest) || result->largest + result->exponent - earlier <= self->highest;

    return rescale(self, number, keeps ? earlier : fmax(choose_exponent(self, result), earlier),
                   error);
}

void tcx_scaling_align_ranks(TcxScaling *self)
{
    double exponent = result_of(self, last_step(self))->exponent;

    tcx_run_take_most(self->run, &exponent, 1);
    raise_output(self, exponent, NULL);
}

TcxScaled tcx_scaling_outcome(TcxScaling *self)
{
    const Operand *output = result_of(self, last_step(self));
    double all[] = {self->most, output->error, self->rounding, self->changed};

    tcx_run_take_most(self->run, all, G_N_ELEMENTS(all));
    return (TcxScaled){
        {all[0], all[1]}, isinf(output->exponent) ? 0 : output->exponent, all[2], all[3] > 0};
}
