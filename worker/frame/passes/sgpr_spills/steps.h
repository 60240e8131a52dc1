/* The steps of SGPR spill lowering. Lanes are numbered across VGPRs: with wave32, lane 33 is lane 1 of the
 * second. */
#pragma once

#include "proto/splice.h"
#include "worker/frame/analysis/spills.h"
#include "worker/frame/analysis/touched.h"

typedef struct {
    ff_job_t *job;
    uint32_t wave_size;
    ff_touched_t touched; /* before lowering */
    ff_splice_t splice;   /* applied at the end, so that positions hold throughout */
} ff_lowering_t;

/* callee_saves.c ------------------------------------------------------------------------------------------
 */

typedef struct {
    uint32_t sgpr_count;
    ff_physreg_t sgprs[FF_SGPR_COUNT]; /* the i-th is kept in lane i */
    uint32_t vgpr_count;
    ff_physreg_t vgprs[FF_SGPR_COUNT / 32 + 1];
    ff_physreg_t exec_carrier; /* FF_NOREG if none is needed */
} ff_callee_saves_t;

/* Changes nothing. Returns why the saves cannot be made, or NULL. */
const char *ff_plan_callee_saves(const ff_lowering_t *lowering, ff_callee_saves_t *saves);

void ff_insert_callee_saves(ff_lowering_t *lowering, const ff_callee_saves_t *saves);

/* entry_exec.c --------------------------------------------------------------------------------------------
 */

/* False if a carrier is needed and none is free. */
bool ff_find_exec_carrier(const ff_lowering_t *lowering, ff_physreg_t *carrier);

/* Call it after inserting the callee saves, and before their restores. */
void ff_carry_entry_exec(ff_lowering_t *lowering, ff_physreg_t carrier);

/* lane_assignment.c ---------------------------------------------------------------------------------------
 */

typedef struct {
    uint32_t count;
    const uint32_t *
        *of_spill; /* for each save and restore, the lane of each dword; NULL if it is not lowered */
} ff_lane_map_t;

/* Covers the sgpr-spill slots that have no obstacle. */
ff_lane_map_t ff_assign_lanes(const ff_job_t *job, const ff_spills_t *spills);

/* lane_vgprs.c --------------------------------------------------------------------------------------------
 */

/* Makes and defines the virtual VGPRs that hold `lanes`. They are consecutive; the first is returned. */
uint32_t ff_create_lane_vgprs(ff_lowering_t *lowering, const ff_spills_t *spills, const ff_lane_map_t *lanes);

/* lane_accesses.c -----------------------------------------------------------------------------------------
 */

typedef struct {
    ff_operand_t vgpr;
    uint32_t lane; /* within it */
} ff_lane_t;

/* Moves dword `dword` of the physical register `sgprs` to or from a lane. */
ff_instruction_t ff_lane_write(ff_function_t *function, const ff_operand_t *sgprs, uint32_t dword,
                               ff_lane_t lane);
ff_instruction_t ff_lane_read(ff_function_t *function, ff_physreg_t sgprs, uint32_t dword, ff_lane_t lane);

bool ff_is_lowerable_sgpr(const ff_operand_t *operand);

/* Whether the lane accesses can take over the spill's implicit operands. */
bool ff_can_pass_on_liveness(const ff_job_t *job, const ff_spill_t *spill);

/* Gives them to `access`, which moves dword `dword` of the spill and is the instruction that was made last.
 */
void ff_pass_on_liveness(const ff_job_t *job, const ff_spill_t *spill, uint32_t dword,
                         ff_instruction_t *access);
