/* One configuration to compare: a button that names it, and opens its options. "remove" is emitted
 * when the user asks for that. */
#pragma once

#include "engine/compare/benchmark-case.h"

#include <adwaita.h>

#define TCX_TYPE_CASE_CHIP (tcx_case_chip_get_type())
G_DECLARE_FINAL_TYPE(TcxCaseChip, tcx_case_chip, TCX, CASE_CHIP, AdwBin)

/* `config` is not settled. */
TcxCaseChip *tcx_case_chip_new(const TcxConfig *config);

TcxBenchmarkCase tcx_case_chip_get(TcxCaseChip *self);

/* For when the usual number of ranks changes: one that had it takes the new one. */
void tcx_case_chip_follow_ranks(TcxCaseChip *self, int before, int now);
