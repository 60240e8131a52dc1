#include "worker/frame/analysis/blocks.h"

bool ff_writes_exec(const ff_function_t *function, const ff_instruction_t *instruction) {
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if (operand->kind == FF_OPERAND_PHYSREG && (operand->flags & FF_OPERAND_DEF) &&
            ff_physregs_overlap((ff_physreg_t)operand->value, FF_EXEC))
            return true;
    return false;
}

static bool ignores_exec(const ff_opcode_t *opcode) {
    if (opcode->kind == FF_OP_SAVE || opcode->kind == FF_OP_RESTORE)
        return opcode->spill_kind != FF_SPILL_ACTIVE_LANES;
    return opcode->kind == FF_OP_DEBUG || opcode->kind == FF_OP_IMPLICIT_DEF ||
           opcode->kind == FF_OP_LANE_READ || opcode->kind == FF_OP_LANE_WRITE;
}

uint32_t ff_after_exec_restore(const ff_job_t *job, uint32_t block) {
    ff_range_t range = job->function->blocks[block].instructions;
    uint32_t position = range.first;
    for (uint32_t index = range.first; index < ff_range_end(range); index++) {
        const ff_instruction_t *instruction = &job->function->instructions[index];
        const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
        if (opcode->flow != FF_FLOW_ON || ff_is_in_bundle(job->function, index))
            break;
        if (ff_writes_exec(job->function, instruction))
            position = index + 1;
        else if (!ignores_exec(opcode))
            break;
    }
    return position;
}

uint32_t ff_first_terminator(const ff_job_t *job, uint32_t block) {
    const ff_instruction_t *instructions = job->function->instructions;
    ff_range_t range = job->function->blocks[block].instructions;
    uint32_t position = ff_range_end(range);
    for (uint32_t index = position; index-- > range.first;) {
        const ff_opcode_t *opcode = ff_opcode_of(job, &instructions[index]);
        bool heads_bundle = position == index + 1 && position < ff_range_end(range) &&
                            (instructions[position].flags & FF_INSTRUCTION_BUNDLED);
        if (opcode->flow != FF_FLOW_ON || heads_bundle)
            position = index;
        else if (opcode->kind != FF_OP_DEBUG)
            break;
    }
    return position;
}

uint32_t ff_after_set_up(const ff_job_t *job) {
    uint32_t position = job->function->blocks[0].instructions.count;
    while (position > 0 && ff_kind_of(job, &job->function->instructions[position - 1]) != FF_OP_SET_UP)
        position--;
    return position;
}

bool ff_block_returns(const ff_job_t *job, uint32_t block) {
    uint32_t end = ff_range_end(job->function->blocks[block].instructions);
    for (uint32_t index = ff_first_terminator(job, block); index < end; index++)
        if (ff_opcode_of(job, &job->function->instructions[index])->flow == FF_FLOW_RETURN)
            return true;
    return false;
}

bool ff_is_in_bundle(const ff_function_t *function, uint32_t instruction) {
    const ff_instruction_t *at = &function->instructions[instruction];
    return (at->flags & FF_INSTRUCTION_BUNDLED) ||
           (instruction + 1 < FF_COUNT(function->instructions) && (at[1].flags & FF_INSTRUCTION_BUNDLED));
}

bool ff_overlaps_live_in(const ff_function_t *function, uint32_t block, ff_physreg_t reg) {
    FF_EACH_IN (live_in, function->live_ins, function->blocks[block].live_ins)
        if (ff_physregs_overlap(live_in->reg, reg))
            return true;
    return false;
}
