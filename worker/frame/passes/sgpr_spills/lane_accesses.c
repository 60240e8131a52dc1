#include "worker/frame/passes/sgpr_spills/steps.h"

/* Part of a tuple may be undefined, which the verifier allows only if the whole tuple is named too. So the
 * first write defines it, and the last one keeps it alive. */
ff_instruction_t ff_lane_write(ff_function_t *function, const ff_operand_t *sgprs, uint32_t dword,
                               ff_lane_t lane) {
    ff_physreg_t tuple = (ff_physreg_t)sgprs->value;
    uint32_t last = ff_physreg_halves(tuple) / 2 - 1;
    uint16_t killed = dword == last ? sgprs->flags & FF_OPERAND_KILLED : 0;
    ff_operand_t operands[6] = {
        lane.vgpr,
        ff_physreg_operand(ff_physreg_dword(tuple, dword), killed),
        ff_immediate_operand(lane.lane),
        lane.vgpr,
    };
    operands[0].flags = FF_OPERAND_DEF;
    uint32_t count = 4;
    if (last > 0 && dword == 0)
        operands[count++] = ff_physreg_operand(tuple, FF_OPERAND_IMPLICIT | FF_OPERAND_DEF);
    if (last > 0 && (dword == 0 || dword == last))
        operands[count++] = ff_physreg_operand(tuple, FF_OPERAND_IMPLICIT | killed);
    return ff_new_instruction(function, ff_function_intern(function, "SI_SPILL_S32_TO_VGPR"), FF_NONE,
                              operands, count);
}

ff_instruction_t ff_lane_read(ff_function_t *function, ff_physreg_t sgprs, uint32_t dword, ff_lane_t lane) {
    const ff_operand_t operands[] = {
        ff_physreg_operand(ff_physreg_dword(sgprs, dword), FF_OPERAND_DEF),
        lane.vgpr,
        ff_immediate_operand(lane.lane),
        ff_physreg_operand(sgprs, FF_OPERAND_IMPLICIT | FF_OPERAND_DEF),
    };
    bool opens_tuple = dword == 0 && ff_physreg_halves(sgprs) > 2;
    return ff_new_instruction(function, ff_function_intern(function, "SI_RESTORE_S32_FROM_VGPR"), FF_NONE,
                              operands, opens_tuple ? 4 : 3);
}

bool ff_is_lowerable_sgpr(const ff_operand_t *operand) {
    ff_physreg_t reg = (ff_physreg_t)operand->value;
    ff_register_file_t file = ff_physreg_file(reg);
    return operand->kind == FF_OPERAND_PHYSREG &&
           (file == FF_FILE_SGPR || file == FF_FILE_TTMP || ff_physregs_overlap(reg, FF_VCC));
}

/* The read of any other register may simply go. The save of an undefined value leaves no access. */
bool ff_can_pass_on_liveness(const ff_job_t *job, const ff_spill_t *spill) {
    const ff_function_t *function = job->function;
    bool vanishes = spill->saves && (ff_spilled_register(job, spill)->flags & FF_OPERAND_UNDEF);
    FF_EACH_IN (operand, function->operands, function->instructions[spill->instruction].operands)
        if ((operand->flags & FF_OPERAND_IMPLICIT) && (operand->flags & FF_OPERAND_DEF) &&
            (vanishes || !ff_is_lowerable_sgpr(operand)))
            return false;
    return true;
}

/* A definition or a kill ends what the register held, so it comes after a save has read all its dwords, and
 * before a restore has written any. */
void ff_pass_on_liveness(const ff_job_t *job, const ff_spill_t *spill, uint32_t dword,
                         ff_instruction_t *access) {
    ff_function_t *function = job->function;
    ff_range_t operands = function->instructions[spill->instruction].operands;
    bool takes_all = dword == (spill->saves ? spill->bytes / 4 - 1 : 0);
    for (uint32_t i = operands.first; i < ff_range_end(operands); i++) {
        ff_operand_t operand = function->operands[i];
        if (!(operand.flags & FF_OPERAND_IMPLICIT) || !ff_is_lowerable_sgpr(&operand) ||
            ff_is_customary_for_spill(function, &operand) ||
            (!takes_all && (!spill->saves || (operand.flags & FF_OPERAND_DEF))))
            continue;
        if (!takes_all)
            operand.flags &= (uint16_t)~FF_OPERAND_KILLED;
        access->operands.count += ff_function_add_operands(function, &operand, 1).count;
    }
}
