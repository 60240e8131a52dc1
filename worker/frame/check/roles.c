/* Decides which instructions are moves, which a rewrite may change, and which are anchors. */
#include "worker/frame/check/checker.h"

enum {
    SLOT_OPERAND = 1,
    OFFSET_OPERAND = 3,
};

static bool is_spill(ff_meaning_t meaning) {
    return meaning.effect == FF_DOES_SAVE || meaning.effect == FF_DOES_RESTORE;
}

ff_slot_move_t ff_check_slot_move(const ff_checker_t *checker, const ff_side_t *side, uint32_t instruction) {
    const ff_instruction_t *move = &side->function->instructions[instruction];
    const ff_operand_t *operands = ff_operand_at(side->function, move, 0);
    ff_meaning_t meaning = ff_meaning_of(checker, move);
    return (ff_slot_move_t){meaning, operands, (uint32_t)operands[SLOT_OPERAND].value,
                            meaning.is_scalar ? 0 : operands[OFFSET_OPERAND].value};
}

/* Whether the instruction is a save or restore of bytes that lie inside a slot of its own kind. */
static bool is_well_formed_spill(const ff_checker_t *checker, const ff_side_t *side, uint32_t index) {
    const ff_instruction_t *instruction = &side->function->instructions[index];
    ff_meaning_t meaning = ff_meaning_of(checker, instruction);
    if (!is_spill(meaning) || (instruction->flags & FF_INSTRUCTION_BUNDLED) ||
        instruction->operands.count <= (meaning.is_scalar ? SLOT_OPERAND : OFFSET_OPERAND))
        return false;
    const ff_operand_t *operands = ff_operand_at(side->function, instruction, 0);
    if (!ff_operand_is_register(operands) || operands[SLOT_OPERAND].kind != FF_OPERAND_OBJECT ||
        (!meaning.is_scalar && operands[OFFSET_OPERAND].kind != FF_OPERAND_IMMEDIATE))
        return false;
    ff_slot_move_t move = ff_check_slot_move(checker, side, index);
    const ff_object_t *slot = &side->function->objects[move.object];
    return slot->type == FF_OBJECT_SPILL_SLOT && ff_object_is_loose(slot) &&
           !(slot->flags & FF_OBJECT_PINNED) &&
           (slot->stack_id == FF_STACK_DEFAULT ||
            (meaning.is_scalar && slot->stack_id == FF_STACK_SGPR_SPILL)) &&
           move.offset >= 0 && move.offset % MIN(meaning.bytes, 4) == 0 &&
           move.offset <= slot->size - meaning.bytes;
}

static void expose_objects(ff_side_t *side, uint32_t index) {
    const ff_function_t *function = side->function;
    const ff_instruction_t *instruction = &function->instructions[index];
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if (operand->kind == FF_OPERAND_OBJECT)
            side->exposed_by[operand->value] = index;
    FF_EACH_IN (access, function->accesses, instruction->accesses)
        if (access->pointer_kind == FF_POINTER_OBJECT)
            side->exposed_by[access->pointer] = index;
}

/* Whether a memory operand of the spill says more than which bytes of its slot it reaches. */
static bool has_odd_access(const ff_checker_t *checker, const ff_side_t *side, uint32_t index) {
    ff_slot_move_t move = ff_check_slot_move(checker, side, index);
    FF_EACH_IN (access, side->function->accesses, side->function->instructions[index].accesses) {
        bool names_slot = access->pointer_kind == FF_POINTER_OBJECT && access->pointer == move.object;
        if ((access->pointer_kind != FF_POINTER_NONE && !names_slot) ||
            (access->flags &
             (FF_ACCESS_INVARIANT | FF_ACCESS_TBAA | FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS)))
            return true;
    }
    return false;
}

/* Such a spill is an anchor, and its slot is not private. Unless `before` has one, a rewrite has made it so,
 * which the check of the slots reports. */
static bool has_odd_spill(const ff_checker_t *checker, const ff_side_t *side) {
    for (uint32_t i = 0; i < FF_COUNT(side->function->instructions); i++)
        if (is_well_formed_spill(checker, side, i) && has_odd_access(checker, side, i))
            return true;
    return false;
}

static void find_slot_moves(const ff_checker_t *checker, ff_side_t *side) {
    bool was_odd = has_odd_spill(checker, &checker->before);
    uint32_t count = FF_COUNT(side->function->instructions);
    for (uint32_t i = 0; i < count; i++) {
        if (side->roles[i] == FF_ROLE_IGNORED)
            continue;
        if (is_well_formed_spill(checker, side, i) && !(was_odd && has_odd_access(checker, side, i)))
            side->roles[i] = FF_ROLE_SLOT_MOVE;
        else
            expose_objects(side, i);
    }
    for (uint32_t i = 0; i < count; i++)
        if (side->roles[i] == FF_ROLE_SLOT_MOVE &&
            side->exposed_by[ff_check_slot_move(checker, side, i).object] != FF_NONE)
            side->roles[i] = FF_ROLE_ANCHOR;
}

typedef struct {
    uint32_t of[FF_DOES_RETURN + 1];
} effect_counts_t;

static effect_counts_t assign_side(const ff_checker_t *checker, ff_side_t *side, bool ignore_markers) {
    const ff_function_t *function = side->function;
    uint32_t count = FF_COUNT(function->instructions);
    side->roles = g_new0(uint8_t, count + 1);
    side->exposed_by = g_new(uint32_t, FF_COUNT(function->objects) + 1);
    memset(side->exposed_by, 0xff, FF_COUNT(function->objects) * sizeof *side->exposed_by);
    effect_counts_t counts = {0};
    for (uint32_t i = 0; i < count; i++) {
        ff_effect_t effect = ff_meaning_of(checker, &function->instructions[i]).effect;
        if (effect == FF_DOES_OTHER)
            continue;
        counts.of[effect]++;
        bool is_marker = effect == FF_DOES_LIFETIME_START || effect == FF_DOES_LIFETIME_END;
        if (effect == FF_DOES_DEBUG || (is_marker && ignore_markers))
            side->roles[i] = FF_ROLE_IGNORED;
    }
    if (counts.of[FF_DOES_SAVE] || counts.of[FF_DOES_RESTORE])
        find_slot_moves(checker, side);
    return counts;
}

static bool is_one_vgpr(const ff_operand_t *operand) {
    ff_physreg_t reg = (ff_physreg_t)operand->value;
    if (operand->kind == FF_OPERAND_PHYSREG)
        return ff_physreg_file(reg) == FF_FILE_VGPR && ff_physreg_halves(reg) == 2;
    return operand->kind == FF_OPERAND_VREG && !operand->subreg;
}

bool ff_check_is_scalar_register(const ff_operand_t *operand) {
    ff_register_file_t file = ff_physreg_file((ff_physreg_t)operand->value);
    return operand->kind == FF_OPERAND_PHYSREG &&
           (file == FF_FILE_SGPR || file == FF_FILE_SPECIAL || file == FF_FILE_TTMP);
}

static bool is_one_sgpr(const ff_operand_t *operand) {
    return ff_check_is_scalar_register(operand) && ff_physreg_halves((ff_physreg_t)operand->value) == 2;
}

const ff_operand_t *ff_check_lane_vgpr(const ff_checker_t *checker, const ff_function_t *function,
                                       const ff_instruction_t *instruction) {
    ff_effect_t effect = ff_meaning_of(checker, instruction).effect;
    uint32_t count = instruction->operands.count;
    if (count == 0 || instruction->accesses.count || (instruction->flags & FF_INSTRUCTION_BUNDLED))
        return NULL;
    const ff_operand_t *operands = ff_operand_at(function, instruction, 0);
    if (effect == FF_DOES_IMPLICIT_DEF || effect == FF_DOES_KILL)
        return count == 1 && is_one_vgpr(operands) ? operands : NULL;

    bool writes = effect == FF_DOES_LANE_WRITE;
    uint32_t explicit_count = writes ? 4 : 3;
    if ((!writes && effect != FF_DOES_LANE_READ) || count < explicit_count)
        return NULL;
    for (uint32_t i = explicit_count; i < count; i++)
        if (!ff_check_is_scalar_register(&operands[i]) || !(operands[i].flags & FF_OPERAND_IMPLICIT))
            return NULL;
    const ff_operand_t *vgpr = &operands[writes ? 0 : 1];
    if (!is_one_vgpr(vgpr) || !is_one_sgpr(&operands[writes ? 1 : 0]) ||
        operands[2].kind != FF_OPERAND_IMMEDIATE)
        return NULL;
    if (writes &&
        (!is_one_vgpr(&operands[3]) || ff_check_vgpr_number(&operands[3]) != ff_check_vgpr_number(vgpr)))
        return NULL;
    return vgpr;
}

static void mark_vgprs(ff_physreg_t reg, bool *used) {
    if (ff_physreg_file(reg) != FF_FILE_VGPR)
        return;
    for (uint32_t half = 0; half < ff_physreg_halves(reg); half++)
        used[(ff_physreg_first(reg) + half) / 2] = true;
}

static void find_used_vgprs(const ff_side_t *side, bool *physical, bool *virtual) {
    const ff_function_t *function = side->function;
    for (uint32_t i = 0; i < FF_COUNT(function->instructions); i++) {
        if (side->roles[i] == FF_ROLE_IGNORED)
            continue;
        FF_EACH_IN (operand, function->operands, function->instructions[i].operands) {
            if (operand->kind == FF_OPERAND_VREG)
                virtual[operand->value] = true;
            else if (operand->kind == FF_OPERAND_PHYSREG)
                mark_vgprs((ff_physreg_t)operand->value, physical);
        }
    }
    FF_EACH (block, function->blocks)
        FF_EACH_IN (live_in, function->live_ins, block->live_ins)
            mark_vgprs(live_in->reg, physical);
    FF_EACH (reg, function->wwm_registers)
        mark_vgprs(*reg, physical);
}

/* A lane VGPR is new if `before` never names it. Anchors are equal, so then no anchor touches it. */
static void find_lane_moves(ff_checker_t *checker) {
    const ff_function_t *after = checker->after.function;
    bool physical[FF_MAX_FILE_HALVES / 2] = {0};
    g_autofree bool *virtual = g_new0(
        bool, MAX(FF_COUNT(checker->before.function->vregs), FF_COUNT(after->vregs)) + 1);
    find_used_vgprs(&checker->before, physical, virtual);
    for (uint32_t i = 0; i < FF_COUNT(after->instructions); i++) {
        if (ff_meaning_of(checker, &after->instructions[i]).effect == FF_DOES_OTHER)
            continue;
        const ff_operand_t *vgpr = ff_check_lane_vgpr(checker, after, &after->instructions[i]);
        if (!vgpr ||
            (vgpr->kind == FF_OPERAND_VREG ? virtual[vgpr->value]
                                           : physical[ff_physreg_first((ff_physreg_t)vgpr->value) / 2]))
            continue;
        checker->after.roles[i] = FF_ROLE_LANE_MOVE;
        g_hash_table_add(checker->lane_vgprs, ff_check_key(ff_check_vgpr_number(vgpr)));
    }
}

void ff_check_assign_roles(ff_checker_t *checker) {
    effect_counts_t after = assign_side(checker, &checker->after, false);
    checker->keeps_markers = after.of[FF_DOES_LIFETIME_START] || after.of[FF_DOES_LIFETIME_END];
    effect_counts_t before = assign_side(checker, &checker->before, !checker->keeps_markers);
    const ff_effect_t lane_effects[] = {FF_DOES_LANE_WRITE, FF_DOES_LANE_READ, FF_DOES_IMPLICIT_DEF};
    bool has_more = false;
    for (size_t i = 0; i < G_N_ELEMENTS(lane_effects); i++)
        has_more |= after.of[lane_effects[i]] > before.of[lane_effects[i]];
    if (has_more)
        find_lane_moves(checker);
}
