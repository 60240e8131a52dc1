#include "compiler/plugin/rewrite.h"

#include "proto/edits.h"
#include "worker/frame/amdgpu/gpu.h"
#include "worker/frame/check/check.h"
#include "worker/frame/pipeline.h"

enum {
    DWORD = 4,
};

static bool is_constant(const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_IMMEDIATE || operand->kind == FF_OPERAND_OBJECT;
}

static bool can_change_operand(const ff_operand_t *old, const ff_operand_t *new) {
    bool is_plain_use = !new->flags && !new->subreg && !new->tied &&
                        (new->kind == FF_OPERAND_VREG || (new->kind == FF_OPERAND_PHYSREG && !new->value));
    return ff_operands_equal(old, new) || (is_constant(old) && (is_constant(new) || is_plain_use));
}

static bool can_change_access(const ff_access_t *old, const ff_access_t *new) {
    return new->pointer_kind == FF_POINTER_NONE || new->pointer_kind == FF_POINTER_OBJECT ||
           (new->pointer_kind == old->pointer_kind &&new->pointer == old->pointer);
}

static bool can_change(const ff_function_t *before, const ff_function_t *after, const ff_instruction_t *new) {
    const ff_instruction_t *old = &before->instructions[new->origin];
    bool can = old->opcode == new->opcode && old->flags == new->flags &&
               old->operands.count == new->operands.count && old->accesses.count == new->accesses.count;
    for (uint32_t i = 0; can && i < old->operands.count; i++)
        can = can_change_operand(ff_operand_at(before, old, i), ff_operand_at(after, new, i));
    for (uint32_t i = 0; can && i < old->accesses.count; i++)
        can = can_change_access(&before->accesses[old->accesses.first + i],
                                &after->accesses[new->accesses.first + i]);
    return can;
}

/* Implicit operands come with the opcode. */
static bool can_add(const ff_function_t *after, const ff_instruction_t *instruction) {
    bool can =
        after->properties.stage == FF_STAGE_LOCALS && !instruction->flags && !instruction->accesses.count;
    FF_EACH_IN (operand, after->operands, instruction->operands)
        can &= is_constant(operand) || (operand->kind == FF_OPERAND_VREG && !operand->subreg) ||
               (operand->flags & FF_OPERAND_IMPLICIT);
    return can;
}

/* The live interval of a virtual register would have to follow. */
static bool can_remove(const ff_function_t *before, uint32_t first, uint32_t end) {
    for (uint32_t index = first; index < end; index++)
        FF_EACH_IN (operand, before->operands, before->instructions[index].operands)
            if (operand->kind == FF_OPERAND_VREG)
                return false;
    return true;
}

static bool can_edit_block(const ff_function_t *before, const ff_function_t *after, uint32_t block) {
    uint32_t next = before->blocks[block].instructions.first;
    uint32_t end = ff_range_end(before->blocks[block].instructions);
    FF_EACH_IN (instruction, after->instructions, after->blocks[block].instructions) {
        uint32_t origin = instruction->origin;
        if (origin == FF_NONE ? !can_add(after, instruction)
                              : origin < next || origin >= end || !can_remove(before, next, origin) ||
                                    !can_change(before, after, instruction))
            return false;
        next = origin == FF_NONE ? next : origin + 1;
    }
    return can_remove(before, next, end);
}

static bool objects_equal(const ff_object_t *a, const ff_object_t *b) {
    return a->type == b->type && a->stack_id == b->stack_id && a->flags == b->flags &&
           a->alignment == b->alignment && a->size == b->size && a->offset == b->offset;
}

/* A stage's own kind of object may go, and change its size and alignment. Spill slots may also come. */
static bool can_edit_object(const ff_function_t *before, const ff_function_t *after, uint32_t index) {
    static const ff_object_t new_slot = {.type = FF_OBJECT_SPILL_SLOT};
    const ff_object_t *new = &after->objects[index];
    ff_object_t allowed = index < FF_COUNT(before->objects) ? before->objects[index] : new_slot;
    ff_object_type_t own =
        before->properties.stage == FF_STAGE_LOCALS ? FF_OBJECT_LOCAL : FF_OBJECT_SPILL_SLOT;
    if (allowed.flags || allowed.type != own)
        return objects_equal(&allowed, new);
    if (new->flags == FF_OBJECT_REMOVED)
        return true;
    allowed.size = new->size ? new->size : allowed.size;
    allowed.alignment = new->alignment;
    return objects_equal(&allowed, new);
}

static bool can_edit(const ff_function_t *before, const ff_function_t *after) {
    bool can = true;
    for (uint32_t block = 0; can && block < FF_COUNT(after->blocks); block++)
        can = can_edit_block(before, after, block);
    for (uint32_t object = 0; can && object < FF_COUNT(after->objects); object++)
        can = can_edit_object(before, after, object);
    return can;
}

static bool check_rewrite(const ff_function_t *before, const ff_function_t *after, GError **error) {
    g_auto(ff_verdict_t) verdict = ff_check(before, after);
    if (verdict.kind != FF_VERDICT_SOUND)
        return FF_FAIL(error, FF_ERROR_INPUT, "its result is not proved: %s", verdict.reason);
    return can_edit(before, after) ||
           FF_FAIL(error, FF_ERROR_INPUT, "its result makes a change that the plugin cannot make");
}

static uint32_t count_last_uses(const ff_function_t *function) {
    uint32_t count = 0;
    FF_EACH (access, function->accesses)
        count += (access->flags & FF_ACCESS_LAST_USE) != 0;
    return count;
}

/* llc moves what slots it can into spare AGPRs or VGPRs, each whole or not at all. So up to a slot's worth of
 * registers may stay unused, and a smaller saving may turn into a loss. */
static uint64_t uncertain_bytes(const ff_function_t *function) {
    int64_t largest = DWORD;
    if (ff_gpu_describe(function->properties.gpu).has_agprs &&
        function->properties.stage == FF_STAGE_VGPR_SPILLS)
        FF_EACH (object, function->objects)
            if (object->type == FF_OBJECT_SPILL_SLOT && ff_object_is_loose(object))
                largest = MAX(largest, object->size);
    return (uint64_t)largest - DWORD;
}

/* The pass on locals has made its own comparison. That on slots began with LLVM's answer. */
static bool is_better(const ff_function_t *before, const ff_function_t *after, const ff_figures_t *figures) {
    if (before->properties.stage == FF_STAGE_LOCALS)
        return !ff_function_is_untouched(after, before);
    return figures->frame_after + uncertain_bytes(after) < figures->frame_before ||
           count_last_uses(after) < count_last_uses(before);
}

ff_function_t *ff_rewrite_find(const ff_function_t *before, uint32_t options, uint32_t effort,
                               GError **error) {
    if (!ff_function_validate(before, error))
        return NULL;
    ff_recipe_t recipe = ff_recipe_of_plugin();
    recipe.options |= options;
    recipe.effort = effort;
    g_autoptr(ff_function_t) after = ff_function_copy(before);
    g_autoptr(ff_result_t) result = ff_result_new();
    ff_run_passes(after, recipe, result);
    bool is_taken = is_better(before, after, &result->figures) && ff_function_validate(after, error) &&
                    check_rewrite(before, after, error);
    return is_taken ? g_steal_pointer(&after) : NULL;
}

bool ff_rewrite_was_applied(const ff_function_t *rewrite, ff_function_t *reread) {
    if (FF_COUNT(reread->objects) != FF_COUNT(rewrite->objects) ||
        FF_COUNT(reread->instructions) != FF_COUNT(rewrite->instructions))
        return false;
    /* LLVM numbers new objects itself, and forgets all about removed ones. */
    for (uint32_t i = 0; i < FF_COUNT(rewrite->objects); i++) {
        if (reread->objects[i].flags & rewrite->objects[i].flags & FF_OBJECT_REMOVED)
            reread->objects[i] = rewrite->objects[i];
        reread->objects[i].id = rewrite->objects[i].id;
    }
    g_autoptr(GBytes) difference = ff_edits_between(rewrite, reread);
    return !difference;
}
