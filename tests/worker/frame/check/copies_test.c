#include "tests/worker/frame/check/judge.h"

#define BODY "isSSA: false\nbody:\nbb.0:\n"
#define DEFINE(reg) "S_NOP 0, implicit-def " reg "\n"
#define USE(reg) "S_NOP 0, implicit " reg "\n"
#define JOINED "%{1|0}"
#define COPY_OF(class) DEFINE("%0:" class) "{%1:" class " = COPY %0\n|}"
#define VECTOR_COPY COPY_OF("vgpr_32")
#define DIFFERS "no longer reads the value"

/* Both write lanes 1 to 8 of an address before they use it, but the second may leave one out. */
static char *two_addresses(int lane_left_out) {
    GString *text = g_string_new(BODY COPY_OF("vreg_512"));
    for (int lane = 1; lane <= 8; lane++)
        g_string_append_printf(text, DEFINE("%%{1|0}.sub%d"), lane);
    g_string_append(text, USE(JOINED));
    for (int lane = 1; lane <= 8; lane++)
        if (lane != lane_left_out)
            g_string_append_printf(text, DEFINE("%%0.sub%d"), lane);
    return g_string_free(g_string_append(text, USE("%0")), FALSE);
}

Test(copies, wide_registers_join_only_if_every_changed_lane_is_written_again) {
    g_autofree char *whole = two_addresses(0);
    SOUND(whole);
    for (int lane = 1; lane <= 8; lane++) {
        g_autofree char *partial = two_addresses(lane);
        UNSOUND(DIFFERS, partial);
    }
}

Test(copies, registers_may_overlap_while_their_values_are_equal) {
    SOUND(BODY VECTOR_COPY USE("%0") USE(JOINED) DEFINE("%0") USE("%0"));
    UNSOUND(DIFFERS, BODY VECTOR_COPY USE("%0") DEFINE("%0") USE(JOINED));
}

Test(copies, values_are_followed_on_every_path) {
#define LOOP(body) BODY "successors: %bb.1\n" VECTOR_COPY "bb.1:\nsuccessors: %bb.1\n" body "S_BRANCH %bb.1\n"
    SOUND(LOOP(USE(JOINED) DEFINE("%0") "{%1 = COPY %0\n|}"));
    UNSOUND(DIFFERS, LOOP(USE(JOINED) DEFINE("%0")));
#define ON_ONE_PATH(side)                                                                                    \
    BODY "successors: %bb.1, %bb.2\n" VECTOR_COPY "bb.1:\nsuccessors: %bb.2\n" side "bb.2:\n" USE(JOINED)
    SOUND(ON_ONE_PATH(DEFINE(JOINED)));
    UNSOUND(DIFFERS, ON_ONE_PATH(DEFINE("%0")));
}

Test(copies, halves_are_told_apart) {
    SOUND(BODY VECTOR_COPY DEFINE("%0.hi16") USE(JOINED ".lo16"));
    UNSOUND(DIFFERS, BODY VECTOR_COPY DEFINE("%0.hi16") USE(JOINED ".hi16"));
}

Test(copies, stale_liveness_flags_lose_a_value) {
    SOUND(BODY VECTOR_COPY USE("{killed |}%0") USE(JOINED));
    UNSOUND(DIFFERS, BODY VECTOR_COPY USE("killed %0") USE(JOINED));
    UNSOUND(DIFFERS, BODY DEFINE("{|dead }%0:vgpr_32") USE("%0"));
    SOUND(BODY COPY_OF("vreg_64") DEFINE("{undef |}%0.sub0") USE(JOINED ".sub1"));
    UNSOUND(DIFFERS, BODY COPY_OF("vreg_64") DEFINE("undef %0.sub0") USE(JOINED ".sub1"));
}

Test(copies, an_undefined_value_may_be_anything) {
    SOUND(BODY DEFINE("%0:vgpr_32") "{%1:vgpr_32 = IMPLICIT_DEF\n|}" USE(JOINED));
    UNSOUND(DIFFERS, BODY DEFINE("%0:vgpr_32") "%1:vgpr_32 = {COPY %0|IMPLICIT_DEF}\n" USE("%1"));
    SOUND(BODY DEFINE("%0:sreg_32") "$vcc = {COPY undef %0|IMPLICIT_DEF}\n");
    UNSOUND(DIFFERS, BODY DEFINE("%0:sreg_32") "$vcc = {COPY %0|IMPLICIT_DEF}\n");
}

Test(copies, a_copy_of_a_constant_may_become_the_same_constant) {
#define SEVEN BODY "{%0:sreg_32 = S_MOV_B32 7\n|}"
    SOUND(SEVEN "%1:vgpr_32 = {COPY %0|V_MOV_B32_e32 7, implicit $exec}\n" USE("%1"));
    UNSOUND(DIFFERS, SEVEN "%1:vgpr_32 = {COPY %0|V_MOV_B32_e32 8, implicit $exec}\n" USE("%1"));
    SOUND(SEVEN "$sgpr4 = {COPY %0|S_MOV_B32 7}\n");
    UNSOUND(DIFFERS, SEVEN "$sgpr4 = {COPY %0|S_MOV_B32 8}\n");
    CANNOT_TELL("was changed", SEVEN "{$sgpr4 = COPY %0|$sgpr5 = S_MOV_B32 7}\n");
}

Test(copies, a_vector_move_does_not_go_where_other_lanes_may_be_active) {
#define MOVED_PAST_EXEC(move) BODY "{" move "\n|}$exec = S_MOV_B64 1\n{|" move "\n}" USE("%0")
    SOUND(MOVED_PAST_EXEC("%0:sreg_32 = S_MOV_B32 7"));
    CANNOT_TELL("was added", MOVED_PAST_EXEC("%0:vgpr_32 = V_MOV_B32_e32 7, implicit $exec"));
}

Test(copies, all_else_stays) {
    SOUND(BODY VECTOR_COPY "{DBG_VALUE %1, 0\n|}" USE(JOINED));
    CANNOT_TELL("was changed",
                BODY DEFINE("%0:vgpr_32") "{%1:vgpr_32 = COPY %0, implicit $exec\n|}" USE(JOINED));
    CANNOT_TELL("was changed", BODY VECTOR_COPY "S_NOP {0|1}, implicit " JOINED "\n");
    CANNOT_TELL("frames", "stack:\n" OBJECT("0", "size: {4|8}") BODY VECTOR_COPY);
}

Test(copies, operands_keep_their_width_bank_and_exclusions) {
#define RECLASSED(old, new) BODY DEFINE("%0:{" old "|" new "}") USE("%0")
    SOUND(RECLASSED("av_32", "vgpr_32"));
    UNSOUND("bank", RECLASSED("vgpr_32", "av_32"));
    UNSOUND("width", RECLASSED("vgpr_32", "vreg_64"));
    SOUND(RECLASSED("sreg_32", "sreg_32_xm0"));
    UNSOUND("exclusions", RECLASSED("sreg_32_xm0", "sreg_32"));
    CANNOT_TELL("unknown", RECLASSED("vgpr_32", "vs_32"));
}

Test(copies, tuples_keep_their_alignment) {
#define PART_OF(class, index)                                                                                \
    BODY DEFINE("%0:" class "_128_align2") "{%1:" class "_64_align2 = COPY %0." index                        \
                                                        "\n|}" USE("{%1|%0." index "}")
    SOUND(PART_OF("vreg", "sub2_sub3"));
    UNSOUND("alignment", PART_OF("vreg", "sub1_sub2"));
}

Test(copies, operands_that_were_the_same_still_are) {
#define UPDATE(source)                                                                                       \
    BODY VECTOR_COPY "{|%1:vgpr_32 = COPY %0\n}S_NOP 0, implicit-def %1, implicit " source "\n"
    SOUND(UPDATE("%1"));
    UNSOUND("may be tied", UPDATE(JOINED));
}

Test(copies, definitions_do_not_come_to_overlap) {
#define TWO_RESULTS(second)                                                                                  \
    BODY DEFINE("%0:vreg_64") "S_NOP 0, implicit-def %0.sub0, implicit-def {%1:vgpr_32|%0." second "}\n"
    SOUND(TWO_RESULTS("sub1"));
    UNSOUND("two definitions", TWO_RESULTS("sub0"));
#define RESULT(flag)                                                                                         \
    BODY DEFINE("%0:vgpr_32") flag JOINED ":vgpr_32 = V_NOT_B32_e32 %0, implicit $exec\n" USE(JOINED)
    SOUND(RESULT(""));
    UNSOUND("early-clobber", RESULT("early-clobber "));
}
