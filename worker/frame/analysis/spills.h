/* A function's saves and restores, decoded. */
#pragma once

#include "worker/frame/analysis/job.h"

typedef struct {
    uint32_t instruction;
    uint32_t block;
    uint32_t slot; /* index into objects */
    uint32_t offset;
    uint32_t bytes;
    bool saves;
    bool skips_lanes; /* a save that leaves the earlier value in lanes which may be switched on again */
} ff_spill_t;

/* How one frame object is used. */
typedef struct {
    bool is_spilled;
    ff_spill_kind_t kind; /* of its saves and restores */
    const char *obstacle; /* why they do not tell all that happens to it, or NULL */
} ff_slot_usage_t;

typedef struct {
    ff_spill_t *spills; /* in the function's order */
    ff_range_t all;
    ff_range_t *of_block;
    ff_slot_usage_t *usage; /* of each object */
} ff_spills_t;

ff_spills_t ff_find_spills(const ff_job_t *job);

/* How often it is taken to run, from its loop depth. */
uint64_t ff_spill_weight(const ff_job_t *job, const ff_spill_t *spill);

/* Whether `object` is a spill slot that nothing needs: no more than debug instructions name it. */
bool ff_slot_is_unused(const ff_job_t *job, const ff_spills_t *spills, uint32_t object);

/* Whether an implicit operand is one that every spill may have: a read of exec or of the stack pointer. */
bool ff_is_customary_for_spill(const ff_function_t *function, const ff_operand_t *implicit);

/* Whether the instruction can be removed or replaced: it is in no bundle, and has no operands that carry the
 * liveness of other registers. */
bool ff_spill_stands_alone(const ff_job_t *job, const ff_spill_t *spill);

const ff_operand_t *ff_spilled_register(const ff_job_t *job, const ff_spill_t *spill);
