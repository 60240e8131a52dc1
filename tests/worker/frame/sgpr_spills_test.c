#include "tests/worker/frame/rewrite.h"
#include "tests/worker/frame/snippets.h"

#include <criterion/criterion.h>

// The programs below keep one life or block to a line.
// clang-format off

#define LLVM_19 "hasEHCatchret: false\n"
#define LLVM_22 "noPhis: true\n"
#define KERNEL "machineFunctionInfo: { isEntryFunction: true, sgprForEXECCopy: '$sgpr100_sgpr101' }\n"
#define PUT(id) SGPR_SAVE(32, "$sgpr0", id)
#define GET(id) SGPR_RESTORE(32, "$sgpr0", id)
#define PUT_PAIR(id) SGPR_SAVE(64, "killed $sgpr2_sgpr3", id)
#define GET_PAIR(id) SGPR_RESTORE(64, "$sgpr2_sgpr3", id)
#define SET(reg) reg " = S_MOV_B32 0\n"

static source_t spills(const char *header, const char *body) {
    return (source_t){.stage = FF_STAGE_SGPR_SPILLS, .header = header, .body = body};
}

Test(sgpr_spills, a_tuple_is_moved_dword_by_dword) {
    g_auto(rewrite_t) rewritten = rewrite(spills(LLVM_22 KERNEL STACK SGPR_SLOT(0, 8),
        LAST_BLOCK(0) SET("$sgpr0") PUT_PAIR(0) "DBG_VALUE %stack.0, 0, !1, !DIExpression()\n" GET_PAIR(0) END_PROGRAM));
    cr_expect_not_null(strstr(rewritten.text,
        "  %0:vgpr_32 = IMPLICIT_DEF\n"
        "  %0:vgpr_32 = SI_SPILL_S32_TO_VGPR $sgpr2, 0, %0, implicit-def $sgpr2_sgpr3, implicit $sgpr2_sgpr3\n"
        "  %0:vgpr_32 = SI_SPILL_S32_TO_VGPR killed $sgpr3, 1, %0, implicit killed $sgpr2_sgpr3\n"
        "  DBG_VALUE $noreg, 0, !1, !DIExpression()\n"
        "  $sgpr2 = SI_RESTORE_S32_FROM_VGPR %0, 0, implicit-def $sgpr2_sgpr3\n"
        "  $sgpr3 = SI_RESTORE_S32_FROM_VGPR %0, 1\n"), "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "WWM_REG"), 1);
    cr_expect_eq(matches(&rewritten, "sgpr-spill|KILL"), 0);
    cr_expect_eq(matches(&rewritten, "sgprForEXECCopy: '\\$sgpr4_sgpr5'"), 1);
}

Test(sgpr_spills, two_narrow_slots_fit_in_the_lanes_of_a_dead_wide_one) {
    source_t source = spills(KERNEL STACK SGPR_SLOT(0, 8) SGPR_SLOT(1, 4) SGPR_SLOT(2, 4),
        LAST_BLOCK(0) PUT_PAIR(0) GET_PAIR(0) PUT(1) PUT(2) GET(1) GET(2) END_PROGRAM);
    g_auto(rewrite_t) shared = rewrite(source);
    cr_expect_eq(shared.result->figures.lanes_before, 4);
    cr_expect_eq(shared.result->figures.lanes_after, 2);
    source.options = FF_OPTION_NO_SHARING;
    g_auto(rewrite_t) separate = rewrite(source);
    cr_expect_eq(separate.result->figures.lanes_after, 4);
}

Test(sgpr_spills, the_separate_lives_of_a_slot_are_placed_apart) {
    g_auto(rewrite_t) rewritten = rewrite(spills(KERNEL STACK SGPR_SLOT(0, 4) SGPR_SLOT(1, 4) SGPR_SLOT(2, 4),
        LAST_BLOCK(0) PUT(0) PUT(1) GET(0) PUT(2) GET(1) PUT(0) GET(2) GET(0) END_PROGRAM));
    cr_expect_eq(rewritten.result->figures.lanes_after, 2);
}

Test(sgpr_spills, a_slot_may_straddle_two_vgprs) {
#define SGPRS_16 "$sgpr4_sgpr5_sgpr6_sgpr7_sgpr8_sgpr9_sgpr10_sgpr11_sgpr12_sgpr13_sgpr14_sgpr15_sgpr16_sgpr17_sgpr18_sgpr19"
    source_t source = spills(KERNEL STACK SGPR_SLOT(0, 4) SGPR_SLOT(1, 64) SGPR_SLOT(2, 64),
        LAST_BLOCK(0) PUT(0) SGPR_SAVE(512, SGPRS_16, 1) SGPR_SAVE(512, SGPRS_16, 2)
        SGPR_RESTORE(512, SGPRS_16, 1) SGPR_RESTORE(512, SGPRS_16, 2) GET(0) END_PROGRAM);
    g_auto(rewrite_t) wave64 = rewrite(source);
    cr_expect_eq(matches(&wave64, "IMPLICIT_DEF"), 1);
    source.gpu = "gfx1030";
    g_auto(rewrite_t) wave32 = rewrite(source);
    cr_expect_eq(matches(&wave32, "IMPLICIT_DEF"), 2);
    cr_expect_eq(matches(&wave32, "\\$sgpr18, 31, %0\n.*\\$sgpr19, 0, %1"), 1, "%s", wave32.text);
}

#define SPILLS_IN_A_LOOP \
    BLOCK(0, "%bb.1") SET("$sgpr0") \
    BLOCK(1, "%bb.2") "S_NOP 0\nS_BRANCH %bb.2\n" \
    BLOCK(2, "%bb.2, %bb.3") PUT(0) GET(0) \
    LAST_BLOCK(3) END_PROGRAM

Test(sgpr_spills, llvm_22_defines_the_vgpr_just_outside_the_loop) {
    g_auto(rewrite_t) rewritten = rewrite(spills(LLVM_22 KERNEL STACK SGPR_SLOT(0, 4), SPILLS_IN_A_LOOP));
    cr_expect_eq(matches(&rewritten, "IMPLICIT_DEF\n *S_BRANCH %bb.2"), 1, "%s", rewritten.text);
}

Test(sgpr_spills, llvm_19_holds_the_vgpr_from_entry_to_end) {
    g_auto(rewrite_t) rewritten = rewrite(spills(LLVM_19 KERNEL STACK SGPR_SLOT(0, 4), SPILLS_IN_A_LOOP));
    cr_expect_eq(matches(&rewritten, "IMPLICIT_DEF\n *\\$sgpr0 = S_MOV_B32"), 1, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "KILL %0\n *S_ENDPGM"), 1);
    cr_expect_eq(matches(&rewritten, "WWM_REG"), 0);
}

Test(sgpr_spills, the_definition_never_precedes_an_exec_restore) {
    g_auto(rewrite_t) rewritten = rewrite(spills(LLVM_22 KERNEL STACK SGPR_SLOT(0, 4),
        BLOCK(0, "%bb.1") "S_BRANCH %bb.1\n"
        LAST_BLOCK(1) PUT(0) "$exec = S_OR_B64 $exec, $sgpr2_sgpr3, implicit-def $scc\n" GET(0) END_PROGRAM));
    cr_expect_eq(matches(&rewritten, "IMPLICIT_DEF\n *S_BRANCH"), 1, "%s", rewritten.text);
}

#define CHANGES_SGPRS \
    "bb.0:\nsuccessors: %bb.1, %bb.2\nliveins: $sgpr35\n" SET("$sgpr4") "$sgpr34 = COPY $sgpr35\n" SET("$sgpr35") SET("$sgpr40") \
    LAST_BLOCK(1) "SI_RETURN\n" \
    LAST_BLOCK(2) "SI_RETURN\n"

Test(sgpr_spills, callee_saved_sgprs_are_restored_in_reverse_at_each_return) {
    g_auto(rewrite_t) rewritten = rewrite(spills(LLVM_22 "machineFunctionInfo: { sgprForEXECCopy: '$sgpr100_sgpr101' }\n",
                                                 CHANGES_SGPRS));
    cr_expect_eq(matches(&rewritten, "TO_VGPR killed \\$sgpr34, 0, \\$vgpr63\n.*TO_VGPR \\$sgpr35, 1,"), 1, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "\\$sgpr35 = SI_RESTORE.*\n *\\$sgpr34 = SI_RESTORE.*\n *SI_RETURN"), 2);
    cr_expect_eq(matches(&rewritten, "liveins: \\$sgpr35, \\$sgpr34, \\$vgpr63"), 1);
    cr_expect_eq(matches(&rewritten, "sgprForEXECCopy: ''"), 1);
    cr_expect_eq(rewritten.result->figures.lanes_before, 2);
    cr_expect_eq(rewritten.result->figures.lanes_after, 2);
}

Test(sgpr_spills, llvm_19_has_more_callee_saved_sgprs) {
    g_auto(rewrite_t) rewritten = rewrite(spills(LLVM_19, CHANGES_SGPRS));
    cr_expect_eq(matches(&rewritten, "TO_VGPR killed \\$sgpr40"), 1);
}

Test(sgpr_spills, an_entry_point_saves_nothing) {
    g_auto(rewrite_t) rewritten = rewrite(spills(KERNEL, CHANGES_SGPRS));
    cr_expect_null(rewritten.result->edits);
}

Test(sgpr_spills, the_return_address_is_kept_in_a_vgpr_that_calls_preserve) {
    g_auto(rewrite_t) rewritten = rewrite(spills(LLVM_22 "frameInfo: { hasCalls: true }\n",
        LAST_BLOCK(0) CALL "S_NOP 0, implicit-def $vgpr56_vgpr57_vgpr58_vgpr59_vgpr60_vgpr61_vgpr62_vgpr63\nSI_RETURN\n"));
    cr_expect_eq(matches(&rewritten, "\\$vgpr47 = SI_SPILL_S32_TO_VGPR killed \\$sgpr3[01]"), 2, "%s", rewritten.text);
}

Test(sgpr_spills, saves_are_made_at_the_save_point) {
    g_auto(rewrite_t) rewritten = rewrite(spills(LLVM_19 "frameInfo: { savePoint: '%bb.1', restorePoint: '%bb.1' }\n",
        BLOCK(0, "%bb.1, %bb.2") "S_NOP 0\n"
        BLOCK(1, "%bb.2") "S_NOP 1\n" SET("$sgpr36")
        LAST_BLOCK(2) "SI_RETURN\n"));
    cr_expect_eq(matches(&rewritten, "TO_VGPR.*\n *S_NOP 1\n.*\n.*FROM_VGPR"), 1, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "liveins: \\$sgpr36"), 3);
}

Test(sgpr_spills, without_a_wave_size_the_result_says_what_is_missing) {
    source_t source = spills(KERNEL STACK SGPR_SLOT(0, 4), LAST_BLOCK(0) PUT(0) GET(0) END_PROGRAM);
    source.gpu = "";
    g_auto(rewrite_t) rewritten = rewrite(source);
    cr_expect(has_remark(&rewritten, "--mcpu"));
    cr_expect_eq(matches(&rewritten, "SI_SPILL_S32_SAVE"), 1);
}

Test(sgpr_spills, the_copy_of_exec_keeps_its_width) {
    source_t source = spills(KERNEL STACK SGPR_SLOT(0, 4), LAST_BLOCK(0) PUT(0) GET(0) END_PROGRAM);
    source.gpu = "gfx1030";
    g_auto(rewrite_t) rewritten = rewrite(source);
    cr_expect_eq(matches(&rewritten, "sgprForEXECCopy: '\\$sgpr2_sgpr3'"), 1, "%s", rewritten.text);
}

#define WIDE_EXEC_COPY "machineFunctionInfo: { isEntryFunction: true, sgprForEXECCopy: '$sgpr108_sgpr109_sgpr110_sgpr111' }\n"

Test(sgpr_spills, the_copy_of_exec_moves_only_to_sgprs_that_exist_and_are_all_free) {
    const struct { uint32_t last_used; const char *place; } cases[] = {{5, "'\\$sgpr8_"}, {101, "'\\$sgpr108_"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) body = g_string_new(LAST_BLOCK(0));
        for (uint32_t number = 1; number <= cases[i].last_used; number += 4)
            g_string_append_printf(body, SET("$sgpr%u"), number);
        g_string_append(body, PUT(0) GET(0) END_PROGRAM);
        g_auto(rewrite_t) rewritten = rewrite(spills(WIDE_EXEC_COPY STACK SGPR_SLOT(0, 4), body->str));
        cr_expect_eq(matches(&rewritten, cases[i].place), 1, "%s", rewritten.text);
    }
}

#define QUAD "$sgpr4_sgpr5_sgpr6_sgpr7"

Test(sgpr_spills, lane_accesses_take_over_the_implicit_operands) {
    g_auto(rewrite_t) rewritten = rewrite(spills(LLVM_22 KERNEL STACK SGPR_SLOT(0, 8), LAST_BLOCK(0) SET("$sgpr7")
        "SI_SPILL_S64_SAVE $sgpr4_sgpr5, %stack.0, implicit $exec, implicit $vgpr0, implicit killed " QUAD "\n"
        "$sgpr6_sgpr7 = SI_SPILL_S64_RESTORE %stack.0, implicit $exec, implicit-def " QUAD "\n"
        "S_ENDPGM 0, implicit " QUAD "\n"));
    cr_expect_not_null(strstr(rewritten.text,
        "TO_VGPR $sgpr4, 0, %0, implicit-def $sgpr4_sgpr5, implicit $sgpr4_sgpr5, implicit " QUAD "\n"
        "  %0:vgpr_32 = SI_SPILL_S32_TO_VGPR $sgpr5, 1, %0, implicit $sgpr4_sgpr5, implicit killed " QUAD "\n"
        "  $sgpr6 = SI_RESTORE_S32_FROM_VGPR %0, 0, implicit-def $sgpr6_sgpr7, implicit-def " QUAD "\n"
        "  $sgpr7 = SI_RESTORE_S32_FROM_VGPR %0, 1\n"), "%s", rewritten.text);
}

Test(sgpr_spills, a_spill_that_defines_a_vgpr_stays) {
    g_auto(rewrite_t) rewritten = rewrite(spills(LLVM_22 KERNEL STACK SGPR_SLOT(0, 4), LAST_BLOCK(0) PUT(0)
        "$sgpr0 = SI_SPILL_S32_RESTORE %stack.0, implicit-def $vgpr0\n" END_PROGRAM));
    cr_expect(has_remark(&rewritten, "is not lowered"));
}

Test(sgpr_spills, sgprs_that_are_spilled_to_memory_share_it_only_with_each_other) {
    cr_expect_eq(frame_after(spills(KERNEL STACK SLOT(0, 4) SLOT(1, 4) SLOT(2, 4), LAST_BLOCK(0)
        PUT(0) GET(0) PUT(1) GET(1) SAVE(V32, "$vgpr0", 2) RESTORE(V32, "$vgpr0", 2) END_PROGRAM)), 8);
}

Test(sgpr_spills, a_spill_whose_memory_operand_names_another_slot_stops_no_other) {
    g_auto(rewrite_t) rewritten = rewrite(spills(KERNEL STACK SGPR_SLOT(0, 4) SGPR_SLOT(1, 4) SGPR_SLOT(2, 4), LAST_BLOCK(0)
        "SI_SPILL_S32_SAVE $sgpr0, %stack.1 :: (store (s32) into %stack.2, addrspace 5)\n" PUT(0) GET(0) END_PROGRAM));
    cr_expect_eq(matches(&rewritten, "SI_SPILL_S32_SAVE"), 1, "%s", rewritten.text);
}
