#include "tests/check/judge.h"

#define TWO_SLOTS "stack:\n" SLOT("0") SLOT("1") "body:\nbb.0:\n"
#define AT(slot, offset) "%stack." slot ", $sgpr32, " offset ", implicit $exec"
#define SAVE(reg, slot) "SI_SPILL_V32_SAVE " reg ", " AT(slot, "0") "\n"
#define RESTORE(reg, slot) reg " = SI_SPILL_V32_RESTORE " AT(slot, "0") "\n"
#define IN_TURN(first, second)                                                                               \
    SAVE("$vgpr0", first) RESTORE("$vgpr0", first) SAVE("$vgpr1", second) RESTORE("$vgpr1", second)

Test(slots, share_only_if_never_live_together) {
    SOUND(TWO_SLOTS IN_TURN("0", "{1|0}"));
    g_auto(ff_verdict_t) verdict =
        judge("gfx900", TWO_SLOTS SAVE("$vgpr0", "0") SAVE("$vgpr1", "{1|0}") RESTORE("$vgpr0", "0"));
    cr_expect_eq(verdict.kind, FF_VERDICT_UNSOUND);
    cr_expect(verdict.places[0].is_after && verdict.places[0].instruction == 2);
    cr_expect(verdict.places[1].is_after && verdict.places[1].instruction == 1);
}

Test(slots, values_are_followed_around_loops) {
    UNSOUND("no longer yields", TWO_SLOTS
            "successors: %bb.1\n" SAVE("$vgpr0", "0") "bb.1:\nsuccessors: %bb.1\n" RESTORE("$vgpr0", "0")
                SAVE("$vgpr1", "{1|0}") "S_BRANCH %bb.1\n");
}

Test(slots, a_restore_of_nothing_may_yield_anything) {
    SOUND(TWO_SLOTS SAVE("$vgpr1", "{1|0}") RESTORE("$vgpr0", "0"));
}

Test(slots, only_a_write_back_may_go) {
    UNSOUND("no longer yields", TWO_SLOTS "{" SAVE("$vgpr0", "0") "|}" RESTORE("$vgpr0", "0"));
#define WRITE_BACK                                                                                           \
    TWO_SLOTS SAVE("$vgpr0", "0") "{" RESTORE("$vgpr1", "0")                                                 \
        SAVE("killed $vgpr1", "0") "|}" RESTORE("$vgpr2", "0")
    SOUND(WRITE_BACK "S_ENDPGM 0, implicit $vgpr2\n");
    UNSOUND("$vgpr1 is read later", WRITE_BACK "S_ENDPGM 0, implicit $vgpr1\n");
    UNSOUND("no longer yields",
            TWO_SLOTS SAVE("$vgpr0", "0") RESTORE("$vgpr1", "0") "$exec = S_MOV_B64 -1\n{" SAVE(
                "$vgpr1", "0") "|}" RESTORE("$vgpr2", "0"));
}

Test(slots, whole_wave_spills_keep_apart_from_per_lane_ones) {
    UNSOUND("waiting lanes", TWO_SLOTS SAVE("$vgpr0", "0") RESTORE(
                                 "$vgpr0", "0") "SI_SPILL_WWM_V32_SAVE $vgpr1, " AT("{1|0}", "0") "\n");
    UNSOUND("waiting lanes",
            TWO_SLOTS SAVE("$vgpr0", "0")
                RESTORE("$vgpr0", "0") "$sgpr0_sgpr1 = ENTER_STRICT_WWM -1\n" SAVE("$vgpr1", "{1|0}"));
}

Test(slots, keep_their_kind_and_alignment) {
#define MOVED_TO(fields) "stack:\n" SLOT("0") OBJECT("1", fields) "body:\nbb.0:\n" SAVE("$vgpr0", "{0|1}")
    SOUND(MOVED_TO("type: spill-slot, size: 8, alignment: 8"));
    UNSOUND("less aligned", MOVED_TO("type: spill-slot, size: 4, alignment: 2"));
    UNSOUND("cannot hold", MOVED_TO("type: spill-slot, size: 2, alignment: 4"));
    UNSOUND("cannot hold", MOVED_TO("type: spill-slot, size: 4, alignment: 4, stack-id: sgpr-spill"));
    UNSOUND("cannot hold", MOVED_TO("size: 4, alignment: 4"));
}

Test(slots, pack_by_offset_unless_agprs_ignore_it) {
#define PACKED                                                                                               \
    "stack:\n" OBJECT("0", "type: spill-slot, size: {4|8}, alignment: 4") SLOT("1") "body:\nbb.0:\n" SAVE(   \
        "$vgpr0", "0") "SI_SPILL_V32_SAVE $vgpr1, " AT("{1|0}", "{0|4}") "\n" RESTORE("$vgpr0", "0")
    SOUND(PACKED);
    EXPECT_VERDICT(FF_VERDICT_UNSOUND, "AGPRs", "gfx90a", PACKED);
}

Test(slots, memory_operands_follow) {
#define STORED_INTO(slot)                                                                                    \
    TWO_SLOTS "SI_SPILL_V32_SAVE $vgpr0, " AT("{1|0}", "0") " :: (store (s32) into %stack." slot             \
                                                            ", addrspace 5)\n"
    SOUND(STORED_INTO("{1|0}"));
    UNSOUND("stale", STORED_INTO("1"));
}

Test(slots, do_not_share_in_a_function_that_returns_twice) {
    SOUND("exposesReturnsTwice: true\n" TWO_SLOTS IN_TURN("{0|1}", "{1|0}"));
    CANNOT_TELL("returns twice", "exposesReturnsTwice: true\n" TWO_SLOTS IN_TURN("0", "{1|0}"));
}

Test(slots, other_changes_are_not_proved) {
    CANNOT_TELL("was changed", TWO_SLOTS "$vgpr0 = V_MOV_B32_e32 {1|2}, implicit $exec\n");
    CANNOT_TELL("other operands", TWO_SLOTS SAVE("$vgpr{0|1}", "0"));
    CANNOT_TELL("successors", TWO_SLOTS "successors: %bb.{0|1}\nbb.1:\nS_ENDPGM 0\n");
    SOUND(TWO_SLOTS "{DBG_VALUE %stack.0, 0\n|}S_ENDPGM 0\n");
}
