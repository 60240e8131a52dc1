#include "tests/worker/frame/check/judge.h"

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
    UNSOUND("realigned",
            "stack:\n" OBJECT("0", "type: spill-slot, size: 4, alignment: {4|32}") "body:\nbb.0:\n" SAVE(
                "$vgpr0", "0"));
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
    SOUND(TWO_SLOTS
          "SI_SPILL_V32_SAVE $vgpr0, " AT("0", "0") " :: (store (s32) into %stack.1, addrspace 5)\n");
    UNSOUND("stale", TWO_SLOTS
            "SI_SPILL_V32_SAVE $vgpr0, " AT("0", "0") " :: (store (s32){ into %stack.0|}, addrspace 5)\n");
    UNSOUND("stale", TWO_SLOTS
            "SI_SPILL_V32_SAVE $vgpr0, " AT("0", "0") "{ :: (store (s32) into %stack.0, addrspace 5)|}\n");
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

#define MARK "\"amdgpu-last-use\" "
#define LOAD(reg, mark)                                                                                      \
    reg " = SI_SPILL_V32_RESTORE " AT("0", "0") " :: (" mark "load (s32) from %stack.0, addrspace 5)\n"

Test(slots, a_last_use_mark_stays_true) {
#define WITHOUT_WRITE_BACK(mark)                                                                             \
    TWO_SLOTS SAVE("$vgpr0", "0") LOAD("$vgpr1", mark) "{" SAVE("$vgpr1", "0") "|}" LOAD("$vgpr2", MARK)
    UNSOUND("last use", WITHOUT_WRITE_BACK(MARK));
    SOUND(WITHOUT_WRITE_BACK("{" MARK "|}"));
    UNSOUND("stale", TWO_SLOTS SAVE("$vgpr0", "0") LOAD("$vgpr1", "{|" MARK "}"));
}

Test(slots, what_both_sides_discard_may_be_overwritten) {
    SOUND(TWO_SLOTS LOAD("$vgpr1", MARK) SAVE("$vgpr3", "{1|0}") LOAD("$vgpr2", ""));
}

Test(slots, a_false_last_use_mark_frees_nothing) {
    SOUND(TWO_SLOTS SAVE("$vgpr0", "0") LOAD("$vgpr1", MARK) LOAD("$vgpr2", ""));
    UNSOUND("no longer yields", TWO_SLOTS SAVE("$vgpr0", "0") LOAD("$vgpr1", "{" MARK "|}")
                                    SAVE("$vgpr3", "{1|0}") LOAD("$vgpr2", ""));
}

#define SAVE_HALF(reg, slot, offset) "SI_SPILL_V16_SAVE " reg ", " AT(slot, offset) "\n"
#define RESTORE_HALF(reg, slot, offset) reg " = SI_SPILL_V16_RESTORE " AT(slot, offset) "\n"

Test(slots, halves_are_followed_apart) {
#define TWO_HALVES(offset)                                                                                   \
    TWO_SLOTS SAVE_HALF("$vgpr0_hi16", "0", "0") SAVE_HALF("$vgpr0_lo16", "{1|0}", offset)                   \
        RESTORE_HALF("$vgpr1_lo16", "0", "0") RESTORE_HALF("$vgpr1_hi16", "{1|0}", offset)
    SOUND(TWO_HALVES("{0|2}"));
    UNSOUND("no longer yields", TWO_HALVES("0"));
    UNSOUND("no longer yields",
            TWO_SLOTS SAVE("$vgpr0", "0") SAVE_HALF("$vgpr1_lo16", "{1|0}", "{0|2}") RESTORE("$vgpr0", "0"));
#define HALF_WRITE_BACK(read)                                                                                \
    TWO_SLOTS SAVE_HALF("$vgpr0_lo16", "0", "0") "{" RESTORE_HALF("$vgpr1_hi16", "0", "0")                   \
        SAVE_HALF("killed $vgpr1_hi16", "0", "0") "|}" RESTORE_HALF("$vgpr2_lo16", "0",                      \
                                                                    "0") "S_ENDPGM 0, implicit " read "\n"
    SOUND(HALF_WRITE_BACK("$vgpr1_lo16"));
    UNSOUND("is read later", HALF_WRITE_BACK("$vgpr1"));
}

#define SAVE_SGPR(slot) "SI_SPILL_S32_SAVE $sgpr4, %stack." slot ", implicit $exec\n"
#define RESTORE_SGPR(slot) "$sgpr4 = SI_SPILL_S32_RESTORE %stack." slot ", implicit $exec\n"

Test(slots, sgprs_in_memory_are_whole_wave) {
    SOUND(TWO_SLOTS SAVE_SGPR("0") RESTORE_SGPR("0") SAVE_SGPR("{1|0}") RESTORE_SGPR("{1|0}"));
    UNSOUND("waiting lanes", TWO_SLOTS SAVE("$vgpr0", "0") RESTORE("$vgpr0", "0") SAVE_SGPR("{1|0}"));
    UNSOUND("another stack ID", "stack:\n" OBJECT("0", "type: spill-slot, size: 4, alignment: 4{|, stack-id: "
                                                       "sgpr-spill}") "body:\nbb.0:\n" SAVE_SGPR("0"));
}

/* The slot is split at its second save, which is right only if every lane that restores has run that. */
#define SPLIT(ahead, between, behind)                                                                        \
    TWO_SLOTS ahead SAVE("$vgpr0", "{0|1}") between SAVE("$vgpr1", "0") behind RESTORE("$vgpr2", "0")
#define PAUSED(text) UNSOUND("off for a while", text)
#define COPY_EXEC "$sgpr0_sgpr1 = COPY $exec\n"
#define MOVE_BACK "$exec = S_MOV_B64 $sgpr0_sgpr1\n"
#define WQM "$exec = S_WQM_B64 $exec, implicit-def $scc\n"
#define EXACT "$exec = S_AND_B64 $exec, $sgpr0_sgpr1, implicit-def $scc\n"
#define NARROW "$sgpr2_sgpr3 = S_AND_SAVEEXEC_B64 $vcc, implicit-def $exec, implicit $exec\n"
#define REJOIN "$exec = S_OR_B64 $exec, $sgpr2_sgpr3\n"
#define ASM "INLINEASM &\"\", 1, implicit-def $exec\n"
#define BRACKET(inside)                                                                                      \
    "$sgpr6_sgpr7 = S_OR_SAVEEXEC_B64 -1, implicit-def $exec, implicit $exec\n" inside                       \
    "$exec = S_MOV_B64 $sgpr6_sgpr7\n"

Test(slots, a_save_under_a_narrower_exec_ends_no_life) {
    PAUSED(SPLIT(COPY_EXEC WQM, EXACT, WQM));
    PAUSED(SPLIT(COPY_EXEC WQM, MOVE_BACK, WQM));
    PAUSED(SPLIT("", NARROW, REJOIN));
    PAUSED(SPLIT("", ASM, ASM));
    PAUSED(SPLIT("", ASM, ASM ASM));
    PAUSED(SPLIT(COPY_EXEC, NARROW "$sgpr1 = S_MOV_B32 0\n" MOVE_BACK, ASM));
    SOUND(SPLIT(COPY_EXEC WQM, EXACT, BRACKET("")));
    SOUND(SPLIT(COPY_EXEC WQM, EXACT, "$sgpr2_sgpr3 = COPY $exec, implicit-def $exec\n"));
    SOUND(SPLIT(COPY_EXEC WQM, EXACT WQM, EXACT WQM));
    SOUND(SPLIT(COPY_EXEC, NARROW MOVE_BACK, NARROW MOVE_BACK));
    SOUND(SPLIT(COPY_EXEC WQM, EXACT, NARROW "$exec = S_MOV_B64 $sgpr2_sgpr3\n"));
}

Test(slots, a_spill_within_a_whole_wave_bracket_is_whole_wave) {
    UNSOUND("waiting lanes",
            TWO_SLOTS SAVE("$vgpr0", "0") RESTORE("$vgpr0", "0") BRACKET(SAVE("$vgpr1", "{1|0}")));
}

#define OPEN_WATERFALL(n) COPY_EXEC "bb." n ":\n" NARROW
#define CLOSE_WATERFALL(n, next)                                                                             \
    "$exec = S_XOR_B64_term $exec, $sgpr2_sgpr3\nS_CBRANCH_EXECNZ %bb." n ", implicit $exec\nbb." next ":\n"

Test(slots, each_lane_runs_the_body_of_a_waterfall_loop_once) {
    SOUND(SPLIT("", OPEN_WATERFALL("1") CLOSE_WATERFALL("1", "2") MOVE_BACK,
                OPEN_WATERFALL("3") CLOSE_WATERFALL("3", "4") MOVE_BACK));
    SOUND(SPLIT("", OPEN_WATERFALL("1"), CLOSE_WATERFALL("1", "2") MOVE_BACK));
    PAUSED(SPLIT("", OPEN_WATERFALL("1") CLOSE_WATERFALL("1", "2"), MOVE_BACK));
    /* A lane that waits for a later turn has not run the save in the body. */
    PAUSED(TWO_SLOTS SAVE("$vgpr0", "0") COPY_EXEC "bb.1:\n" RESTORE("$vgpr2", "0") SAVE("$vgpr1", "{1|0}")
               NARROW SAVE("$vgpr2", "0") CLOSE_WATERFALL("1", "2") MOVE_BACK);
}

Test(slots, lanes_that_rejoin_miss_what_comes_before_that) {
#define IF "$exec = S_MOV_B64_term $vcc\nS_CBRANCH_EXECZ %bb.2, implicit $exec\nbb.1:\nS_NOP 0\nbb.2:\n"
    SOUND(SPLIT("", IF REJOIN, ""));
    PAUSED(SPLIT("", IF, REJOIN));
}
