/* The lives of spill slots. Liveness flows backward, from a restore to the saves that fill the whole slot.
 * It stops where no save can have come before, since the slot holds nothing there. A slot conflicts with
 * those that are live where it is saved.
 *
 * That holds among per-lane slots, because each lane follows some path of the CFG, and among whole-wave
 * slots, because the wave does. It fails between the two: a slot that is dead on the wave's path may hold
 * data for lanes that wait on another. So they always conflict. */
#include "worker/analysis/lives.h"
#include "worker/analysis/webs.h"
#include "worker/analysis/worklist.h"

ff_saved_t ff_find_saved(const ff_job_t *job, const ff_spills_t *spills, const ff_lives_t *lives) {
    const ff_function_t *function = job->function;
    const ff_cfg_t *cfg = &job->cfg;
    ff_saved_t saved = {ff_bit_matrix_new(job->arena, FF_COUNT(function->blocks), lives->count),
                        ff_bits_new(job->arena, spills->all.count)};
    ff_bits_t members = ff_bits_new(job->arena, lives->count);
    ff_bit_matrix_t at_start = ff_bit_matrix_new(job->arena, FF_COUNT(function->blocks), lives->count);
    ff_worklist_t ranks = ff_worklist_of_all(job->arena, cfg->reachable_count);
    for (uint32_t rank = 0; ff_worklist_take(&ranks, &rank);) {
        uint32_t block = cfg->order[rank];
        ff_bits_copy(members, ff_row(at_start, block));
        for (uint32_t i = spills->of_block[block].first; i < ff_range_end(spills->of_block[block]); i++) {
            uint32_t member = lives->member_of_spill[i];
            if (member != FF_NONE && ff_bits_has(members, member))
                ff_bits_add(saved.before, i);
            if (member != FF_NONE && spills->spills[i].saves)
                ff_bits_add(members, member);
        }
        ff_bits_copy(ff_row(saved.at_end, block), members);
        FF_EACH_IN (successor, function->successors, function->blocks[block].successors)
            if (ff_bits_unite(ff_row(at_start, *successor), members))
                ff_worklist_add(&ranks, cfg->rank[*successor]);
    }
    return saved;
}

static void walk_block(const ff_spills_t *spills, const ff_saved_t *saved, uint32_t block, ff_lives_t *lives,
                       ff_bits_t live) {
    ff_bits_intersect(live, ff_row(saved->at_end, block));
    ff_range_t range = spills->of_block[block];
    for (uint32_t i = ff_range_end(range); i-- > range.first;) {
        const ff_spill_t *spill = &spills->spills[i];
        uint32_t member = lives->member_of_spill[i];
        if (member == FF_NONE)
            continue;
        if (spill->saves)
            ff_bits_unite(ff_row(lives->conflicts, member), live);
        if (!ff_bits_has(saved->before, i) || (spill->saves && spill->bytes == lives->members[member].size))
            ff_bits_remove(live, member);
        else if (!spill->saves)
            ff_bits_add(live, member);
    }
}

static void find_conflicts(const ff_job_t *job, const ff_spills_t *spills, ff_lives_t *lives) {
    const ff_cfg_t *cfg = &job->cfg;
    ff_bit_matrix_t live_out = ff_bit_matrix_new(job->arena, FF_COUNT(job->function->blocks), lives->count);
    ff_bits_t live = ff_bits_new(job->arena, lives->count);
    ff_saved_t saved = ff_find_saved(job, spills, lives);
    uint32_t last = cfg->reachable_count - 1;
    ff_worklist_t from_last = ff_worklist_of_all(job->arena, cfg->reachable_count);
    for (uint32_t distance = 0; ff_worklist_take(&from_last, &distance);) {
        uint32_t block = cfg->order[last - distance];
        ff_bits_copy(live, ff_row(live_out, block));
        walk_block(spills, &saved, block, lives, live);
        FF_EACH_IN (predecessor, cfg->predecessors.values, cfg->predecessors.of[block])
            if (ff_is_reachable(cfg, *predecessor) && ff_bits_unite(ff_row(live_out, *predecessor), live))
                ff_worklist_add(&from_last, last - cfg->rank[*predecessor]);
    }
}

static void separate_kinds(const ff_job_t *job, const ff_spills_t *spills, ff_lives_t *lives) {
    ff_bit_matrix_t of_kind = ff_bit_matrix_new(job->arena, FF_SPILL_WHOLE_WAVE + 1, lives->count);
    for (uint32_t member = 0; member < lives->count; member++)
        ff_bits_add(ff_row(of_kind, spills->usage[lives->members[member].object].kind), member);
    for (uint32_t member = 0; member < lives->count; member++)
        for (ff_spill_kind_t kind = 0; kind < spills->usage[lives->members[member].object].kind; kind++)
            ff_bits_unite(ff_row(lives->conflicts, member), ff_row(of_kind, kind));
}

static ff_lives_t admit_slots(const ff_job_t *job, const ff_spills_t *spills, ff_stack_id_t stack_id) {
    ff_lives_t lives = ff_lives_begin(job);
    for (uint32_t index = 0; index < FF_COUNT(job->function->objects); index++) {
        const ff_object_t *slot = &job->function->objects[index];
        const ff_slot_usage_t *usage = &spills->usage[index];
        if (slot->type == FF_OBJECT_SPILL_SLOT && slot->stack_id == stack_id && ff_object_is_loose(slot) &&
            !ff_slot_is_unused(job, spills, index))
            ff_lives_admit(job, &lives, index, usage->obstacle);
    }
    lives.member_of_spill = FF_NEW(job->arena, uint32_t, spills->all.count);
    for (uint32_t i = 0; i < spills->all.count; i++)
        lives.member_of_spill[i] = lives.member_of[spills->spills[i].slot];
    return lives;
}

static ff_lives_t with_conflicts(const ff_job_t *job, const ff_spills_t *spills, ff_lives_t lives) {
    ff_lives_close_membership(job, &lives);
    if (lives.count > 0) {
        find_conflicts(job, spills, &lives);
        separate_kinds(job, spills, &lives);
    }
    ff_lives_finish(&lives);
    return lives;
}

ff_lives_t ff_slot_lives(const ff_job_t *job, const ff_spills_t *spills, ff_stack_id_t stack_id) {
    return with_conflicts(job, spills, admit_slots(job, spills, stack_id));
}

ff_lives_t ff_split_slot_lives(const ff_job_t *job, const ff_spills_t *spills, ff_stack_id_t stack_id) {
    ff_lives_t lives = admit_slots(job, spills, stack_id);
    ff_split_into_webs(job, spills, &lives);
    return with_conflicts(job, spills, lives);
}
