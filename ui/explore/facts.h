/* What there is to say of a subject, and of a thing picked in it. Text is plain, and the caller
 * frees it. */
#pragma once

#include "ui/explore/selection.h"

/* "Your order: q → p → r" */
char *tcx_facts_headline(const TcxSubject *subject);

/* Its cost, and how that stands among all orders or beside the best. */
char *tcx_facts_standing(const TcxSubject *subject);

/* What it is: a state's factors, a move's product, a tensor's shape. NULL without a pick. */
char *tcx_facts_what(const TcxSubject *subject, const TcxSelection *selection);

/* What it costs: so far, from there on, and beside the best. NULL without a pick. */
char *tcx_facts_costs(const TcxSubject *subject, const TcxSelection *selection);

/* The least that an order can cost if it goes this way, beside the best: "4.5 times". */
char *tcx_facts_prospect(const TcxSubject *subject, int move);

/* The moves out of a state, the most promising first. */
GArray *tcx_facts_rank_moves(const TcxSubject *subject, int state);
