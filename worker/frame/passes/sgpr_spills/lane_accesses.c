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
