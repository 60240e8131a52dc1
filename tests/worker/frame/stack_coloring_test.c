#include "tests/worker/frame/rewrite.h"
#include "tests/worker/frame/snippets.h"

#include <criterion/criterion.h>

// The programs below keep one scope or block to a line.
// clang-format off

#define ARRAYS_2 STACK LOCAL(0, 100, 4) LOCAL(1, 100, 4)
#define ARRAYS_3 ARRAYS_2 LOCAL(2, 100, 4)
#define ARRAYS_5 ARRAYS_3 LOCAL(3, 100, 4) LOCAL(4, 100, 4)
#define SCOPE(id) START(id) STORE(id) END(id)

static source_t locals(const char *header, const char *body, uint32_t options) {
    return (source_t){.stage = FF_STAGE_LOCALS, .passes = 1 << FF_PASS_STACK_COLORING, .options = options,
                      .header = header, .body = body};
}

Test(stack_coloring, being_possibly_live_at_a_join_is_no_conflict) {
    const char *body =
        BLOCK(0, "%bb.1, %bb.2") SCOPE(0) START(1) START(2)
        BLOCK(1, "%bb.3") ADDRESS(1, 1) STORE_THROUGH(1)
        BLOCK(2, "%bb.3") ADDRESS(2, 2) STORE_THROUGH(2)
        LAST_BLOCK(3) "%3:vgpr_32 = PHI %1, %bb.1, %2, %bb.2\n" STORE_THROUGH(3) END(1) END(2) END_PROGRAM;
    cr_expect_eq(frame_after(locals(ARRAYS_3, body, 0)), 100);
    cr_expect_eq(frame_after(locals(ARRAYS_3, body, FF_OPTION_NO_SHARING)), 300);
}

Test(stack_coloring, a_life_begins_at_the_first_mention) {
    const char *body =
        BLOCK(0, "%bb.1, %bb.2") START(0) START(1)
        BLOCK(1, "%bb.3") START(2) STORE(0) STORE(2) END(2)
        BLOCK(2, "%bb.3") START(3) START(4) STORE(1) STORE(3) STORE(4) END(4) END(3)
        LAST_BLOCK(3) END(1) END(0) END_PROGRAM;
    cr_expect_eq(frame_after(locals(ARRAYS_5, body, 0)), 300);
    cr_expect_eq(frame_after(locals(ARRAYS_5, body, FF_OPTION_LIVES_FROM_MARKERS)), 400);
}

Test(stack_coloring, an_object_with_a_hoisted_address_still_shares) {
    g_auto(rewrite_t) rewritten = rewrite(locals(ARRAYS_3,
        BLOCK(0, "%bb.1, %bb.2") START(0) START(1)
        BLOCK(1, "%bb.4") STORE(1)
        BLOCK(2, "%bb.3") STORE(0) ADDRESS(0, 2)
        BLOCK(3, "%bb.3, %bb.4") START(2) STORE_THROUGH(0) END(2)
        LAST_BLOCK(4) END(1) END(0) END_PROGRAM, 0));
    cr_expect_eq(rewritten.result->figures.frame_after, 200);
    cr_expect_eq(rewritten.result->figures.frame_bound, 200);
    cr_expect_eq(matches(&rewritten, "LIFETIME"), 0);
}

Test(stack_coloring, a_hoisted_address_is_live_from_the_marker_of_every_iteration) {
    cr_expect_eq(frame_after(locals(ARRAYS_2,
        BLOCK(0, "%bb.1") ADDRESS(0, 0) END(0)
        BLOCK(1, "%bb.1, %bb.2") START(0) STORE_THROUGH(0) SCOPE(1) STORE_THROUGH(0) END(0)
        LAST_BLOCK(2) END_PROGRAM, 0)), 200);
}

Test(stack_coloring, a_second_life_begins_at_its_marker) {
    cr_expect_eq(frame_after(locals(ARRAYS_2,
        LAST_BLOCK(0) START(0) ADDRESS(0, 0) END(0)
        START(0) STORE_THROUGH(0) SCOPE(1) STORE_THROUGH(0) END(0) END_PROGRAM, 0)), 200);
}

Test(stack_coloring, a_life_lasts_until_its_end_marker) {
    cr_expect_eq(frame_after(locals(ARRAYS_2, LAST_BLOCK(0) START(0) STORE(0) SCOPE(1) END(0) END_PROGRAM, 0)), 200);
}

Test(stack_coloring, a_life_is_carried_round_a_loop) {
    cr_expect_eq(frame_after(locals(ARRAYS_2,
        BLOCK(0, "%bb.1") START(0)
        BLOCK(1, "%bb.1, %bb.2") SCOPE(1) STORE(0)
        LAST_BLOCK(2) END(0) END_PROGRAM, 0)), 200);
}

Test(stack_coloring, spare_markers_do_nothing) {
    cr_expect_eq(frame_after(locals(ARRAYS_2, LAST_BLOCK(0) END(1) SCOPE(0) END(0) SCOPE(1) END_PROGRAM, 0)), 100);
    cr_expect_eq(frame_after(locals(ARRAYS_2, LAST_BLOCK(0) START(0) START(0) SCOPE(1) STORE(0) END(0) END_PROGRAM, 0)), 200);
}

Test(stack_coloring, what_cannot_share_is_left_alone_with_a_reason) {
    g_auto(rewrite_t) rewritten = rewrite(locals(
        ARRAYS_2 "  - { id: 2, type: variable-sized, alignment: 4 }\n"
                 "  - { id: 3, size: 100, alignment: 4, stack-id: noalloc }\n"
                 "  - { id: 4, size: 100, alignment: 4, local-offset: 0 }\n",
        LAST_BLOCK(0) STORE(0) SCOPE(1) SCOPE(2) SCOPE(3) SCOPE(4) END_PROGRAM, 0));
    cr_expect_eq(matches(&rewritten, "id: \\d"), 5);
    cr_expect(has_remark(&rewritten, "%stack.0 is left alone: it has no lifetime markers"));
    cr_expect(has_remark(&rewritten, "%stack.2 is left alone: its size"));
    cr_expect(has_remark(&rewritten, "%stack.3 is left alone: it is on another stack"));
}

Test(stack_coloring, a_stray_access_is_protected_on_request) {
    const char *body = LAST_BLOCK(0) SCOPE(0) STORE(0) SCOPE(1) END_PROGRAM;
    cr_expect_eq(frame_after(locals(ARRAYS_2, body, 0)), 100);
    cr_expect_eq(frame_after(locals(ARRAYS_2, body, FF_OPTION_PROTECT_STRAYS)), 200);
}

Test(stack_coloring, a_stray_write_never_lands_on_a_live_object) {
    cr_expect_eq(frame_after(locals(ARRAYS_2,
        LAST_BLOCK(0) SCOPE(0) START(1) STORE(1) STORE(0) END(1) END_PROGRAM, 0)), 200);
}

Test(stack_coloring, a_write_may_be_stray_on_one_path_only) {
    cr_expect_eq(frame_after(locals(ARRAYS_2,
        BLOCK(0, "%bb.1, %bb.2") SCOPE(0)
        BLOCK(1, "%bb.3") START(0)
        BLOCK(2, "%bb.3") START(1) STORE(1)
        LAST_BLOCK(3) STORE(0) END(0) END(1) END_PROGRAM, 0)), 200);
}

Test(stack_coloring, lives_from_markers_only_adds_conflicts) {
    const char *body =
        BLOCK(0, "%bb.1, %bb.2")
        BLOCK(1, "%bb.3") START(0) STORE(0)
        BLOCK(2, "%bb.3") START(1) STORE(1)
        LAST_BLOCK(3) ADDRESS(0, 0) END(0) END(1) END_PROGRAM;
    cr_expect_eq(frame_after(locals(ARRAYS_2, body, 0)), 200);
    cr_expect_eq(frame_after(locals(ARRAYS_2, body, FF_OPTION_LIVES_FROM_MARKERS)), 200);
}

Test(stack_coloring, shared_memory_has_the_largest_size_and_alignment) {
    g_auto(rewrite_t) rewritten = rewrite(locals(STACK LOCAL(0, 8, 64) LOCAL(1, 100, 4),
                                                 LAST_BLOCK(0) SCOPE(0) SCOPE(1) END_PROGRAM, 0));
    cr_expect_eq(matches(&rewritten, "id: \\d"), 1);
    cr_expect_eq(matches(&rewritten, "id: 1,[^}]*size: 100,\\s+alignment: 64"), 1, "%s", rewritten.text);
}

Test(stack_coloring, debug_instructions_change_no_decision) {
    g_auto(rewrite_t) rewritten = rewrite(locals(ARRAYS_2,
        LAST_BLOCK(0) START(0) START(1) "DBG_VALUE %stack.1, 0, !1, !DIExpression()\n"
        STORE(0) END(0) STORE(1) END(1) END_PROGRAM, 0));
    cr_expect_eq(rewritten.result->figures.frame_after, 100);
    cr_expect_eq(matches(&rewritten, "DBG_VALUE %stack.0,"), 1);
}

#define LOAD_POINTER(vreg) \
    "%" #vreg ":vgpr_32 = GLOBAL_LOAD_DWORD undef $vgpr2_vgpr3, 0, 0, implicit $exec" \
    " :: (load (s32) from %ir.global, !tbaa !9, addrspace 1)\n"

Test(stack_coloring, accesses_to_shared_bytes_lose_their_claims_and_others_keep_them) {
    g_auto(rewrite_t) rewritten = rewrite(locals(ARRAYS_3,
        LAST_BLOCK(0) LOAD_POINTER(5)
        START(0) ADDRESS(0, 0) "%1:vgpr_32 = V_ADD_U32_e32 4, %0, implicit $exec\n"
        STORE_AS("%1", " into %ir.p + 4, basealign 16, !tbaa !1, !alias.scope !2, !noalias !3, addrspace 5") END(0)
        START(1) STORE_AS("%stack.1", " into %stack.1 + 8, !tbaa !1, addrspace 5") END(1)
        STORE_AS("%stack.2", " into %ir.unshared, !tbaa !9, addrspace 5")
        STORE_AS("%5", " into %ir.foreign, !tbaa !9, addrspace 5") END_PROGRAM, 0));
    cr_expect_eq(matches(&rewritten, "%ir.p|!1|!2|!3|align 16"), 0, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "into %stack.0 \\+ 8"), 1);
    cr_expect_eq(matches(&rewritten, "%ir.(global|unshared|foreign), !tbaa !9"), 3);
}

Test(stack_coloring, an_escaped_address_may_come_back_from_memory) {
    g_auto(rewrite_t) rewritten = rewrite(locals(
        ARRAYS_3 "machineFunctionInfo: { scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3' }\n",
        LAST_BLOCK(0) START(0) ADDRESS(0, 0) ESCAPE(0) LOAD_POINTER(5)
        STORE_AS("%5", " into %ir.loaded, !tbaa !1, addrspace 5")
        "%6:vreg_64 = REG_SEQUENCE %5, %subreg.sub0, %5, %subreg.sub1\n"
        "FLAT_STORE_DWORD %6, %5, 0, 0, implicit $exec, implicit $flat_scr :: (store (s32) into %ir.flat, !tbaa !1)\n"
        END(0) SCOPE(1) STORE_AS("%stack.2", " into %ir.unshared, !tbaa !9, addrspace 5") END_PROGRAM, 0));
    cr_expect_eq(matches(&rewritten, "%ir.loaded|%ir.flat|!1"), 0, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "%ir.(global|unshared), !tbaa !9"), 2);
}

Test(stack_coloring, an_address_survives_in_the_half_that_a_load_keeps) {
    g_auto(rewrite_t) rewritten = rewrite(locals(ARRAYS_3,
        LAST_BLOCK(0) START(0) ADDRESS(0, 0)
        "%1:vgpr_32 = SCRATCH_LOAD_SHORT_D16_HI undef $vgpr1, 0, 0, %0, implicit $exec, implicit $flat_scr\n"
        STORE_AS("%1", " into %ir.rebuilt, !tbaa !1, addrspace 5") END(0)
        START(1) STORE(1) END(1) END_PROGRAM, 0));
    cr_expect_eq(matches(&rewritten, "%ir.rebuilt|!1"), 0, "%s", rewritten.text);
}
