/* Reshapes a subtree at random, by turning (A B) C into (A C) B. */
#pragma once

#include "engine/search/anytime/subtree.h"

/* A rotation is judged by the ratio of what its two steps are charged after and before it, each
 * time with `floor` added. A ratio r above 1 passes with the chance r^(-1 / temperature). With no
 * floor small steps are tidied as keenly as large ones; with one, they give way to the large. */
typedef struct {
    double temperature;
    TcxBits floor;
} TcxTemperature;

/* Tries a rotation at each inner node, so many times over. */
void tcx_anneal(TcxSubtree *subtree, TcxTemperature temperature, int sweeps, TcxRng *rng);
