/* Lines up the two sides of each block: anchor with anchor, and the moves between them into steps. */
#include "worker/frame/check/checker.h"

bool ff_check_masks_equal(const ff_checker_t *checker, const ff_operand_t *old, const ff_operand_t *new) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    ff_range_t a = before->masks[old->value];
    ff_range_t b = after->masks[new->value];
    return a.count == b.count &&
           (!a.count || !memcmp(&before->mask_registers[a.first], &after->mask_registers[b.first],
                                a.count * sizeof(ff_physreg_t)));
}

static bool report_mismatch(ff_checker_t *checker, ff_pair_t pair) {
    const ff_function_t *after = checker->after.function;
    const ff_instruction_t *instruction = pair.after == FF_NONE ? NULL : &after->instructions[pair.after];
    ff_effect_t effect = instruction ? ff_meaning_of(checker, instruction).effect : FF_DOES_OTHER;
    if (effect == FF_DOES_LANE_WRITE || effect == FF_DOES_LANE_READ)
        return ff_check_unsound(checker, FF_BOTH(pair),
                                "a lane access is malformed, or its VGPR is in use for something else");
    if (effect == FF_DOES_SAVE || effect == FF_DOES_RESTORE) {
        FF_EACH_IN (operand, after->operands, instruction->operands)
            if (operand->kind == FF_OPERAND_OBJECT && checker->after.exposed_by[operand->value] != FF_NONE) {
                return ff_check_unsound(checker, FF_AFTER(pair.after),
                                        FF_AFTER(checker->after.exposed_by[operand->value]),
                                        "%s%u cannot hold this spill: it is too small, has another stack ID "
                                        "or type, or is reached in other ways",
                                        FF_OBJECT_NAME(&after->objects[operand->value]));
            }
    }
    return ff_check_cannot_tell(checker, FF_BOTH(pair),
                                "an instruction that is not a spill was changed, added or removed");
}

static bool same_shape(const ff_instruction_t *old, const ff_instruction_t *new) {
    return old->opcode == new->opcode && old->flags == new->flags &&
           old->operands.count == new->operands.count;
}

/* An object may have become any other, or a base register. */
static bool operands_match(const ff_checker_t *checker, const ff_operand_t *old, const ff_operand_t *new) {
    if (old->kind == FF_OPERAND_CUSTOM_MASK && old->kind == new->kind)
        return ff_check_masks_equal(checker, old, new);
    if (old->kind == FF_OPERAND_OBJECT)
        return new->kind == FF_OPERAND_OBJECT || ff_check_is_base(checker, new);
    return ff_operands_equal(old, new);
}

/* Whether the operand at `position` is the address or the immediate of an access to an object. */
static bool is_addressing(ff_check_scratch_form_t form, const ff_operand_t *old, const ff_operand_t *new,
                          uint32_t count, uint32_t position) {
    return (position == form.address || position == form.immediate) && form.immediate < count &&
           old[form.address].kind == FF_OPERAND_OBJECT && old[form.immediate].kind == FF_OPERAND_IMMEDIATE &&
           new[form.immediate].kind == FF_OPERAND_IMMEDIATE;
}

static bool match_operands(ff_checker_t *checker, ff_pair_t pair, const ff_operand_t *old,
                           const ff_operand_t *new, uint32_t count) {
    const ff_function_t *before = checker->before.function;
    ff_check_scratch_form_t changed = {FF_SCRATCH_NONE, FF_NONE, FF_NONE};
    for (uint32_t i = 0; i < count; i++) {
        bool matches = operands_match(checker, &old[i], &new[i]);
        if (matches && old[i].kind == new[i].kind)
            continue;
        ff_check_scratch_form_t form =
            ff_check_scratch_form(before->names[before->instructions[pair.before].opcode]);
        if (is_addressing(form, old, new, count, i))
            changed = form;
        else if (!matches)
            return report_mismatch(checker, pair);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (old[i].kind != FF_OPERAND_OBJECT || i == changed.address)
            continue;
        if (new[i].kind == FF_OPERAND_OBJECT
                ? !ff_check_note_home(checker, (uint32_t)old[i].value, (uint32_t) new[i].value, 0, pair)
                : !ff_check_address_value(checker, pair, i))
            return false;
    }
    return changed.mode == FF_SCRATCH_NONE || ff_check_address(checker, pair, changed);
}

static bool match_anchors(ff_checker_t *checker, ff_pair_t pair) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    const ff_instruction_t *old = &before->instructions[pair.before];
    const ff_instruction_t *new = &after->instructions[pair.after];
    if (!same_shape(old, new))
        return report_mismatch(checker, pair);
    if (new->accesses.count)
        arrput(checker->accesses, pair);
    return !old->operands.count || match_operands(checker, pair, ff_operand_at(before, old, 0),
                                                  ff_operand_at(after, new, 0), old->operands.count);
}

/* Two slot moves may be partners if they differ only in where they go. */
static bool may_pair(const ff_checker_t *checker, uint32_t before, uint32_t after) {
    const ff_instruction_t *old = &checker->before.function->instructions[before];
    const ff_instruction_t *new = &checker->after.function->instructions[after];
    if (checker->before.roles[before] != FF_ROLE_SLOT_MOVE || !same_shape(old, new))
        return false;
    for (uint32_t i = 0; i < old->operands.count; i++) {
        const ff_operand_t *a = ff_operand_at(checker->before.function, old, i);
        const ff_operand_t *b = ff_operand_at(checker->after.function, new, i);
        bool is_address = i == 1 || (i == 3 && !ff_meaning_of(checker, old).is_scalar);
        if (!is_address && !ff_operands_equal(a, b))
            return false;
    }
    return true;
}

bool ff_check_is_slot_copy(const ff_checker_t *checker, uint32_t restore, uint32_t save) {
    const ff_side_t *side = &checker->before;
    if (restore == FF_NONE || save == FF_NONE || side->roles[restore] != FF_ROLE_SLOT_MOVE ||
        side->roles[save] != FF_ROLE_SLOT_MOVE)
        return false;
    ff_slot_move_t first = ff_check_slot_move(checker, side, restore);
    ff_slot_move_t second = ff_check_slot_move(checker, side, save);
    return first.meaning.effect == FF_DOES_RESTORE && second.meaning.effect == FF_DOES_SAVE &&
           first.meaning.is_whole_wave == second.meaning.is_whole_wave &&
           first.data->kind == second.data->kind && first.data->value == second.data->value &&
           first.data->subreg == second.data->subreg;
}

uint32_t ff_check_neighbour(const ff_side_t *side, ff_range_t range, uint32_t instruction, int direction) {
    for (uint32_t i = instruction + direction; i >= range.first && i < ff_range_end(range); i += direction)
        if (side->roles[i] != FF_ROLE_IGNORED)
            return i;
    return FF_NONE;
}

/* Whether the move is one that rewrites remove. This only guides the pairing, which proves nothing. */
static bool looks_removable(const ff_checker_t *checker, ff_range_t run, uint32_t move) {
    const ff_side_t *side = &checker->before;
    uint32_t next = ff_check_neighbour(side, run, move, 1);
    if (ff_check_is_slot_copy(checker, move, next))
        return ff_check_slot_move(checker, side, next).data->flags & FF_OPERAND_KILLED;
    return (ff_check_slot_move(checker, side, move).data->flags & FF_OPERAND_UNDEF) ||
           ff_check_is_slot_copy(checker, ff_check_neighbour(side, run, move, -1), move);
}

static bool has_moves(const ff_side_t *side, ff_range_t range) {
    for (uint32_t i = range.first; i < ff_range_end(range); i++)
        if (side->roles[i] != FF_ROLE_IGNORED)
            return true;
    return false;
}

static void add_unpaired(ff_checker_t *checker, uint32_t block, ff_pair_t from, ff_pair_t to) {
    ff_step_t step = {
        block, {from.before, to.before - from.before}, {from.after, to.after - from.after}, false};
    if (has_moves(&checker->before, step.before) || has_moves(&checker->after, step.after))
        arrput(checker->steps, step);
}

/* Gives each slot move of `after` in the run its latest possible partner. They come out last first. */
static bool pair_late(ff_checker_t *checker, ff_pair_t from, ff_pair_t to, ff_pair_t **pairs) {
    uint32_t before = to.before;
    for (uint32_t after = to.after; after-- > from.after;) {
        if (checker->after.roles[after] != FF_ROLE_SLOT_MOVE)
            continue;
        uint32_t nearest = before > from.before ? before - 1 : FF_NONE;
        while (before > from.before && !may_pair(checker, before - 1, after))
            before--;
        if (before == from.before)
            return ff_check_cannot_tell(checker, FF_BEFORE(nearest), FF_AFTER(after),
                                        "a save or restore was added, moved or given other operands");
        before--;
        arrput(*pairs, ((ff_pair_t){before, after}));
    }
    return true;
}

/* Splits the moves between two anchors into steps. */
static bool align_run(ff_checker_t *checker, uint32_t block, ff_pair_t from, ff_pair_t to) {
    ff_range_t run = {from.before, to.before - from.before};
    ff_pair_t *pairs = NULL;
    bool paired = pair_late(checker, from, to, &pairs);
    while (paired && FF_COUNT(pairs)) {
        ff_pair_t pair = arrpop(pairs);
        uint32_t early = from.before;
        while (early < pair.before &&
               (!may_pair(checker, early, pair.after) || looks_removable(checker, run, early)))
            early++;
        pair.before = early;
        add_unpaired(checker, block, from, pair);
        arrput(checker->steps, ((ff_step_t){block, {pair.before, 1}, {pair.after, 1}, true}));
        from = (ff_pair_t){pair.before + 1, pair.after + 1};
    }
    add_unpaired(checker, block, from, to);
    arrfree(pairs);
    return paired;
}

static uint32_t next_anchor(const ff_side_t *side, uint32_t from, uint32_t end) {
    while (from < end && side->roles[from] != FF_ROLE_ANCHOR)
        from++;
    return from;
}

static bool align_block(ff_checker_t *checker, uint32_t block) {
    ff_range_t old = checker->before.function->blocks[block].instructions;
    ff_range_t new = checker->after.function->blocks[block].instructions;
    ff_pair_t end = {ff_range_end(old), ff_range_end(new)};
    for (ff_pair_t from = {old.first, new.first};;) {
        ff_pair_t to = {next_anchor(&checker->before, from.before, end.before),
                        next_anchor(&checker->after, from.after, end.after)};
        bool old_ends = to.before == end.before;
        bool new_ends = to.after == end.after;
        if (old_ends != new_ends)
            return report_mismatch(
                checker, (ff_pair_t){old_ends ? FF_NONE : to.before, new_ends ? FF_NONE : to.after});
        if (!old_ends && !match_anchors(checker, to))
            return false;
        if ((to.before != from.before || to.after != from.after) && !align_run(checker, block, from, to))
            return false;
        if (old_ends)
            return true;
        from = (ff_pair_t){to.before + 1, to.after + 1};
    }
}

bool ff_check_align(ff_checker_t *checker) {
    uint32_t object_count = FF_COUNT(checker->before.function->objects);
    checker->homes = g_new(ff_home_t, object_count + 1);
    for (uint32_t i = 0; i < object_count; i++)
        checker->homes[i] = (ff_home_t){.storage = FF_NONE, .witness = {FF_NONE, FF_NONE}};
    for (uint32_t block = 0; block < FF_COUNT(checker->before.function->blocks); block++)
        if (!align_block(checker, block))
            return false;
    return true;
}
