#include "tests/worker/frame/rewrite.h"
#include "tests/worker/frame/snippets.h"
#include "worker/frame/amdgpu/gpu.h"

#include <criterion/criterion.h>

// The programs below keep one scope or life to a line.
// clang-format off

#define KERNEL "machineFunctionInfo:\n  isEntryFunction: true\n"
#define SCOPE(id) START(id) STORE(id) END(id)
#define LARGE_THEN_TWO_SMALL LAST_BLOCK(0) SCOPE(0) START(1) START(2) STORE(1) STORE(2) END(1) END(2) END_PROGRAM
#define STORE_AT(value, id, offset) \
    "BUFFER_STORE_DWORD_OFFEN " value ", %stack." #id ", $sgpr0_sgpr1_sgpr2_sgpr3, 0, " #offset ", 0, 0, implicit $exec\n"
#define PUT_AT(id, offset) STORE_AT("undef $vgpr0", id, offset)

static source_t locals(const char *header, const char *body) {
    return (source_t){.stage = FF_STAGE_LOCALS, .header = header, .body = body};
}

Test(local_allocation, several_small_objects_lie_inside_a_large_dead_one) {
    source_t source = locals(STACK LOCAL(0, 100, 4) LOCAL(1, 40, 4) LOCAL(2, 60, 4), LARGE_THEN_TWO_SMALL);
    g_auto(rewrite_t) rewritten = rewrite(source);
    cr_expect_eq(rewritten.result->figures.frame_after, 100);
    cr_expect_eq(rewritten.result->figures.frame_bound, 100);
    cr_expect_eq(matches(&rewritten, "isAliased: true"), 1);
    cr_expect_eq(matches(&rewritten, "LIFETIME|%stack"), 0);
    source.passes = 1 << FF_PASS_STACK_COLORING;
    cr_expect_eq(frame_after(source), 140);
    source.passes = 0;
    source.options = FF_OPTION_NO_SHARING;
    cr_expect_eq(frame_after(source), 200);
}

Test(local_allocation, locals_lie_above_the_stack_arguments) {
    g_auto(rewrite_t) rewritten = rewrite(locals(
        "fixedStack:\n  - { id: 0, offset: 4, size: 4, alignment: 4 }\n" STACK LOCAL(0, 16, 16),
        LAST_BLOCK(0) SCOPE(0) END_PROGRAM));
    cr_expect_eq(matches(&rewritten, "id: 1, type: default, offset: 16, size: 16, alignment: 16"), 1);
}

Test(local_allocation, a_realigned_function_shares_whole_objects_and_a_kernel_is_packed) {
#define OVER_ALIGNED STACK LOCAL(0, 128, 32) LOCAL(1, 64, 4) LOCAL(2, 64, 32)
    g_auto(rewrite_t) function = rewrite(locals(OVER_ALIGNED, LARGE_THEN_TWO_SMALL));
    cr_expect_eq(function.result->figures.frame_after, 192);
    cr_expect(has_remark(&function, "realign"));
    cr_expect_eq(frame_after(locals(KERNEL OVER_ALIGNED, LARGE_THEN_TWO_SMALL)), 128);
}

Test(local_allocation, an_object_without_markers_overlaps_nothing) {
    g_auto(rewrite_t) rewritten = rewrite(locals(STACK LOCAL(0, 8, 4) LOCAL(1, 100, 4) LOCAL(2, 100, 4),
        LAST_BLOCK(0) STORE_AS("%stack.0", " into %stack.0, addrspace 5")
        START(1) STORE_AS("%stack.1", " into %stack.1, addrspace 5") END(1) SCOPE(2) END_PROGRAM));
    cr_expect_eq(rewritten.result->figures.frame_after, 108);
    cr_expect(has_remark(&rewritten, "%stack.0 is left alone: it has no lifetime markers"));
    cr_expect_eq(matches(&rewritten, "into %fixed-stack.1"), 1);
    cr_expect_eq(matches(&rewritten, "into %fixed-stack.0"), 1);
}

/* Object 0 is named most for its size, so it lies at 0 and object 1 at 4000. */
#define NEAR_AND_FAR KERNEL STACK LOCAL(0, 4000, 4) LOCAL(1, 40000, 4)
#define NEAR LAST_BLOCK(0) PUT_AT(0, 0) PUT_AT(0, 4)

Test(local_allocation, far_references_share_a_base_and_near_ones_need_none) {
    g_auto(rewrite_t) rewritten = rewrite(locals(NEAR_AND_FAR, NEAR PUT_AT(1, 92) PUT_AT(1, 4092) PUT_AT(1, 96) END_PROGRAM));
    cr_expect_eq(matches(&rewritten, "S_MOV_B32 4096$"), 1, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "V_ADD_U32_e64"), 1);
    cr_expect_eq(matches(&rewritten, "%fixed-stack.1, \\S+ 0, 92,"), 1);
    cr_expect_eq(matches(&rewritten, "%\\d+, \\S+ 0, (0|3996),"), 2);
}

Test(local_allocation, a_mubuf_immediate_has_23_bits_on_gfx12) {
    source_t source = locals(KERNEL STACK LOCAL(0, 4000, 4) LOCAL(1, 9000000, 4),
                             NEAR PUT_AT(1, 8384607) PUT_AT(1, 8384608) PUT_AT(1, 8384612) END_PROGRAM);
    source.gpu = "gfx1200";
    g_auto(rewrite_t) rewritten = rewrite(source);
    cr_expect_eq(matches(&rewritten, "%fixed-stack.1, \\S+ 0, 8384607,"), 1, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "S_MOV_B32 8388608$"), 1);
    cr_expect_eq(matches(&rewritten, "%\\d+, \\S+ 0, (0|4),"), 2);
}

Test(local_allocation, no_base_is_made_for_one_reference_or_an_unknown_gpu) {
    g_auto(rewrite_t) single = rewrite(locals(NEAR_AND_FAR, NEAR PUT_AT(1, 96) END_PROGRAM));
    cr_expect_eq(matches(&single, "V_MOV"), 0);
    source_t source = locals(NEAR_AND_FAR, NEAR PUT_AT(1, 96) PUT_AT(1, 100) END_PROGRAM);
    source.gpu = "gfx9999";
    g_auto(rewrite_t) unknown = rewrite(source);
    cr_expect_eq(matches(&unknown, "V_MOV"), 0);
    cr_expect(has_remark(&unknown, "the GPU is not known"));
}

Test(local_allocation, an_address_stored_into_its_own_object_stays_the_value) {
    g_auto(rewrite_t) rewritten = rewrite(locals(NEAR_AND_FAR, NEAR STORE_AT("%stack.1", 1, 96) PUT_AT(1, 100) END_PROGRAM));
    cr_expect_eq(matches(&rewritten, "OFFEN %fixed-stack.1, %\\d+, \\S+ 0, 0,"), 1);
}

#define PUT(id) SAVE(V32, "$vgpr0", id)
#define GET(id) RESTORE(V32, "$vgpr1", id)
#define WIDE_THEN_TWO_NARROW \
    LAST_BLOCK(0) SAVE(V64, "$vgpr0_vgpr1", 0) RESTORE(V64, "$vgpr2_vgpr3", 0) PUT(1) PUT(2) GET(1) GET(2) END_PROGRAM

static source_t slots(const char *gpu, const char *header, const char *body) {
    return (source_t){.stage = FF_STAGE_VGPR_SPILLS, .gpu = gpu, .header = header, .body = body};
}

Test(slot_packing, narrow_slots_lie_inside_a_wide_one_unless_the_gpu_has_agprs) {
    const char *header = STACK SLOT(0, 8) SLOT(1, 4) SLOT(2, 4);
    g_auto(rewrite_t) rewritten = rewrite(slots("gfx1030", header, WIDE_THEN_TWO_NARROW));
    cr_expect_eq(rewritten.result->figures.frame_after, 8);
    cr_expect_eq(matches(&rewritten, "%stack.0, \\$sgpr32, 4, .*%stack.0 \\+ 4"), 2);
    const char *whole_slots_only[] = {"gfx908", "gfx90a", "gfx942", "gfx950", "gfx9-4-generic", "gfx9999"};
    for (size_t i = 0; i < G_N_ELEMENTS(whole_slots_only); i++)
        cr_expect_eq(frame_after(slots(whole_slots_only[i], header, WIDE_THEN_TWO_NARROW)), 12, "%s", whole_slots_only[i]);
}

/* Each slot meets both others, but never are all three live. */
#define TWO_AT_A_TIME(after_the_first_save) \
    LAST_BLOCK(0) PUT(0) after_the_first_save PUT(1) GET(0) PUT(2) GET(1) PUT(0) GET(2) GET(0) END_PROGRAM

Test(slot_packing, a_slot_with_separate_lives_is_split) {
    const char *header = STACK SLOT(0, 4) SLOT(1, 4) SLOT(2, 4);
    cr_expect_eq(frame_after(slots("gfx1030", header, TWO_AT_A_TIME(""))), 8);
    cr_expect_eq(frame_after(slots("gfx90a", header, TWO_AT_A_TIME(""))), 8);
}

Test(slot_packing, a_debug_value_follows_the_life_that_it_describes) {
    g_auto(rewrite_t) rewritten = rewrite(slots("gfx1030", STACK SLOT(0, 4) SLOT(1, 4) SLOT(2, 4),
                                                TWO_AT_A_TIME("DBG_VALUE %stack.0, 0, !1, !DIExpression()\n")));
    cr_expect_eq(rewritten.result->figures.frame_after, 8);
    cr_expect_eq(matches(&rewritten, "SAVE \\$vgpr0, (%stack.\\d),.*\\n *DBG_VALUE \\1,"), 1);
}

Test(gpu, every_spelling_of_a_name_gives_its_generation) {
    const struct { const char *name; uint32_t generation; } names[] = {
        {"gfx600", 6}, {"hawaii", 7}, {"polaris10", 8}, {"gfx90c", 9}, {"gfx9-generic", 9}, {"gfx1010", 10},
        {"gfx10-3-generic", 10}, {"gfx1151", 11}, {"gfx1250", 12}, {"", 0}, {"generic", 0}, {"gfx1300", 0}, {"gfx9", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        cr_expect_eq(ff_gpu_describe(names[i].name).generation, names[i].generation, "%s", names[i].name);
}
