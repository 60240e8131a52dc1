#include "proto/edits.h"

#include "proto/job.pb-c.h"
#include "proto/limits.h"
#include "proto/tables.h"

static bool is_kept(const ff_function_t *before, const ff_function_t *after,
                    const ff_instruction_t *instruction) {
    return instruction->origin != FF_NONE &&
           ff_instructions_equal(before, &before->instructions[instruction->origin], after, instruction);
}

static void begin_step(Framefold__Edits *edits, uint32_t kept_first) {
    edits->kept_firsts[edits->n_kept_firsts++] = kept_first;
    edits->n_kept_counts++;
    edits->n_patched_counts++;
}

/* Fills in the steps, and returns the instructions that the patch must list. */
static ff_instruction_t *find_steps(ff_arena_t *arena, const ff_function_t *before,
                                    const ff_function_t *after, Framefold__Edits *edits) {
    size_t most = arrlenu(after->instructions) + 1;
    edits->kept_firsts = FF_NEW(arena, uint32_t, most);
    edits->kept_counts = FF_NEW(arena, uint32_t, most);
    edits->patched_counts = FF_NEW(arena, uint32_t, most);
    edits->origins = FF_NEW(arena, uint32_t, most);
    begin_step(edits, 0);

    ff_instruction_t *patched = NULL;
    FF_EACH (instruction, after->instructions) {
        size_t step = edits->n_kept_firsts - 1;
        if (!is_kept(before, after, instruction)) {
            edits->patched_counts[step]++;
            edits->origins[edits->n_origins++] = instruction->origin + 1;
            arrput(patched, *instruction);
            continue;
        }
        if (edits->patched_counts[step] > 0 ||
            instruction->origin != edits->kept_firsts[step] + edits->kept_counts[step]) {
            begin_step(edits, instruction->origin);
            step++;
        }
        edits->kept_counts[step]++;
    }
    return patched;
}

/* A view of `function` with other instructions, and without the names that `before` has. */
static Framefold__Function *patch_of(ff_arena_t *arena, const ff_function_t *before,
                                     const ff_function_t *function, ff_instruction_t *instructions) {
    ff_function_t *view = FF_NEW(arena, ff_function_t, 1);
    *view = *function;
    view->instructions = instructions;
    Framefold__Function *patch = ff_tables_from_function(arena, view);
    patch->n_names -= arrlenu(before->names);
    patch->names = patch->n_names ? patch->names + arrlenu(before->names) : NULL;
    return patch;
}

static bool is_empty(ff_arena_t *arena, const ff_function_t *before, const Framefold__Edits *edits) {
    if (edits->n_origins > 0 || edits->n_kept_firsts > 1 ||
        edits->kept_counts[0] != FF_COUNT(before->instructions))
        return false;
    g_autoptr(GBytes) tables_before = ff_message_pack(&patch_of(arena, before, before, NULL)->base);
    g_autoptr(GBytes) tables_after = ff_message_pack(&edits->patch->base);
    return g_bytes_equal(tables_before, tables_after);
}

GBytes *ff_edits_between(const ff_function_t *before, const ff_function_t *after) {
    g_auto(ff_arena_t) arena = {0};
    Framefold__Edits edits = FRAMEFOLD__EDITS__INIT;
    ff_instruction_t *patched = find_steps(&arena, before, after, &edits);
    edits.patch = patch_of(&arena, before, after, patched);
    arrfree(patched);
    return is_empty(&arena, before, &edits) ? NULL : ff_message_pack(&edits.base);
}

static bool steps_fit(const ff_function_t *before, const Framefold__Edits *edits, size_t patch_size) {
    if (edits->n_kept_counts != edits->n_kept_firsts || edits->n_patched_counts != edits->n_kept_firsts ||
        edits->n_origins != patch_size)
        return false;
    uint64_t kept = 0;
    uint64_t patched = 0;
    for (size_t step = 0; step < edits->n_kept_firsts; step++) {
        if ((uint64_t)edits->kept_firsts[step] + edits->kept_counts[step] > FF_COUNT(before->instructions))
            return false;
        kept += edits->kept_counts[step];
        patched += edits->patched_counts[step];
    }
    for (size_t i = 0; i < edits->n_origins; i++)
        if (edits->origins[i] > FF_COUNT(before->instructions))
            return false;
    return patched == patch_size && kept + patched <= FF_MAX_INSTRUCTIONS;
}

static bool tables_fit(const ff_function_t *before, const ff_function_t *patch) {
    if (FF_COUNT(patch->blocks) != FF_COUNT(before->blocks))
        return false;
    for (uint32_t block = 0; block < FF_COUNT(before->blocks); block++)
        if (patch->blocks[block].number != before->blocks[block].number)
            return false;
    return patch->symbol_count == before->symbol_count && FF_COUNT(patch->vregs) >= FF_COUNT(before->vregs) &&
           FF_COUNT(patch->objects) >= FF_COUNT(before->objects);
}

static void restore_names(const ff_function_t *before, ff_function_t *patch) {
    char **new_names = g_steal_pointer(&patch->names);
    FF_EACH (name, before->names)
        arrput(patch->names, g_strdup(*name));
    FF_APPEND_ALL(patch->names, new_names);
    arrfree(new_names);
}

static void restore_instructions(const ff_function_t *before, const Framefold__Edits *edits,
                                 ff_function_t *patch) {
    ff_instruction_t *patched = g_steal_pointer(&patch->instructions);
    ff_range_t operands = ff_function_add_operands(patch, before->operands, FF_COUNT(before->operands));
    ff_range_t accesses = ff_function_add_accesses(patch, before->accesses, FF_COUNT(before->accesses));
    ff_range_t taken = {0};
    for (size_t step = 0; step < edits->n_kept_firsts; step++) {
        for (uint32_t i = 0; i < edits->kept_counts[step]; i++) {
            ff_instruction_t kept = before->instructions[edits->kept_firsts[step] + i];
            kept.origin = edits->kept_firsts[step] + i;
            kept.operands.first += operands.first;
            kept.accesses.first += accesses.first;
            arrput(patch->instructions, kept);
        }
        taken = (ff_range_t){ff_range_end(taken), edits->patched_counts[step]};
        FF_EACH_IN (instruction, patched, taken) {
            instruction->origin = edits->origins[instruction - patched] - 1;
            arrput(patch->instructions, *instruction);
        }
    }
    arrfree(patched);
}

static bool apply_into(const ff_function_t *before, GBytes *bytes, ff_function_t *after, GError **error) {
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Edits *edits = ff_message_unpack(&arena, &framefold__edits__descriptor, bytes);
    if (!edits || !edits->patch)
        return FF_FAIL(error, FF_ERROR_INPUT, "the result's edits are malformed");
    if (!ff_tables_to_function(&arena, edits->patch, after, error))
        return false;
    if (!tables_fit(before, after) || !steps_fit(before, edits, arrlenu(after->instructions)))
        return FF_FAIL(error, FF_ERROR_INPUT, "the result's edits do not fit this function");
    restore_names(before, after);
    restore_instructions(before, edits, after);
    return ff_function_validate(after, error);
}

ff_function_t *ff_edits_apply(const ff_function_t *before, GBytes *edits, GError **error) {
    g_autoptr(ff_function_t) after = ff_function_new();
    return apply_into(before, edits, after, error) ? g_steal_pointer(&after) : NULL;
}
