/* Objects that are given offsets, and accesses that reach them through base registers. */
#include "tests/worker/frame/check/judge.h"

#define ON(gpu, kind, words, text) EXPECT_VERDICT(FF_VERDICT_##kind, words, gpu, text)

/* A frame whose loose objects all become fixed, under the same numbers. */
#define FRAME(objects) "isSSA: true\n{stack|fixedStack}:\n" objects "body:\nbb.0:\n"
#define PLACED(id, size, alignment, place)                                                                   \
    OBJECT(id, "size: " size ", alignment: " alignment "{|, " place "}")
#define FIXED(id, size, offset) PLACED(id, size, "4", "isAliased: true, offset: " offset)
#define REF(id) "%{|fixed-}stack." id

/* The same, for the local block. */
#define BLOCK(objects) "isSSA: true\nstack:\n" objects "body:\nbb.0:\n"
#define IN_BLOCK(id, size, offset) PLACED(id, size, "4", "local-offset: " offset)

#define START(id) "{LIFETIME_START %stack." id "\n|}"
#define END(id) "{LIFETIME_END %stack." id "\n|}"
#define STORE_AS(address, immediate, access)                                                                 \
    "SCRATCH_STORE_DWORD_SADDR $vgpr0, " address ", " immediate ", 0, implicit $exec" access "\n"
#define STORE(address) STORE_AS(address, "0", "")
#define LIFE(id, body) START(id) body END(id)

/* Object 0 dies before 1 and 2, which are live together. */
#define PHASES(a, b, c)                                                                                      \
    LIFE("0", a) START("1") b LIFE("2", c)                                                                   \
    b END("1")
#define IN_PHASES(a, b, c) PHASES(STORE(a), STORE(b), STORE(c))
#define FIXED_AT(b, c)                                                                                       \
    FRAME(FIXED("0", "64", "0") FIXED("1", "16", b) FIXED("2", "16", c))                                     \
    IN_PHASES(REF("0"), REF("1"), REF("2"))
#define IN_BLOCK_AT(b, c)                                                                                    \
    BLOCK(IN_BLOCK("0", "64", "0") IN_BLOCK("1", "16", b) IN_BLOCK("2", "16", c))                            \
    IN_PHASES("%stack.0", "%stack.1", "%stack.2")

/* Object 0 is the host of the other two. */
#define LOOSE(id, size) OBJECT(id, "size: " size ", alignment: 4")
#define HOST BLOCK(LOOSE("0", "64") LOOSE("1", "16") LOOSE("2", "16"))
#define MEMBER_AS(id, offset, access) STORE_AS("%stack.{" id "|0}", "{0|" offset "}", access)
#define MEMBER(id, offset) MEMBER_AS(id, offset, "")
#define HOSTED_AT(b, c) HOST PHASES(STORE("%stack.0"), MEMBER("1", b), MEMBER("2", c))

Test(offsets, two_frame_objects_never_overlap) {
    SOUND(FIXED_AT("64", "80"));
    UNSOUND("overlaps", FIXED_AT("0", "64"));
    UNSOUND("overlaps", FIXED_AT("60", "80"));
    SOUND(IN_BLOCK_AT("64", "80"));
    UNSOUND("overlaps", IN_BLOCK_AT("48", "64"));
#define ARGUMENT(id) OBJECT(id, "size: 8, alignment: 4, offset: 0")
    SOUND("fixedStack:\n" ARGUMENT("0") ARGUMENT("1") "body:\nbb.0:\n" STORE("%fixed-stack.1"));
}

Test(offsets, members_overlap_only_where_their_lives_do_not) {
    SOUND(HOSTED_AT("0", "16"));
    SOUND(HOSTED_AT("48", "32"));
    UNSOUND("%stack.1, which is live", HOSTED_AT("0", "12"));
    UNSOUND("%stack.1, which is live", HOSTED_AT("12", "0"));
}

Test(offsets, a_member_lies_inside_its_host_and_is_aligned) {
    UNSOUND("too small", HOSTED_AT("0", "52"));
    UNSOUND("misaligned", HOSTED_AT("0", "18"));
    ON("gfx1100", UNSOUND, "too small", HOSTED_AT("16", "-4"));
    SOUND(BLOCK(LOOSE("0", "{16|32}") LOOSE("1", "16")) MEMBER("0", "16") MEMBER("1", "0") MEMBER("0", "16"));
}

Test(offsets, a_frame_index_does_not_reach_into_another_object) {
    UNSOUND("too small", BLOCK(IN_BLOCK("0", "16", "0") IN_BLOCK("1", "16", "16")) MEMBER("1", "16"));
}

Test(offsets, a_conflict_names_where_both_lives_begin) {
    g_auto(ff_verdict_t) verdict = judge("gfx900", HOSTED_AT("0", "12"));
    cr_expect(!verdict.places[0].is_after && verdict.places[0].instruction == 6);
    cr_expect(!verdict.places[1].is_after && verdict.places[1].instruction == 4);
}

Test(offsets, any_layout_is_judged_as_comparing_each_pair_would) {
    enum {
        COUNT = 7
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    int sound = 0;
    for (int round = 0; round < 300; round++) {
        int start[COUNT];
        int end[COUNT];
        int last[COUNT]; /* object i begins at step i, and ends after this step */
        bool conflicts = false;
        g_autoptr(GString) text = g_string_new("isSSA: true\nstack:\n" LOOSE("99", "256"));
        for (int i = 0; i < COUNT; i++) {
            start[i] = 4 * g_rand_int_range(random, 0, 32);
            end[i] = start[i] + g_rand_int_range(random, 1, 20);
            last[i] = i + g_rand_int_range(random, 0, MIN(4, COUNT - i));
            g_string_append_printf(text, LOOSE("%d", "%d"), i, end[i] - start[i]);
            for (int j = 0; j < i; j++)
                conflicts |= last[j] >= i && start[i] < end[j] && start[j] < end[i];
        }
        g_string_append(text, "body:\nbb.0:\n");
        for (int i = 0; i < COUNT; i++) {
#define ACCESS_IN_99 STORE_AS("%%stack.{%d|99}", "{0|%d}", "")
            g_string_append_printf(text, "{LIFETIME_START %%stack.%d\n|}" ACCESS_IN_99, i, i, start[i]);
            for (int j = 0; j <= i; j++)
                if (last[j] == i)
                    g_string_append_printf(text, ACCESS_IN_99 "{LIFETIME_END %%stack.%d\n|}", j, start[j], j);
        }
        g_auto(ff_verdict_t) verdict = judge("gfx900", text->str);
        cr_assert_eq(verdict.kind, conflicts ? FF_VERDICT_UNSOUND : FF_VERDICT_SOUND, "%s", text->str);
        sound += !conflicts;
    }
    cr_expect(sound > 30 && sound < 270, "%d", sound);
}

Test(offsets, overlaps_need_the_markers_gone) {
    CANNOT_TELL("markers remain", HOST "LIFETIME_START %stack.0\n" STORE("%stack.0") MEMBER("1", "4"));
}

Test(offsets, nothing_shares_in_a_function_that_returns_twice) {
    SOUND("exposesReturnsTwice: true\n" FIXED_AT("64", "80"));
    UNSOUND("returns twice", "exposesReturnsTwice: true\n" HOSTED_AT("0", "16"));
}

Test(offsets, a_member_of_a_fixed_host_is_aligned_by_its_place_in_the_frame) {
#define IN_FIXED_HOST(alignment, offset)                                                                     \
    FRAME(FIXED("0", "64", "4") "{" OBJECT("1", "size: 16, alignment: " alignment) "|}")                     \
    LIFE("0", STORE(REF("0"))) LIFE("1", STORE_AS("%{stack.1|fixed-stack.0}", "{0|" offset "}", ""))
    SOUND(IN_FIXED_HOST("16", "12"));
    UNSOUND("less aligned", IN_FIXED_HOST("16", "16"));
    UNSOUND("less aligned", IN_FIXED_HOST("32", "28"));
}

Test(offsets, a_place_is_aligned_mutable_and_not_negative) {
#define ALONE(place) FRAME(PLACED("0", "16", "8", place)) STORE(REF("0"))
    SOUND(ALONE("offset: 8, isAliased: true"));
    UNSOUND("misaligned", ALONE("offset: 4, isAliased: true"));
    UNSOUND("negative offset", ALONE("offset: -8, isAliased: true"));
    UNSOUND("may alias", ALONE("offset: 8"));
    UNSOUND("mutable", ALONE("offset: 8, isAliased: true, isImmutable: true"));
}

Test(offsets, a_place_does_not_wrap_around_to_the_start_of_memory) {
    SOUND(FIXED_AT("64", "4294967280"));
    UNSOUND("32 bits", FIXED_AT("64", "4294967284"));
    UNSOUND("32 bits", IN_BLOCK_AT("64", "4294967284"));
}

Test(offsets, only_kernels_and_the_local_block_are_aligned_above_16) {
#define ALIGNED(alignment) FRAME(PLACED("0", "16", alignment, "offset: 64, isAliased: true")) STORE(REF("0"))
    SOUND(ALIGNED("16"));
    UNSOUND("incoming stack pointer", ALIGNED("32"));
    SOUND("machineFunctionInfo:\n  isEntryFunction: true\n" ALIGNED("32"));
#define REALIGNED(frame, offset)                                                                             \
    "frameInfo:\n  maxAlignment: " frame                                                                     \
    "\n" BLOCK(IN_BLOCK("0", "256", "0") PLACED("1", "16", "64", "local-offset: " offset))                   \
        LIFE("0", STORE("%stack.0")) LIFE("1", STORE("%stack.1"))
    SOUND(REALIGNED("64", "256"));
    UNSOUND("misaligned", REALIGNED("64", "288"));
    UNSOUND("alignment fell", REALIGNED("{64|16}", "256"));
}

Test(offsets, stack_arguments_stay_below_and_unmoved) {
#define WITH_ARGUMENT(argument, local)                                                                       \
    "fixedStack:\n" OBJECT("0", "size: 8, alignment: 4, offset: " argument) "{stack:\n|}" FIXED(             \
        "1", "16", local) "body:\nbb.0:\n" STORE(REF("1"))
    SOUND(WITH_ARGUMENT("4", "12"));
    UNSOUND("placed already", WITH_ARGUMENT("4", "8"));
    CANNOT_TELL("moved", WITH_ARGUMENT("{4|0}", "12"));
}

Test(offsets, a_memory_operand_names_the_host_with_the_true_offset_or_nothing) {
#define ACCESS(details)                                                                                      \
    HOST LIFE("0", STORE("%stack.0"))                                                                        \
        LIFE("1", MEMBER_AS("1", "8", " :: (store (s32)" details ", addrspace 5)"))
    SOUND(ACCESS("{ into %stack.1, !tbaa !1|}"));
    SOUND(ACCESS(" into %stack.{1|0 + 8}"));
    UNSOUND("does not point", ACCESS(" into %stack.{1|0}"));
    UNSOUND("does not point", ACCESS(" into %stack.{1|0 + 12}"));
    UNSOUND("alias information", ACCESS("{ into %stack.1|}, !tbaa !1"));
    CANNOT_TELL("IR pointer", ACCESS(" into %ir.p"));
}

/* Object 1 lies at 8192, and %1 is a base. */
#define FAR FRAME(FIXED("0", "8192", "0") FIXED("1", "16", "8192"))
/* Registers that both sides have are listed, so that both number them alike. */
#define FAR_WITH_REGISTERS                                                                                   \
    "registers:\n" OBJECT("7", "class: sreg_64") OBJECT("8", "class: vgpr_32") OBJECT("9", "class: vgpr_32") \
        OBJECT("10", "class: sreg_32") FAR
#define NEW(lines) "{|" lines "}"
#define S_MOV(source) "%0:sreg_32 = S_MOV_B32 " source "\n"
#define S_ADD(class, constant) "%1:" class " = S_ADD_I32 killed %0, " constant ", implicit-def dead $scc\n"
#define S_BASE(constant) NEW(S_MOV("%fixed-stack.0") S_ADD("sreg_32_xexec_hi", constant))
#define V_MOV "%0:vgpr_32 = V_MOV_B32_e32 %fixed-stack.0, implicit $exec\n"
#define V_BASE_BY(add, constant)                                                                             \
    NEW(V_MOV "%2:sreg_32 = S_MOV_B32 " constant "\n%1:vgpr_32" add " killed %2, %0, 0, implicit $exec\n")
#define V_BASE(constant) V_BASE_BY(", dead %3:sreg_64 = V_ADD_CO_U32_e64", constant)
#define BASED "{%stack.1|%1}"
#define BUFFER_WITH(soffset, immediate)                                                                      \
    "BUFFER_STORE_DWORD_OFFEN $vgpr0, " BASED ", $sgpr0_sgpr1_sgpr2_sgpr3, " soffset ", {0|" immediate       \
    "}, 0, 0, implicit $exec\n"
#define BUFFER(immediate) BUFFER_WITH("0", immediate)
#define SCALAR(immediate) STORE_AS(BASED, "{0|" immediate "}", "")
#define VECTOR(immediate) "$vgpr1 = SCRATCH_LOAD_DWORD " BASED ", {0|" immediate "}, 0, implicit $exec\n"
#define BOTH(immediate)                                                                                      \
    "SCRATCH_STORE_DWORD_SVS $vgpr0, $vgpr1, " BASED ", {0|" immediate "}, 0, implicit $exec\n"

Test(bases, reach_the_same_byte) {
    SOUND(FAR S_BASE("8000") SCALAR("192") STORE_AS(BASED, "{4|196}", "") STORE(REF("1")));
    UNSOUND("no object holds", FAR S_BASE("8000") SCALAR("196"));
    UNSOUND("two different places", FAR S_BASE("8000") SCALAR("192") SCALAR("196"));
    UNSOUND("two different places", FAR S_BASE("8000") STORE(REF("1")) SCALAR("188"));
    UNSOUND("no lifetime start", FAR S_BASE("0") STORE(REF("0")) SCALAR("0") STORE(REF("0")));
}

Test(bases, do_not_reach_from_one_space_into_another) {
#define ACROSS(place)                                                                                        \
    BLOCK(IN_BLOCK("0", "16", "0") OBJECT("1", "size: 16, alignment: 4" place))                              \
    NEW("%1:sreg_32_xexec_hi = S_MOV_B32 %stack.0\n") SCALAR("16")
    SOUND(ACROSS("{|, local-offset: 16}"));
    UNSOUND("no object holds", ACROSS(""));
}

Test(bases, stand_for_an_address_that_is_a_value_only_if_they_equal_it) {
#define INTO_ITSELF(immediate)                                                                               \
    "SCRATCH_STORE_DWORD " BASED ", " BASED ", {0|" immediate "}, 0, implicit $exec\n"
#define MOVED(result, opcode) result " = " opcode " " BASED "\n"
    SOUND(FAR_WITH_REGISTERS V_BASE("8192") INTO_ITSELF("0"));
    UNSOUND("two different places", FAR_WITH_REGISTERS V_BASE("8000") INTO_ITSELF("192"));
    SOUND(FAR_WITH_REGISTERS S_BASE("8192") MOVED("%10", "S_MOV_B32") STORE(REF("1")));
    UNSOUND("two different places",
            FAR_WITH_REGISTERS S_BASE("8188") MOVED("%10", "S_MOV_B32") STORE(REF("1")));
    SOUND(FAR_WITH_REGISTERS V_BASE("8192") MOVED("%9", "COPY"));
    UNSOUND("does not suit", FAR_WITH_REGISTERS V_BASE("8192") MOVED("%10", "COPY"));
    UNSOUND("does not suit", FAR_WITH_REGISTERS V_BASE("8192") MOVED("%10", "S_MOV_B32"));
    UNSOUND("does not suit", FAR_WITH_REGISTERS S_BASE("8192") "SCRATCH_STORE_DWORD " BASED
                                                               ", $vgpr0, 0, 0, implicit $exec\n");
}

Test(bases, hold_an_address_where_they_are_used) {
    UNSOUND("holds no address", FAR SCALAR("192") S_BASE("8000"));
    UNSOUND("holds no address", FAR NEW("%1:sreg_32_xexec_hi = S_MOV_B32 8000\n") SCALAR("192"));
    UNSOUND("defined twice", FAR S_BASE("8000") NEW(S_MOV("0")) SCALAR("192"));
    UNSOUND("no value there",
            FAR NEW(S_ADD("sreg_32_xexec_hi", "8000") S_MOV("%fixed-stack.0")) SCALAR("192"));
#define LAST_USE STORE_AS("{%stack.1|killed %1}", "{0|192}", "")
    SOUND(FAR S_BASE("8000") SCALAR("192") LAST_USE);
    UNSOUND("holds no address", FAR S_BASE("8000") LAST_USE SCALAR("192"));
    CANNOT_TELL("killed outside", FAR S_BASE("8000") "bb.1:\n" LAST_USE);
    CANNOT_TELL("plain use", FAR S_BASE("8000") STORE_AS("{%stack.1|undef %1}", "{0|192}", ""));
    CANNOT_TELL("two addresses", FAR S_BASE("%fixed-stack.1") SCALAR("0"));
    ON("gfx1200", UNSOUND, "below the start", FAR S_BASE("-4") SCALAR("8196"));
}

Test(bases, are_set_for_every_path_and_lane_and_disturb_nothing) {
#define NEXT_BLOCK "bb.1:\n"
#define NARROW "$exec = S_MOV_B64 1\n"
#define COMPARE "S_CMP_EQ_U32 $sgpr4, 0, implicit-def $scc\n"
    SOUND(FAR S_BASE("8000") COMPARE "S_CBRANCH_SCC1 %bb.1, implicit $scc\n" NEXT_BLOCK SCALAR("192"));
#define SELECT "$sgpr5 = S_CSELECT_B32 1, 0, implicit $scc\n"
    UNSOUND("$scc may be live", FAR COMPARE S_BASE("8000") SCALAR("192") SELECT);
    UNSOUND("$scc may be live", FAR COMPARE S_BASE("8000") SCALAR("192") NEXT_BLOCK "bb.2:\n" SELECT);
    SOUND(FAR COMPARE SELECT S_BASE("8000") SCALAR("192") COMPARE SELECT);
    UNSOUND("after a branch",
            FAR "S_CBRANCH_EXECZ %bb.1, implicit $exec\n" S_BASE("8000") NEXT_BLOCK SCALAR("192"));
    SOUND(FAR NEXT_BLOCK S_BASE("8000") SCALAR("192"));
    UNSOUND("holds no address", FAR NEXT_BLOCK S_BASE("8000") "bb.2:\n" SCALAR("192"));
    SOUND(FAR NARROW S_BASE("8000") NEXT_BLOCK SCALAR("192"));
    SOUND(FAR V_BASE("8000") NARROW NEXT_BLOCK BUFFER("192"));
    SOUND(FAR NARROW V_BASE("8000") BUFFER("192"));
    UNSOUND("holds no address", FAR NARROW V_BASE("8000") NEXT_BLOCK BUFFER("192"));
    UNSOUND("holds no address", FAR NARROW V_BASE("8000") "$exec = S_MOV_B64 -1\n" BUFFER("192"));
}

Test(bases, follow_what_must_open_a_block) {
#define ARGUMENT_COPY "%8:vgpr_32 = COPY $vgpr0\n"
#define END_CF "SI_END_CF $sgpr4_sgpr5, implicit-def dead $exec, implicit-def dead $scc, implicit $exec\n"
#define SETUP "%7 = SI_WHOLE_WAVE_FUNC_SETUP implicit-def dead $exec, implicit $exec\n"
#define OPENS(block, opener)                                                                                 \
    SOUND(FAR_WITH_REGISTERS block ARGUMENT_COPY opener V_BASE("8000") BUFFER("192"));                       \
    UNSOUND("must open", FAR_WITH_REGISTERS block S_BASE("8000") ARGUMENT_COPY opener SCALAR("192"))
    OPENS("", SETUP);
    OPENS("", "SI_INIT_EXEC -1, implicit-def $exec\n");
    OPENS("", "SI_INIT_EXEC_FROM_INPUT $sgpr4, 8, implicit-def $exec\n");
    OPENS("", "%7 = SI_INIT_WHOLE_WAVE implicit-def dead $exec, implicit $exec\n");
    OPENS(NEXT_BLOCK, END_CF);
    OPENS(NEXT_BLOCK, "$exec = S_OR_B64 $exec, $sgpr4_sgpr5, implicit-def dead $scc\n");
    OPENS(NEXT_BLOCK, "EH_LABEL <mcsymbol a>\n");
    UNSOUND("must open", FAR_WITH_REGISTERS ARGUMENT_COPY NEXT_BLOCK S_BASE(
                             "8000") "%9:vgpr_32 = PHI %8, %bb.0\n" SCALAR("192"));
    SOUND(FAR_WITH_REGISTERS SETUP V_BASE("8000") ARGUMENT_COPY NEXT_BLOCK BUFFER("192"));
    SOUND(FAR_WITH_REGISTERS NEXT_BLOCK S_BASE("8192") MOVED("%10", "S_MOV_B32") END_CF);
}

Test(bases, are_not_set_among_terminators_or_in_a_bundle) {
    UNSOUND("terminator", FAR "$exec = S_MOV_B64_term 1\n" S_BASE("8000") NEXT_BLOCK SCALAR("192"));
    UNSOUND(
        "inside a bundle", FAR
        "{S_NOP 0|S_NOP 0\n%1:sreg_32_xexec_hi = S_MOV_B32 %fixed-stack.1} {{\nS_NOP 1\n}}\n" SCALAR("0"));
}

Test(bases, suit_their_instructions_and_the_gpu) {
    UNSOUND("does not suit", FAR S_BASE("8000") BUFFER("192"));
    UNSOUND("does not suit", FAR V_BASE("8000") SCALAR("192"));
    UNSOUND("does not suit", FAR NEW(S_MOV("%fixed-stack.0") S_ADD("sreg_32", "8000")) SCALAR("192"));
    UNSOUND("cannot write", FAR NEW(S_MOV("%fixed-stack.0") S_ADD("vgpr_32", "8000")) BUFFER("192"));
    UNSOUND("reads a vector", FAR NEW(V_MOV S_ADD("sreg_32_xexec_hi", "8000")) SCALAR("192"));
    SOUND(FAR V_BASE_BY(" = V_ADD_U32_e64", "8000") BUFFER("192"));
    ON("gfx803", CANNOT_TELL, "may not have", FAR V_BASE_BY(" = V_ADD_U32_e64", "8000") BUFFER("192"));
    CANNOT_TELL("soffset", FAR V_BASE("8000") BUFFER_WITH("$sgpr4", "192"));
}

/* The verdict on an access with this immediate, from a base that makes the address right. */
static ff_verdict_kind_t judge_immediate(const char *gpu, const char *access, int immediate) {
    g_autoptr(GString) text = g_string_new(FRAME(FIXED("0", "4", "0") FIXED("1", "16", "16777216")));
    g_string_append(text,
                    strstr(access, "_SADDR") || strstr(access, "_SVS") ? S_BASE("BASE") : V_BASE("BASE"));
    g_string_append(text, access);
    g_autofree char *base = g_strdup_printf("%d", 16777216 - immediate);
    g_autofree char *rest = g_strdup_printf("%d", immediate);
    g_string_replace(text, "BASE", base, 1);
    g_string_replace(text, "REST", rest, 1);
    g_auto(ff_verdict_t) verdict = judge(gpu, text->str);
    cr_expect(!verdict.reason || strstr(verdict.reason, "the immediate"), "%s", verdict.reason);
    return verdict.kind;
}

Test(immediates, are_proved_just_inside_each_limit_and_not_beyond) {
    static const struct {
        const char *gpu;
        const char *access;
        int legal;
        int illegal;
    } limits[] = {
        {"gfx600", BUFFER("REST"), 4095, 4096},
        {"fiji", BUFFER("REST"), 4095, 4096},
        {"gfx803", BUFFER("REST"), 0, -1},
        {"gfx900", BUFFER("REST"), 4095, 4096},
        {"gfx900", SCALAR("REST"), 4095, 4096},
        {"gfx942", SCALAR("REST"), 0, -4},
        {"gfx942", BOTH("REST"), 1, -4},
        {"gfx90a", VECTOR("REST"), -4096, -4097},
        {"gfx1010", SCALAR("REST"), -2048, -2049},
        {"gfx1010", VECTOR("REST"), -4, -3},
        {"gfx1030", VECTOR("REST"), -3, -2049},
        {"gfx1030", SCALAR("REST"), 2047, 2048},
        {"gfx1030", BUFFER("REST"), 4095, 4096},
        {"gfx1100", SCALAR("REST"), 4095, 4096},
        {"gfx1100", SCALAR("REST"), -4096, -4097},
        {"gfx1100", BOTH("REST"), 4, 2},
        {"gfx1200", BOTH("REST"), 2, 8388608},
        {"gfx1200", SCALAR("REST"), 8388607, 8388608},
        {"gfx1200", SCALAR("REST"), -8388608, -8388609},
        {"gfx1200", BUFFER("REST"), 8388607, 8388608},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        cr_expect_eq(judge_immediate(limits[i].gpu, limits[i].access, limits[i].legal), FF_VERDICT_SOUND,
                     "row %zu", i);
        cr_expect_eq(judge_immediate(limits[i].gpu, limits[i].access, limits[i].illegal), FF_VERDICT_UNSOUND,
                     "row %zu", i);
    }
}

Test(immediates, on_an_unknown_gpu_must_suit_all) {
    cr_expect_eq(judge_immediate("gfx1300", SCALAR("REST"), 2047), FF_VERDICT_SOUND);
    cr_expect_eq(judge_immediate("gfx1300", SCALAR("REST"), 2048), FF_VERDICT_CANNOT_TELL);
    cr_expect_eq(judge_immediate("gfx1300", SCALAR("REST"), -4), FF_VERDICT_CANNOT_TELL);
}

#define SLOTS(first, second)                                                                                 \
    "stack:\n" OBJECT("0", "type: spill-slot, alignment: 4, size: " first)                                   \
        OBJECT("1", "type: spill-slot, alignment: 4, size: " second) "body:\nbb.0:\n"
#define SPILL_AT(slot, offset) "%stack." slot ", $sgpr32, " offset ", implicit $exec\n"
#define SAVE(bits, reg, at) "SI_SPILL_V" bits "_SAVE " reg ", " at
#define RESTORE(bits, reg, at) reg " = SI_SPILL_V" bits "_RESTORE " at
#define KEPT(at, meanwhile) SAVE("32", "$vgpr0", at) meanwhile RESTORE("32", "$vgpr0", at)
#define PAIR_KEPT(at, meanwhile) SAVE("64", "$vgpr2_vgpr3", at) meanwhile RESTORE("64", "$vgpr2_vgpr3", at)

Test(packed_slots, hold_values_in_disjoint_dwords) {
#define BESIDE_A_PAIR(offset)                                                                                \
    SLOTS("{8|12}", "4") PAIR_KEPT(SPILL_AT("0", "0"), KEPT(SPILL_AT("{1|0}", "{0|" offset "}"), ""))
    SOUND(BESIDE_A_PAIR("8"));
    UNSOUND("no longer yields", BESIDE_A_PAIR("4"));
    UNSOUND("cannot hold", BESIDE_A_PAIR("12"));
}

Test(packed_slots, split_only_between_lives) {
    SOUND(SLOTS("4", "8") KEPT(SPILL_AT("0", "0"), "") KEPT(SPILL_AT("{0|1}", "{0|4}"), ""));
    UNSOUND("no longer yields",
            SLOTS("4", "8") KEPT(SPILL_AT("0", "0"), "") RESTORE("32", "$vgpr1", SPILL_AT("{0|1}", "{0|4}")));
}

Test(packed_slots, rely_on_no_offset_where_agprs_may_hold_them) {
#define MERGED_AT(offset) SLOTS("8", "8") KEPT(SPILL_AT("0", "0"), KEPT(SPILL_AT("{1|0}", offset), ""))
    static const char *const with[] = {"gfx908", "gfx90a", "gfx942", "gfx950", "gfx9-4-generic", "gfx1300"};
    static const char *const without[] = {"tahiti", "gfx803", "gfx906", "gfx90c", "gfx9-generic", "gfx1201"};
    for (size_t i = 0; i < G_N_ELEMENTS(with); i++) {
        ON(with[i], UNSOUND, "offset changed", MERGED_AT("{0|4}"));
        ON(with[i], UNSOUND, "at offsets", MERGED_AT("4"));
        ON(with[i], SOUND, "sound",
           SLOTS("4", "4") KEPT(SPILL_AT("0", "0"), "") KEPT(SPILL_AT("{0|1}", "0"), ""));
        ON(without[i], SOUND, "sound", MERGED_AT("{0|4}"));
        ON(without[i], SOUND, "sound", MERGED_AT("4"));
    }
}
