#include "tests/worker/frame/check/judge.h"

#define SGPR_SLOT(id) OBJECT(id, "type: spill-slot, size: 4, alignment: 4, stack-id: sgpr-spill")
#define FLAGGED(flags)                                                                                       \
    "{|registers:\n" OBJECT("0", "class: vgpr_32, flags: [ " flags " ]") "}stack:\n" SGPR_SLOT("0")          \
        SGPR_SLOT("1") "body:\nbb.0:\n"
#define DEFINE "{|%0:vgpr_32 = IMPLICIT_DEF\n}"
#define LOWERED FLAGGED("WWM_REG") DEFINE
#define SAVE(reg, slot, lane)                                                                                \
    "{SI_SPILL_S32_SAVE " reg ", %stack." slot "|%0:vgpr_32 = SI_SPILL_S32_TO_VGPR " reg ", " lane ", %0}\n"
#define RESTORE(reg, slot, lane)                                                                             \
    reg " = {SI_SPILL_S32_RESTORE %stack." slot "|SI_RESTORE_S32_FROM_VGPR %0, " lane "}\n"
#define BOTH_SAVED(lane) SAVE("$sgpr4", "0", "0") SAVE("$sgpr5", "1", lane) "S_NOP 0\n"

Test(lanes, each_read_finds_its_own_value) {
    SOUND(LOWERED BOTH_SAVED("63") RESTORE("$sgpr6", "0", "0") RESTORE("$sgpr7", "1", "63"));
    UNSOUND("no longer yields", LOWERED BOTH_SAVED("1") RESTORE("$sgpr6", "0", "1"));
    UNSOUND("no longer yields", LOWERED BOTH_SAVED("0") RESTORE("$sgpr6", "0", "0"));
    UNSOUND("no longer yields", LOWERED BOTH_SAVED("1") DEFINE RESTORE("$sgpr6", "0", "0"));
}

Test(lanes, a_virtual_vgpr_has_the_right_form) {
    UNSOUND("outside a wave", LOWERED BOTH_SAVED("64"));
    UNSOUND("WWM_REG", FLAGGED("") DEFINE BOTH_SAVED("1"));
    UNSOUND("before its IMPLICIT_DEF", FLAGGED("WWM_REG") BOTH_SAVED("1"));
}

#define CALLEE(reserved, clobber, lane_vgpr, restore)                                                        \
    "frameInfo:\n  isCalleeSavedInfoValid: {false|true}\n{|machineFunctionInfo:\n  wwmReservedRegs: [ "      \
    "'" reserved "' ]\n}body:\nbb.0:\n"                                                                      \
    "{|" lane_vgpr " = SI_SPILL_S32_TO_VGPR $sgpr34, 0, " lane_vgpr "\n}$sgpr34 = S_MOV_B32 1\n" clobber     \
    "{|" restore "}"
#define RESTORE_34(vgpr) "$sgpr34 = SI_RESTORE_S32_FROM_VGPR " vgpr ", 0\n"
#define CALL "$sgpr4_sgpr5 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu\n"

Test(lanes, callee_saved_registers_come_back) {
    SOUND(CALLEE("$vgpr40", "", "$vgpr40", RESTORE_34("$vgpr40")) "SI_RETURN\n");
    UNSOUND("$sgpr34 does not have its entry value", CALLEE("$vgpr40", "", "$vgpr40", "") "SI_RETURN\n");
    UNSOUND("$sgpr34 does not have",
            CALLEE("$vgpr40", "", "$vgpr40", "") "SI_TCRETURN $sgpr4_sgpr5, 0, 0, csr_amdgpu\n");
    UNSOUND("$sgpr30 does not have",
            CALLEE("$vgpr40", "$sgpr30 = S_MOV_B32 0\n", "$vgpr40", RESTORE_34("$vgpr40")) "SI_RETURN\n");
    UNSOUND("$sgpr34 is read later",
            CALLEE("$vgpr40", "", "$vgpr40", RESTORE_34("$vgpr40")) "SI_RETURN implicit $sgpr34\n");
}

Test(lanes, a_physical_vgpr_is_safe_from_everything_else) {
    SOUND(CALLEE("$vgpr40", CALL, "$vgpr40", RESTORE_34("$vgpr40")) "SI_RETURN\n");
    UNSOUND("does not preserve", CALLEE("$vgpr48", CALL, "$vgpr48", RESTORE_34("$vgpr48")) "SI_RETURN\n");
    UNSOUND("wwmReservedRegs", CALLEE("$vgpr41", "", "$vgpr40", RESTORE_34("$vgpr40")) "SI_RETURN\n");
    UNSOUND("in use for something else", CALLEE("$vgpr40", "$vgpr40 = V_MOV_B32_e32 0, implicit $exec\n",
                                                "$vgpr40", RESTORE_34("$vgpr40")) "SI_RETURN\n");
}

Test(lanes, the_exec_copy_moves_only_to_a_free_sgpr) {
#define EXEC_COPY(reg)                                                                                       \
    "machineFunctionInfo:\n  sgprForEXECCopy: '{$sgpr100_sgpr101|" reg                                       \
    "}'\nbody:\nbb.0:\n$sgpr5 = S_MOV_B32 0\n"
    SOUND(EXEC_COPY("$sgpr6_sgpr7"));
    UNSOUND("is in use", EXEC_COPY("$sgpr4_sgpr5"));
}

#define WHOLE_WAVE(set_up, end)                                                                              \
    "frameInfo:\n  isCalleeSavedInfoValid: {false|true}\n{|machineFunctionInfo:\n  wwmReservedRegs: [ "      \
    "'$vgpr40' ]\n}"                                                                                         \
    "body:\nbb.0:\nliveins: $sgpr38\n{|$vgpr40 = SI_SPILL_S32_TO_VGPR $sgpr4, 0, $vgpr40\n}" set_up end
#define SET_UP(reg) "{$sgpr4|" reg "} = SI_WHOLE_WAVE_FUNC_SETUP\n{|$sgpr4 = COPY killed " reg "\n}"
#define RESTORE_4 "$sgpr4 = SI_RESTORE_S32_FROM_VGPR $vgpr40, 0\n"
#define END(reg) "{|" reg " = COPY $sgpr4\n" RESTORE_4 "}SI_WHOLE_WAVE_FUNC_RETURN {$sgpr4|killed " reg "}\n"

Test(lanes, the_entry_exec_of_a_whole_wave_function_avoids_callee_saved_sgprs) {
    SOUND(WHOLE_WAVE(SET_UP("$sgpr36"), END("$sgpr37")));
    UNSOUND("before that is saved", WHOLE_WAVE("$sgpr4 = SI_WHOLE_WAVE_FUNC_SETUP\n", END("$sgpr36")));
    UNSOUND("$sgpr4 is read later",
            WHOLE_WAVE(SET_UP("$sgpr36"), "{|" RESTORE_4 "}SI_WHOLE_WAVE_FUNC_RETURN $sgpr4\n"));
    CANNOT_TELL("was changed", WHOLE_WAVE(SET_UP("$sgpr38"), END("$sgpr36")));
    CANNOT_TELL("was changed", WHOLE_WAVE(SET_UP("$sgpr36"), END("$sgpr64")));
}
