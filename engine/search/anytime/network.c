#include "engine/search/anytime/network.h"

TcxNetwork *tcx_network_new(const TcxProblem *problem)
{
    TcxNetwork *network = g_new0(TcxNetwork, 1);
    g_autofree int *degrees = tcx_problem_count_holders(problem);
    g_autofree int **next_holder = g_new0(int *, problem->n_indices + 1);

    network->problem = problem;
    network->n_tensors = problem->n_inputs;
    network->n_indices = problem->n_indices;
    network->tensors = g_new0(TcxList, problem->n_inputs);
    network->holders = g_new0(TcxList, problem->n_indices + 1);
    network->bits = g_new0(TcxBits, problem->n_indices + 1);
    for (int index = 0; index < problem->n_indices; index++) {
        if (degrees[index] == 1 && !tcx_network_keeps(network, index))
            degrees[index] = 0;
        network->n_legs += degrees[index];
        network->has_hubs |= degrees[index] > 2 && !tcx_network_keeps(network, index);
        network->bits[index] = tcx_bits_of((double)problem->indices[index].size);
    }

    int *next = network->storage = g_new0(int, 2 * network->n_legs + 1);

    for (int index = 0; index < problem->n_indices; next += degrees[index++]) {
        network->holders[index] = (TcxList){next, degrees[index]};
        next_holder[index] = next;
    }
    for (int tensor = 0; tensor < problem->n_inputs; tensor++) {
        const TcxInput *input = &problem->inputs[tensor];

        network->tensors[tensor].at = next;
        for (int i = 0; i < input->n_indices; i++) {
            if (degrees[input->indices[i]] > 0) {
                *next++ = input->indices[i];
                *next_holder[input->indices[i]]++ = tensor;
                network->tensors[tensor].n++;
            }
        }
    }
    return network;
}

void tcx_network_free(TcxNetwork *network)
{
    g_free(network->tensors);
    g_free(network->holders);
    g_free(network->bits);
    g_free(network->storage);
    g_free(network);
}
