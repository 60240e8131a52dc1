/* The lives of spill slots. Liveness flows backward, from a restore to the saves that fill the whole slot
 * in every lane. It stops where no save can have come before, since the slot holds nothing there. A slot
 * conflicts with those that are live where it is saved.
 *
 * That holds among per-lane slots, because each lane follows some path of the CFG, and among whole-wave
 * slots, because the wave does. It fails between the two: a slot that is dead on the wave's path may hold
 * data for lanes that wait on another. So they always conflict. */
#include "worker/frame/analysis/lives.h"
#include "worker/frame/analysis/webs.h"

enum {
    MOST_WEBS_OF_MATRIX = 1 << 14,
    MOST_BLOCKS_TIMES_WEBS = 1 << 28, /* liveness takes a bit for each pair */
};

/* Live where some path has saved the member already. */
static ff_liveness_t find_saved(const ff_job_t *job, const ff_spills_t *spills, const ff_lives_t *lives) {
    ff_event_t *events = NULL;
    for (uint32_t i = 0; i < spills->all.count; i++) {
        const ff_spill_t *spill = &spills->spills[i];
        ff_event_t event = {spill->instruction, lives->member_of_spill[i], spill->saves ? FF_EVENT_OPENS : 0,
                            false};
        if (event.member != FF_NONE)
            arrput(events, event);
    }
    ff_liveness_t saved = ff_liveness_new(job, lives->count, events, false);
    ff_liveness_solve(job, &saved);
    return saved;
}

static uint8_t effects_of(const ff_spill_t *spill, const ff_member_t *member, bool is_saved_before) {
    if (!spill->saves)
        return is_saved_before ? FF_EVENT_OPENS : FF_EVENT_CLOSES;
    bool replaces_all = spill->bytes == member->size && !spill->skips_lanes;
    return FF_EVENT_CLAIMS | (replaces_all || !is_saved_before ? FF_EVENT_CLOSES : 0);
}

static ff_liveness_t find_liveness(const ff_job_t *job, const ff_spills_t *spills, const ff_lives_t *lives) {
    ff_liveness_t saved = find_saved(job, spills, lives);
    ff_event_t *events = NULL;
    for (uint32_t i = 0; i < spills->all.count; i++) {
        if (lives->member_of_spill[i] == FF_NONE)
            continue;
        ff_event_t event = saved.events[FF_COUNT(events)];
        event.effects = effects_of(&spills->spills[i], &lives->members[event.member], event.was_live);
        event.was_live = false;
        arrput(events, event);
    }
    ff_liveness_t liveness = ff_liveness_new(job, lives->count, events, true);
    liveness.allowed = saved.leaving;
    ff_liveness_solve(job, &liveness);
    return liveness;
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
        if (ff_slot_is_unused(job, spills, index))
            ff_bits_add(lives.unused, index);
        else if (slot->type == FF_OBJECT_SPILL_SLOT && slot->stack_id == stack_id && ff_object_is_loose(slot))
            ff_lives_admit(job, &lives, index, spills->usage[index].obstacle);
    }
    lives.member_of_spill = FF_NEW(job->arena, uint32_t, spills->all.count);
    for (uint32_t i = 0; i < spills->all.count; i++)
        lives.member_of_spill[i] = lives.member_of[spills->spills[i].slot];
    return lives;
}

static ff_lives_t with_conflicts(const ff_job_t *job, const ff_spills_t *spills, ff_lives_t lives,
                                 bool needs_matrix) {
    if (lives.count == 0)
        return lives;
    lives.liveness = find_liveness(job, spills, &lives);
    if (lives.count > FF_MOST_MEMBERS_OF_MATRIX && !needs_matrix) {
        lives.intervals = ff_liveness_intervals(job, &lives.liveness);
        for (uint32_t member = 0; member < lives.count; member++)
            lives.intervals[member].layer = spills->usage[lives.members[member].object].kind;
        return lives;
    }
    lives.conflicts = ff_liveness_claims(job, &lives.liveness);
    separate_kinds(job, spills, &lives);
    ff_mirror_conflicts(lives.conflicts, lives.count);
    return lives;
}

ff_lives_t ff_slot_lives(const ff_job_t *job, const ff_spills_t *spills, ff_stack_id_t stack_id) {
    return with_conflicts(job, spills, admit_slots(job, spills, stack_id), false);
}

ff_lives_t ff_split_slot_lives(const ff_job_t *job, const ff_spills_t *spills, ff_stack_id_t stack_id) {
    ff_lives_t lives = admit_slots(job, spills, stack_id);
    bool needs_matrix = stack_id == FF_STACK_SGPR_SPILL;
    size_t most = MOST_BLOCKS_TIMES_WEBS / MAX(FF_COUNT(job->function->blocks), 1);
    ff_split_into_webs(job, spills, needs_matrix ? MOST_WEBS_OF_MATRIX : MAX(most, MOST_WEBS_OF_MATRIX),
                       &lives);
    return with_conflicts(job, spills, lives, needs_matrix);
}
