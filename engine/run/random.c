#include "engine/run/random.h"

#include <math.h>

#define GOLDEN_RATIO G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)

/* The finaliser of SplitMix64: any position can be had without the ones before it. */
static guint64 mix(guint64 bits)
{
    bits = (bits ^ bits >> 30) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* A sum of n terms grows by sqrt(n); the inputs that hold the index share the correction. */
static double scale_of(const TcxProblem *problem, int tensor)
{
    g_autofree int *holders = g_new0(int, problem->n_indices + 1);
    const TcxInput *own = NULL;
    double scale = sqrt(3);

    for (int i = problem->n_inputs; i-- > 0;) {
        for (int k = 0; k < problem->inputs[i].n_indices; k++)
            holders[problem->inputs[i].indices[k]]++;
        if (problem->inputs[i].tensor == tensor)
            own = &problem->inputs[i];
    }
    for (int k = 0; own && k < own->n_indices; k++) {
        const int index = own->indices[k];

        if (index >= problem->n_output)
            scale *= pow((double)problem->indices[index].size, -0.5 / holders[index]);
    }
    return scale;
}

void tcx_random_fill(const TcxProblem *problem, int tensor, void *data)
{
    const gint64 count = (gint64)tcx_tensor_size(&problem->tensors[tensor]).value;
    const double scale = scale_of(problem, tensor);
    guint64 stream = mix(problem->settings.seed + GOLDEN_RATIO);

    for (const char *c = problem->tensors[tensor].name; *c; c++)
        stream = mix(stream + (guchar)*c);
    for (gint64 i = 0; i < count; i++) {
        const double uniform = (double)(mix(stream + i * GOLDEN_RATIO) >> 11) * 0x1p-52 - 1;

        tcx_dtype_store(problem->settings.dtype, data, i, uniform * scale);
    }
}
