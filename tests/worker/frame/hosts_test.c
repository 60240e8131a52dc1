/* Locals that share bytes become one object, and each reference gets its offset in that. */
#include "tests/worker/frame/rewrite.h"
#include "tests/worker/frame/snippets.h"

#include <criterion/criterion.h>

// The programs below keep one scope or block to a line.
// clang-format off

/* Locals 1 and 2 lie inside local 0. Local 1 is named most, so local 2 is at offset 40. */
#define THREE STACK LOCAL(0, 100, 4) LOCAL(1, 40, 4) LOCAL(2, 60, 4)
#define OPENING START(0) STORE(0) END(0) START(1) START(2) STORE(1) STORE(1) STORE(1) STORE(1) STORE(2)
#define WITH(lines) LAST_BLOCK(0) OPENING lines END_PROGRAM
#define STORE_AT(value, offset) \
    "BUFFER_STORE_DWORD_OFFEN " value ", %stack.2, $sgpr0_sgpr1_sgpr2_sgpr3, 0, " #offset ", 0, 0, implicit $exec\n"

static source_t loose(const char *header, const char *body) {
    return (source_t){.stage = FF_STAGE_LOCALS, .options = FF_OPTION_LOOSE_LOCALS, .header = header, .body = body};
}

static void expect_one_host(source_t source, const char *pattern) {
    g_auto(rewrite_t) rewritten = rewrite(source);
    cr_expect_eq(matches(&rewritten, "size: \\d"), 1, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, pattern), 1, "%s in %s", pattern, rewritten.text);
}

#define VECTOR_AT_40 \
    "(%\\d+)\\S* = V_MOV_B32_e32 %stack.\\d,.*\\n *(%\\d+)\\S* = S_MOV_B32 40\\n *(%\\d+)\\S* = V_ADD_U32_e64 \\2, \\1,.*\\n"
#define SCALAR_AT_40 "(%\\d+)\\S* = S_MOV_B32 %stack.\\d\\n *(%\\d+)\\S* = S_ADD_I32 \\1, 40,.*\\n"

Test(hosts, an_immediate_takes_the_offset_if_it_fits) {
    expect_one_host(loose(THREE, WITH(STORE_AT("undef $vgpr0", 8))), "%stack.\\d, \\S+ 0, 48,");
    expect_one_host(loose(STACK LOCAL(0, 5040, 4) LOCAL(1, 40, 4) LOCAL(2, 5000, 4),
                          WITH(STORE_AT("undef $vgpr0", 4092))), "V_ADD_U32_e64.*\\n.*OFFEN undef \\$vgpr0, %\\d+, \\S+ 0, 4092,");
}

Test(hosts, any_other_reference_gets_a_register) {
    expect_one_host(loose(THREE, WITH(ADDRESS(0, 2))), VECTOR_AT_40 " *%0\\S* = V_MOV_B32_e32 \\3,");
    expect_one_host(loose(THREE, WITH("%0:sreg_32 = S_MOV_B32 %stack.2\n")), SCALAR_AT_40 " *%0\\S* = S_MOV_B32 \\2$");
    source_t source = loose(THREE, WITH(ADDRESS(0, 2)));
    source.gpu = "gfx803";
    expect_one_host(source, "V_ADD_CO_U32_e64");
}

Test(hosts, a_stored_address_gets_a_register_and_its_place_an_immediate) {
    expect_one_host(loose(THREE, WITH(STORE_AT("%stack.2", 8))), VECTOR_AT_40 ".*OFFEN \\3, %stack.\\d, \\S+ 0, 48,");
}

Test(hosts, an_sgpr_that_is_added_to_a_vgpr_keeps_its_low_bits) {
    source_t source = loose(STACK LOCAL(0, 100, 1) LOCAL(1, 41, 1) LOCAL(2, 59, 1),
        WITH("SCRATCH_STORE_BYTE_SVS undef $vgpr0, undef $vgpr1, %stack.2, 0, 0, implicit $exec\n"));
    source.gpu = "gfx1100";
    expect_one_host(source, "(%\\d+)\\S* = S_ADD_I32 %\\d+, 41,.*\\n.*_SVS .*, \\1, 0, 0,");
}

Test(hosts, a_scalar_address_is_made_where_scc_is_free) {
    expect_one_host(loose(THREE, WITH("S_CMP_EQ_U32 undef $sgpr4, 0, implicit-def $scc\n"
                                      "%0:sreg_32 = S_CSELECT_B32 %stack.2, 0, implicit $scc\n")),
                    SCALAR_AT_40 " *S_CMP_EQ_U32.*\\n.*S_CSELECT_B32 \\2,");
}

Test(hosts, a_reference_that_takes_no_offset_leaves_whole_objects_to_share) {
    const char *bodies[] = {
        WITH("INLINEASM &\"\", 1, 13, %stack.2\n"),
        BLOCK(0, "%bb.1") OPENING "S_CMP_EQ_U32 undef $sgpr4, 0, implicit-def $scc\n"
        LAST_BLOCK(1) "liveins: $scc\n%0:sreg_32 = S_CSELECT_B32 %stack.2, 0, implicit $scc\n" END_PROGRAM,
        BLOCK(0, "%bb.1") OPENING
        LAST_BLOCK(1) END(1) "%0:sreg_32 = S_MOV_B32_term %stack.2\n" END_PROGRAM,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_auto(rewrite_t) rewritten = rewrite(loose(THREE, bodies[i]));
        cr_expect_eq(rewritten.result->figures.frame_after, 140);
        cr_expect(has_remark(&rewritten, "%stack.2 is named where no offset can be added"));
    }
}

Test(hosts, a_marker_in_a_bundle_leaves_the_locals_alone) {
    const char *bodies[] = {
        WITH(ADDRESS(0, 2) "LIFETIME_END %stack.2 {\nS_NOP 0\n}\n"),
        WITH(ADDRESS(0, 2) "BUNDLE {\nS_NOP 0\n" END(2) "}\n"),
    };
    const uint32_t options[] = {0, FF_OPTION_LOOSE_LOCALS};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies) * G_N_ELEMENTS(options); i++) {
        source_t source = loose(THREE, bodies[i / G_N_ELEMENTS(options)]);
        source.options = options[i % G_N_ELEMENTS(options)];
        g_auto(rewrite_t) rewritten = rewrite(source);
        cr_expect_eq(rewritten.result->figures.frame_after, 200);
        cr_expect_eq(matches(&rewritten, "LIFETIME_"), 5, "%s", rewritten.text);
        cr_expect(has_remark(&rewritten, "a lifetime marker is in a bundle"));
    }
}

#define SET_UP "%9:sreg_64 = SI_WHOLE_WAVE_FUNC_SETUP implicit-def $exec, implicit $exec\n"

Test(hosts, nothing_is_inserted_ahead_of_what_sets_the_function_up) {
    expect_one_host(loose(THREE, LAST_BLOCK(0) SET_UP OPENING ADDRESS(0, 2) END_PROGRAM), "bb.0:\\s+%9\\S* = SI_WHOLE_WAVE");
    source_t far = loose(STACK LOCAL(1, 4000, 4) LOCAL(2, 40000, 4),
        LAST_BLOCK(0) SET_UP STORE(1) STORE_AT("undef $vgpr0", 96) STORE_AT("undef $vgpr0", 100) END_PROGRAM);
    far.options = 0;
    g_auto(rewrite_t) rewritten = rewrite(far);
    cr_expect_eq(matches(&rewritten, "bb.0:\\s+%9\\S* = SI_WHOLE_WAVE"), 1, "%s", rewritten.text);
}

Test(hosts, a_fixed_host_may_begin_off_the_alignment_of_a_member) {
    source_t source = loose("fixedStack:\n  - { id: 0, offset: 0, size: 4, alignment: 4 }\n"
                            STACK LOCAL(0, 100, 4) LOCAL(1, 16, 16),
                            LAST_BLOCK(0) START(0) STORE(0) END(0) START(1) STORE(1) END(1) END_PROGRAM);
    source.options = 0;
    g_auto(rewrite_t) rewritten = rewrite(source);
    cr_expect_eq(rewritten.result->figures.frame_after, 104);
    cr_expect_eq(matches(&rewritten, "%fixed-stack.1, \\S+ 0, 12,"), 1, "%s", rewritten.text);
}

Test(hosts, a_member_that_joins_only_for_alignment_loses_its_claims_too) {
    g_auto(rewrite_t) rewritten = rewrite(loose(STACK LOCAL(0, 4, 4) LOCAL(1, 100, 4) LOCAL(2, 16, 16),
        LAST_BLOCK(0) STORE_AS("%stack.0", " into %ir.p, !tbaa !1, addrspace 5")
        START(1) STORE(1) END(1) START(2) STORE(2) END(2) END_PROGRAM));
    cr_expect_eq(matches(&rewritten, "size: \\d"), 1, "%s", rewritten.text);
    cr_expect_eq(matches(&rewritten, "%ir.p|!tbaa"), 0);
}
