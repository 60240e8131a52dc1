#include "proto/codec.h"
#include "tests/mir/support.h"

#define MODULE(lines) "--- |\n  target triple = \"amdgcn--\"\n" lines "...\n"

static void expect_operand(const ff_function_t *function, uint32_t instruction, uint32_t position,
                           ff_operand_t expected) {
    cr_assert_lt(position, function->instructions[instruction].operands.count);
    cr_expect(
        ff_operands_equal(ff_operand_at(function, &function->instructions[instruction], position), &expected),
        "operand %u of instruction %u", position, instruction);
}

Test(mir_read, operands) {
    g_autoptr(ff_mir_file_t) file = read_text(FUNCTION(
        "registers:\n  - { id: 9, class: vreg_64 }\nstack:\n  - { id: 4, size: 4 }\n",
        "    dead early-clobber %x:sreg_32, undef %9.sub1_hi16 = frame-setup nuw A killed %9(tied-def 1), "
        "-5\n"
        "    B %stack.4.name, %subreg.lo16, csr_amdgpu, %bb.0.entry, _, implicit-def renamable $ttmp4_ttmp5\n"
        "    C @g + 4, float 0x3FF0000000000000, @g+4, &\"a, b; c\", 1 /* x, y */, def %x, debug-location "
        "!3\n"
        "    D !DIExpression(DW_OP_constu, 1), $src_private_base, CustomRegMask($sgpr1, $vgpr2)\n"));
    const ff_function_t *function = function_of(file, 0);
    expect_operand(function, 0, 0,
                   (ff_operand_t){1, FF_OPERAND_VREG,
                                  FF_OPERAND_DEF | FF_OPERAND_DEAD | FF_OPERAND_EARLY_CLOBBER, 0, 0});
    expect_operand(function, 0, 1,
                   (ff_operand_t){0, FF_OPERAND_VREG, FF_OPERAND_DEF | FF_OPERAND_UNDEF, FF_SUBREG(3, 1), 0});
    expect_operand(function, 0, 2, (ff_operand_t){0, FF_OPERAND_VREG, FF_OPERAND_KILLED, 0, 2});
    expect_operand(function, 0, 3, (ff_operand_t){-5, .kind = FF_OPERAND_IMMEDIATE});
    cr_expect_eq(function->instructions[0].flags, FF_INSTRUCTION_FRAME_SETUP);
    cr_expect_str_eq(function->names[function->vregs[1].class_name], "sreg_32");
    expect_operand(function, 1, 0, (ff_operand_t){0, .kind = FF_OPERAND_OBJECT});
    expect_operand(function, 1, 1, (ff_operand_t){FF_SUBREG(0, 1), .kind = FF_OPERAND_SUBREG});
    cr_expect_str_eq(function->names[ff_operand_at(function, &function->instructions[1], 2)->value],
                     "csr_amdgpu");
    expect_operand(function, 1, 3, (ff_operand_t){0, .kind = FF_OPERAND_BLOCK});
    expect_operand(function, 1, 4, (ff_operand_t){FF_NOREG, .kind = FF_OPERAND_PHYSREG});
    expect_operand(function, 1, 5,
                   (ff_operand_t){FF_PHYSREG(FF_FILE_TTMP, 8, 4), FF_OPERAND_PHYSREG,
                                  FF_OPERAND_DEF | FF_OPERAND_IMPLICIT | FF_OPERAND_RENAMABLE, 0, 0});
    const int64_t symbols[] = {0, 1, 0, 2};
    for (uint32_t i = 0; i < G_N_ELEMENTS(symbols); i++)
        expect_operand(function, 2, i, (ff_operand_t){symbols[i], .kind = FF_OPERAND_SYMBOL});
    expect_operand(function, 2, 5, (ff_operand_t){1, FF_OPERAND_VREG, FF_OPERAND_DEF, 0, 0});
    cr_expect_eq(function->instructions[2].operands.count, 6);
    cr_expect_eq(function->symbol_count, 4);
    cr_expect_eq(function->masks[0].count, 2);
    cr_expect_eq(function->mask_registers[1], vgpr(2));
    cr_expect_eq(ff_mir_instruction_line(file, 0, 2), 11);
    cr_expect_eq(ff_mir_instruction_line(file, 0, FF_NONE), 2);
}

Test(mir_read, memory_operands) {
    static const struct {
        const char *text;
        ff_access_t access; /* offset, pointer, size, alignment, address space, flags, kind */
    } cases[] = {
        {"load (s32)", {0, 0, 4, 4, 0, FF_ACCESS_LOAD, FF_POINTER_NONE, 0}},
        {"store (s96) into %stack.7 + 4", {4, 1, 12, 16, 5, FF_ACCESS_STORE, FF_POINTER_OBJECT, 0}},
        {"load (p5) from %fixed-stack.7 - 8, align 8",
         {-8, 0, 4, 8, 5, FF_ACCESS_LOAD, FF_POINTER_OBJECT, 0}},
        {"store (<3 x s16>) into stack + 2, align 2, basealign 16, addrspace 5",
         {2, 0, 6, 16, 5, FF_ACCESS_STORE, FF_POINTER_STACK, 0}},
        {"dereferenceable invariant load (p1) from got, addrspace 4",
         {0, 0, 8, 8, 4, FF_ACCESS_LOAD | FF_ACCESS_INVARIANT, FF_POINTER_PSEUDO, 0}},
        {"\"amdgpu-noclobber\" load (s1) from `ptr getelementptr (i8, ptr @g, i64 2)`, !range !3",
         {0, 0, 1, 1, 0, FF_ACCESS_LOAD, FF_POINTER_VALUE, 0}},
        {"volatile load store syncscope(\"agent\") acq_rel monotonic (s64) on %ir.\"a b\", "
         "!noalias.addrspace !1",
         {0, 0, 8, 8, 0, FF_ACCESS_LOAD | FF_ACCESS_STORE | FF_ACCESS_VOLATILE, FF_POINTER_VALUE, 0}},
        {"load unknown-size from unknown-address + 4, !tbaa !1, !alias.scope !2, !noalias !3",
         {4, 0, 0, 1, 0, FF_ACCESS_LOAD | FF_ACCESS_TBAA | FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS,
          FF_POINTER_NONE, 0}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(
            FUNCTION("stack: [{id: 7, size: 16}]\nfixedStack: [{id: 7}]\n", "    A :: (store (s8)), (%s)\n"),
            cases[i].text);
        g_autoptr(ff_mir_file_t) file = read_text(text);
        cr_expect(ff_accesses_equal(&function_of(file, 0)->accesses[1], &cases[i].access), "%s",
                  cases[i].text);
    }
}

Test(mir_read, objects) {
    g_autoptr(ff_mir_file_t) file = read_text(FUNCTION(
        "stack:\n"
        "  - { id: 3, size: 0x10, alignment: 8, offset: 99, local-offset: 32 }\n"
        "  - { id: 1, type: spill-slot, size: 4, stack-id: sgpr-spill, callee-saved-register: '$sgpr40' }\n"
        "  - { id: 2, type: variable-sized }\n"
        "  - { id: 0, size: 4 }\n"
        "fixedStack:\n  - { id: 0, offset: -4, size: 4, isImmutable: true }\n"
        "frameInfo: { stackProtector: '%stack.0' }\nmachineFunctionInfo: { scavengeFI: '%fixed-stack.0' }\n",
        ""));
    g_autofree char *actual = describe(function_of(file, 0));
    cr_expect(strstr(actual, "\nobject 0 type 0 stack 0 flags 19 align 1 size 4 at -4"
                             "\nobject 3 type 0 stack 0 flags 2 align 8 size 16 at 32"
                             "\nobject 1 type 1 stack 1 flags 10 align 1 size 4 at 0"
                             "\nobject 2 type 2 stack 0 flags 0 align 1 size 0 at 0"
                             "\nobject 0 type 0 stack 0 flags 10 align 1 size 4 at 0\n"),
              "%s", actual);
}

Test(mir_read, omitted_successors_are_inferred) {
    g_autoptr(ff_mir_file_t) file = read_text(
        FUNCTION("", "    S_CBRANCH_SCC0 %bb.7\n    S_CBRANCH_SCC1 %bb.7\n"
                     "  bb.1:\n    %0:vgpr_32 = PHI %0, %bb.0\n    S_BRANCH %bb.1\n    DBG_VALUE $noreg\n"
                     "  bb.2:\n    successors:\n"
                     "  bb.3:\n"
                     "  bb.4:\n    S_ENDPGM 0\n"
                     "  bb.7:\n"));
    const ff_function_t *function = function_of(file, 0);
    g_autoptr(GString) edges = g_string_new(NULL);
    FF_EACH (block, function->blocks)
        FF_EACH_IN (successor, function->successors, block->successors)
            g_string_append_printf(edges, "%u>%u ", block->number, function->blocks[*successor].number);
    cr_expect_str_eq(edges->str, "0>7 0>1 1>1 3>4 ");
}

Test(mir_read, bundles_and_live_ins) {
    g_autofree char *text = load_fixture("handwritten.mir");
    g_autoptr(ff_mir_file_t) file = read_text(text);
    cr_expect_str_eq(ff_mir_entry(file, 0)->name, "mixed styles");
    const ff_function_t *first = function_of(file, 0);
    cr_assert_eq(first->blocks[0].live_ins.count, 2);
    cr_expect_eq(first->live_ins[0].lane_mask, UINT64_MAX);
    cr_expect_eq(first->live_ins[1].lane_mask, 3);
    for (uint32_t i = 0; i < 5; i++)
        cr_expect_eq(function_of(file, 1)->instructions[i].flags,
                     i == 2 || i == 3 ? FF_INSTRUCTION_BUNDLED : 0);
}

Test(mir_read, facts_from_the_ir) {
    static const struct {
        const char *module;
        const char *gpu;
        uint32_t wave_size;
        ff_convention_t convention;
        uint32_t flags;
    } cases[] = {
        {"", "gfx90a", 64, FF_CONVENTION_C, 0},
        {MODULE("  define fastcc { i32, i32 } @f() naked { unreachable }\n"), "gfx90a", 64, FF_CONVENTION_C,
         FF_FUNCTION_NAKED},
        {MODULE("  define amdgpu_ps void @\"\\66\"(i32 \"naked\" %naked) #1 {\n  }\n  attributes #1 = { "
                "\"target-cpu\"=\"gfx1100\" }\n"),
         "gfx1100", 32, FF_CONVENTION_SHADER, 0},
        {MODULE("  define amdgpu_kernel void @f() #0 #1 {\n  }\n  attributes #0 = { \"target-cpu\" = "
                "\"gfx1030\" }\n"
                "  attributes #1 = { \"target-features\"=\"+wavefrontsize64,-wavefrontsize32\" }\n"),
         "gfx1030", 64, FF_CONVENTION_KERNEL, 0},
        {MODULE("  declare amdgpu_cs_chain void @f()\n  define amdgpu_gfx void @g() naked {\n"), "gfx90a", 64,
         FF_CONVENTION_CHAIN, 0},
        {MODULE("  declare amdgpu_gfx_whole_wave void @f(i1)\n"), "gfx90a", 64, FF_CONVENTION_GFX, 0},
        {MODULE("  declare ghccc void @f()\n"), "gfx90a", 64, FF_CONVENTION_OTHER, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(cases[i].module, FUNCTION("", ""), NULL);
        g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
        ff_mir_options_t options = {.gpu = "gfx90a", .has_stage = true, .stage = FF_STAGE_COPIES};
        g_autoptr(ff_mir_file_t) file = ff_mir_read("t.mir", bytes, &options, NULL);
        ff_properties_t properties = function_of(file, 0)->properties;
        cr_expect_str_eq(properties.gpu, cases[i].gpu);
        cr_expect_eq(properties.wave_size, cases[i].wave_size, "case %zu", i);
        cr_expect_eq(properties.convention, cases[i].convention, "case %zu", i);
        cr_expect_eq(properties.flags, cases[i].flags, "case %zu", i);
        cr_expect_eq(properties.stage, FF_STAGE_COPIES);
    }
}

Test(mir_read, stage_of_handwritten_functions) {
    static const struct {
        const char *text;
        ff_stage_t stage;
    } cases[] = {
        {FUNCTION("stack: [{id: 0, size: 4}]\n", "    LIFETIME_START %stack.0\n"), FF_STAGE_LOCALS},
        {FUNCTION("", "    %0:vgpr_32 = COPY $vgpr0\n"), FF_STAGE_LOCALS},
        {FUNCTION("isSSA: false\n", "    %0:vgpr_32 = COPY $vgpr0\n"), FF_STAGE_COPIES},
        {FUNCTION("", "    undef %0.sub0:vreg_64 = COPY $vgpr0\n"), FF_STAGE_COPIES},
        {FUNCTION("", "    undef %0.sub0:vreg_64 = COPY renamable $sgpr0\n"), FF_STAGE_SGPR_SPILLS},
        {FUNCTION("", "    SI_SPILL_S32_SAVE $sgpr0\n"), FF_STAGE_SGPR_SPILLS},
        {FUNCTION("", "    SI_SPILL_S32_TO_VGPR $sgpr0\n"), FF_STAGE_VGPR_SPILLS},
        {FUNCTION("", "    S_ENDPGM 0\n"), FF_STAGE_VGPR_SPILLS},
        {FUNCTION("", "    S_ENDPGM 0\n") "---\nname: g\nbody: |\n  bb.0:\n    PHI\n...\n", FF_STAGE_LOCALS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ff_mir_file_t) file = read_text(cases[i].text);
        cr_expect_eq(function_of(file, 0)->properties.stage, cases[i].stage, "%s", cases[i].text);
    }
}

static void expect_same_encoding(const char *text, uint32_t index, const char *old, const char *replacement) {
    g_autofree char *variant = replace_all(text, old, replacement);
    g_autoptr(GBytes) expected = encode_text(text, index);
    g_autoptr(GBytes) actual = encode_text(variant, index);
    cr_expect(g_bytes_equal(actual, expected), "`%s` as `%s`", old, replacement);
}

Test(mir_read, spelling_does_not_change_the_encoding) {
    static const char *const variants[][2] = {
        {"\n", "\r\n"},
        {"--- |", "\xef\xbb\xbf--- |"},
        {"--- |", "%YAML 1.2\n# A comment\n\n--- | # Another"},
        {"\n", "  \n"},
        {"\n", "\n\n"},
        {"\n    ", "\n    # A comment\n    "},
        {"$exec\n", "$exec ; a comment, with \"one quote\n"},
        {"\n    %", "\n\t%"},
        {", ", "\t ,  "},
        {" = ", "="},
        {"{ id: ", "{id: "},
        {"...\n---\n", "---\n"},
        {"\nbody: ", "\nbody : "},
        {"walk", "renamed"},
        {"@fill", "@7"},
        {"debug-location !", "debug-location !9"},
        {"!tbaa !", "!tbaa !9"},
        {"S_ENDPGM 0\n...\n", "S_ENDPGM 0\n"},
    };
    g_autofree char *text = capture(22, FF_STAGE_LOCALS, false);
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++)
        expect_same_encoding(text, 2, variants[i][0], variants[i][1]);
}

static ff_properties_t properties_of(const char *text) {
    g_autoptr(GBytes) encoded = encode_text(text, 0);
    g_autoptr(ff_function_t) function = ff_function_decode(encoded, NULL);
    return function->properties;
}

Test(mir_read, save_points_in_both_versions) {
    ff_properties_t old =
        properties_of(FUNCTION("frameInfo: { savePoint: '%bb.7', restorePoint: '' }\n", "  bb.7:\n"));
    cr_expect(old.save_block == 2 && old.restore_block == 0 && old.llvm_version == 19);
    ff_properties_t new = properties_of(
        FUNCTION("frameInfo: { savePoint: [], restorePoint: [{ point: '%bb.0' }] }\n", "  bb.7:\n"));
    cr_expect(new.save_block == 0 && new.restore_block == 1 && new.llvm_version == 22);
    g_autoptr(ff_mir_file_t) file = read_text(FUNCTION("frameInfo: { savePoint: '%bb.7' }\n", ""));
    cr_expect_str_eq(ff_mir_entry(file, 0)->error->message,
                     "t.mir:3: `savePoint` must name a block of the body, not `%bb.7`");
}

Test(mir_read, the_vgpr_limit_is_the_smaller_of_two) {
#define WITH(attributes)                                                                                     \
    "--- |\n  define void @f() #0 { ret void }\n  attributes #0 = { " attributes " }\n...\n" FUNCTION("", "")
    cr_expect_eq(properties_of(WITH("nounwind")).vgpr_limit, 0);
    cr_expect_eq(properties_of(WITH("\"amdgpu-num-vgpr\"=\"24\" \"amdgpu-waves-per-eu\"=\"4\"")).vgpr_limit,
                 24);
    cr_expect_eq(properties_of(WITH("\"amdgpu-num-vgpr\"=\"80\" \"amdgpu-waves-per-eu\"=\"4,8\"")).vgpr_limit,
                 64);
}

Test(mir_read, the_data_layout_shows_the_version_of_simplified_files) {
    g_autofree char *old = capture(19, FF_STAGE_LOCALS, true);
    cr_expect_eq(properties_of(old).llvm_version, 19);
}

Test(mir_read, spellings_that_llc_allows_make_no_difference) {
    static const char *const cases[][2] = {
        {FUNCTION("", "    A 1,\n"), FUNCTION("", "    A 1\n")},
        {FUNCTION("", "    A 1, ; two\n"), FUNCTION("", "    A 1\n")},
        {FUNCTION("", "    A 1, :: (load (s32)),\n"), FUNCTION("", "    A 1 :: (load (s32))\n")},
        {FUNCTION("", "    A 1, debug-instr-number 2,\n"), FUNCTION("", "    A 1\n")},
        {FUNCTION("", "    BUNDLE 1, {\n      A\n    }\n"), FUNCTION("", "    BUNDLE 1 {\n      A\n    }\n")},
        {FUNCTION("", "    A CustomRegMask($sgpr4, )\n"), FUNCTION("", "    A CustomRegMask($sgpr4)\n")},
        {FUNCTION("stack:\n\t-\t{ id: 0, size: 4 }\n\t\nframeInfo:\n\thasCalls:\ttrue\n", ""),
         FUNCTION("stack:\n  - { id: 0, size: 4 }\nframeInfo:\n  hasCalls: true\n", "")},
        /* The last function of a file that llc did not write may end anywhere. */
        {"--- |\n  define void @f() {}\n...\n---\nname: f\nbody: |\n  bb.0:\n    A 1",
         FUNCTION("", "    A 1\n")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GBytes) unusual = encode_text(cases[i][0], 0);
        g_autoptr(GBytes) plain = encode_text(cases[i][1], 0);
        cr_expect(g_bytes_equal(unusual, plain), "%s", cases[i][0]);
    }
}

Test(mir_read, named_immediates_and_halves_of_special_registers) {
    g_autoptr(ff_mir_file_t) file =
        read_text(FUNCTION("", "    A .id0_VALU_DEP_1, .id0_VALU_DEP_2, $vcc_hi_lo16, $m0_hi16\n"));
    const ff_operand_t *operands = function_of(file, 0)->operands;
    cr_expect(operands[0].kind == FF_OPERAND_SYMBOL && !ff_operands_equal(&operands[0], &operands[1]));
    cr_expect(ff_physregs_overlap((ff_physreg_t)operands[2].value, FF_VCC_HI));
    cr_expect_not(ff_physregs_overlap((ff_physreg_t)operands[2].value, FF_VCC_LO));
    cr_expect(ff_physregs_overlap((ff_physreg_t)operands[3].value, FF_M0));
}

#define UNNAMED(is_entry)                                                                                    \
    "---\nname: ''\nmachineFunctionInfo: { isEntryFunction: " is_entry " }\nbody: |\n  bb.0:\n...\n"
#define DEFINITION(head, gpu) "  define " head "() \"target-cpu\"=\"" gpu "\" {\n  }\n"

Test(mir_read, unnamed_functions_come_in_any_order) {
    g_autoptr(ff_mir_file_t) file = read_text(MODULE(
        DEFINITION("amdgpu_kernel void @0", "gfx900") DEFINITION("void @1", "gfx1030")
            DEFINITION("amdgpu_gfx void @2", "gfx1030")) UNNAMED("false") UNNAMED("false") UNNAMED("true"));
    cr_expect_str_eq(ff_mir_entry(file, 1)->name, "__unnamed_2");
    cr_expect_str_eq(function_of(file, 1)->properties.gpu, "gfx1030");
    cr_expect_eq(function_of(file, 1)->properties.convention, FF_CONVENTION_OTHER);
    cr_expect_str_eq(ff_mir_entry(file, 2)->name, "0");
    cr_expect_str_eq(function_of(file, 2)->properties.gpu, "gfx900");

    g_autoptr(ff_mir_file_t) mixed =
        read_text(MODULE(DEFINITION("void @0", "gfx900") DEFINITION("void @1", "gfx1030")) UNNAMED("false"));
    cr_assert(ff_mir_entry(mixed, 0)->error);
    cr_expect(strstr(ff_mir_entry(mixed, 0)->error->message, "several GPUs"));
}
