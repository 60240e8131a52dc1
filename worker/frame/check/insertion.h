/* Where a rewrite may insert an instruction into `after`. */
#pragma once

#include "worker/frame/check/checker.h"

/* The part of a block after what must open it and before its terminators. `is_old` says of each virtual
 * register whether `before` names it. */
ff_range_t ff_check_room(const ff_checker_t *checker, uint32_t block, const bool *is_old);

/* For each instruction, whether an anchor may read the value that $scc has after it. Free it with g_free().
 */
bool *ff_check_scc_liveness(const ff_checker_t *checker);

bool ff_check_writes_exec(const ff_function_t *function, const ff_instruction_t *instruction);
