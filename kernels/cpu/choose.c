#include "kernels/cpu/choose.h"

#include "kernels/cpu/estimate.h"

/* A run of the result is joined to the next if padding it would waste more than one in so many
 * lanes, up to this length. */
#define WASTE 16
#define MOST_JOINED_RUN 128

/* One way to run the step. In a product the operands that hold `index` make up one side, and the
 * rest the other. */
typedef struct {
    TcxFamily family;
    TcxIsa isa;
    int index;
    gboolean holders_are_rows;
} Candidate;

static gint64 elements_of(const TcxSchedule *schedule, int tensor)
{
    return tcx_step_elements(schedule->step, tensor);
}

static void put_largest_first(const TcxSchedule *schedule, int *operands, int count)
{
    for (int i = 1; i < count; i++) {
        const int operand = operands[i];

        if (elements_of(schedule, operand) > elements_of(schedule, operands[0])) {
            operands[i] = operands[0];
            operands[0] = operand;
        }
    }
}

/* Returns the indices that the row side holds, and those of the other in `on_columns`. */
static guint64 take_sides(TcxSchedule *schedule, Candidate candidate, guint64 *on_columns)
{
    const TcxStep *step = schedule->step;
    guint64 on_rows = 0;
    int n_rows = 0;
    int n_columns = 0;

    for (int operand = 0; operand < step->n_operands; operand++) {
        const gboolean holds = candidate.index < 0
                                   ? operand == 0
                                   : tcx_step_stride(step, operand, candidate.index) != 0;

        if (candidate.family > TCX_FAMILY_TINY || holds == candidate.holders_are_rows) {
            schedule->operands[n_rows++] = operand;
            on_rows |= tcx_step_indices(step, operand);
        } else {
            schedule->operands[step->n_operands - ++n_columns] = operand;
            *on_columns |= tcx_step_indices(step, operand);
        }
    }
    put_largest_first(schedule, schedule->operands, n_rows);
    put_largest_first(schedule, schedule->operands + n_rows, n_columns);
    schedule->n_row_operands = n_rows;
    schedule->keys[TCX_KEY_ROWS] = schedule->operands[0];
    schedule->keys[TCX_KEY_COLUMNS] = schedule->operands[n_columns > 0 ? n_rows : 0];
    schedule->keys[TCX_KEY_RESULT] = step->n_operands;
    return on_rows;
}

/* The first columns, as far as they must go to fill vectors, if they are contiguous in the result.
 */
static int count_lead(const TcxSchedule *schedule, gboolean cramped)
{
    const TcxStep *step = schedule->step;
    const TcxIndexOrder *order = &schedule->orders[TCX_ROLE_COLUMNS];
    const gint64 chunk = schedule->micro->chunk;
    gint64 run = 1;
    int count = 0;

    while (count < order->n && tcx_step_stride(step, step->n_operands, order->at[count]) == run) {
        /* The operand's own innermost index is better left to be transposed, and its vectors whole.
         */
        const gboolean spoils =
            tcx_step_stride(step, schedule->keys[TCX_KEY_COLUMNS], order->at[count]) == 1 ||
            tcx_step_stride(step, schedule->keys[TCX_KEY_COLUMNS], order->at[0]) == 1;

        if (count > 0 && run >= chunk &&
            ((tcx_round_up(run, chunk) - run) * (spoils ? WASTE / 4 : WASTE) <= run ||
             run * chunk > MOST_JOINED_RUN * 4 || cramped))
            break;
        run *= step->sizes[order->at[count++]];
    }
    return run >= chunk ? count : 0;
}

/* An operand must be well over the size of the result to lead, since scattered writes cost more
 * than scattered reads. */
static int find_leader(const TcxSchedule *schedule, TcxKey key)
{
    const int result = schedule->keys[TCX_KEY_RESULT];

    return elements_of(schedule, schedule->keys[key]) > 2 * elements_of(schedule, result)
               ? schedule->keys[key]
               : result;
}

static void apply(TcxSchedule *schedule, Candidate candidate, gboolean cramped)
{
    const TcxStep *step = schedule->step;
    const int *keys = schedule->keys;
    const guint64 kept = tcx_step_indices(step, step->n_operands);
    guint64 on_columns = 0;
    const guint64 on_rows = take_sides(schedule, candidate, &on_columns);
    const guint64 columns = kept & ~on_rows & on_columns;
    const gboolean product = candidate.family == TCX_FAMILY_PRODUCT;
    const TcxKey larger =
        elements_of(schedule, keys[TCX_KEY_COLUMNS]) > elements_of(schedule, keys[TCX_KEY_ROWS])
            ? TCX_KEY_COLUMNS
            : TCX_KEY_ROWS;
    TcxIndexOrder *orders = schedule->orders;

    schedule->family = candidate.family;
    schedule->micro = tcx_isa_micro(candidate.isa, step->dtype);
    orders[TCX_ROLE_BATCH] =
        tcx_order_in_memory(step, kept & on_rows & on_columns, find_leader(schedule, larger));
    orders[TCX_ROLE_ROWS] = tcx_order_in_memory(step, kept & ~on_columns,
                                                product && tcx_is_far(schedule, keys[TCX_KEY_ROWS])
                                                    ? keys[TCX_KEY_ROWS]
                                                    : find_leader(schedule, TCX_KEY_ROWS));
    orders[TCX_ROLE_COLUMNS] = tcx_order_in_memory(step, columns, step->n_operands);
    orders[TCX_ROLE_SUMS] = tcx_order_in_memory(step, ~kept, keys[larger]);
    schedule->n_lead = product ? count_lead(schedule, cramped) : 0;
    if (schedule->n_lead == 0)
        orders[TCX_ROLE_COLUMNS] = tcx_order_in_memory(step, columns, keys[TCX_KEY_COLUMNS]);
}

static gboolean can_run(const TcxSchedule *schedule)
{
    const int result = schedule->keys[TCX_KEY_RESULT];

    if (schedule->family != TCX_FAMILY_TINY)
        return TRUE;
    for (TcxKey key = 0; key < TCX_N_KEYS; key++) {
        if (tcx_schedule_span(schedule, schedule->keys[key]) > TCX_TINY_ELEMENTS)
            return FALSE;
    }
    return tcx_order_length(&schedule->orders[TCX_ROLE_SUMS], schedule->step->sizes) <=
               TCX_TINY_ELEMENTS &&
           tcx_schedule_span(schedule, result) *
                   tcx_order_length(&schedule->orders[TCX_ROLE_BATCH], schedule->step->sizes) ==
               elements_of(schedule, result);
}

/* Whether the index is kept and parts the operands, in a way that no earlier one does. */
static gboolean parts_anew(const TcxStep *step, int index)
{
    int holders = 0;

    for (int operand = 0; operand < step->n_operands; operand++)
        holders += tcx_step_stride(step, operand, index) != 0;
    if (tcx_step_stride(step, step->n_operands, index) == 0 || holders == 0 ||
        holders == step->n_operands)
        return FALSE;
    for (int earlier = 0; earlier < index; earlier++) {
        int same = 0;

        for (int operand = 0; operand < step->n_operands; operand++)
            same += (tcx_step_stride(step, operand, earlier) != 0) ==
                    (tcx_step_stride(step, operand, index) != 0);
        if (tcx_step_stride(step, step->n_operands, earlier) != 0 &&
            (same == 0 || same == step->n_operands))
            return FALSE;
    }
    return TRUE;
}

typedef struct {
    TcxSchedule *schedule;
    gboolean cramped;
    Candidate best;
    double least;
} Choice;

static void consider(Choice *choice, Candidate candidate)
{
    apply(choice->schedule, candidate, choice->cramped);
    if (!can_run(choice->schedule))
        return;

    const double cycles =
        tcx_estimate_cycles(tcx_estimate(choice->schedule, choice->schedule->step->sizes));

    if (cycles < choice->least) {
        choice->least = cycles;
        choice->best = candidate;
    }
}

/* Where the result's runs are too short for the widest vectors, narrower ones may fit them. */
static void consider_product(Choice *choice, TcxIsa isa, int index, gboolean holders_are_rows)
{
    do {
        consider(choice, (Candidate){TCX_FAMILY_PRODUCT, isa, index, holders_are_rows});
        isa = tcx_isa_narrower(isa);
    } while (choice->schedule->n_lead == 0 && isa != TCX_ISA_PORTABLE);
}

double tcx_choose_family(TcxSchedule *schedule, TcxIsa isa, gboolean cramped)
{
    const TcxStep *step = schedule->step;
    Choice choice = {schedule, cramped, .least = G_MAXDOUBLE};

    consider(&choice, (Candidate){TCX_FAMILY_ALONG_KEPT, isa, -1, TRUE});
    consider(&choice, (Candidate){TCX_FAMILY_ALONG_SUMMED, isa, -1, TRUE});
    if (step->n_operands == 2 && schedule->micro->multiply_batch && !cramped)
        consider(&choice, (Candidate){TCX_FAMILY_TINY, isa, -1, TRUE});
    for (int index = 0; index < step->n_indices; index++) {
        if (!parts_anew(step, index))
            continue;
        consider_product(&choice, isa, index, TRUE);
        consider_product(&choice, isa, index, FALSE);
    }
    apply(schedule, choice.best, cramped);
    return choice.least;
}
