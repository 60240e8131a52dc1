#include "tests/worker/frame/rewrite.h"
#include "tests/worker/frame/snippets.h"

#include <criterion/criterion.h>

// The programs below keep one step or block to a line.
// clang-format off

#define DEF(reg) "S_NOP 0, implicit-def " reg "\n"
#define USE(reg) "S_NOP 0, implicit " reg "\n"
#define COPY(to, from) to " = COPY " from "\n"

static rewrite_t joined(const char *body) {
    return rewrite((source_t){.stage = FF_STAGE_COPIES, .body = body});
}

static uint64_t copies_left(const char *body) {
    g_auto(rewrite_t) rewritten = joined(body);
    return rewritten.result->figures.copies_after;
}

#define LANES_1_TO_7(reg) \
    DEF(reg ".sub1") DEF(reg ".sub2") DEF(reg ".sub3") DEF(reg ".sub4") DEF(reg ".sub5") DEF(reg ".sub6") DEF(reg ".sub7")
#define SAMPLE_WITH_B \
    LAST_BLOCK(0) DEF("%0:vreg_512") COPY("%1:vreg_512", "%0") LANES_1_TO_7("%1") DEF("%1.sub8") USE("%1")

Test(joining, two_address_vectors_join_if_every_differing_lane_is_rewritten) {
    cr_expect_eq(copies_left(SAMPLE_WITH_B LANES_1_TO_7("%0") DEF("%0.sub8") USE("%0") END_PROGRAM), 0);
}

Test(joining, two_address_vectors_stay_apart_if_one_lane_is_still_needed) {
    cr_expect_eq(copies_left(SAMPLE_WITH_B LANES_1_TO_7("%0") USE("%0") END_PROGRAM), 1);
}

Test(joining, overlap_is_fine_where_the_values_are_the_same) {
    cr_expect_eq(copies_left(LAST_BLOCK(0) DEF("%0:vgpr_32") COPY("%1:vgpr_32", "%0") COPY("%2:vgpr_32", "%0")
                             USE("%0") USE("%1") USE("%2") END_PROGRAM), 0);
}

Test(joining, a_value_that_a_loop_still_needs_is_not_overwritten) {
    cr_expect_eq(copies_left(
        BLOCK(0, "%bb.1") DEF("%0:sreg_32") COPY("%1:sreg_32", "%0")
        BLOCK(1, "%bb.1, %bb.2") COPY("%2:sreg_32", "%1") "S_NOP 0, implicit-def %3:sreg_32, implicit %2\n" COPY("%1", "%3")
        LAST_BLOCK(2) USE("%2") END_PROGRAM), 1);
}

Test(joining, parts_are_built_in_place_and_only_the_first_is_undef) {
    g_auto(rewrite_t) rewritten = joined(LAST_BLOCK(0) DEF("%0:vgpr_32") DEF("%1:vgpr_32")
        COPY("undef %2.sub0:vreg_64", "killed %1") COPY("%2.sub1", "killed %0") USE("killed %2") END_PROGRAM);
    cr_expect_eq(matches(&rewritten, "implicit-def undef %2.sub1.*\n.*implicit-def %2.sub0.*\n.*implicit %2\n"), 1,
                 "%s", rewritten.text);
}

Test(joining, the_class_satisfies_both_sides) {
    g_auto(rewrite_t) rewritten = joined(LAST_BLOCK(0) DEF("%0:sreg_64") COPY("%1:sreg_32_xm0_xexec", "%0.sub1")
                                         USE("%1") END_PROGRAM);
    cr_expect_eq(matches(&rewritten, "%0:sreg_64_xexec"), 1, "%s", rewritten.text);
}

Test(joining, banks_alignment_and_extra_operands_keep_a_copy) {
    cr_expect_eq(copies_left(LAST_BLOCK(0) DEF("%0:sreg_32") COPY("%1:vgpr_32", "%0") USE("%1")
        DEF("%2:vreg_128_align2") COPY("%3:vreg_64_align2", "%2.sub1_sub2") USE("%3")
        COPY("%4:vgpr_32", "%1, implicit $exec") USE("%4") END_PROGRAM), 3);
}

Test(joining, an_early_clobber_never_lands_on_its_own_input) {
#define REDEFINE(flag) LAST_BLOCK(0) DEF("%0:vgpr_32") COPY("%1:vgpr_32", "%0") USE("%1") \
    flag "%1 = V_NOT_B32_e32 %0, implicit $exec\n" USE("%1") END_PROGRAM
    cr_expect_eq(copies_left(REDEFINE("")), 0);
    cr_expect_eq(copies_left(REDEFINE("early-clobber ")), 1);
}

Test(joining, an_early_clobber_never_lands_on_an_undefined_lane_of_its_input) {
    cr_expect_eq(copies_left(LAST_BLOCK(0) DEF("undef %0.sub0:vreg_64")
        "early-clobber %1:vgpr_32 = V_CVT_F32_F64_e32 %0, implicit $exec\n"
        COPY("%0.sub1", "%1") USE("%0") END_PROGRAM), 1);
}

Test(joining, an_early_clobber_does_not_undefine_the_lanes_that_it_reads) {
    g_auto(rewrite_t) rewritten = joined(LAST_BLOCK(0) DEF("%0:vreg_64") COPY("%1:vgpr_32", "%0.sub0")
        "early-clobber %0.sub1 = V_NOT_B32_e32 %1, implicit $exec\n" USE("%0.sub1") END_PROGRAM);
    cr_expect_eq(rewritten.result->figures.copies_after, 0);
    cr_expect_eq(matches(&rewritten, "undef"), 0, "%s", rewritten.text);
}

Test(joining, a_copy_of_a_constant_becomes_the_constant) {
    g_auto(rewrite_t) rewritten = joined(LAST_BLOCK(0) "%0:vgpr_32 = V_MOV_B32_e32 7, implicit $exec\n"
        COPY("$vgpr0", "%0") COPY("$vgpr1", "%0") "S_ENDPGM 0, implicit $vgpr0, implicit $vgpr1\n");
    cr_expect_eq(matches(&rewritten, "\\$vgpr[01] = V_MOV_B32_e32 7, implicit \\$exec"), 2, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "COPY|%0"), 0);
}

Test(joining, an_undefined_value_is_not_copied_but_every_path_has_a_definition) {
    g_auto(rewrite_t) rewritten = joined(
        BLOCK(0, "%bb.1, %bb.2") "%0:vgpr_32 = IMPLICIT_DEF\n" COPY("%1:vgpr_32", "%0") "S_NOP 1\n"
        BLOCK(1, "%bb.2") DEF("%2:vgpr_32") COPY("%1", "%2")
        LAST_BLOCK(2) USE("%1") END_PROGRAM);
    cr_expect_eq(rewritten.result->figures.copies_after, 0);
    cr_expect_eq(matches(&rewritten, "S_NOP 1\n *%[12]:vgpr_32 = IMPLICIT_DEF"), 1, "%s", rewritten.text);
}

Test(joining, a_debug_value_follows_its_register_or_loses_its_place) {
    g_auto(rewrite_t) rewritten = joined(LAST_BLOCK(0) DEF("%0:vgpr_32") "DBG_VALUE %0, $noreg, !1, !DIExpression()\n"
        COPY("undef %1.sub1:vreg_64", "%0") DEF("%1.sub0") USE("%1") DEF("%1.sub1")
        "DBG_VALUE %0, $noreg, !2, !DIExpression()\n" USE("%1") END_PROGRAM);
    cr_expect_eq(rewritten.result->figures.copies_after, 0);
    cr_expect_eq(matches(&rewritten, "DBG_VALUE (%1.sub1, \\$noreg, !1|\\$noreg, \\$noreg, !2)"), 2, "%s", rewritten.text);
}

Test(joining, what_is_unknown_is_refused_by_name) {
    g_auto(rewrite_t) rewritten = joined(LAST_BLOCK(0) DEF("%0:vreg_future") COPY("%1:vreg_future", "%0") USE("%1")
        DEF("%2:vreg_64") COPY("%3:vgpr_32", "%2.middle") USE("%3") END_PROGRAM);
    cr_expect_eq(rewritten.result->figures.copies_after, 2);
    cr_expect(has_remark(&rewritten, "unknown class vreg_future"));
    cr_expect(has_remark(&rewritten, "unknown subregister index middle"));
}

Test(joining, a_copy_of_an_undefined_value_may_have_any_width_and_bank) {
    g_auto(rewrite_t) rewritten = joined(LAST_BLOCK(0) DEF("%0:vgpr_32") COPY("%1:vgpr_32", "%0")
        COPY("$vcc", "undef %2:sreg_32") COPY("$scc", "undef %2") COPY("%3:vgpr_32", "undef %2")
        COPY("%4:sreg_64", "undef %2") COPY("%5:sreg_32", "undef %6:vgpr_32") "%7:vgpr_32 = frame-setup COPY undef %6\n"
        USE("%1") USE("%3") USE("%4") USE("%5") USE("%7") END_PROGRAM);
    cr_expect_eq(matches(&rewritten, "(\\$vcc|\\$scc|%3:vgpr_32) = IMPLICIT_DEF"), 3, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "COPY %0"), 0);
}
