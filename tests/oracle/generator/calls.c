/* The function's two ends, and its calls. */
#include "tests/oracle/generator/statements.h"

/* The callee-saved SGPRs that a function at the vgpr-spills stage may change. */
static const uint32_t saved_sgprs[] = {30, 31, 80, 81, 82, 83, 84, 85, 86, 87, HELD_SGPR};

static bool is_gfx(const gen_t *gen) {
    return gen->properties->convention == FF_CONVENTION_GFX ||
           gen->properties->convention == FF_CONVENTION_SHADER;
}

static bool saves_own_registers(const gen_t *gen) {
    return gen->properties->stage == FF_STAGE_VGPR_SPILLS && !(gen->properties->flags & FF_FUNCTION_ENTRY);
}

static void hold(gen_t *gen, ff_operand_t reg) {
    arrput(gen->held, reg);
    if (reg.kind == FF_OPERAND_PHYSREG)
        arrput(gen->code.live, (ff_physreg_t)reg.value);
}

static void hold_values(gen_t *gen) {
    static const uint32_t vgprs[] = {41, 47, 63, 255};
    if (chance(gen, 50)) {
        ff_operand_t reg = has_virtual_sgprs(gen) ? scalar_temporary(gen, 1) : phys(ff_sgprs(HELD_SGPR, 1));
        load_scalar(gen, reg, 1);
        hold(gen, reg);
    }
    if (chance(gen, 50)) {
        ff_operand_t reg = has_virtual_sgprs(gen) ? vector_temporary(gen, 1)
                                                  : phys(ff_vgprs(FF_PICK(&gen->random, vgprs), 1));
        load_vector(gen, reg, 1);
        hold(gen, reg);
    }
}

/* As after shrink-wrapping: an early return goes round the saves and the restores. */
static void place_save_point(gen_t *gen) {
    builder_t *code = &gen->code;
    uint32_t save_point = new_label(code);
    EMIT(code, "S_CMP_GT_I32", phys(ff_sgprs(4, 1)), imm(INT32_MIN / 2), def(implicit(FF_SCC)));
    EMIT(code, "S_CBRANCH_SCC1", target(save_point), implicit(FF_SCC));
    place_label(code, new_label(code));
    emit_return(gen);
    place_label(code, save_point);
    gen->properties->save_block = FF_COUNT(code->function->blocks);
}

void emit_prologue(gen_t *gen) {
    builder_t *code = &gen->code;
    /* Under amdgpu_gfx, s4 is both an argument and callee-saved. */
    ff_physreg_t arguments[] = {ff_sgprs(4, 1), ff_vgprs(0, 1)};
    FF_APPEND(code->live, arguments, G_N_ELEMENTS(arguments));
    for (size_t i = 0; saves_own_registers(gen) && i < G_N_ELEMENTS(saved_sgprs); i++)
        arrput(code->live, ff_sgprs(saved_sgprs[i], 1));
    place_label(code, new_label(code));
    arrfree(code->live);

    if (gen->properties->stage == FF_STAGE_VGPR_SPILLS)
        arrput(code->function->wwm_registers, ff_vgprs(WHOLE_WAVE_VGPR, 1));
    if (saves_own_registers(gen)) {
        ff_physreg_t lanes = ff_vgprs(CALLEE_SAVE_VGPR, 1);
        arrput(code->function->spill_vgprs, lanes);
        arrput(code->function->wwm_registers, lanes);
        arrput(code->live, lanes);
        for (uint32_t lane = 0; lane < G_N_ELEMENTS(saved_sgprs); lane++)
            emit_lane_write(gen, phys(ff_sgprs(saved_sgprs[lane], 1)), lane, CALLEE_SAVE_VGPR);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
        observe(gen, phys(arguments[i]));
    if (gen->properties->stage == FF_STAGE_SGPR_SPILLS && !(gen->properties->flags & FF_FUNCTION_ENTRY) &&
        chance(gen, 10))
        place_save_point(gen);
    hold_values(gen);
}

void emit_epilogue(gen_t *gen) {
    if (gen->properties->save_block) {
        place_label(&gen->code, new_label(&gen->code));
        gen->properties->restore_block = FF_COUNT(gen->code.function->blocks);
    }
    emit_return(gen);
}

static ff_operand_t named_mask(gen_t *gen, bool of_gfx) {
    uint32_t name = ff_function_intern(gen->code.function, of_gfx ? "csr_amdgpu_si_gfx" : "csr_amdgpu");
    return operand_of(FF_OPERAND_NAMED_MASK, name);
}

/* A mask that preserves little more than what the generator keeps across statements. */
static ff_operand_t custom_mask(gen_t *gen) {
    ff_function_t *function = gen->code.function;
    ff_range_t range = {FF_COUNT(function->mask_registers), 0};
    for (uint32_t sgpr = 0; sgpr < 106; sgpr++)
        if (sgpr < 4 || (sgpr >= 32 && sgpr < 36) || sgpr >= FIRST_MASK_SGPR)
            arrput(function->mask_registers, ff_sgprs(sgpr, 1));
    for (uint32_t vgpr = 0; vgpr < 256; vgpr++)
        if (ff_vgpr_is_callee_saved(vgpr))
            arrput(function->mask_registers, ff_vgprs(vgpr, 1));
    range.count = FF_COUNT(function->mask_registers) - range.first;
    arrput(function->masks, range);
    return operand_of(FF_OPERAND_CUSTOM_MASK, FF_COUNT(function->masks) - 1);
}

static ff_operand_t call_mask(gen_t *gen) {
    /* Another convention's callee changes registers that this function owes its caller. */
    if (gen->properties->stage != FF_STAGE_SGPR_SPILLS || chance(gen, 80))
        return named_mask(gen, is_gfx(gen));
    return chance(gen, 70) ? named_mask(gen, !is_gfx(gen)) : custom_mask(gen);
}

void emit_call(gen_t *gen, uint32_t callee, ff_operand_t argument) {
    builder_t *code = &gen->code;
    ff_physreg_t v0 = ff_vgprs(0, 1);
    ff_operand_t stack_pointer = implicit(gen->properties->stack_pointer);
    ff_operand_t address = scalar_temporary(gen, 2);
    ff_operand_t mask = call_mask(gen);
    gen->properties->flags |= FF_FUNCTION_HAS_CALLS;
    load_scalar(gen, address, 2);
    EMIT(code, "ADJCALLSTACKUP", imm(0), imm(0), def(implicit(FF_SCC)), def(stack_pointer), stack_pointer);
    if (ff_operand_is_register(&argument))
        EMIT(code, "COPY", def(phys(v0)), argument);
    else
        EMIT(code, "V_MOV_B32_e32", def(phys(v0)), argument, implicit(FF_EXEC));
    EMIT(code, "SI_CALL", def(phys(ff_sgprs(30, 2))), address, operand_of(FF_OPERAND_SYMBOL, callee), mask,
         implicit(v0), def(implicit(v0)));
    EMIT(code, "ADJCALLSTACKDOWN", imm(0), imm(0), def(implicit(FF_SCC)), def(stack_pointer), stack_pointer);
    observe(gen, phys(v0));
}

void gen_call(gen_t *gen) {
    if (gen->makes_calls)
        emit_call(gen, FF_CALLEE_PLAIN, imm(0));
}

void emit_return(gen_t *gen) {
    builder_t *code = &gen->code;
    FF_EACH (reg, gen->held)
        observe(gen, *reg);
    if (gen->properties->flags & FF_FUNCTION_ENTRY) {
        EMIT(code, "S_ENDPGM", imm(0));
        return;
    }
    ff_physreg_t result = ff_vgprs(0, 1);
    load_vector(gen, phys(result), 1);
    for (uint32_t lane = G_N_ELEMENTS(saved_sgprs); saves_own_registers(gen) && lane-- > 0;)
        emit_lane_read(gen, phys(ff_sgprs(saved_sgprs[lane], 1)), lane, CALLEE_SAVE_VGPR);
    if (is_gfx(gen) || chance(gen, 85)) {
        EMIT(code, "SI_RETURN", implicit(result));
        return;
    }
    ff_operand_t address = has_virtual_sgprs(gen) ? scalar_temporary(gen, 2) : phys(ff_sgprs(16, 2));
    ff_operand_t mask = named_mask(gen, false);
    load_scalar(gen, address, 2);
    EMIT(code, "SI_TCRETURN", address, operand_of(FF_OPERAND_SYMBOL, FF_CALLEE_PLAIN), imm(0), mask,
         implicit(result));
}
