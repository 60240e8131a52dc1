/* Runs the stages, and compares what lies outside the instructions. */
#include "worker/frame/check/check.h"

#include "worker/frame/check/pointers.h"

static bool differs(ff_checker_t *checker, const char *what) {
    return ff_check_cannot_tell(checker, FF_NOWHERE, FF_NOWHERE, "the functions differ in %s", what);
}

static bool read_names(ff_checker_t *checker) {
    char **shorter = checker->before.function->names;
    char **longer = checker->after.function->names;
    if (FF_COUNT(shorter) > FF_COUNT(longer)) {
        longer = shorter;
        shorter = checker->after.function->names;
    }
    checker->meanings = g_new0(ff_meaning_t, FF_COUNT(longer) + 1);
    for (uint32_t i = 0; i < FF_COUNT(longer); i++) {
        if (i < FF_COUNT(shorter) && !g_str_equal(shorter[i], longer[i]))
            return differs(checker, "how they number their names");
        checker->meanings[i] = ff_check_meaning(longer[i]);
    }
    return true;
}

static void read_classes(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    char **names = FF_COUNT(before->names) > FF_COUNT(after->names) ? before->names : after->names;
    checker->classes = g_new0(ff_check_class_t, FF_COUNT(names) + 1);
    for (uint32_t i = 0; i < FF_COUNT(names); i++)
        checker->classes[i] = ff_check_class(names[i]);
    FF_EACH (vreg, before->vregs) {
        ff_check_class_t class = checker->classes[vreg->class_name];
        checker->aligns_vector_tuples |= class.files != FF_IN_SGPRS && class.alignment > 2;
    }
}

static bool includes(const ff_physreg_t *all, const ff_physreg_t *some) {
    FF_EACH (wanted, some) {
        bool found = false;
        FF_EACH (reg, all)
            found |= *reg == *wanted;
        if (!found)
            return false;
    }
    return true;
}

/* The stage and the version are guessed from the text, so they may differ between two files. */
static bool compare_properties(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    const ff_properties_t *old = &before->properties;
    const ff_properties_t *new = &after->properties;
    if (!g_str_equal(old->gpu, new->gpu) || (old->wave_size && old->wave_size != new->wave_size))
        return differs(checker, "their GPU or wave size");
    uint32_t may_be_set = FF_FUNCTION_CALLEE_SAVES_DONE | FF_FUNCTION_SPILLS_SGPRS;
    if (old->convention != new->convention || (old->flags | (may_be_set & new->flags)) != new->flags)
        return differs(checker, "their calling convention or attributes");
    if (old->scratch_resource != new->scratch_resource || old->stack_pointer != new->stack_pointer ||
        old->frame_pointer != new->frame_pointer)
        return differs(checker, "the registers that address the frame");
    if (old->long_branch != new->long_branch || old->vgpr_limit != new->vgpr_limit)
        return differs(checker, "the registers that they may use");
    if (old->save_block != new->save_block || old->restore_block != new->restore_block)
        return differs(checker, "their save or restore point");
    if (new->max_alignment < old->max_alignment)
        return ff_check_unsound(checker, FF_NOWHERE, FF_NOWHERE, "the frame's alignment fell from %u to %u",
                                old->max_alignment, new->max_alignment);
    if (!includes(after->wwm_registers, before->wwm_registers) ||
        !includes(after->spill_vgprs, before->spill_vgprs))
        return ff_check_unsound(checker, FF_NOWHERE, FF_NOWHERE, "a whole-wave VGPR is no longer reserved");
    return true;
}

/* LLVM sorts and merges live-ins when it adds some. The search starts where the last one ended. */
static bool keeps_live_ins(const ff_checker_t *checker, ff_range_t old, ff_range_t new) {
    const ff_live_in_t *live_ins = checker->after.function->live_ins;
    uint32_t at = 0;
    FF_EACH_IN (wanted, checker->before.function->live_ins, old) {
        uint64_t missing = wanted->lane_mask;
        for (uint32_t tried = 0; missing && tried < new.count; tried++) {
            const ff_live_in_t *live_in = &live_ins[new.first + at];
            missing &= live_in->reg == wanted->reg ? ~live_in->lane_mask : UINT64_MAX;
            at = at + 1 < new.count ? at + 1 : 0;
        }
        if (missing)
            return false;
    }
    return true;
}

static bool compare_blocks(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    if (FF_COUNT(before->blocks) != FF_COUNT(after->blocks))
        return differs(checker, "their number of blocks");
    for (uint32_t index = 0; index < FF_COUNT(before->blocks); index++) {
        const ff_block_t *old = &before->blocks[index];
        const ff_block_t *new = &after->blocks[index];
        bool same = old->successors.count == new->successors.count;
        for (uint32_t i = 0; same && i < old->successors.count; i++)
            same =
                before->successors[old->successors.first + i] == after->successors[new->successors.first + i];
        if (!same)
            return ff_check_cannot_tell(checker, FF_NOWHERE, FF_NOWHERE, "bb.%u has other successors",
                                        old->number);
        if (!keeps_live_ins(checker, old->live_ins, new->live_ins))
            return ff_check_cannot_tell(checker, FF_NOWHERE, FF_NOWHERE, "bb.%u lost a live-in", old->number);
    }
    return true;
}

static bool compare_vregs(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    for (uint32_t i = 0; i < MIN(FF_COUNT(before->vregs), FF_COUNT(after->vregs)); i++) {
        const ff_vreg_t *old = &before->vregs[i];
        const ff_vreg_t *new = &after->vregs[i];
        if (old->class_name == new->class_name && old->flags == new->flags &&
            old->preferred == new->preferred)
            continue;
        ff_operand_t vreg = {.kind = FF_OPERAND_VREG, .value = i};
        if (!ff_check_is_base(checker, &vreg) &&
            !g_hash_table_contains(checker->lane_vgprs, ff_check_key(ff_check_vgpr_number(&vreg))))
            return differs(checker, "the class, flags or hint of a virtual register");
    }
    return true;
}

static bool run_stages(ff_checker_t *checker) {
    if (!read_names(checker) || !compare_properties(checker) || !compare_blocks(checker))
        return false;
    checker->graph = ff_check_graph(checker->before.function);
    if (checker->before.function->properties.stage == FF_STAGE_COPIES) {
        read_classes(checker);
        return ff_check_copies(checker);
    }
    ff_check_assign_roles(checker);
    return ff_check_bases(checker) && ff_check_align(checker) && compare_vregs(checker) &&
           ff_check_objects(checker) && ff_check_lanes(checker) && ff_check_slots(checker) &&
           ff_check_values(checker) && ff_check_lives(checker) && ff_check_accesses(checker);
}

static void side_clear(ff_side_t *side) {
    g_free(side->roles);
    g_free(side->exposed_by);
}

ff_verdict_t ff_check(const ff_function_t *before, const ff_function_t *after) {
    g_autoptr(ff_function_t) followed = ff_check_follow_entry_exec(before, after);
    ff_checker_t checker = {.before.function = followed ? followed : before,
                            .after.function = after,
                            .lane_vgprs = g_hash_table_new(NULL, NULL)};
    if (run_stages(&checker))
        checker.verdict = (ff_verdict_t){.kind = FF_VERDICT_SOUND, .places = {FF_NOWHERE, FF_NOWHERE}};
    for (size_t i = 0; followed && i < G_N_ELEMENTS(checker.verdict.places); i++) {
        ff_place_t *place = &checker.verdict.places[i];
        if (!place->is_after && place->instruction != FF_NONE)
            place->instruction = followed->instructions[place->instruction].origin;
    }
    side_clear(&checker.before);
    side_clear(&checker.after);
    g_free(checker.meanings);
    g_free(checker.classes);
    ff_check_graph_clear(&checker.graph);
    g_hash_table_destroy(checker.lane_vgprs);
    g_free(checker.lanes);
    g_free(checker.exec_writes);
    arrfree(checker.steps);
    arrfree(checker.accesses);
    g_free(checker.homes);
    g_free(checker.storages);
    arrfree(checker.extents);
    g_free(checker.bases);
    g_clear_pointer(&checker.pointers, ff_pointers_destroy);
    return checker.verdict;
}
