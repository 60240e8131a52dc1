/* A whole-wave function keeps its caller's exec in an SGPR. llc's prologue writes the one that
 * SI_WHOLE_WAVE_FUNC_SETUP defines, ahead of the callee saves, and its epilogue reads the return's operand,
 * after their restores. So neither may be callee-saved. Nor may the first be one of the lowest in a function
 * with calls, whose prologue has just put the frame pointer there. In these cases a copy leads through a
 * *carrier*. llc 22 makes no such copy, and loses the caller's register. */
#include "worker/frame/analysis/blocks.h"
#include "worker/frame/passes/sgpr_spills/steps.h"

enum {
    /* Nothing is passed in these, and nobody preserves them. The prologue takes lower ones for itself. */
    FIRST_CARRIER = 36,
    CARRIERS_END = 64,
};

/* The instruction of the block that sets or takes the entry exec in an unfit SGPR, or FF_NONE. */
static uint32_t find_holder(const ff_job_t *job, uint32_t block, bool sets) {
    const ff_function_t *function = job->function;
    FF_EACH_IN (instruction, function->instructions, function->blocks[block].instructions) {
        const char *name = function->names[instruction->opcode];
        bool takes = ff_opcode_of(job, instruction)->flow == FF_FLOW_RETURN &&
                     (g_str_equal(name, "SI_WHOLE_WAVE_FUNC_RETURN") ||
                      g_str_equal(name, "SI_TCRETURN_GFX_WholeWave"));
        bool is_set_up =
            ff_kind_of(job, instruction) == FF_OP_SET_UP && g_str_equal(name, "SI_WHOLE_WAVE_FUNC_SETUP");
        if (!(sets ? is_set_up : takes) || instruction->operands.count == 0)
            continue;
        const ff_operand_t *holder = ff_operand_at(function, instruction, 0);
        ff_physreg_t reg = (ff_physreg_t)holder->value;
        bool is_for_prologue = sets && (function->properties.flags & FF_FUNCTION_HAS_CALLS) &&
                               ff_physreg_first(reg) / 2 < FIRST_CARRIER;
        if (holder->kind == FF_OPERAND_PHYSREG && ff_physreg_file(reg) == FF_FILE_SGPR &&
            (is_for_prologue || ff_is_callee_saved(function, FF_CONVENTION_GFX, reg)))
            return (uint32_t)(instruction - function->instructions);
    }
    return FF_NONE;
}

static bool is_named_in(const ff_function_t *function, ff_range_t instructions, ff_physreg_t reg) {
    FF_EACH_IN (instruction, function->instructions, instructions)
        FF_EACH_IN (operand, function->operands, instruction->operands)
            if (operand->kind == FF_OPERAND_PHYSREG && ff_physregs_overlap((ff_physreg_t)operand->value, reg))
                return true;
    return false;
}

static bool can_carry(const ff_lowering_t *lowering, ff_physreg_t carrier) {
    const ff_function_t *function = lowering->job->function;
    uint32_t number = ff_physreg_first(carrier) / 2;
    const uint8_t *touched = lowering->touched.sgprs;
    if (((touched[number] | touched[number + ff_physreg_halves(carrier) / 2 - 1]) & FF_TOUCH_RESERVED) ||
        ff_physregs_overlap(carrier, function->properties.exec_copy))
        return false;
    uint32_t set_up = find_holder(lowering->job, 0, true);
    if (set_up != FF_NONE && (ff_overlaps_live_in(function, 0, carrier) ||
                              is_named_in(function, (ff_range_t){0, set_up + 1}, carrier)))
        return false;
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        uint32_t end = find_holder(lowering->job, block, false);
        if (end != FF_NONE && is_named_in(function, (ff_range_t){end, 1}, carrier))
            return false;
    }
    return true;
}

bool ff_find_exec_carrier(const ff_lowering_t *lowering, ff_physreg_t *carrier) {
    const ff_job_t *job = lowering->job;
    uint32_t holder = find_holder(job, 0, true);
    for (uint32_t block = 0; holder == FF_NONE && block < FF_COUNT(job->function->blocks); block++)
        holder = find_holder(job, block, false);
    *carrier = FF_NOREG;
    if (holder == FF_NONE)
        return true;
    const ff_operand_t *mask = ff_operand_at(job->function, &job->function->instructions[holder], 0);
    uint32_t width = ff_physreg_halves((ff_physreg_t)mask->value) > 2 ? 2 : 1;
    for (uint32_t number = FIRST_CARRIER; number < CARRIERS_END; number += width) {
        *carrier = FF_PHYSREG(FF_FILE_SGPR, 2 * number, 2 * width);
        if (can_carry(lowering, *carrier))
            return true;
    }
    return false;
}

/* The carrier is not `renamable`, or copy propagation would undo this. */
static void carry(ff_lowering_t *lowering, uint32_t block, bool sets, ff_physreg_t carrier) {
    ff_function_t *function = lowering->job->function;
    uint32_t index = find_holder(lowering->job, block, sets);
    if (index == FF_NONE)
        return;
    ff_operand_t *holder = ff_operand_at(function, &function->instructions[index], 0);
    ff_operand_t copy[] = {ff_physreg_operand(carrier, FF_OPERAND_DEF),
                           ff_physreg_operand(carrier, FF_OPERAND_KILLED)};
    ff_operand_t old = *holder;
    *holder = copy[!sets];
    copy[!sets] = old;
    ff_splice_insert(&lowering->splice, block, index + sets,
                     ff_new_instruction(function, ff_function_intern(function, "COPY"), FF_NONE, copy, 2));
}

void ff_carry_entry_exec(ff_lowering_t *lowering, ff_physreg_t carrier) {
    if (carrier == FF_NOREG)
        return;
    carry(lowering, 0, true, carrier);
    for (uint32_t block = 0; block < FF_COUNT(lowering->job->function->blocks); block++)
        carry(lowering, block, false, carrier);
    for (uint32_t dword = 0; dword < ff_physreg_halves(carrier) / 2; dword++)
        lowering->touched.sgprs[ff_physreg_first(carrier) / 2 + dword] |= FF_TOUCH_NAMED;
}
