#include "tests/check/judge.h"

#define LOCALS(second) "stack:\n" OBJECT("0", "size: 16, alignment: 4") OBJECT("1", second) "body:\nbb.0:\n"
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
    UNSOUND("is live", TWO_LOCALS START("1") STORE(B, "") LIFE_OF_A END("1"));
    UNSOUND("is live", TWO_LOCALS START("1") LIFE_OF_A START("1") STORE(B, "") END("1"));
    UNSOUND("no lifetime start", TWO_LOCALS LIFE_OF_A STORE(B, ""));
}

Test(locals, meeting_at_a_join_is_no_conflict) {
    SOUND(TWO_LOCALS "successors: %bb.1, %bb.2\n" START("0") START("1") "bb.1:\nsuccessors: %bb.3\n" STORE(
        A, "") "bb.2:\nsuccessors: %bb.3\n" STORE(B, "") "bb.3:\n" END("0") END("1"));
}

Test(locals, outside_a_life_only_reading_is_harmless) {
    SOUND(TWO_LOCALS LIFE_OF_A START("1") STORE(B, "") LOAD(A) END("1"));
    UNSOUND("is live", TWO_LOCALS LIFE_OF_A START("1") STORE(B, "") STORE(A, "") END("1"));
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
    g_autoptr(GString) text = g_string_new("stack:\n");
    for (int i = 0; i < COUNT; i++)
        g_string_append_printf(text, OBJECT("%d", "size: 4, alignment: 4"), i);
    g_string_append(text, "body:\nbb.0:\n");
    for (int i = 0; i < COUNT; i++)
        g_string_append_printf(
            text, "{LIFETIME_START %%stack.%d\n|}" STORE("%%stack.{%d|0}", "") "{LIFETIME_END %%stack.%d\n|}",
            i, i, i);
    SOUND(text->str);
    g_string_replace(text, "LIFETIME_END %stack.5000\n", "", 1);
    UNSOUND("%stack.5000, which is live", text->str);
}
