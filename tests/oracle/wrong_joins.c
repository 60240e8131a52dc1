/* The mistakes that a coalescer can make. */
#include "tests/oracle/mutant.h"
#include "tests/oracle/world.h"

static bool is_scalar(const mutant_t *mutant, const ff_operand_t *reg) {
    return ff_vreg_is_scalar(mutant->function, reg->value);
}

static bool is_virtual_copy(const mutant_t *mutant, uint32_t i) {
    return g_str_equal(opcode_at(mutant, i), "COPY") &&
           mutant->function->instructions[i].operands.count == 2 &&
           operand_at(mutant, i, 0)->kind == FF_OPERAND_VREG &&
           operand_at(mutant, i, 1)->kind == FF_OPERAND_VREG &&
           is_scalar(mutant, operand_at(mutant, i, 0)) == is_scalar(mutant, operand_at(mutant, i, 1));
}

static choice_t pick_copy(const mutant_t *mutant) {
    choice_t choice = {0};
    for (uint32_t i = 0; i < FF_COUNT(mutant->function->instructions); i++)
        if (is_virtual_copy(mutant, i))
            offer(mutant, &choice, i);
    return choice;
}

/* Takes off the flags that might no longer hold, so that only the join can be at fault. */
static void rename_into(ff_function_t *function, int64_t narrow, int64_t wide, uint32_t offset) {
    FF_EACH (operand, function->operands) {
        if (operand->kind != FF_OPERAND_VREG || (operand->value != narrow && operand->value != wide))
            continue;
        uint32_t halves = ff_operand_halves(function, operand);
        if (operand->value == narrow && halves < ff_vreg_halves(function, wide))
            operand->subreg = FF_SUBREG(ff_subreg_first(operand->subreg) + offset, halves);
        operand->value = wide;
        operand->flags &= ~(FF_OPERAND_KILLED | FF_OPERAND_DEAD);
        if (operand->flags & FF_OPERAND_DEF)
            operand->flags &= ~FF_OPERAND_UNDEF;
    }
}

static bool join(const mutant_t *mutant, choice_t copy, bool is_shifted) {
    ff_function_t *function = mutant->function;
    ff_operand_t to = *operand_at(mutant, copy.picked, 0);
    ff_operand_t from = *operand_at(mutant, copy.picked, 1);
    bool widens = ff_vreg_halves(function, to.value) > ff_vreg_halves(function, from.value);
    ff_operand_t wide = widens ? to : from;
    ff_operand_t narrow = widens ? from : to;
    uint32_t halves = ff_vreg_halves(function, narrow.value);
    uint32_t room = ff_vreg_halves(function, wide.value) - halves;
    uint32_t offset = ff_subreg_first(wide.subreg) - ff_subreg_first(narrow.subreg);
    if (to.value == from.value || offset > room || (halves > 1 && offset % 2))
        return false;
    if (is_shifted) {
        uint32_t shifted = (offset + halves) % (room + halves);
        if (shifted == offset || shifted > room)
            return false;
        offset = shifted;
    }
    rename_into(function, narrow.value, wide.value, offset);
    return remove_picked(mutant, copy);
}

static bool join_some_copy(const mutant_t *mutant, bool is_shifted) {
    for (uint32_t tries = 0; tries < 8; tries++) {
        choice_t copy = pick_copy(mutant);
        if (copy.seen && join(mutant, copy, is_shifted))
            return true;
    }
    return false;
}

bool force_join(const mutant_t *mutant) {
    return join_some_copy(mutant, false);
}

bool join_at_wrong_subregister(const mutant_t *mutant) {
    return join_some_copy(mutant, true);
}

bool drop_copy(const mutant_t *mutant) {
    return remove_picked(mutant, pick_copy(mutant));
}

/* Some virtual register that is defined, or one that is read, and its instruction; or NULL. */
static ff_operand_t *pick_register(const mutant_t *mutant, bool is_definition, uint32_t *instruction) {
    ff_function_t *function = mutant->function;
    ff_operand_t *picked = NULL;
    uint32_t seen = 0;
    for (uint32_t i = 0; i < FF_COUNT(function->instructions); i++) {
        if (g_str_equal(opcode_at(mutant, i), "DBG_VALUE"))
            continue;
        FF_EACH_IN (operand, function->operands, function->instructions[i].operands) {
            if (operand->kind == FF_OPERAND_VREG &&
                (bool)(operand->flags & FF_OPERAND_DEF) == is_definition &&
                ff_below(mutant->random, ++seen) == 0) {
                picked = operand;
                *instruction = i;
            }
        }
    }
    return picked;
}

static bool add_flag(const mutant_t *mutant, uint16_t on_definition, uint16_t on_use) {
    bool is_definition = ff_chance(mutant->random, 60);
    uint16_t flag = is_definition ? on_definition : on_use;
    uint32_t instruction = 0;
    ff_operand_t *reg = pick_register(mutant, is_definition, &instruction);
    if (!reg || reg->flags & flag)
        return false;
    reg->flags |= flag;
    return true;
}

bool add_undef_flag(const mutant_t *mutant) {
    return add_flag(mutant, FF_OPERAND_UNDEF, FF_OPERAND_UNDEF);
}

bool add_dead_flag(const mutant_t *mutant) {
    return add_flag(mutant, FF_OPERAND_DEAD, FF_OPERAND_KILLED);
}

/* In place of a copy, or for the whole register before some definition or use of it. */
bool misplace_implicit_def(const mutant_t *mutant) {
    ff_function_t *function = mutant->function;
    uint32_t opcode = ff_function_intern(function, "IMPLICIT_DEF");
    choice_t copy = pick_copy(mutant);
    if (copy.seen && ff_chance(mutant->random, 30)) {
        function->instructions[copy.picked].opcode = opcode;
        function->instructions[copy.picked].operands.count = 1;
        return true;
    }
    uint32_t place = 0;
    const ff_operand_t *reg = pick_register(mutant, ff_chance(mutant->random, 50), &place);
    if (!reg)
        return false;
    ff_operand_t whole = {.kind = FF_OPERAND_VREG, .value = reg->value, .flags = FF_OPERAND_DEF};
    ff_instruction_t definition = {
        .opcode = opcode, .operands = ff_function_add_operands(function, &whole, 1), .origin = FF_NONE};
    ff_splice_t splice = {0};
    ff_splice_insert(&splice, block_of(function, place), place, definition);
    ff_splice_apply(&splice, function);
    return true;
}

static bool is_constant_move(const mutant_t *mutant, uint32_t i) {
    return strstr(opcode_at(mutant, i), "_MOV_B") && operand_at(mutant, i, 0)->kind == FF_OPERAND_VREG &&
           operand_at(mutant, i, 1)->kind == FF_OPERAND_IMMEDIATE;
}

/* Replaces a copy by a move that defines its source on some path, or else changes that move's constant. */
bool use_wrong_constant(const mutant_t *mutant) {
    ff_function_t *function = mutant->function;
    choice_t move = {0};
    for (uint32_t i = 0; i < FF_COUNT(function->instructions); i++)
        if (is_constant_move(mutant, i))
            offer(mutant, &move, i);
    if (!move.seen)
        return false;
    const ff_operand_t *constant = operand_at(mutant, move.picked, 0);
    choice_t copy = {0};
    for (uint32_t i = 0; i < FF_COUNT(function->instructions); i++)
        if (is_virtual_copy(mutant, i) && operand_at(mutant, i, 1)->value == constant->value &&
            ff_operand_halves(function, operand_at(mutant, i, 1)) == ff_operand_halves(function, constant))
            offer(mutant, &copy, i);
    if (!copy.seen) {
        operand_at(mutant, move.picked, 1)->value ^= 1;
        return true;
    }
    const ff_instruction_t *model = &function->instructions[move.picked];
    ff_operand_t operands[] = {*operand_at(mutant, copy.picked, 0), *operand_at(mutant, move.picked, 1),
                               *operand_at(mutant, move.picked, model->operands.count - 1)};
    function->instructions[copy.picked].opcode = model->opcode;
    function->instructions[copy.picked].operands =
        ff_function_add_operands(function, operands, MIN(model->operands.count, G_N_ELEMENTS(operands)));
    return true;
}
