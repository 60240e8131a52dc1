/* What every analysis and pass is handed. */
#pragma once

#include "proto/recipe.h"
#include "proto/result.h"
#include "worker/frame/amdgpu/gpu.h"
#include "worker/frame/amdgpu/opcodes.h"
#include "worker/frame/analysis/cfg.h"

typedef struct {
    ff_function_t *function;
    ff_gpu_t gpu;
    uint32_t options; /* FF_OPTION_* */
    uint32_t effort;
    bool locals_are_done; /* local stack allocation has left nothing for stack colouring */
    ff_result_t *result;
    ff_arena_t *arena;
    ff_cfg_t cfg;
    ff_opcode_t *opcodes; /* stb_ds array, with an element for each name that has been described */
} ff_job_t;

/* It has no `result` yet, which only passes need. The recipe is one for the function's stage. */
ff_job_t ff_job_new(ff_arena_t *arena, ff_function_t *function, ff_recipe_t recipe);
void ff_job_clear(ff_job_t *job);

/* Call it before looking at an instruction whose opcode has just been interned. */
void ff_describe_new_names(ff_job_t *job);

static inline const ff_opcode_t *ff_opcode_of(const ff_job_t *job, const ff_instruction_t *instruction) {
    return &job->opcodes[instruction->opcode];
}

static inline ff_op_kind_t ff_kind_of(const ff_job_t *job, const ff_instruction_t *instruction) {
    return job->opcodes[instruction->opcode].kind;
}

/* A debug instruction or a lifetime marker, which becomes no code. */
static inline bool ff_is_meta(const ff_job_t *job, const ff_instruction_t *instruction) {
    ff_op_kind_t kind = ff_kind_of(job, instruction);
    return kind == FF_OP_DEBUG || kind == FF_OP_LIFETIME_START || kind == FF_OP_LIFETIME_END;
}

static inline int64_t ff_align_up(int64_t offset, uint32_t alignment) {
    return (offset + alignment - 1) & -(int64_t)alignment;
}

static inline ff_operand_t ff_physreg_operand(ff_physreg_t reg, uint16_t flags) {
    return (ff_operand_t){.kind = FF_OPERAND_PHYSREG, .value = reg, .flags = flags};
}

static inline ff_operand_t ff_vreg_operand(uint32_t vreg, uint16_t flags) {
    return (ff_operand_t){.kind = FF_OPERAND_VREG, .value = vreg, .flags = flags};
}

static inline ff_operand_t ff_immediate_operand(int64_t value) {
    return (ff_operand_t){.kind = FF_OPERAND_IMMEDIATE, .value = value};
}

/* An instruction with no memory operands, which is in no block yet. */
static inline ff_instruction_t ff_new_instruction(ff_function_t *function, uint32_t opcode, uint32_t origin,
                                                  const ff_operand_t *operands, uint32_t count) {
    return (ff_instruction_t){
        .opcode = opcode,
        .operands = ff_function_add_operands(function, operands, count),
        .origin = origin,
    };
}
