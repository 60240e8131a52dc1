/* The registers that SGPR spill lowering takes: lane VGPRs, and the SGPR for copying exec. */
#include "worker/frame/check/checker.h"

enum {
    ADDRESSABLE_VGPRS = 256,
};

static bool check_virtual(ff_checker_t *checker, const ff_operand_t *vgpr, uint32_t move) {
    const ff_function_t *after = checker->after.function;
    const ff_properties_t *old = &checker->before.function->properties;
    const ff_vreg_t *vreg = &after->vregs[vgpr->value];
    if (!g_str_equal(after->names[vreg->class_name], "vgpr_32"))
        return ff_check_unsound(checker, FF_AFTER(move), FF_NOWHERE, "a lane VGPR is not of class vgpr_32");
    if (!ff_has_llvm19_forms(old) && !(vreg->flags & FF_VREG_WHOLE_WAVE))
        return ff_check_unsound(checker, FF_AFTER(move), FF_NOWHERE,
                                "a lane VGPR lacks WWM_REG, so its inactive lanes may be lost");
    if (old->exec_copy && !after->properties.exec_copy)
        return ff_check_unsound(checker, FF_AFTER(move), FF_NOWHERE,
                                "the SGPR for copying exec was released, but a lane VGPR may need it");
    return true;
}

static bool check_physical(ff_checker_t *checker, ff_physreg_t vgpr, uint32_t move) {
    const ff_function_t *after = checker->after.function;
    uint32_t number = ff_physreg_first(vgpr) / 2;
    if (number >= ADDRESSABLE_VGPRS)
        return ff_check_unsound(checker, FF_AFTER(move), FF_NOWHERE, "$vgpr%u cannot be addressed", number);
    bool reserved = false;
    FF_EACH (reg, after->wwm_registers)
        reserved |= *reg == vgpr;
    if (!reserved)
        return ff_check_unsound(checker, FF_AFTER(move), FF_NOWHERE,
                                "$vgpr%u holds lanes but is not in wwmReservedRegs", number);
    for (uint32_t i = 0; i < FF_COUNT(after->instructions); i++) {
        if (ff_meaning_of(checker, &after->instructions[i]).effect == FF_DOES_RETURN)
            continue;
        FF_EACH_IN (operand, after->operands, after->instructions[i].operands)
            if (ff_check_is_mask(operand) && ff_check_call_effect(after, operand, vgpr) != FF_CALL_PRESERVES)
                return ff_check_unsound(checker, FF_AFTER(move), FF_AFTER(i),
                                        "$vgpr%u holds lanes, but a call does not preserve it", number);
    }
    return true;
}

static bool leaves_block(const ff_checker_t *checker, const ff_instruction_t *instruction) {
    const ff_function_t *after = checker->after.function;
    FF_EACH_IN (operand, after->operands, instruction->operands)
        if (operand->kind == FF_OPERAND_BLOCK)
            return !g_str_equal(after->names[instruction->opcode], "PHI");
    return ff_meaning_of(checker, instruction).effect == FF_DOES_RETURN;
}

/* Values are followed as if a block ran to its end, so no move may lie among the terminators. */
static bool check_position(ff_checker_t *checker, const ff_step_t *step, uint32_t move) {
    const ff_function_t *after = checker->after.function;
    ff_range_t block = after->blocks[step->block].instructions;
    uint32_t previous = ff_check_neighbour(&checker->after, block, move, -1);
    if (previous != FF_NONE && leaves_block(checker, &after->instructions[previous]))
        return ff_check_unsound(checker, FF_AFTER(previous), FF_AFTER(move),
                                "a lane access follows a terminator");
    if (move + 1 < ff_range_end(block) && (after->instructions[move + 1].flags & FF_INSTRUCTION_BUNDLED))
        return ff_check_cannot_tell(checker, FF_AFTER(move), FF_AFTER(move + 1),
                                    "a lane access splits a bundle");
    return true;
}

static bool check_move(ff_checker_t *checker, uint32_t move, GHashTable *seen) {
    const ff_function_t *after = checker->after.function;
    const ff_instruction_t *instruction = &after->instructions[move];
    ff_effect_t effect = ff_meaning_of(checker, instruction).effect;
    if (effect == FF_DOES_LANE_WRITE || effect == FF_DOES_LANE_READ) {
        int64_t lane = ff_operand_at(after, instruction, 2)->value;
        uint32_t wave_size = MAX(checker->before.function->properties.wave_size, 32);
        if (lane < 0 || lane >= wave_size)
            return ff_check_unsound(checker, FF_AFTER(move), FF_NOWHERE,
                                    "lane %" G_GINT64_FORMAT " is outside a wave of %u", lane, wave_size);
    }
    const ff_operand_t *vgpr = ff_check_lane_vgpr(checker, after, instruction);
    if (!g_hash_table_add(seen, ff_check_key(ff_check_vgpr_number(vgpr))))
        return true;
    return vgpr->kind == FF_OPERAND_VREG ? check_virtual(checker, vgpr, move)
                                         : check_physical(checker, (ff_physreg_t)vgpr->value, move);
}

static bool check_exec_copy(ff_checker_t *checker) {
    const ff_function_t *after = checker->after.function;
    ff_physreg_t old = checker->before.function->properties.exec_copy;
    ff_physreg_t new = after->properties.exec_copy;
    if (new == old)
        return true;
    if (!new) {
        FF_EACH (vreg, after->vregs)
            if (vreg->flags & FF_VREG_WHOLE_WAVE)
                return ff_check_unsound(
                    checker, FF_NOWHERE, FF_NOWHERE,
                    "the SGPR for copying exec was released, but a whole-wave VGPR may need it");
        return true;
    }
    uint32_t halves = old ? ff_physreg_halves(old) : after->properties.wave_size / 16;
    if (ff_physreg_file(new) != FF_FILE_SGPR || ff_physreg_halves(new) != halves ||
        ff_physreg_first(new) % halves || ff_check_is_frame_register(&after->properties, new) ||
        ff_physregs_overlap(new, after->properties.long_branch))
        return ff_check_unsound(checker, FF_NOWHERE, FF_NOWHERE,
                                "the new register for copying exec cannot hold it");
    for (uint32_t i = 0; i < FF_COUNT(after->instructions); i++) {
        if (checker->after.roles[i] == FF_ROLE_IGNORED)
            continue;
        FF_EACH_IN (operand, after->operands, after->instructions[i].operands)
            if (operand->kind == FF_OPERAND_PHYSREG && ff_physregs_overlap((ff_physreg_t)operand->value, new))
                return ff_check_unsound(checker, FF_AFTER(i), FF_NOWHERE,
                                        "the new SGPR for copying exec is in use");
    }
    return true;
}

bool ff_check_lanes(ff_checker_t *checker) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FF_EACH (step, checker->steps)
        for (uint32_t i = step->after.first; i < ff_range_end(step->after); i++)
            if (checker->after.roles[i] == FF_ROLE_LANE_MOVE &&
                (!check_position(checker, step, i) || !check_move(checker, i, seen)))
                return false;
    return check_exec_copy(checker);
}
