/* Where in a block an instruction may be inserted. Positions are indices of instructions. */
#pragma once

#include "worker/frame/analysis/job.h"

/* The first position after the instructions that restore exec at the top of the block. The register allocator
 * finds them by scanning from the top, and would put its own code before them if anything else came first. */
uint32_t ff_after_exec_restore(const ff_job_t *job, uint32_t block);

/* The block's end if it has no terminator. */
uint32_t ff_first_terminator(const ff_job_t *job, uint32_t block);

/* The first position after the instructions that must open the function; 0 if it has none. */
uint32_t ff_after_set_up(const ff_job_t *job);

bool ff_writes_exec(const ff_function_t *function, const ff_instruction_t *instruction);

bool ff_block_returns(const ff_job_t *job, uint32_t block);

bool ff_is_in_bundle(const ff_function_t *function, uint32_t instruction);

bool ff_overlaps_live_in(const ff_function_t *function, uint32_t block, ff_physreg_t reg);
