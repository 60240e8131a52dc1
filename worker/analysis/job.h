/* What every analysis and pass is handed. */
#pragma once

#include "proto/recipe.h"
#include "proto/result.h"
#include "worker/amdgpu/opcodes.h"
#include "worker/analysis/cfg.h"

typedef struct {
    ff_function_t *function;
    uint32_t options; /* FF_OPTION_* */
    ff_result_t *result;
    ff_arena_t *arena;
    ff_cfg_t cfg;
    const ff_opcode_t *opcodes; /* of the names that the function had when the pass began */
} ff_job_t;

static inline const ff_opcode_t *ff_opcode_of(const ff_job_t *job, const ff_instruction_t *instruction) {
    return &job->opcodes[instruction->opcode];
}

static inline ff_op_kind_t ff_kind_of(const ff_job_t *job, const ff_instruction_t *instruction) {
    return job->opcodes[instruction->opcode].kind;
}
