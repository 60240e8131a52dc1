#include "tests/worker/frame/check/judge.h"

#define LOCALS(second)                                                                                       \
    "isSSA: true\nstack:\n" OBJECT("0", "size: 16, alignment: 4") OBJECT("1", second) "body:\nbb.0:\n"
#define TWO_LOCALS LOCALS("size: 16, alignment: 4")
#define START(id) "{LIFETIME_START %stack." id "\n|}"
#define END(id) "{LIFETIME_END %stack." id "\n|}"
#define A "%stack.0"
#define B "%stack.{1|0}"
#define STORE(address, access)                                                                               \
    "SCRATCH_STORE_DWORD_SADDR $vgpr0, " address ", 0, 0, implicit $exec" access "\n"
#define LOAD(address) "$vgpr1 = SCRATCH_LOAD_DWORD_SADDR " address ", 0, 0, implicit $exec\n"
#define LIFE_OF_A START("0") STORE(A, "") END("0")
#define IN_TURN LIFE_OF_A START("1") STORE(B, "") END("1")

Test(locals, share_only_if_neither_is_live_where_the_other_begins) {
    SOUND(TWO_LOCALS IN_TURN);
    SOUND(TWO_LOCALS START("1") LIFE_OF_A STORE(B, "") END("1"));
    UNSOUND("is live", TWO_LOCALS START("1") STORE(B, "") LIFE_OF_A LOAD(B) END("1"));
    UNSOUND("no lifetime start", TWO_LOCALS STORE(B, "") LIFE_OF_A LOAD(B));
}

#define NAMING_B(offset) STORE(A, " :: (store (s32) into %stack.1 + " offset ", addrspace 5)")

Test(locals, one_that_only_a_memory_operand_names_has_a_home_at_any_offset) {
    SOUND(TWO_LOCALS NAMING_B("8589934592"));
    UNSOUND("does not point at", TWO_LOCALS NAMING_B("{0|8589934592}"));
}

#define CALL "$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu\n"
#define ADDRESS(vreg, object) vreg ":sreg_32 = S_MOV_B32 " object "\n"
#define PASS(vreg) "$vgpr0 = COPY " vreg "\n" CALL
#define PUBLISH(vreg) "GLOBAL_STORE_DWORD $vgpr2_vgpr3, " vreg ", 0, 0\n"
#define FETCH(vreg) vreg ":sreg_32 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0\n"
#define BOTH_MARKED(body) TWO_LOCALS START("0") START("1") body END("0") END("1")
#define USE(object) STORE(object, "") LOAD(object)

Test(locals, a_life_ends_at_its_last_touch) {
    SOUND(BOTH_MARKED(USE(A) USE(B)));
    SOUND(TWO_LOCALS USE(A) USE(B));
    SOUND(BOTH_MARKED(STORE(A, "") ADDRESS("%0", B) LOAD(A)));
    UNSOUND("is live",
            BOTH_MARKED(ADDRESS("%0", A) USE("%0") USE(B) "%1:sreg_32 = S_ADD_I32 %0, 4\n" LOAD("%1")));
    UNSOUND("no lifetime start", TWO_LOCALS "bb.1:\nsuccessors: %bb.1\n" USE(A) USE(B));
    SOUND(TWO_LOCALS "bb.1:\nsuccessors: %bb.1\n" START("0") START("1") USE(A) USE(B) END("0") END("1"));
}

Test(locals, touches_that_keep_one_pair_apart_excuse_no_other) {
#define C "%stack.{2|0}"
#define THREE_LOCALS                                                                                         \
    "isSSA: true\nstack:\n" OBJECT("0", "size: 16") OBJECT("1", "size: 16")                                  \
        OBJECT("2", "size: 16") "body:\nbb.0:\n"
    SOUND(THREE_LOCALS USE(A) USE(B) USE(C));
    UNSOUND("no lifetime start", THREE_LOCALS USE(A) STORE(B, "") USE(C) LOAD(B));
    UNSOUND("no lifetime start", THREE_LOCALS USE(A) STORE(C, "") STORE(B, "") LOAD(C));
}

Test(locals, one_instruction_may_not_touch_both) {
    UNSOUND("is live", BOTH_MARKED(ADDRESS("%0", A) ADDRESS("%1", B) "$vgpr1 = COPY %1\n" PASS("%0")));
}

Test(locals, what_has_escaped_is_touched_by_calls_and_through_loaded_values) {
#define ESCAPED(later) BOTH_MARKED(ADDRESS("%0", A) PASS("%0") USE(B) "" later)
    SOUND(ESCAPED(FETCH("%1") PUBLISH("%1")));
    UNSOUND("is live", ESCAPED(CALL));
    UNSOUND("is live", ESCAPED("INLINEASM &\"\", 1\n"));
    UNSOUND("is live", ESCAPED(FETCH("%1") LOAD("%1")));
    UNSOUND("is live",
            ESCAPED("%1:vreg_64 = COPY $vgpr0_vgpr1\n$vgpr1 = FLAT_LOAD_DWORD %1, 0, 0 :: (load (s32))\n"));
    SOUND(ESCAPED(END("0") CALL));
    SOUND(BOTH_MARKED(USE(A) USE(B) CALL));
    SOUND(BOTH_MARKED(STORE(B, "") CALL LOAD(B) ADDRESS("%0", A) PASS("%0")));
}

/* Each round names B only after the life of A, during which `early` runs. */
#define ROUNDS(top, early, late)                                                                             \
    TWO_LOCALS "%5:sreg_32 = IMPLICIT_DEF\nbb.1:\nsuccessors: %bb.1\n" top START("1") START("0")             \
        STORE(A, "") early                                                                                   \
        LOAD(A) END("0") ADDRESS("%0", B) late END("1")

Test(locals, a_life_begins_at_its_marker_if_the_address_may_be_held_there) {
    SOUND(ROUNDS("", CALL, USE("%0")));
    UNSOUND("is live", ROUNDS("%1:sreg_32 = PHI %5, %bb.0, %0, %bb.1\n", STORE("%1", ""), USE("%0")));
    UNSOUND("is live", ROUNDS("", FETCH("%1") STORE("%1", ""), PUBLISH("%0")));
    UNSOUND("is live", ROUNDS("", CALL, PASS("%0")));
    UNSOUND("is live", TWO_LOCALS START("1") ADDRESS("%0", B) END("1") START("1") START("0") STORE(A, "")
                           STORE("%0", "") LOAD(A) END("0") END("1"));
    UNSOUND("is live", TWO_LOCALS ADDRESS("%0", B) START("1") START("0") STORE(A, "") STORE("%0", "") LOAD(A)
                           END("0") END("1"));
}

Test(locals, that_exist_together_have_distinct_addresses_if_the_function_can_tell) {
#define NAMED(body) BOTH_MARKED(ADDRESS("%0", A) ADDRESS("%1", B) "" body)
#define COMPARE(a, b) "S_CMP_EQ_U32 " a ", " b ", implicit-def $scc\n"
    SOUND(NAMED(PUBLISH("%0")));
    UNSOUND("both addresses", NAMED(PUBLISH("%0") "%2:sreg_32 = S_LSHR_B32 %1, 2\n" PUBLISH("%2")));
    UNSOUND("both addresses", NAMED(PUBLISH("%0") "$vgpr0 = COPY %1\n") "SI_RETURN implicit $vgpr0\n");
    UNSOUND("compares their", NAMED(COMPARE("%0", "%1")));
    UNSOUND("compares their", NAMED("%2:sreg_32 = S_SUB_I32 %1, %0\n"));
    UNSOUND("loaded value", NAMED(PUBLISH("%0") FETCH("%2") COMPARE("%1", "%2")));
    SOUND(NAMED(FETCH("%2") COMPARE("%1", "%2")));
    SOUND(NAMED(PUBLISH("%0") COMPARE("%0", "-1") COMPARE("%1", "-1")));
    SOUND(NAMED(PUBLISH("%0") FETCH("%2") "%3:sreg_32 = S_ADD_I32 %1, %2\n" COMPARE("%1", "%3")));
    SOUND(TWO_LOCALS START("0") ADDRESS("%0", A) PUBLISH("%0") END("0") START("1") ADDRESS("%1", B)
              PUBLISH("%1") END("1"));
    SOUND(TWO_LOCALS START("1") START("0") ADDRESS("%0", A) PASS("%0") END("0") ADDRESS("%1", B) PASS("%1")
              END("1") "SI_RETURN\n");
    UNSOUND("both addresses", TWO_LOCALS START("1") START("0") END("0") ADDRESS("%0", A) ADDRESS("%1", B)
                                  PUBLISH("%0") PUBLISH("%1") END("1"));
}

Test(locals, meeting_at_a_join_is_no_conflict) {
    SOUND(TWO_LOCALS "successors: %bb.1, %bb.2\n" START("0") START("1") "bb.1:\nsuccessors: %bb.3\n" STORE(
        A, "") "bb.2:\nsuccessors: %bb.3\n" STORE(B, "") "bb.3:\n" END("0") END("1"));
}

Test(locals, outside_a_life_only_reading_is_harmless) {
    SOUND(TWO_LOCALS LIFE_OF_A START("1") STORE(B, "") LOAD(A) END("1"));
    UNSOUND("is live", TWO_LOCALS LIFE_OF_A START("1") STORE(B, "") STORE(A, "") LOAD(B) END("1"));
}

Test(locals, the_home_is_as_good_as_before) {
    UNSOUND("too small", LOCALS("size: 32, alignment: 4") IN_TURN);
    UNSOUND("less aligned", LOCALS("size: 16, alignment: 16") IN_TURN);
    UNSOUND("stack ID", LOCALS("size: 16, alignment: 4, stack-id: noalloc") IN_TURN);
    UNSOUND("two different objects", TWO_LOCALS STORE(B, "") LOAD("%stack.1"));
}

#define WITH_B(body) TWO_LOCALS LIFE_OF_A START("1") "%0:sreg_32 = S_MOV_B32 " B "\n" body END("1")
#define INTO(pointer) " :: (store (s32)" pointer ", addrspace 5)"
#define THROUGH_MEMORY                                                                                       \
    "%1:sreg_32 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0 :: (load (s32), addrspace 1)\n" STORE(                \
        "%1", INTO(" into %ir.p"))

Test(locals, memory_operands_stop_claiming_that_shared_bytes_are_distinct) {
    SOUND(WITH_B(STORE("%0", INTO(" into " B))));
    SOUND(WITH_B(STORE("%0", INTO("{ into %ir.p, !tbaa !1|}"))));
    UNSOUND("does not point", WITH_B(STORE("%0", INTO(" into %stack.1"))));
    UNSOUND("alias information", WITH_B(STORE("%0", INTO("{ into %ir.p|}, !tbaa !1"))));
    CANNOT_TELL("IR pointer", WITH_B(STORE("%0", INTO(" into %ir.p"))));
}

Test(locals, a_loaded_pointer_reaches_only_what_escaped) {
    SOUND(WITH_B(THROUGH_MEMORY));
    CANNOT_TELL("IR pointer", WITH_B("GLOBAL_STORE_DWORD $vgpr2_vgpr3, %0, 0, 0\n" THROUGH_MEMORY));
}

Test(locals, passing_the_scratch_descriptor_to_a_call_does_not_make_it_an_address) {
#define DESCRIPTOR "$sgpr0_sgpr1_sgpr2_sgpr3"
    SOUND("machineFunctionInfo:\n  scratchRSrcReg: '" DESCRIPTOR "'\n" WITH_B(
        "$vgpr0 = COPY %0\n" DESCRIPTOR " = COPY " DESCRIPTOR "\n"
        "BUFFER_STORE_DWORD_OFFEN $vgpr0, $vgpr9, " DESCRIPTOR ", 0, 0, 0, 0" INTO(" into %ir.p") "\n"));
}

Test(locals, ten_thousand_share_one_place) {
    enum {
        COUNT = 10000
    };
    g_autoptr(GString) text = g_string_new("isSSA: true\nstack:\n");
    for (int i = 0; i < COUNT; i++)
        g_string_append_printf(text, OBJECT("%d", "size: 4, alignment: 4"), i);
    g_string_append(text, "body:\nbb.0:\n");
    for (int i = 0; i < COUNT; i++)
        g_string_append_printf(
            text, "{LIFETIME_START %%stack.%d\n|}" STORE("%%stack.{%d|0}", "") "{LIFETIME_END %%stack.%d\n|}",
            i, i, i);
    SOUND(text->str);
    g_string_replace(text, "LIFETIME_END %stack.5000\n", "", 1);
    g_string_append(text, LOAD("%stack.{5000|0}"));
    UNSOUND("%stack.5000, which is live", text->str);
}
