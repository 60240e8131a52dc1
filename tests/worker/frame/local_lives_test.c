/* Where the life of a local begins and ends, as seen in which locals share. */
#include "tests/worker/frame/rewrite.h"
#include "tests/worker/frame/snippets.h"

#include <criterion/criterion.h>

// The programs below keep one scope or block to a line.
// clang-format off

#define ARRAYS "machineFunctionInfo: { scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3' }\n" \
               STACK LOCAL(0, 100, 4) LOCAL(1, 100, 4)
#define USE(vreg, id) STORE(id) LOAD(vreg, id)
#define SCOPE(vreg, id) START(id) USE(vreg, id) END(id)
#define PUBLISH(vreg) "GLOBAL_STORE_DWORD undef $vgpr2_vgpr3, %" #vreg ", 0, 0, implicit $exec :: (store (s32), addrspace 1)\n"
#define FETCH(vreg) "%" #vreg ":vgpr_32 = GLOBAL_LOAD_DWORD undef $vgpr2_vgpr3, 0, 0, implicit $exec :: (load (s32), addrspace 1)\n"
#define COMPARE(a, b) "%20:sreg_64 = V_CMP_EQ_U32_e64 " a ", " b ", implicit $exec\n"

static uint64_t frame_with(const char *body, uint32_t options) {
    return frame_after((source_t){.stage = FF_STAGE_LOCALS, .options = options, .header = ARRAYS, .body = body});
}

static uint64_t frame(const char *body) {
    return frame_with(body, FF_OPTION_LOOSE_LOCALS);
}

/* Local 0 is first named after the scope of local 1, but an earlier turn may have left its address behind. */
#define LOOP(top, before, after, bottom) \
    BLOCK(0, "%bb.1") "%0:vgpr_32 = IMPLICIT_DEF\n" \
    BLOCK(1, "%bb.1, %bb.2") top START(0) before SCOPE(9, 1) after ADDRESS(2, 0) bottom END(0) \
    LAST_BLOCK(2) END_PROGRAM
#define CARRIED_BY_PHI LOOP("%1:vgpr_32 = PHI %0, %bb.0, %2, %bb.1\n", STORE_THROUGH(1), LOAD_FROM(3, "%1"), "")
#define CALL_WITH(vreg) "$vgpr0 = COPY %" #vreg "\n$sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, csr_amdgpu, implicit $vgpr0\n"

Test(local_lives, a_life_begins_late_where_nothing_can_hold_the_address) {
    cr_expect_eq(frame(LOOP("", "", "", STORE_THROUGH(2))), 100);
    cr_expect_eq(frame(LAST_BLOCK(0) START(0) SCOPE(9, 1) ADDRESS(2, 0) PUBLISH(2) END(0) END_PROGRAM), 100);
}

Test(local_lives, a_phi_memory_or_a_callee_may_carry_the_address_past_the_marker) {
    cr_expect_eq(frame(CARRIED_BY_PHI), 200);
    cr_expect_eq(frame(LOOP("", FETCH(1) STORE_THROUGH(1), LOAD_FROM(3, "%1"), PUBLISH(2))), 200);
    cr_expect_eq(frame(LOOP("", CALL, CALL, CALL_WITH(2))), 200);
}

Test(local_lives, a_phi_within_one_turn_carries_nothing_past_the_marker) {
    cr_expect_eq(frame(
        BLOCK(0, "%bb.1")
        BLOCK(1, "%bb.2, %bb.3") START(0) START(1)
        BLOCK(2, "%bb.4") ADDRESS(0, 0) STORE_THROUGH(0)
        BLOCK(3, "%bb.4") ADDRESS(1, 1) STORE_THROUGH(1)
        BLOCK(4, "%bb.1, %bb.5") "%2:vgpr_32 = PHI %0, %bb.2, %1, %bb.3\n" LOAD_FROM(3, "%2") END(0) END(1)
        LAST_BLOCK(5) END_PROGRAM), 100);
}

#define IN_ONE_SCOPE(lines) LAST_BLOCK(0) START(0) START(1) lines END(1) END(0) END_PROGRAM

Test(local_lives, a_life_ends_at_the_last_access_if_all_are_seen) {
    cr_expect_eq(frame(IN_ONE_SCOPE(USE(8, 0) USE(9, 1))), 100);
    cr_expect_eq(frame(IN_ONE_SCOPE(USE(8, 0) USE(9, 1) LOAD(10, 0))), 200);
    cr_expect_eq(frame(IN_ONE_SCOPE(ADDRESS(0, 0) USE(8, 0) USE(9, 1) LOAD_FROM(10, "%0"))), 200);
    cr_expect_eq(frame(IN_ONE_SCOPE(ADDRESS(0, 0) ESCAPE(0) USE(8, 0) USE(9, 1))), 200);
    cr_expect_eq(frame_with(IN_ONE_SCOPE(USE(8, 0) USE(9, 1)), FF_OPTION_LIVES_FROM_MARKERS), 200);
}

Test(local_lives, the_next_turn_of_a_loop_is_a_later_access) {
    cr_expect_eq(frame(BLOCK(0, "%bb.1") START(0) START(1)
                       BLOCK(1, "%bb.1, %bb.2") USE(8, 0) USE(9, 1)
                       LAST_BLOCK(2) END(1) END(0) END_PROGRAM), 200);
}

Test(local_lives, a_local_that_nothing_names_goes) {
    cr_expect_eq(frame(LAST_BLOCK(0) STORE(0) END_PROGRAM), 100);
    cr_expect_eq(frame(IN_ONE_SCOPE("")), 0);
    cr_expect_eq(frame_with(LAST_BLOCK(0) STORE(0) END_PROGRAM, FF_OPTION_NO_SHARING), 200);
}

#define IN_TURN_THEN(...) IN_ONE_SCOPE(ADDRESS(0, 0) USE(8, 0) ADDRESS(1, 1) USE(9, 1) __VA_ARGS__)

Test(local_lives, compared_addresses_differ) {
    cr_expect_eq(frame(IN_TURN_THEN(COMPARE("%0", "%1"))), 200);
    cr_expect_eq(frame(IN_TURN_THEN("%20:vgpr_32 = V_SUB_U32_e32 %0, %1, implicit $exec\n")), 200);
    cr_expect_eq(frame(IN_TURN_THEN(COMPARE("%0", "-1"))), 100);
}

#define IN_OPPOSITE_ARMS(one, other) \
    BLOCK(0, "%bb.1, %bb.2") START(0) START(1) \
    BLOCK(1, "%bb.3") ADDRESS(0, 0) one \
    BLOCK(2, "%bb.3") ADDRESS(1, 1) other \
    LAST_BLOCK(3) END(1) END(0) END_PROGRAM

Test(local_lives, stored_addresses_differ) {
#define PUBLISH_BARE(vreg) "GLOBAL_STORE_DWORD undef $vgpr2_vgpr3, %" #vreg ", 0, 0, implicit $exec\n"
    cr_expect_eq(frame(IN_OPPOSITE_ARMS(PUBLISH(0), PUBLISH(1))), 200);
    cr_expect_eq(frame(IN_OPPOSITE_ARMS(PUBLISH_BARE(0), PUBLISH_BARE(1))), 200);
    cr_expect_eq(frame(IN_OPPOSITE_ARMS(PUBLISH(0), FETCH(2) COMPARE("%1", "%2"))), 200);
    cr_expect_eq(frame(IN_OPPOSITE_ARMS(PUBLISH(0), STORE_THROUGH(1))), 100);
    cr_expect_eq(frame(LAST_BLOCK(0) START(0) ADDRESS(0, 0) PUBLISH(0) END(0)
                       START(1) ADDRESS(1, 1) PUBLISH(1) END(1) END_PROGRAM), 100);
}

static rewrite_t as_in_plugin(const char *body) {
    ff_recipe_t recipe = ff_recipe_of_plugin();
    return rewrite((source_t){.stage = FF_STAGE_LOCALS, .passes = recipe.passes, .options = recipe.options,
                              .header = ARRAYS, .body = body});
}

Test(only_if_better, what_llvm_does_as_well_is_left_to_it) {
    g_auto(rewrite_t) rewritten = as_in_plugin(LAST_BLOCK(0) SCOPE(8, 0) SCOPE(9, 1) END_PROGRAM);
    cr_expect_null(rewritten.result->edits);
}

Test(only_if_better, a_smaller_frame_is_taken) {
    g_auto(rewrite_t) rewritten = as_in_plugin(IN_ONE_SCOPE(USE(8, 0) USE(9, 1)));
    cr_expect_eq(rewritten.result->figures.frame_after, 100);
    cr_expect_eq(matches(&rewritten, "LIFETIME"), 0);
}

Test(only_if_better, the_markers_go_where_llvm_would_share_wrongly) {
    const char *bodies[] = {CARRIED_BY_PHI, IN_OPPOSITE_ARMS(PUBLISH(0), PUBLISH(1))};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_auto(rewrite_t) rewritten = as_in_plugin(bodies[i]);
        cr_expect_eq(rewritten.result->figures.frame_after, 200);
        cr_expect_eq(matches(&rewritten, "LIFETIME"), 0);
    }
}
