/* llc is the reference: we read what it prints, and it verifies what we write. */
#include "tests/mir/support.h"
#include "tests/mir/written.h"

static const unsigned versions[] = {19, 22};

static void check_capture(unsigned version, ff_stage_t stage) {
    g_autofree char *text = capture(version, stage, false);
    g_autofree char *simple_text = capture(version, stage, true);
    g_autoptr(ff_mir_file_t) file = read_text(text);
    g_autoptr(ff_mir_file_t) simple = read_text(simple_text);
    cr_assert_eq(ff_mir_count(file), 4);
    for (uint32_t i = 0; i < ff_mir_count(file); i++) {
        const ff_function_t *function = function_of(file, i);
        cr_assert_eq(function->properties.llvm_version, version);
        cr_assert_eq(function->properties.stage, stage);
        cr_assert_eq(function_of(simple, i)->properties.stage, stage);
        /* -simplify-mir omits defaults and the successors that llc would infer. */
        g_autofree char *expected = describe(function);
        g_autofree char *actual = describe(function_of(simple, i));
        cr_assert_str_eq(actual, expected);
    }
}

Test(mir_llc, reads_every_stage_of_both_versions) {
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
        for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++)
            check_capture(versions[i], stage);
}

static void pack_frame(ff_function_t *function) {
    int64_t end = 0;
    for (uint32_t i = 0; i < FF_COUNT(function->objects); i++) {
        ff_object_t *object = &function->objects[i];
        object->size += object->type == FF_OBJECT_LOCAL ? 4 : 0;
        if (ff_object_is_loose(object) && object->stack_id == FF_STACK_DEFAULT) {
            make_fixed(function, i, end);
            end += 64;
        }
    }
    arrput(function->objects,
           ((ff_object_t){.id = 100, .type = FF_OBJECT_SPILL_SLOT, .alignment = 16, .size = 8}));
    function->properties.max_alignment = 16;
    FF_EACH (access, function->accesses) {
        if (access->pointer_kind != FF_POINTER_OBJECT) {
            access->pointer_kind = FF_POINTER_NONE;
            access->flags &= ~(FF_ACCESS_TBAA | FF_ACCESS_INVARIANT);
        }
    }
}

static void remove_markers(ff_function_t *function) {
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        for (uint32_t i = function->blocks[block].instructions.count; i-- > 0;) {
            uint32_t opcode = function->instructions[function->blocks[block].instructions.first + i].opcode;
            if (g_str_has_prefix(function->names[opcode], "LIFETIME_"))
                remove_instruction(function, block, i);
        }
    }
}

/* Changes of every kind that keep the function well formed. */
static void rewrite_soundly(ff_function_t *function) {
    for (uint32_t i = FF_COUNT(function->vregs); i-- > 0;) {
        if (i % 3 == 0)
            rename_vreg(function, i);
        else if (strcmp(function->names[function->vregs[i].class_name], "sreg_64") == 0)
            function->vregs[i].class_name = ff_function_intern(function, "sreg_64_xexec");
    }
    remove_markers(function);
    pack_frame(function);
    ff_operand_t operands[] = {
        {.kind = FF_OPERAND_PHYSREG, .value = vgpr(9), .flags = FF_OPERAND_DEF | FF_OPERAND_DEAD}};
    if (function->properties.stage != FF_STAGE_VGPR_SPILLS) {
        operands[0].kind = FF_OPERAND_VREG;
        operands[0].value = FF_COUNT(function->vregs);
        arrput(function->vregs,
               ((ff_vreg_t){ff_function_intern(function, "vgpr_32"), FF_VREG_WHOLE_WAVE, vgpr(9)}));
    }
    insert_instruction(function, 0, 0, new_instruction(function, "IMPLICIT_DEF", operands, 1));
    add_live_in(function, 0, (ff_live_in_t){sgpr(20), UINT64_MAX});
    function->properties.exec_copy = sgpr(22);
    function->properties.flags |= FF_FUNCTION_CALLEE_SAVES_DONE;
    arrput(function->spill_vgprs, vgpr(200));
    arrput(function->wwm_registers, vgpr(200));
}

/* Rewrites every function, has llc verify and reprint the file, and looks for the changes there. */
static void check_rewrite(unsigned version, const char *text) {
    g_autoptr(ff_mir_file_t) file = read_text(text);
    g_autoptr(GPtrArray) rewritten = g_ptr_array_new_with_free_func((GDestroyNotify)ff_function_destroy);
    for (uint32_t i = 0; i < ff_mir_count(file); i++) {
        g_ptr_array_add(rewritten, ff_function_copy(function_of(file, i)));
        rewrite_soundly(rewritten->pdata[i]);
    }
    g_autoptr(GString) out = written_text(file, (ff_function_t **)rewritten->pdata);
    g_autofree char *reprinted = run_llc(version, "-x mir -run-pass=none -verify-machineinstrs", out->str);
    cr_assert_eq(!strstr(reprinted, "debug-info-variable: '!"), !strstr(text, "debug-info-variable: '!"));
    g_autoptr(ff_mir_file_t) again = read_text(reprinted);
    for (uint32_t i = 0; i < ff_mir_count(file); i++) {
        const ff_function_t *expected = rewritten->pdata[i];
        const ff_function_t *actual = function_of(again, i);
        cr_assert_eq(FF_COUNT(actual->instructions), FF_COUNT(expected->instructions));
        cr_assert_eq(FF_COUNT(actual->objects), FF_COUNT(expected->objects));
        cr_assert_eq(FF_COUNT(actual->wwm_registers), FF_COUNT(expected->wwm_registers));
        cr_assert_eq(FF_COUNT(actual->spill_vgprs), version == 22 ? FF_COUNT(expected->spill_vgprs) : 0);
        cr_assert_eq(actual->properties.exec_copy, sgpr(22));
    }
}

Test(mir_llc, verifies_our_rewrite_of_every_stage) {
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++) {
            g_autofree char *text = capture(versions[i], stage, false);
            check_rewrite(versions[i], text);
        }
    }
}

Test(mir_llc, verifies_our_rewrite_of_handwritten_text) {
    g_autofree char *text = load_fixture("handwritten.mir");
    g_autofree char *crlf = replace_all(text, "\n", "\r\n");
    check_rewrite(22, text);
    check_rewrite(22, crlf);
}
