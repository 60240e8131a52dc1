/* A move of a constant costs no more than a copy, and keeps no second register alive. */
#include "worker/frame/passes/joining/round.h"

bool ff_is_constant_move(const ff_job_t *job, const ff_instruction_t *instruction) {
    ff_bank_t bank = ff_opcode_of(job, instruction)->moves_within;
    if (bank == FF_BANK_NONE || instruction->operands.count != (bank == FF_BANK_VECTOR ? 3 : 2))
        return false;
    const ff_operand_t *operands = ff_operand_at(job->function, instruction, 0);
    return operands[0].kind == FF_OPERAND_VREG && (operands[0].flags & FF_OPERAND_DEF) &&
           (operands[1].kind == FF_OPERAND_IMMEDIATE || operands[1].kind == FF_OPERAND_OBJECT) &&
           (bank == FF_BANK_SCALAR ||
            (operands[2].kind == FF_OPERAND_PHYSREG && operands[2].flags == FF_OPERAND_IMPLICIT));
}

/* The move whose whole constant the copy reads, or NULL. */
static const ff_move_t *copied_constant(const ff_round_t *round, const ff_move_t *copy) {
    const uint32_t *read = &round->read_values[copy->read_values];
    uint32_t constant = round->values[read[0]].constant;
    if (constant == FF_NONE || round->moves[constant].to.count != copy->from.count)
        return NULL;
    for (uint32_t lane = 0; lane < copy->from.count; lane++)
        if (round->values[read[lane]].constant != constant || round->values[read[lane]].part != lane)
            return NULL;
    return &round->moves[constant];
}

static bool can_define(const ff_round_t *round, const ff_move_t *copy, const ff_move_t *constant,
                       ff_bank_t bank) {
    const ff_function_t *function = round->job->function;
    const ff_operand_t *to = ff_operand_at(function, &function->instructions[copy->instruction], 0);
    bool is_aligned_pair = constant->to.count * round->lane_halves == 4 &&
                           round->registers[constant->to.reg].class.alignment >= 4;
    uint32_t alignment = is_aligned_pair ? 4 : 2;
    if (copy->kind == FF_MOVE_COPY) {
        ff_class_t class = round->registers[copy->to.reg].class;
        return class.alignment >= alignment && ff_subreg_first(to->subreg) % alignment == 0 &&
               !(class.registers & FF_REGS_AGPR);
    }
    ff_physreg_t reg = (ff_physreg_t)to->value;
    bool is_scalar = ff_physreg_file(reg) == FF_FILE_SGPR || reg == FF_M0 || ff_physregs_overlap(reg, FF_VCC);
    return ff_physreg_first(reg) % alignment == 0 &&
           (bank == FF_BANK_SCALAR ? is_scalar : ff_physreg_file(reg) == FF_FILE_VGPR);
}

void ff_rematerialize(ff_round_t *round, const ff_move_t *copy) {
    const ff_move_t *constant = copied_constant(round, copy);
    if (!constant)
        return;
    ff_function_t *function = round->job->function;
    const ff_instruction_t *model = &function->instructions[constant->instruction];
    if (!can_define(round, copy, constant, ff_opcode_of(round->job, model)->moves_within))
        return;
    ff_instruction_t *instruction = &function->instructions[copy->instruction];
    ff_operand_t operands[3];
    memcpy(operands, ff_operand_at(function, model, 0), model->operands.count * sizeof *operands);
    operands[0] = *ff_operand_at(function, instruction, 0);
    *instruction =
        ff_new_instruction(function, model->opcode, instruction->origin, operands, model->operands.count);
    round->made_progress = true;
}
