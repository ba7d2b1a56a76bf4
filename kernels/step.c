#include "kernels/step.h"

TcxStep *tcx_step_new(TcxDtype dtype, int n_operands, int n_indices)
{
    g_assert(n_indices <= TCX_STEP_MAX_INDICES);

    TcxStep *step = g_malloc0(sizeof(TcxStep) + sizeof(gint64) * (n_operands + 1) * n_indices);
    step->dtype = dtype;
    step->n_operands = n_operands;
    step->n_indices = n_indices;
    return step;
}

gint64 tcx_step_elements(const TcxStep *step, int tensor)
{
    gint64 elements = 1;

    for (int index = 0; index < step->n_indices; index++) {
        if (tcx_step_stride(step, tensor, index) != 0)
            elements *= step->sizes[index];
    }
    return elements;
}
