#include "tests/mir/support.h"

typedef void change_t(ff_function_t *function);

static void expect_rewrite_with(const char *text, change_t *change, const char *expected) {
    g_autoptr(ff_mir_file_t) file = read_text(text);
    g_autoptr(ff_function_t) function = ff_function_copy(function_of(file, 0));
    change(function);
    g_autofree char *written = write_one(file, 0, function);
    cr_expect_str_eq(written, expected, "wrote:\n%s", written);
}

static void expect_rewrite(const char *text, change_t *change, const char *expected) {
    g_autofree char *crlf_text = replace_all(text, "\n", "\r\n");
    g_autofree char *crlf_expected = replace_all(expected, "\n", "\r\n");
    expect_rewrite_with(text, change, expected);
    expect_rewrite_with(crlf_text, change, crlf_expected);
}

static void change_nothing(G_GNUC_UNUSED ff_function_t *function) {
}

Test(mir_write, unchanged_text_comes_back_but_for_vcc) {
    g_autofree char *text = load_fixture("handwritten.mir");
    g_autofree char *repaired = replace_all(text, "$vcc_lo", "$vcc");
    expect_rewrite(text, change_nothing, repaired);
    g_autoptr(ff_mir_file_t) file = read_text(text);
    g_autofree char *written = write_one(file, 0, NULL);
    cr_expect_str_eq(written, repaired);
    g_autoptr(GBytes) before = encode_text(text, 0);
    g_autoptr(GBytes) after = encode_text(repaired, 0);
    cr_expect(g_bytes_equal(before, after));
}

Test(mir_write, vcc_lo_stays_where_llc_reads_it_as_written) {
    const char *others =
        FUNCTION("", "    $vcc_lo = COPY $vcc_lo\n    INLINEASM &\"\", 12, implicit-def $vcc_lo\n");
    const char *wave64 =
        "--- |\n  define void @f() \"target-cpu\"=\"gfx900\" {}\n" FUNCTION("", "    A implicit $vcc_lo\n");
    expect_rewrite(others, change_nothing, others);
    expect_rewrite(wave64, change_nothing, wave64);
}

static void edit_instructions(ff_function_t *function) {
    function->operands[2].value = 5;
    ff_instruction_t derived = function->instructions[0];
    derived.opcode = ff_function_intern(function, "S_SUB_U32");
    derived.operands.count = 2;
    remove_instruction(function, 0, 1);
    insert_instruction(function, 0, 1, derived);
    insert_instruction(function, 1, 0, new_instruction(function, "S_BARRIER", NULL, 0));
    function->blocks[0].live_ins.count = 0;
    add_live_in(function, 1, (ff_live_in_t){vgpr(1), 2});
}

Test(mir_write, instructions_keep_their_flags_locations_and_comments) {
    expect_rewrite(
        FUNCTION("", "     liveins: $sgpr1\n"
                     "     $sgpr0 = nuw S_ADD_U32 1 /* one */, 2, implicit $vcc_lo, debug-location !4 ; add\n"
                     "     S_NOP 0 ; goes too\n     ; stays\n     S_NOP   1\n  bb.1:\n"),
        edit_instructions,
        FUNCTION("", "     $sgpr0 = nuw S_ADD_U32 1 /* one */, 5, implicit $vcc, debug-location !4 ; add\n"
                     "     $sgpr0 = S_SUB_U32 1 /* one */, debug-location !4\n     ; stays\n     S_NOP   1\n"
                     "  bb.1:\n    liveins: $vgpr1:0x0000000000000002\n    S_BARRIER\n"));
}

static void edit_accesses(ff_function_t *function) {
    function->accesses[0].pointer_kind = FF_POINTER_OBJECT;
    function->accesses[0].offset = 4;
    function->accesses[0].base_alignment = 16;
    function->accesses[0].flags &= ~(FF_ACCESS_TBAA | FF_ACCESS_INVARIANT);
    function->accesses[1].pointer_kind = FF_POINTER_NONE;
}

Test(mir_write, memory_operands_keep_what_no_pass_reads) {
    expect_rewrite(FUNCTION("stack: [{id: 3, name: a, size: 8}]\n",
                            "    A :: (invariant \"amdgpu-last-use\" load monotonic (p5) from %ir.p, !tbaa "
                            "!1, !noalias !2, !range !3, addrspace 5),"
                            " (store (s96) into %ir.p, align 4)\n"),
                   edit_accesses,
                   FUNCTION("stack: [{id: 3, name: a, size: 8}]\n",
                            "    A :: (\"amdgpu-last-use\" load monotonic (p5) from %stack.3.a + 4, "
                            "basealign 16, !noalias !2, !range !3, addrspace 5),"
                            " (store (s96), align 4)\n"));
}

static void swap_last_use(ff_function_t *function) {
    function->accesses[0].flags ^= FF_ACCESS_LAST_USE;
    function->accesses[1].flags ^= FF_ACCESS_LAST_USE;
}

Test(mir_write, last_use_marks_come_and_go) {
    expect_rewrite(FUNCTION("", "    A :: (invariant \"amdgpu-last-use\" load (s32)), (load (s32))\n"),
                   swap_last_use,
                   FUNCTION("", "    A :: (invariant load (s32)), (\"amdgpu-last-use\" load (s32))\n"));
}

static void edit_vregs(ff_function_t *function) {
    function->vregs[0].class_name = ff_function_intern(function, "av_32");
    uint32_t fresh = rename_vreg(function, 1);
    function->vregs[fresh].flags = FF_VREG_WHOLE_WAVE;
    remove_instruction(function, 0, 1);
}

Test(mir_write, registers_in_the_form_of_the_version) {
    const char *body = "body: |\n  bb.0:\n    %0:vgpr_32(s32) = COPY $vgpr0\n    %x:sreg_32 = A\n    "
                       "%8:vgpr_32 = B %0(s32), %x\n";
    const char *new_body =
        "body: |\n  bb.0:\n    %0:av_32 = COPY $vgpr0\n    %9:vgpr_32 = B %0, %x:sreg_32\n";
    const char *const headers[][2] = {
        {"hasEHCatchret: false\nregisters:\n  - { id: 0, class: vgpr_32, preferred-register: '%8' }\n  - { "
         "id: 8, class: vgpr_32 }\n",
         "hasEHCatchret: false\nregisters:\n  - { id: 0, class: av_32, preferred-register: '%8' }\n  - { id: "
         "8, class: vgpr_32 }\n"
         "  - { id: 9, class: vgpr_32, preferred-register: '' }\n"},
        {"registers:\n  - { id: 0, class: vgpr_32, \n      flags: [  ] }\n  - { id: 8, class: vgpr_32 }\n",
         "registers:\n  - { id: 0, class: av_32, preferred-register: '', flags: [  ] }\n  - { id: 8, class: "
         "vgpr_32 }\n"
         "  - { id: 9, class: vgpr_32, preferred-register: '', flags: [ WWM_REG ] }\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        g_autofree char *text = g_strconcat("name: f\n", headers[i][0], body, NULL);
        g_autofree char *expected = g_strconcat("name: f\n", headers[i][1], new_body, NULL);
        expect_rewrite(text, edit_vregs, expected);
    }
}

static void edit_frame(ff_function_t *function) {
    make_fixed(function, 0, 32);
    function->objects[1].flags |= FF_OBJECT_REMOVED;
    function->properties.max_alignment = 16;
    function->properties.exec_copy = sgpr(5);
    arrput(function->wwm_registers, vgpr(2));
}

Test(mir_write, an_object_moves_to_the_fixed_list) {
    expect_rewrite(
        FUNCTION("frameInfo:\n  maxAlignment:    4 # bytes\nfixedStack:      []\nstack:\n"
                 "  - { id: 0, name: a, size: 8, alignment: 4, debug-info-variable: '!7' }\n  - id: 1\n    "
                 "size: 4\n",
                 "    A %stack.0.a :: (load (s32) from %stack.0.a + 4)\n"),
        edit_frame,
        FUNCTION("frameInfo:\n  maxAlignment:    16 # bytes\nfixedStack:\n"
                 "  - { id: 2, type: default, offset: 32, size: 8, alignment: 4, stack-id: default, \n"
                 "      isImmutable: false, isAliased: true, callee-saved-register: '', "
                 "callee-saved-restored: true, \n"
                 "      debug-info-variable: '!7', debug-info-expression: '', debug-info-location: '' }\n"
                 "stack:           []\n"
                 "machineFunctionInfo: { wwmReservedRegs: [ '$vgpr2' ], sgprForEXECCopy: '$sgpr5' }\n",
                 "    A %fixed-stack.2 :: (load (s32) from %fixed-stack.2 + 4, addrspace 5)\n"));
}

static void edit_bundles(ff_function_t *function) {
    remove_instruction(function, 0, 1);
    function->instructions[2].flags = FF_INSTRUCTION_BUNDLED;
}

Test(mir_write, braces_follow_the_bundles) {
    expect_rewrite(FUNCTION("", "    A {\n      B\n    }\n    C\n    D\n"), edit_bundles,
                   FUNCTION("", "    A\n    C {\n      D\n    }\n"));
}
