/* Mistakes in offsets, immediates and base registers. */
#include "tests/oracle/mutant.h"
#include "tests/oracle/world.h"

/* Some fixed object other than `except`, or FF_NONE. Stack arguments count only if asked for. */
static uint32_t pick_fixed(const mutant_t *mutant, uint32_t except, bool with_arguments) {
    choice_t choice = {FF_NONE, 0};
    for (uint32_t i = 0; i < FF_COUNT(mutant->original->objects); i++)
        if (i != except && mutant->function->objects[i].flags & FF_OBJECT_FIXED &&
            (with_arguments || !(mutant->original->objects[i].flags & FF_OBJECT_FIXED)))
            offer(mutant, &choice, i);
    return choice.picked;
}

static int64_t nudged(const mutant_t *mutant, int64_t value, int64_t step) {
    return value >= step && ff_chance(mutant->random, 50) ? value - step : value + step;
}

/* No memory operand claims anything afterwards, so that only the place can be at fault. */
static bool place(const mutant_t *mutant, ff_object_t *object, int64_t offset) {
    object->offset = offset;
    FF_EACH (access, mutant->function->accesses)
        drop_claim(access);
    return true;
}

bool shift_object(const mutant_t *mutant) {
    uint32_t index = pick_fixed(mutant, FF_NONE, true);
    if (index == FF_NONE)
        return false;
    ff_object_t *object = &mutant->function->objects[index];
    return place(mutant, object, nudged(mutant, object->offset, 4L << ff_below(mutant->random, 3)));
}

bool overlap_objects(const mutant_t *mutant) {
    uint32_t moved = pick_fixed(mutant, FF_NONE, false);
    uint32_t other = pick_fixed(mutant, moved, true);
    if (moved == FF_NONE || other == FF_NONE)
        return false;
    ff_object_t *objects = mutant->function->objects;
    uint32_t alignment = objects[moved].alignment;
    return place(mutant, &objects[moved], objects[other].offset / alignment * alignment);
}

static ff_operand_t *immediate_of(const mutant_t *mutant, uint32_t access) {
    return operand_at(mutant, access, ff_immediate_position(opcode_at(mutant, access)));
}

static ff_operand_t *base_of(const mutant_t *mutant, uint32_t access) {
    return operand_at(mutant, access, g_str_has_suffix(opcode_at(mutant, access), "_SVS") ? 2 : 1);
}

static uint32_t pick_access(const mutant_t *mutant, ff_operand_kind_t base) {
    choice_t choice = {FF_NONE, 0};
    for (uint32_t i = 0; i < FF_COUNT(mutant->function->instructions); i++)
        if (ff_immediate_position(opcode_at(mutant, i)) != FF_NONE && base_of(mutant, i)->kind == base)
            offer(mutant, &choice, i);
    return choice.picked;
}

bool change_immediate(const mutant_t *mutant) {
    uint32_t access =
        pick_access(mutant, ff_chance(mutant->random, 50) ? FF_OPERAND_VREG : FF_OPERAND_OBJECT);
    if (access == FF_NONE)
        return false;
    ff_operand_t *immediate = immediate_of(mutant, access);
    immediate->value = nudged(mutant, immediate->value, 4L << ff_below(mutant->random, 3));
    return true;
}

/* Reaches the right byte from another object, however far away that is. */
bool overflow_immediate(const mutant_t *mutant) {
    uint32_t access = pick_access(mutant, FF_OPERAND_OBJECT);
    if (access == FF_NONE)
        return false;
    const ff_object_t *objects = mutant->function->objects;
    ff_operand_t *base = base_of(mutant, access);
    uint32_t other = pick_fixed(mutant, (uint32_t)base->value, false);
    if (other == FF_NONE || !(objects[base->value].flags & FF_OBJECT_FIXED))
        return false;
    immediate_of(mutant, access)->value += objects[base->value].offset - objects[other].offset;
    base->value = other;
    return true;
}

/* Changes the object or the constant that a base is made of. */
bool change_base(const mutant_t *mutant) {
    ff_function_t *function = mutant->function;
    choice_t choice = {0};
    FF_EACH (instruction, function->instructions)
        FF_EACH_IN (operand, function->operands, instruction->operands)
            if (function->properties.stage == FF_STAGE_LOCALS && instruction->origin == FF_NONE &&
                (operand->kind == FF_OPERAND_OBJECT ||
                 (operand->kind == FF_OPERAND_IMMEDIATE && operand->value != 0)))
                offer(mutant, &choice, (uint32_t)(operand - function->operands));
    if (!choice.seen)
        return false;
    ff_operand_t *operand = &function->operands[choice.picked];
    operand->value = operand->kind == FF_OPERAND_OBJECT
                         ? pick_fixed(mutant, (uint32_t)operand->value, true)
                         : nudged(mutant, operand->value, 4L << ff_below(mutant->random, 3));
    return operand->value != FF_NONE;
}

/* Moves one spill, or all at its place, in the instruction, in the memory operand or in both. */
bool shift_spills(const mutant_t *mutant) {
    ff_function_t *function = mutant->function;
    choice_t choice = {0};
    for (uint32_t i = 0; i < FF_COUNT(function->instructions); i++)
        if (g_str_has_prefix(opcode_at(mutant, i), "SI_SPILL_V"))
            offer(mutant, &choice, i);
    if (!choice.seen)
        return false;
    int64_t slot = operand_at(mutant, choice.picked, 1)->value;
    int64_t offset = operand_at(mutant, choice.picked, 3)->value;
    int64_t shift = nudged(mutant, offset, 4) - offset;
    bool moves_all = ff_chance(mutant->random, 50);
    bool moves_access = ff_chance(mutant->random, 75);
    bool moves_claim = !moves_access || ff_chance(mutant->random, 75);
    for (uint32_t i = 0; i < FF_COUNT(function->instructions); i++) {
        if (!g_str_has_prefix(opcode_at(mutant, i), "SI_SPILL_V") || (!moves_all && i != choice.picked) ||
            operand_at(mutant, i, 1)->value != slot || operand_at(mutant, i, 3)->value != offset)
            continue;
        operand_at(mutant, i, 3)->value += moves_access ? shift : 0;
        function->accesses[function->instructions[i].accesses.first].offset += moves_claim ? shift : 0;
    }
    return true;
}
