#include "tests/oracle/mutate.h"

#include "tests/oracle/mutant.h"

enum {
    TAGS = FF_ACCESS_TBAA | FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS,
};

#define LANE_WRITE "SI_SPILL_S32_TO_VGPR"
#define LANE_READ "SI_RESTORE_S32_FROM_VGPR"

/* The slot of some spill whose opcode begins with `prefix`, other than `except`; or FF_NONE. */
static uint32_t pick_slot(const mutant_t *mutant, const char *prefix, uint32_t except) {
    choice_t choice = {FF_NONE, 0};
    for (uint32_t i = 0; i < FF_COUNT(mutant->function->instructions); i++) {
        if (!g_str_has_prefix(opcode_at(mutant, i), prefix))
            continue;
        const ff_operand_t *slot = operand_at(mutant, i, 1);
        if (slot->kind == FF_OPERAND_OBJECT && slot->value != except)
            offer(mutant, &choice, (uint32_t)slot->value);
    }
    return choice.picked;
}

static uint32_t pick_local(const mutant_t *mutant, uint32_t except) {
    choice_t choice = {FF_NONE, 0};
    for (uint32_t i = 0; i < FF_COUNT(mutant->function->objects); i++) {
        const ff_object_t *object = &mutant->function->objects[i];
        if (i != except && object->type == FF_OBJECT_LOCAL && ff_object_is_loose(object))
            offer(mutant, &choice, i);
    }
    return choice.picked;
}

void drop_claim(ff_access_t *access) {
    access->pointer_kind = FF_POINTER_NONE;
    access->pointer = 0;
    access->flags &= ~TAGS;
}

/* Merges with care for size, alignment and memory operands, so that only the sharing can be at fault. */
static bool merge(const mutant_t *mutant, uint32_t from, uint32_t into) {
    if (from == FF_NONE || into == FF_NONE)
        return false;
    ff_function_t *function = mutant->function;
    ff_object_t *objects = function->objects;
    objects[into].size = MAX(objects[into].size, objects[from].size);
    objects[into].alignment = MAX(objects[into].alignment, objects[from].alignment);
    objects[from].flags |= FF_OBJECT_REMOVED;
    FF_EACH (object, objects)
        if (object->host == from + 1)
            object->host = into + 1;
    FF_EACH (operand, function->operands)
        if (operand->kind == FF_OPERAND_OBJECT && operand->value == from)
            operand->value = into;
    FF_EACH (access, function->accesses) {
        if (access->pointer_kind == FF_POINTER_OBJECT && access->pointer == from)
            access->pointer = into;
        if (objects[into].type == FF_OBJECT_LOCAL)
            drop_claim(access);
    }
    return true;
}

static bool merge_spills(const mutant_t *mutant, const char *one_prefix, const char *other_prefix) {
    uint32_t one = pick_slot(mutant, one_prefix, FF_NONE);
    uint32_t other = pick_slot(mutant, other_prefix, one);
    return ff_chance(mutant->random, 50) ? merge(mutant, one, other) : merge(mutant, other, one);
}

static bool merge_slots(const mutant_t *mutant) {
    static const char *const prefixes[] = {"SI_SPILL_S", "SI_SPILL_V", "SI_SPILL_WWM"};
    const char *prefix = FF_PICK(mutant->random, prefixes);
    return merge_spills(mutant, prefix, prefix);
}

static bool merge_locals(const mutant_t *mutant) {
    uint32_t one = pick_local(mutant, FF_NONE);
    return merge(mutant, one, pick_local(mutant, one));
}

static bool merge_whole_wave(const mutant_t *mutant) {
    return merge_spills(mutant, "SI_SPILL_WWM", "SI_SPILL_V");
}

static bool mix_stack_ids(const mutant_t *mutant) {
    if (ff_chance(mutant->random, 75))
        return merge_spills(mutant, "SI_SPILL_S", "SI_SPILL_V");
    uint32_t slot = pick_slot(mutant, "SI_SPILL_", FF_NONE);
    if (slot == FF_NONE)
        return false;
    ff_object_t *object = &mutant->function->objects[slot];
    object->stack_id = object->stack_id == FF_STACK_DEFAULT ? FF_STACK_SGPR_SPILL : FF_STACK_DEFAULT;
    return true;
}

static bool swap_lanes(const mutant_t *mutant) {
    const char *opcode = ff_chance(mutant->random, 50) ? LANE_WRITE : LANE_READ;
    choice_t one = {0};
    choice_t other = {0};
    for (uint32_t i = 0; i < FF_COUNT(mutant->function->instructions); i++) {
        if (g_str_equal(opcode_at(mutant, i), opcode)) {
            offer(mutant, &one, i);
            offer(mutant, &other, i);
        }
    }
    if (one.picked == other.picked)
        return false;
    ff_operand_t lane = *operand_at(mutant, one.picked, 2);
    *operand_at(mutant, one.picked, 2) = *operand_at(mutant, other.picked, 2);
    *operand_at(mutant, other.picked, 2) = lane;
    return true;
}

static bool drop_save(const mutant_t *mutant) {
    choice_t choice = {0};
    for (uint32_t i = 0; i < FF_COUNT(mutant->function->instructions); i++)
        if (g_str_has_suffix(opcode_at(mutant, i), "_SAVE") || g_str_equal(opcode_at(mutant, i), LANE_WRITE))
            offer(mutant, &choice, i);
    return remove_picked(mutant, choice);
}

static bool lower_alignment(const mutant_t *mutant) {
    ff_object_t *objects = mutant->function->objects;
    choice_t choice = {0};
    for (uint32_t i = 0; i < FF_COUNT(objects); i++)
        if (objects[i].alignment > 4 && !(objects[i].flags & FF_OBJECT_REMOVED))
            offer(mutant, &choice, i);
    if (choice.seen)
        objects[choice.picked].alignment /= 2;
    return choice.seen;
}

/* Gives memory operands back their old pointer or their old tags. */
static bool leave_operands_stale(const mutant_t *mutant) {
    ff_function_t *function = mutant->function;
    const ff_function_t *original = mutant->original;
    bool keeps_tags = ff_chance(mutant->random, 40);
    bool has_changed = false;
    FF_EACH (instruction, function->instructions) {
        if (instruction->accesses.count == 0 || instruction->origin == FF_NONE ||
            ff_chance(mutant->random, 40))
            continue;
        ff_access_t *access = &function->accesses[instruction->accesses.first];
        ff_access_t stale = original->accesses[original->instructions[instruction->origin].accesses.first];
        if (keeps_tags) {
            stale.pointer_kind = access->pointer_kind;
            stale.pointer = access->pointer;
        } else {
            stale.flags = access->flags;
        }
        if (stale.pointer_kind == FF_POINTER_OBJECT) {
            function->objects[stale.pointer].flags &= ~(uint32_t)FF_OBJECT_REMOVED;
            function->objects[stale.pointer].host = 0;
        }
        has_changed |= !ff_accesses_equal(access, &stale);
        *access = stale;
    }
    return has_changed;
}

static bool mark_last_use(const mutant_t *mutant) {
    choice_t choice = {0};
    for (uint32_t i = 0; i < FF_COUNT(mutant->function->instructions); i++)
        if (g_str_has_prefix(opcode_at(mutant, i), "SI_SPILL_V") &&
            g_str_has_suffix(opcode_at(mutant, i), "_RESTORE"))
            offer(mutant, &choice, mutant->function->instructions[i].accesses.first);
    if (choice.seen)
        mutant->function->accesses[choice.picked].flags |= FF_ACCESS_LAST_USE;
    return choice.seen;
}

/* Drops one of the restores that stand last in a returning block. */
static bool lose_callee_save(const mutant_t *mutant) {
    choice_t choice = {0};
    FF_EACH (block, mutant->function->blocks) {
        uint32_t i = ff_range_end(block->instructions) - 1;
        while (block->successors.count == 0 && i-- > block->instructions.first) {
            if (g_str_equal(opcode_at(mutant, i), LANE_READ))
                offer(mutant, &choice, i);
            else if (!g_str_equal(opcode_at(mutant, i), "KILL"))
                break;
        }
    }
    return remove_picked(mutant, choice);
}

/* Whether some edge leads backward over the block. */
static bool is_in_loop(const ff_function_t *function, uint32_t block) {
    for (uint32_t latch = block; latch < FF_COUNT(function->blocks); latch++)
        FF_EACH_IN (successor, function->successors, function->blocks[latch].successors)
            if (*successor <= block)
                return true;
    return false;
}

static bool move_definition_into_loop(const mutant_t *mutant) {
    ff_function_t *function = mutant->function;
    choice_t write = {0};
    for (uint32_t i = 0; i < FF_COUNT(function->instructions); i++)
        if (g_str_equal(opcode_at(mutant, i), LANE_WRITE) &&
            operand_at(mutant, i, 0)->kind == FF_OPERAND_VREG && is_in_loop(function, block_of(function, i)))
            offer(mutant, &write, i);
    for (uint32_t i = 0; write.seen && i < FF_COUNT(function->instructions); i++) {
        if (!g_str_equal(opcode_at(mutant, i), "IMPLICIT_DEF") ||
            operand_at(mutant, i, 0)->kind != FF_OPERAND_VREG ||
            operand_at(mutant, i, 0)->value != operand_at(mutant, write.picked, 0)->value)
            continue;
        ff_splice_t splice = {0};
        ff_splice_insert(&splice, block_of(function, write.picked), write.picked, function->instructions[i]);
        ff_splice_remove(&splice, block_of(function, i), i);
        ff_splice_apply(&splice, function);
        return true;
    }
    return false;
}

static const struct {
    const char *name;
    bool (*apply)(const mutant_t *mutant);
    bool suits_original; /* it makes sense on a function that no pass has touched */
} mutations[FF_MUTATION_COUNT] = {
    [FF_MUTATION_SLOTS_MERGED] = {"live slots merged", merge_slots, true},
    [FF_MUTATION_LOCALS_MERGED] = {"live locals merged", merge_locals, false},
    [FF_MUTATION_WHOLE_WAVE_MERGED] = {"whole-wave slot merged with per-lane", merge_whole_wave, true},
    [FF_MUTATION_STACK_IDS_MIXED] = {"stack IDs mixed", mix_stack_ids, true},
    [FF_MUTATION_LANES_SWAPPED] = {"lanes swapped", swap_lanes, false},
    [FF_MUTATION_SAVE_DROPPED] = {"save dropped", drop_save, true},
    [FF_MUTATION_ALIGNMENT_LOWERED] = {"alignment lowered", lower_alignment, true},
    [FF_MUTATION_OPERAND_STALE] = {"memory operand left stale", leave_operands_stale, false},
    [FF_MUTATION_CALLEE_SAVE_LOST] = {"callee-saved register not restored", lose_callee_save, false},
    [FF_MUTATION_DEFINITION_IN_LOOP] = {"lane VGPR defined in a loop", move_definition_into_loop, false},
    [FF_MUTATION_OBJECT_SHIFTED] = {"local at the wrong offset", shift_object, false},
    [FF_MUTATION_OBJECTS_OVERLAP] = {"live locals overlap", overlap_objects, false},
    [FF_MUTATION_IMMEDIATE] = {"wrong immediate", change_immediate, false},
    [FF_MUTATION_IMMEDIATE_OVERFLOWS] = {"immediate out of range", overflow_immediate, false},
    [FF_MUTATION_BASE] = {"wrong base", change_base, false},
    [FF_MUTATION_SPILL_SHIFTED] = {"spill at the wrong offset", shift_spills, false},
    [FF_MUTATION_LAST_USE] = {"false last-use mark", mark_last_use, true},
    [FF_MUTATION_JOIN_FORCED] = {"refused join forced", force_join, false},
    [FF_MUTATION_JOIN_SHIFTED] = {"joined at the wrong subregister", join_at_wrong_subregister, true},
    [FF_MUTATION_COPY_DROPPED] = {"copy dropped", drop_copy, true},
    [FF_MUTATION_UNDEF_FLAG] = {"wrong undef flag", add_undef_flag, true},
    [FF_MUTATION_DEAD_FLAG] = {"wrong dead or killed flag", add_dead_flag, true},
    [FF_MUTATION_IMPLICIT_DEF] = {"IMPLICIT_DEF misplaced", misplace_implicit_def, true},
    [FF_MUTATION_CONSTANT] = {"wrong constant", use_wrong_constant, true},
};

const char *ff_mutation_name(ff_mutation_t mutation) {
    return mutations[mutation].name;
}

ff_function_t *ff_mutate(const ff_function_t *original, const ff_function_t *rewrite, ff_mutation_t mutation,
                         ff_random_t *random) {
    if ((mutation >= FF_FIRST_WRONG_JOIN) != (original->properties.stage == FF_STAGE_COPIES))
        return NULL;
    bool starts_over = mutations[mutation].suits_original && ff_chance(random, 50);
    g_autoptr(ff_function_t) function = ff_function_copy(starts_over ? original : rewrite);
    mutant_t mutant = {original, function, random};
    return mutations[mutation].apply(&mutant) ? g_steal_pointer(&function) : NULL;
}
