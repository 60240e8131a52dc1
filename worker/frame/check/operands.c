#include "worker/frame/check/operands.h"

enum {
    LIVENESS_FLAGS = FF_OPERAND_UNDEF | FF_OPERAND_KILLED | FF_OPERAND_DEAD,
    RECORDED_FLAGS = (1 << FF_INSTRUCTION_FLAG_BITS) - 1,
};

static bool is_plain(const ff_operand_t *operand, uint32_t flags) {
    return ff_operand_is_register(operand) && !operand->tied &&
           (operand->flags & ~(LIVENESS_FLAGS | FF_OPERAND_RENAMABLE)) == flags;
}

static ff_check_class_t class_of(const ff_checker_t *checker, const ff_function_t *function,
                                 const ff_operand_t *operand) {
    if (operand->kind == FF_OPERAND_VREG)
        return ff_check_part(checker, function, operand).class;
    ff_physreg_t reg = (ff_physreg_t)operand->value;
    ff_register_file_t file = ff_physreg_file(reg);
    ff_check_class_t class = {.halves = ff_physreg_halves(reg),
                              .alignment = ff_physreg_first(reg) % 4 ? 2 : 4};
    if (file == FF_FILE_VGPR || file == FF_FILE_AGPR)
        class.files = file == FF_FILE_VGPR ? FF_IN_VGPRS : FF_IN_AGPRS;
    else if (file == FF_FILE_SGPR || (file == FF_FILE_SPECIAL && reg != FF_SCC && reg != FF_MODE))
        class.files = FF_IN_SGPRS;
    return class;
}

static ff_form_t form_of_copy(const ff_checker_t *checker, const ff_function_t *function,
                              const ff_operand_t *operands) {
    if (operands[1].kind != FF_OPERAND_VREG || !is_plain(&operands[1], 0))
        return FF_FORM_OTHER;
    ff_check_class_t to = class_of(checker, function, &operands[0]);
    ff_check_class_t from = class_of(checker, function, &operands[1]);
    if (!to.files || !from.files || to.halves != from.halves)
        return operands[0].kind == FF_OPERAND_PHYSREG ? FF_FORM_CAST : FF_FORM_OTHER;
    if (operands[0].kind == FF_OPERAND_PHYSREG || (to.files == FF_IN_SGPRS) == (from.files == FF_IN_SGPRS))
        return FF_FORM_COPY;
    return from.files == FF_IN_SGPRS ? FF_FORM_BROADCAST : FF_FORM_OTHER;
}

static bool is_constant_move(const ff_checker_t *checker, const ff_function_t *function,
                             const ff_instruction_t *instruction) {
    ff_meaning_t move = ff_meaning_of(checker, instruction);
    const ff_operand_t *operands = ff_operand_at(function, instruction, 0);
    uint32_t count = instruction->operands.count;
    bool is_scalar = move.files == FF_IN_SGPRS;
    if ((is_scalar ? count != 2 : count < 3) ||
        (operands[1].kind != FF_OPERAND_IMMEDIATE && operands[1].kind != FF_OPERAND_OBJECT))
        return false;
    for (uint32_t i = 2; i < count; i++)
        if (operands[i].kind != FF_OPERAND_PHYSREG || operands[i].value != FF_EXEC ||
            operands[i].flags != FF_OPERAND_IMPLICIT)
            return false;
    ff_check_class_t to = class_of(checker, function, operands);
    bool needs_pair = move.bytes == 8 && (is_scalar || checker->aligns_vector_tuples);
    return to.files && !(to.files & ~move.files) && to.halves * 2 == move.bytes &&
           (!needs_pair || to.alignment >= 4);
}

ff_form_t ff_check_form(const ff_checker_t *checker, const ff_function_t *function, uint32_t index) {
    const ff_instruction_t *instruction = &function->instructions[index];
    ff_effect_t effect = ff_meaning_of(checker, instruction).effect;
    uint32_t count = instruction->operands.count;
    if (effect == FF_DOES_OTHER || count == 0 || instruction->accesses.count ||
        (instruction->flags & RECORDED_FLAGS) || ff_check_bundle_goes_on(function, index))
        return FF_FORM_OTHER;
    const ff_operand_t *operands = ff_operand_at(function, instruction, 0);
    if (!is_plain(operands, FF_OPERAND_DEF))
        return FF_FORM_OTHER;
    if (effect == FF_DOES_COPY && count == 2)
        return form_of_copy(checker, function, operands);
    if (effect == FF_DOES_MOVE && is_constant_move(checker, function, instruction))
        return FF_FORM_CONSTANT;
    if (effect == FF_DOES_IMPLICIT_DEF && count == 1 &&
        (operands->kind == FF_OPERAND_PHYSREG ||
         !ff_check_part(checker, function, operands).has_unknown_index))
        return FF_FORM_UNDEFINED;
    return FF_FORM_OTHER;
}

bool ff_check_operand_is_kept(const ff_checker_t *checker, const ff_operand_t *old, const ff_operand_t *new) {
    if (old->kind == FF_OPERAND_CUSTOM_MASK && new->kind == old->kind)
        return ff_check_masks_equal(checker, old, new);
    ff_operand_t restored = *new;
    restored.flags |= old->flags & (FF_OPERAND_KILLED | FF_OPERAND_DEAD);
    return ff_operands_equal(old, &restored);
}

static bool was_changed(ff_checker_t *checker, ff_pair_t pair) {
    return ff_check_cannot_tell(checker, FF_BOTH(pair),
                                "an instruction other than a plain copy was changed, added or removed");
}

static bool keeps_class(ff_checker_t *checker, ff_pair_t pair, const ff_operand_t *old,
                        const ff_operand_t *new) {
    const ff_vreg_t *old_vreg = &checker->before.function->vregs[old->value];
    const ff_vreg_t *new_vreg = &checker->after.function->vregs[new->value];
    if (((old->flags ^ new->flags) & ~LIVENESS_FLAGS) || old->tied != new->tied ||
        old_vreg->flags != new_vreg->flags)
        return was_changed(checker, pair);
    if (old_vreg->class_name == new_vreg->class_name && old->subreg == new->subreg)
        return true;
    ff_check_class_t old_class = ff_check_part(checker, checker->before.function, old).class;
    ff_check_class_t new_class = ff_check_part(checker, checker->after.function, new).class;
    if (!old_class.files || !new_class.files)
        return ff_check_cannot_tell(checker, FF_BOTH(pair),
                                    "an operand changed, and its class or subregister index is unknown");
    const char *loss = ff_check_class_loss(old_class, new_class);
    return !loss || ff_check_unsound(checker, FF_BOTH(pair), "an operand does not keep its %s", loss);
}

/* Whether `a` is a definition that destroys some of `b` too soon. */
static bool clobbers(const ff_checker_t *checker, const ff_function_t *function, const ff_operand_t *a,
                     const ff_operand_t *b) {
    if (a->value != b->value || !(a->flags & FF_OPERAND_DEF))
        return false;
    if (!(b->flags & FF_OPERAND_DEF)) {
        if (!(a->flags & FF_OPERAND_EARLY_CLOBBER) || (b->flags & FF_OPERAND_UNDEF))
            return false;
        if (a->flags & FF_OPERAND_UNDEF)
            return true;
    }
    ff_part_t x = ff_check_part(checker, function, a);
    ff_part_t y = ff_check_part(checker, function, b);
    return x.first < y.first + y.class.halves && y.first < x.first + x.class.halves;
}

static int distance(const ff_operand_t *a, const ff_operand_t *b) {
    return (int)ff_subreg_first(a->subreg) - (int)ff_subreg_first(b->subreg);
}

static bool is_same_part(const ff_operand_t *a, const ff_operand_t *b) {
    return a->value == b->value && a->subreg == b->subreg;
}

/* MIR does not print most ties, so any two operands that are the same may have to be. That goes for two
 * uses too: an instruction may read only so many different SGPRs. */
static bool may_be_tied(const ff_operand_t *a, const ff_operand_t *b) {
    uint32_t either = a->flags | b->flags;
    return is_same_part(a, b) && ((either & FF_OPERAND_DEF) || !(either & FF_OPERAND_UNDEF));
}

static bool keeps_relation(ff_checker_t *checker, ff_pair_t pair, const ff_operand_t *old,
                           const ff_operand_t *new, uint32_t i, uint32_t j) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    if (may_be_tied(&old[i], &old[j]))
        return is_same_part(&new[i], &new[j]) ||
               ff_check_unsound(checker, FF_BOTH(pair),
                                "two operands that may be tied are no longer the same");
    if (!clobbers(checker, after, &new[i], &new[j]) && !clobbers(checker, after, &new[j], &new[i]))
        return true;
    if ((clobbers(checker, before, &old[i], &old[j]) || clobbers(checker, before, &old[j], &old[i])) &&
        distance(&old[i], &old[j]) == distance(&new[i], &new[j]))
        return true;
    return ff_check_unsound(checker, FF_BOTH(pair), "%s",
                            old[i].flags & old[j].flags & FF_OPERAND_DEF
                                ? "two definitions of one instruction overlap"
                                : "an early-clobber definition overlaps what its instruction reads");
}

static bool keeps_operands(ff_checker_t *checker, ff_pair_t pair, const ff_operand_t *old,
                           const ff_operand_t *new, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (old[i].kind != FF_OPERAND_VREG || new[i].kind != FF_OPERAND_VREG) {
            if (!ff_check_operand_is_kept(checker, &old[i], &new[i]))
                return was_changed(checker, pair);
            continue;
        }
        if (!keeps_class(checker, pair, &old[i], &new[i]))
            return false;
        for (uint32_t j = 0; j < i; j++) {
            bool are_related = old[j].kind == FF_OPERAND_VREG &&
                               (old[i].value == old[j].value || new[i].value == new[j].value);
            if (are_related && !keeps_relation(checker, pair, old, new, i, j))
                return false;
        }
    }
    return true;
}

bool ff_check_anchors_alike(ff_checker_t *checker, ff_pair_t pair) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    if (pair.before == FF_NONE || pair.after == FF_NONE)
        return was_changed(checker, pair);
    const ff_instruction_t *old = &before->instructions[pair.before];
    const ff_instruction_t *new = &after->instructions[pair.after];
    if (old->opcode != new->opcode || old->flags != new->flags ||
        old->operands.count != new->operands.count || old->accesses.count != new->accesses.count)
        return was_changed(checker, pair);
    for (uint32_t i = 0; i < old->accesses.count; i++)
        if (!ff_accesses_equal(&before->accesses[old->accesses.first + i],
                               &after->accesses[new->accesses.first + i]))
            return was_changed(checker, pair);
    return !old->operands.count || keeps_operands(checker, pair, ff_operand_at(before, old, 0),
                                                  ff_operand_at(after, new, 0), old->operands.count);
}
