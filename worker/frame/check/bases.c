/* Base registers: new virtual registers that are set to an object's address plus a constant. One is set
 * in the entry block, or earlier in the block of its use. For a VGPR, no write of exec may lie between the
 * two, or in the entry block between what opens the function and the base. */
#include "worker/frame/check/insertion.h"

typedef struct {
    const char *name;
    const char *operands; /* a letter for each; see fits() */
    uint8_t files;
    uint8_t first_generation;
} recipe_t;

static const recipe_t recipes[] = {
    {"S_MOV_B32", "dx", FF_IN_SGPRS, 0},        {"S_ADD_I32", "dxxs", FF_IN_SGPRS, 0},
    {"V_MOV_B32_e32", "dxe", FF_IN_VGPRS, 0},   {"V_ADD_U32_e32", "dxxe", FF_IN_VGPRS, 9},
    {"V_ADD_U32_e64", "dxx0e", FF_IN_VGPRS, 9}, {"V_ADD_CO_U32_e64", "dcxx0e", FF_IN_VGPRS, 0},
};

typedef struct {
    ff_checker_t *checker;
    bool *is_old;      /* of each virtual register: `before` names it */
    bool *scc_is_live; /* after each instruction */
    /* Of the block at hand: */
    ff_range_t block;
    ff_range_t room;        /* the instructions that may be new */
    bool is_entry;          /* it runs once, before all others */
    bool has_all_lanes;     /* exec is still as the function's opening left it */
    uint32_t *vector_bases; /* the VGPRs set since exec last changed */
} walk_t;

static bool is_new_definition(const walk_t *walk, const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_VREG && !walk->is_old[operand->value] && !operand->subreg &&
           (operand->flags & ~FF_OPERAND_DEAD) == FF_OPERAND_DEF;
}

static bool is_implicit(const ff_operand_t *operand, ff_physreg_t reg, uint32_t flags) {
    return operand->kind == FF_OPERAND_PHYSREG && operand->value == reg &&
           (operand->flags & ~FF_OPERAND_DEAD) == (FF_OPERAND_IMPLICIT | flags);
}

static bool fits(const walk_t *walk, char letter, const ff_operand_t *operand) {
    switch (letter) {
    case 'd': /* the result */
    case 'c': /* the carry */
        return is_new_definition(walk, operand);
    case 'x': /* a term of the sum */
        if (operand->kind == FF_OPERAND_IMMEDIATE)
            return operand->value >= INT32_MIN && operand->value <= UINT32_MAX;
        return operand->kind == FF_OPERAND_OBJECT ||
               (operand->kind == FF_OPERAND_VREG && !walk->is_old[operand->value] && !operand->subreg &&
                !(operand->flags & ~FF_OPERAND_KILLED));
    case '0': /* no clamping */
        return operand->kind == FF_OPERAND_IMMEDIATE && operand->value == 0;
    case 'e':
        return is_implicit(operand, FF_EXEC, 0);
    default:
        return is_implicit(operand, FF_SCC, FF_OPERAND_DEF);
    }
}

static const recipe_t *recipe_of(const walk_t *walk, const ff_instruction_t *instruction) {
    const ff_function_t *after = walk->checker->after.function;
    if (!instruction->operands.count || !is_new_definition(walk, ff_operand_at(after, instruction, 0)) ||
        instruction->accesses.count || instruction->flags)
        return NULL;
    for (const recipe_t *recipe = recipes; recipe < recipes + G_N_ELEMENTS(recipes); recipe++) {
        bool matches = g_str_equal(recipe->name, after->names[instruction->opcode]) &&
                       strlen(recipe->operands) == instruction->operands.count;
        for (uint32_t i = 0; matches && i < instruction->operands.count; i++)
            matches = fits(walk, recipe->operands[i], ff_operand_at(after, instruction, i));
        if (matches)
            return recipe;
    }
    return NULL;
}

static ff_check_class_t class_of(const ff_function_t *function, const ff_operand_t *vreg) {
    return ff_check_class(function->names[function->vregs[vreg->value].class_name]);
}

static bool check_place(const walk_t *walk, const recipe_t *recipe, uint32_t index) {
    ff_checker_t *checker = walk->checker;
    const ff_function_t *after = checker->after.function;
    const char *gpu = after->properties.gpu;
    if (index < walk->room.first)
        return ff_check_unsound(checker, FF_AFTER(index), FF_AFTER(walk->room.first - 1),
                                "a base register is set ahead of what must open its block");
    if (index >= ff_range_end(walk->room))
        return ff_check_unsound(checker, FF_AFTER(index), FF_AFTER(ff_range_end(walk->room)),
                                "a base register is set after a branch or another terminator");
    if (index + 1 < ff_range_end(walk->block) &&
        (after->instructions[index + 1].flags & FF_INSTRUCTION_BUNDLED))
        return ff_check_unsound(checker, FF_AFTER(index), FF_AFTER(index + 1),
                                "a base register is set inside a bundle");
    if (strchr(recipe->operands, 's') && walk->scc_is_live[index])
        return ff_check_unsound(checker, FF_AFTER(index), FF_NOWHERE,
                                "a base register is computed where $scc may be live");
    if (ff_check_generation(gpu) < recipe->first_generation)
        return ff_check_cannot_tell(checker, FF_AFTER(index), FF_NOWHERE, "this GPU may not have %s",
                                    recipe->name);
    return true;
}

/* Sums wrap at 32 bits, as the hardware's do. */
static bool add_term(ff_checker_t *checker, const recipe_t *recipe, const ff_operand_t *operand,
                     ff_base_t *sum) {
    ff_base_t term = {.object = FF_NONE};
    if (operand->kind == FF_OPERAND_OBJECT) {
        term.object = (uint32_t)operand->value;
    } else if (operand->kind == FF_OPERAND_IMMEDIATE) {
        term.constant = (int32_t)(uint32_t)operand->value;
    } else {
        term = checker->bases[operand->value];
        if (!ff_check_base_reaches(&term, sum->definition))
            return ff_check_unsound(checker, FF_AFTER(sum->definition), FF_NOWHERE,
                                    "a base register is computed from a register that has no value there");
        if (recipe->files == FF_IN_SGPRS && class_of(checker->after.function, operand).files != FF_IN_SGPRS)
            return ff_check_unsound(checker, FF_AFTER(sum->definition), FF_AFTER(term.definition),
                                    "a scalar instruction reads a vector register");
    }
    if (term.object != FF_NONE && sum->object != FF_NONE)
        return ff_check_cannot_tell(checker, FF_AFTER(sum->definition), FF_NOWHERE,
                                    "two addresses are added");
    sum->object = MIN(sum->object, term.object);
    sum->constant = (int32_t)((uint32_t)sum->constant + (uint32_t)term.constant);
    return true;
}

static bool define(ff_checker_t *checker, const ff_operand_t *target, ff_base_t value) {
    ff_base_t *base = &checker->bases[target->value];
    if (base->is_defined ||
        g_hash_table_contains(checker->lane_vgprs, ff_check_key(ff_check_vgpr_number(target))))
        return ff_check_unsound(checker, FF_AFTER(value.definition),
                                base->is_defined ? FF_AFTER(base->definition) : FF_NOWHERE,
                                "a base register is defined twice");
    *base = value;
    base->is_defined = true;
    base->has_value &= !(target->flags & FF_OPERAND_DEAD);
    return true;
}

static bool evaluate(walk_t *walk, const recipe_t *recipe, uint32_t index) {
    ff_checker_t *checker = walk->checker;
    const ff_function_t *after = checker->after.function;
    const ff_operand_t *operands = ff_operand_at(after, &after->instructions[index], 0);
    ff_base_t sum = {.has_value = true,
                     .is_global = walk->is_entry && (recipe->files == FF_IN_SGPRS || walk->has_all_lanes),
                     .definition = index,
                     .last_use = ff_range_end(walk->block) - 1,
                     .object = FF_NONE};
    if (recipe->files == FF_IN_VGPRS)
        arrput(walk->vector_bases, (uint32_t)operands->value);
    for (uint32_t i = 0; recipe->operands[i]; i++)
        if (recipe->operands[i] == 'x' && !add_term(checker, recipe, &operands[i], &sum))
            return false;
    ff_check_class_t class = class_of(after, operands);
    if (class.files != recipe->files || class.halves != 2)
        return ff_check_unsound(checker, FF_AFTER(index), FF_NOWHERE,
                                "%s cannot write a register of this class", recipe->name);
    return define(checker, operands, sum) &&
           (recipe->operands[1] != 'c' ||
            define(checker, &operands[1], (ff_base_t){.definition = index, .object = FF_NONE}));
}

/* A base serves no further than its last use, nor, if it is a VGPR that is not global, than a write of exec.
 */
static bool end_bases(walk_t *walk, uint32_t index) {
    ff_checker_t *checker = walk->checker;
    const ff_function_t *after = checker->after.function;
    FF_EACH_IN (operand, after->operands, after->instructions[index].operands) {
        if (!(operand->flags & FF_OPERAND_KILLED) || !ff_check_is_base(checker, operand))
            continue;
        ff_base_t *base = &checker->bases[operand->value];
        if (base->definition < walk->block.first)
            return ff_check_cannot_tell(checker, FF_AFTER(index), FF_AFTER(base->definition),
                                        "a base register is killed outside the block that sets it");
        base->last_use = base->is_global ? index : MIN(base->last_use, index);
        base->is_global = false;
    }
    if (!ff_check_writes_exec(after, &after->instructions[index]))
        return true;
    walk->has_all_lanes &= index < walk->room.first;
    while (FF_COUNT(walk->vector_bases)) {
        ff_base_t *base = &checker->bases[arrpop(walk->vector_bases)];
        base->last_use = MIN(base->last_use, index);
    }
    return true;
}

static bool walk_block(walk_t *walk, uint32_t block) {
    ff_checker_t *checker = walk->checker;
    const ff_function_t *after = checker->after.function;
    walk->block = after->blocks[block].instructions;
    walk->room = ff_check_room(checker, block, walk->is_old);
    walk->is_entry = block == 0 && !checker->graph.incoming[0].count;
    walk->has_all_lanes = true;
    arrfree(walk->vector_bases);
    for (uint32_t i = walk->block.first; i < ff_range_end(walk->block); i++) {
        const recipe_t *recipe = recipe_of(walk, &after->instructions[i]);
        if (recipe && (!check_place(walk, recipe, i) || !evaluate(walk, recipe, i)))
            return false;
        if (!end_bases(walk, i))
            return false;
    }
    return true;
}

static bool *find_old_vregs(const ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    bool *is_old = g_new0(bool, MAX(FF_COUNT(before->vregs), FF_COUNT(checker->after.function->vregs)) + 1);
    FF_EACH (instruction, before->instructions)
        FF_EACH_IN (operand, before->operands, instruction->operands)
            if (operand->kind == FF_OPERAND_VREG)
                is_old[operand->value] = true;
    return is_old;
}

/* Anchors are equal on both sides, so none can read or write a new register but through a changed address. */
bool ff_check_bases(ff_checker_t *checker) {
    const ff_function_t *after = checker->after.function;
    if (checker->before.function->properties.stage != FF_STAGE_LOCALS || !FF_COUNT(after->objects) ||
        !FF_COUNT(after->blocks))
        return true;
    checker->bases = g_new0(ff_base_t, FF_COUNT(after->vregs) + 1);
    g_autofree bool *is_old = find_old_vregs(checker);
    walk_t walk = {.checker = checker, .is_old = is_old};
    bool has_bases = false;
    for (uint32_t i = 0; i < FF_COUNT(after->instructions); i++) {
        if (recipe_of(&walk, &after->instructions[i])) {
            checker->after.roles[i] = FF_ROLE_IGNORED;
            has_bases = true;
        }
    }
    if (!has_bases)
        return true;
    walk.scc_is_live = ff_check_scc_liveness(checker);
    bool holds = true;
    for (uint32_t block = 0; holds && block < FF_COUNT(after->blocks); block++)
        holds = walk_block(&walk, block);
    g_free(walk.scc_is_live);
    arrfree(walk.vector_bases);
    return holds;
}
