#include "tests/worker/frame/rewrite.h"
#include "tests/worker/frame/snippets.h"

#include <criterion/criterion.h>

// The programs below keep one life or block to a line.
// clang-format off

#define SLOTS_2 STACK SLOT(0, 4) SLOT(1, 4)
#define PUT(id) SAVE(V32, "$vgpr0", id)
#define GET(id) RESTORE(V32, "$vgpr1", id)

static source_t slots(const char *header, const char *body, uint32_t options) {
    return (source_t){.stage = FF_STAGE_VGPR_SPILLS, .passes = 1 << FF_PASS_SLOT_COLORING, .options = options,
                      .header = header, .body = body};
}

Test(slot_coloring, each_stack_id_is_coloured_apart) {
    source_t source = slots(STACK SGPR_SLOT(0, 8) SLOT(1, 4) SGPR_SLOT(2, 4) SGPR_SLOT(3, 4),
        LAST_BLOCK(0) PUT(1) SGPR_SAVE(64, "$sgpr6_sgpr7", 0)
        SGPR_SAVE(32, "$sgpr8", 2) CALL SGPR_RESTORE(32, "$sgpr8", 2) GET(1)
        SGPR_SAVE(32, "$sgpr9", 3) CALL SGPR_RESTORE(32, "$sgpr9", 3)
        SGPR_RESTORE(64, "$sgpr6_sgpr7", 0) END_PROGRAM, 0);
    source.stage = FF_STAGE_SGPR_SPILLS;
    for (uint32_t sharing = 0; sharing < 2; sharing++) {
        source.options = sharing ? 0 : FF_OPTION_NO_SHARING;
        g_auto(rewrite_t) rewritten = rewrite(source);
        cr_expect_eq(matches(&rewritten, "type: spill-slot"), 4 - sharing);
        cr_expect_eq(matches(&rewritten, "stack-id: sgpr-spill"), 3 - sharing);
        cr_expect_eq(matches(&rewritten, "SI_SPILL_V32_\\w+ [^%]*%stack.1,"), 2);
        cr_expect_eq(matches(&rewritten, "SI_SPILL_S\\w+ [^%]*%stack.1,"), 0);
        cr_expect_eq(rewritten.result->figures.lanes_before, 4);
        cr_expect_eq(rewritten.result->figures.lanes_after, 4 - sharing);
        cr_expect_eq(rewritten.result->figures.frame_after, 4);
    }
}

Test(slot_coloring, slots_share_only_in_turn) {
    cr_expect_eq(frame_after(slots(SLOTS_2, LAST_BLOCK(0) PUT(0) GET(0) PUT(1) GET(1) END_PROGRAM, 0)), 4);
    cr_expect_eq(frame_after(slots(SLOTS_2, LAST_BLOCK(0) PUT(0) PUT(1) GET(1) GET(0) END_PROGRAM, 0)), 8);
}

Test(slot_coloring, a_slot_holds_nothing_where_no_save_can_have_come_before) {
#define SAVED_ON_ONE_PATH BLOCK(1, "%bb.2, %bb.3") PUT(1) GET(1) BLOCK(2, "%bb.3") PUT(0)
    cr_expect_eq(frame_after(slots(SLOTS_2,
        BLOCK(0, "%bb.1") SAVED_ON_ONE_PATH LAST_BLOCK(3) GET(0) END_PROGRAM, 0)), 4);
    cr_expect_eq(frame_after(slots(SLOTS_2,
        BLOCK(0, "%bb.1") SAVED_ON_ONE_PATH BLOCK(3, "%bb.1, %bb.4") GET(0) LAST_BLOCK(4) END_PROGRAM, 0)), 8);
}

Test(slot_coloring, a_save_that_is_never_read_still_writes) {
    cr_expect_eq(frame_after(slots(SLOTS_2, LAST_BLOCK(0) PUT(0) PUT(1) GET(0) END_PROGRAM, 0)), 8);
}

Test(slot_coloring, a_value_is_carried_round_a_loop) {
    cr_expect_eq(frame_after(slots(SLOTS_2,
        BLOCK(0, "%bb.1") PUT(0)
        BLOCK(1, "%bb.1, %bb.2") GET(0) PUT(1) GET(1)
        LAST_BLOCK(2) END_PROGRAM, 0)), 8);
}

Test(slot_coloring, a_restore_needs_no_save_before_it) {
    cr_expect_eq(frame_after(slots(SLOTS_2, LAST_BLOCK(0) GET(0) PUT(1) GET(1) END_PROGRAM, 0)), 4);
}

Test(slot_coloring, a_save_of_part_of_a_slot_does_not_end_its_life) {
    cr_expect_eq(frame_after(slots(STACK SLOT(0, 8) SLOT(1, 4),
        LAST_BLOCK(0) SAVE(V64, "$vgpr2_vgpr3", 0) PUT(1) GET(1) PUT(0) RESTORE(V64, "$vgpr2_vgpr3", 0)
        END_PROGRAM, 0)), 12);
}

Test(slot_coloring, whole_wave_slots_share_only_with_their_like) {
    g_auto(rewrite_t) rewritten = rewrite(slots(SLOTS_2 SLOT(2, 4),
        LAST_BLOCK(0) PUT(0) GET(0)
        SAVE(WWM_V32, "$vgpr5", 1) RESTORE(WWM_V32, "$vgpr6", 1)
        SAVE(WWM_V32, "$vgpr7", 2) RESTORE(WWM_V32, "$vgpr8", 2) END_PROGRAM, 0));
    cr_expect_eq(rewritten.result->figures.frame_after, 8);
    cr_expect_eq(matches(&rewritten, "WWM_V32_\\w+ [^%]*%stack.0,"), 4);
    cr_expect_eq(matches(&rewritten, "SPILL_V32_\\w+ [^%]*%stack.1,"), 2);
}

Test(slot_coloring, a_save_with_waiting_lanes_switched_on_is_not_per_lane) {
    cr_expect_eq(frame_after(slots(SLOTS_2,
        LAST_BLOCK(0) PUT(0) GET(0)
        "$sgpr4_sgpr5 = ENTER_STRICT_WWM -1, implicit-def $exec, implicit-def $scc, implicit $exec\n"
        PUT(1) GET(1) "$exec = EXIT_STRICT_WWM $sgpr4_sgpr5\n" END_PROGRAM, 0)), 8);
}

Test(slot_coloring, the_slot_used_in_a_loop_lies_nearest_the_base) {
    g_auto(rewrite_t) rewritten = rewrite(slots(SLOTS_2,
        BLOCK(0, "%bb.1") PUT(0) SAVE(V32, "$vgpr7", 1)
        BLOCK(1, "%bb.1, %bb.2") RESTORE(V32, "$vgpr7", 1)
        LAST_BLOCK(2) GET(0) GET(0) GET(0) END_PROGRAM, 0));
    cr_expect_eq(matches(&rewritten, "\\$vgpr7 = SI_SPILL_V32_RESTORE %stack.0,.* from %stack.0"), 1);
}

Test(slot_coloring, an_unused_slot_goes_and_its_debug_value_loses_its_place) {
    g_auto(rewrite_t) rewritten = rewrite(slots(SLOTS_2,
        LAST_BLOCK(0) PUT(0) "DBG_VALUE %stack.1, 0, !1, !DIExpression()\n" GET(0) END_PROGRAM, 0));
    cr_expect_eq(rewritten.result->figures.frame_after, 4);
    cr_expect_eq(matches(&rewritten, "DBG_VALUE \\$noreg, 0"), 1);
}

Test(slot_coloring, a_save_that_writes_back_is_removed) {
    g_auto(rewrite_t) rewritten = rewrite(slots(SLOTS_2,
        LAST_BLOCK(0) PUT(0) GET(0) SAVE(V32, "$vgpr1", 1) "S_NOP 0, implicit $vgpr1\n" GET(1) END_PROGRAM, 0));
    cr_expect_eq(matches(&rewritten, "_SAVE"), 1);
    cr_expect_eq(matches(&rewritten, "_RESTORE"), 2);
}

Test(slot_coloring, a_save_to_a_slot_that_does_not_share_stays) {
    g_auto(rewrite_t) rewritten = rewrite(slots(SLOTS_2,
        LAST_BLOCK(0) PUT(0) GET(0) SAVE(V32, "$vgpr1", 1) PUT(0) GET(1) GET(0) END_PROGRAM, 0));
    cr_expect_eq(matches(&rewritten, "_SAVE"), 3);
}

Test(slot_coloring, a_slot_that_something_else_names_is_left_alone) {
    g_auto(rewrite_t) rewritten = rewrite(slots(SLOTS_2,
        LAST_BLOCK(0) PUT(0) GET(0) "$vgpr3 = V_MOV_B32_e32 %stack.0, implicit $exec\n" PUT(1) GET(1) END_PROGRAM, 0));
    cr_expect_eq(rewritten.result->figures.frame_after, 8);
    cr_expect(has_remark(&rewritten, "%stack.0 is left alone"));
}

Test(slot_coloring, a_function_that_returns_twice_is_left_alone) {
    cr_expect_eq(frame_after(slots("exposesReturnsTwice: true\n" SLOTS_2,
                                   LAST_BLOCK(0) PUT(0) GET(0) PUT(1) GET(1) END_PROGRAM, 0)), 8);
    g_auto(rewrite_t) rewritten = rewrite(slots("exposesReturnsTwice: true\n" SLOTS_2,
        LAST_BLOCK(0) PUT(0) GET(0) SAVE(V32, "$vgpr1", 0) GET(0) END_PROGRAM, 0));
    cr_expect_eq(matches(&rewritten, "_SAVE"), 2);
}

Test(slot_coloring, a_save_that_inline_assembly_may_jump_past_ends_no_life) {
    g_auto(rewrite_t) rewritten = rewrite(slots(SLOTS_2,
        BLOCK(0, "%bb.1, %bb.2") PUT(0) PUT(1) GET(1) "INLINEASM_BR &\"\", 1, 13, %bb.2\n" PUT(0)
        BLOCK(1, "%bb.2") "S_NOP 0\n"
        LAST_BLOCK(2) GET(0) END_PROGRAM, 0));
    cr_expect_eq(rewritten.result->figures.frame_after, 8);
    cr_expect(has_remark(&rewritten, "may jump past"));
}

#define ALL_LANES_ON "$sgpr4_sgpr5 = S_OR_SAVEEXEC_B64 -1, implicit-def $exec, implicit-def $scc, implicit $exec\n"
#define NARROW "$sgpr4_sgpr5 = S_AND_SAVEEXEC_B64 undef $sgpr6_sgpr7, implicit-def $exec, implicit-def $scc, implicit $exec\n"
#define MOVE_BACK "$exec = S_MOV_B64 $sgpr4_sgpr5\n"
#define REJOIN "$exec = S_OR_B64 $exec, $sgpr4_sgpr5, implicit-def $scc\n"

Test(slot_coloring, a_save_between_switching_all_lanes_on_and_back_is_not_per_lane) {
    cr_expect_eq(frame_after(slots(SLOTS_2,
        LAST_BLOCK(0) PUT(0) GET(0) ALL_LANES_ON PUT(1) GET(1) MOVE_BACK END_PROGRAM, 0)), 8);
    cr_expect_eq(frame_after(slots(SLOTS_2,
        LAST_BLOCK(0) PUT(0) GET(0) PUT(1) GET(1) PUT(0) ALL_LANES_ON MOVE_BACK GET(0) END_PROGRAM, 0)), 4);
}

/* Slot 1 may share only if the second save of slot 0 replaces the first in every lane. */
#define SAVED_TWICE(off, on) LAST_BLOCK(0) PUT(0) PUT(1) GET(1) off PUT(0) on GET(0) END_PROGRAM

Test(slot_coloring, a_save_that_lanes_skip_ends_no_life) {
#define EXACT "$exec = S_AND_B64 $exec, undef $sgpr6_sgpr7, implicit-def $scc\n"
    cr_expect_eq(frame_after(slots(SLOTS_2, SAVED_TWICE(NARROW, MOVE_BACK), 0)), 8);
    cr_expect_eq(frame_after(slots(SLOTS_2, SAVED_TWICE(NARROW, REJOIN), 0)), 8);
    cr_expect_eq(frame_after(slots(SLOTS_2, SAVED_TWICE(EXACT, "$exec = S_WQM_B64 $exec, implicit-def $scc\n"), 0)), 8);
    cr_expect_eq(frame_after(slots(SLOTS_2, SAVED_TWICE(EXACT, ""), 0)), 4);
    cr_expect_eq(frame_after(slots(SLOTS_2, SAVED_TWICE("", ""), 0)), 4);
}

#define LAST_GET(reg, id) \
    reg " = SI_SPILL_V32_RESTORE %stack." #id ", $sgpr32, 0, implicit $exec" \
    " :: (\"amdgpu-last-use\" load (s32) from %stack." #id ", addrspace 5)\n"

Test(slot_coloring, a_last_use_mark_goes_if_the_slot_that_it_shares_is_still_needed) {
    g_auto(rewrite_t) rewritten = rewrite(slots(SLOTS_2,
        BLOCK(0, "%bb.1, %bb.2")
        BLOCK(1, "%bb.3") PUT(0)
        BLOCK(2, "%bb.3") PUT(1)
        LAST_BLOCK(3) LAST_GET("$vgpr1", 0) LAST_GET("$vgpr2", 1) END_PROGRAM, 0));
    cr_expect_eq(rewritten.result->figures.frame_after, 4);
    cr_expect_eq(matches(&rewritten, "last-use"), 1);
    cr_expect_eq(matches(&rewritten, "vgpr2 = .*last-use"), 1);
}
