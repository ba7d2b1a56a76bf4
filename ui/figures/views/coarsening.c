#include "ui/figures/views/coarsening.h"

#include <math.h>

/* The first rounds draw each node to the middle of its neighbours, which parts a pair the right way
 * round. The others even out the lengths. */
#define SMOOTHING_ROUNDS 4
#define SPRING_ROUNDS 16

/* Turning by this from node to node never repeats a direction. */
#define GOLDEN_ANGLE 2.39996

/* Nodes with no neighbour left are paired with one that has the same neighbour, or none. */
static void pair_the_rest(TcxCoarsening *coarse, int n_nodes, TcxList links)
{
    g_autofree int *keys = g_new0(int, n_nodes);        /* a neighbour + 1 */
    g_autofree int *waiting = g_new0(int, n_nodes + 1); /* by key: a parent of one node, + 1 */

    for (int i = 0; i < links.n; i++)
        keys[links.at[i]] = links.at[i ^ 1] + 1;
    for (int node = 0; node < n_nodes; node++) {
        int *half = &waiting[keys[node]];

        if (coarse->parents[node] >= 0)
            continue;
        coarse->parents[node] = *half > 0 ? *half - 1 : coarse->n_nodes++;
        *half = *half > 0 ? 0 : coarse->n_nodes;
    }
}

static void add_links(TcxCoarsening *coarse, TcxList links)
{
    for (int i = 0; i < links.n; i += 2) {
        const int ends[] = {coarse->parents[links.at[i]], coarse->parents[links.at[i + 1]]};

        if (ends[0] != ends[1])
            g_array_append_vals(coarse->links, ends, 2);
    }
}

TcxCoarsening tcx_coarsen(int n_nodes, TcxList links)
{
    TcxCoarsening coarse = {0, tcx_ids_new(), g_new(int, n_nodes)};
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autofree int *sequence = g_new0(int, links.n / 2 + 1);

    /* In the order written, a lattice would shrink along one side only. */
    for (int i = 0; i < links.n / 2; i++) {
        const int other = g_rand_int_range(rand, 0, i + 1);

        sequence[i] = sequence[other];
        sequence[other] = 2 * i;
    }
    memset(coarse.parents, -1, n_nodes * sizeof(int));
    for (int i = 0; i < links.n / 2; i++) {
        int *one = &coarse.parents[links.at[sequence[i]]];
        int *other = &coarse.parents[links.at[sequence[i] + 1]];

        if (*one < 0 && *other < 0)
            *one = *other = coarse.n_nodes++;
    }
    pair_the_rest(&coarse, n_nodes, links);
    add_links(&coarse, links);
    return coarse;
}

void tcx_coarsening_clear(TcxCoarsening *coarse)
{
    g_array_unref(coarse->links);
    g_free(coarse->parents);
}

double tcx_links_mean_length(const TcxPoint *points, TcxList links, double otherwise)
{
    double sum = 0;

    for (int i = 0; i < links.n; i += 2) {
        const TcxRect span = tcx_rect_between(points[links.at[i]], points[links.at[i + 1]]);

        sum += hypot(span.width, span.height);
    }
    return sum > 0 ? 2 * sum / links.n : otherwise;
}

/* Moves each node half of the way to where its links would on average have this length. */
static void pull(int n_nodes, TcxList links, double length, TcxPoint *points)
{
    g_autofree TcxPoint *pulls = g_new0(TcxPoint, n_nodes);
    g_autofree int *degrees = g_new0(int, n_nodes);

    for (int i = 0; i < links.n; i++) {
        const int node = links.at[i];
        const TcxPoint to = {points[links.at[i ^ 1]].x - points[node].x,
                             points[links.at[i ^ 1]].y - points[node].y};
        const double share = 1 - length / fmax(sqrt(to.x * to.x + to.y * to.y), 1e-9);

        pulls[node] = (TcxPoint){pulls[node].x + share * to.x, pulls[node].y + share * to.y};
        degrees[node]++;
    }
    for (int node = 0; node < n_nodes; node++) {
        /* Smoothing would draw a leaf into its only neighbour. */
        if (degrees[node] > (length == 0))
            points[node] = (TcxPoint){points[node].x + pulls[node].x / (2 * degrees[node]),
                                      points[node].y + pulls[node].y / (2 * degrees[node])};
    }
}

void tcx_coarsening_refine(const TcxCoarsening *coarse, const TcxPoint *coarse_points, int n_nodes,
                           TcxList links, TcxPoint *points)
{
    const double offset =
        tcx_links_mean_length(coarse_points, tcx_ids_list(coarse->links), 100) / 4;

    for (int node = 0; node < n_nodes; node++) {
        const TcxPoint parent = coarse_points[coarse->parents[node]];

        points[node] = (TcxPoint){parent.x + offset * cos(GOLDEN_ANGLE * node),
                                  parent.y + offset * sin(GOLDEN_ANGLE * node)};
    }
    for (int round = 0; round < SMOOTHING_ROUNDS; round++)
        pull(n_nodes, links, 0, points);

    const double length = tcx_links_mean_length(points, links, offset);

    for (int round = 0; round < SPRING_ROUNDS; round++)
        pull(n_nodes, links, length, points);
}
