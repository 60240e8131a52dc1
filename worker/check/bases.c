/* Base registers: new virtual registers that the entry block sets to an object's address plus a constant. */
#include "worker/check/checker.h"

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
    bool *is_old; /* of each virtual register: `before` names it */
    /* The last instruction so far that does each, or FF_NONE: */
    uint32_t changes_exec;
    uint32_t branches;
    bool scc_is_live;
} entry_t;

static bool is_new_definition(const entry_t *entry, const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_VREG && !entry->is_old[operand->value] && !operand->subreg &&
           (operand->flags & ~FF_OPERAND_DEAD) == FF_OPERAND_DEF;
}

static bool is_implicit(const ff_operand_t *operand, ff_physreg_t reg, uint32_t flags) {
    return operand->kind == FF_OPERAND_PHYSREG && operand->value == reg &&
           (operand->flags & ~FF_OPERAND_DEAD) == (FF_OPERAND_IMPLICIT | flags);
}

static bool fits(const entry_t *entry, char letter, const ff_operand_t *operand) {
    switch (letter) {
    case 'd': /* the result */
    case 'c': /* the carry */
        return is_new_definition(entry, operand);
    case 'x': /* a term of the sum */
        if (operand->kind == FF_OPERAND_IMMEDIATE)
            return operand->value >= INT32_MIN && operand->value <= UINT32_MAX;
        return operand->kind == FF_OPERAND_OBJECT ||
               (operand->kind == FF_OPERAND_VREG && !entry->is_old[operand->value] && !operand->subreg &&
                !(operand->flags & ~FF_OPERAND_KILLED));
    case '0': /* no clamping */
        return operand->kind == FF_OPERAND_IMMEDIATE && operand->value == 0;
    case 'e':
        return is_implicit(operand, FF_EXEC, 0);
    default:
        return is_implicit(operand, FF_SCC, FF_OPERAND_DEF);
    }
}

static const recipe_t *recipe_of(const entry_t *entry, const ff_instruction_t *instruction) {
    const ff_function_t *after = entry->checker->after.function;
    if (!instruction->operands.count || !is_new_definition(entry, ff_operand_at(after, instruction, 0)) ||
        instruction->accesses.count || instruction->flags)
        return NULL;
    for (const recipe_t *recipe = recipes; recipe < recipes + G_N_ELEMENTS(recipes); recipe++) {
        bool matches = g_str_equal(recipe->name, after->names[instruction->opcode]) &&
                       strlen(recipe->operands) == instruction->operands.count;
        for (uint32_t i = 0; matches && i < instruction->operands.count; i++)
            matches = fits(entry, recipe->operands[i], ff_operand_at(after, instruction, i));
        if (matches)
            return recipe;
    }
    return NULL;
}

static ff_check_class_t class_of(const ff_function_t *function, const ff_operand_t *vreg) {
    return ff_check_class(function->names[function->vregs[vreg->value].class_name]);
}

static bool check_place(const entry_t *entry, const recipe_t *recipe, uint32_t index) {
    ff_checker_t *checker = entry->checker;
    const char *gpu = checker->before.function->properties.gpu;
    if (entry->branches != FF_NONE)
        return ff_check_unsound(checker, FF_AFTER(index), FF_AFTER(entry->branches),
                                "a base register is set after a branch");
    if (recipe->files == FF_IN_VGPRS && entry->changes_exec != FF_NONE)
        return ff_check_unsound(checker, FF_AFTER(index), FF_AFTER(entry->changes_exec),
                                "a base register is set after exec has changed, so some lanes may lack it");
    if (strchr(recipe->operands, 's') && entry->scc_is_live)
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
        ff_base_t *source = &checker->bases[operand->value];
        term = *source;
        source->has_value &= !(operand->flags & FF_OPERAND_KILLED);
        if (!term.has_value)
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

static bool evaluate(ff_checker_t *checker, const recipe_t *recipe, uint32_t index) {
    const ff_function_t *after = checker->after.function;
    const ff_operand_t *operands = ff_operand_at(after, &after->instructions[index], 0);
    ff_base_t sum = {.has_value = true, .definition = index, .object = FF_NONE};
    for (uint32_t i = 0; recipe->operands[i]; i++)
        if (recipe->operands[i] == 'x' && !add_term(checker, recipe, &operands[i], &sum))
            return false;
    ff_check_class_t class = class_of(after, operands);
    if (class.files != recipe->files || class.halves != 2)
        return ff_check_unsound(checker, FF_AFTER(index), FF_NOWHERE,
                                "%s cannot write a register of this class", recipe->name);
    return define(checker, operands, sum) &&
           (recipe->operands[1] != 'c' || define(checker, &operands[1], (ff_base_t){.definition = index}));
}

static void pass_anchor(entry_t *entry, uint32_t index) {
    const ff_function_t *after = entry->checker->after.function;
    FF_EACH_IN (operand, after->operands, after->instructions[index].operands) {
        if (operand->kind == FF_OPERAND_BLOCK)
            entry->branches = index;
        if (operand->kind != FF_OPERAND_PHYSREG || !(operand->flags & FF_OPERAND_DEF))
            continue;
        if (ff_physregs_overlap((ff_physreg_t)operand->value, FF_EXEC))
            entry->changes_exec = index;
        if (operand->value == FF_SCC)
            entry->scc_is_live = !(operand->flags & FF_OPERAND_DEAD);
    }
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
    entry_t entry = {checker, is_old, FF_NONE, FF_NONE, false};
    FF_EACH_IN (live_in, after->live_ins, after->blocks[0].live_ins)
        entry.scc_is_live |= live_in->reg == FF_SCC;
    ff_range_t range = after->blocks[0].instructions;
    for (uint32_t i = range.first; i < ff_range_end(range); i++) {
        const recipe_t *recipe = recipe_of(&entry, &after->instructions[i]);
        if (!recipe) {
            pass_anchor(&entry, i);
            continue;
        }
        if (!check_place(&entry, recipe, i) || !evaluate(checker, recipe, i))
            return false;
        checker->after.roles[i] = FF_ROLE_IGNORED;
    }
    return true;
}
