/* Lane accesses ignore exec, so lanes can be shared by liveness on the CFG. And each dword is moved by an
 * instruction of its own, so those of a slot need not be neighbours: no lane is lost to fragmentation. */
#include "worker/frame/analysis/lives.h"
#include "worker/frame/analysis/rank.h"
#include "worker/frame/passes/sgpr_spills/steps.h"

enum {
    DWORD_BYTES = 4,
};

typedef struct {
    uint32_t count;
    uint32_t **of_member;
} assignment_t;

/* Gives each dword the lowest lane that no conflicting member has. */
static assignment_t assign_in_order(const ff_job_t *job, const ff_lives_t *lives, const uint32_t *order) {
    assignment_t assignment = {.of_member = FF_NEW(job->arena, uint32_t *, lives->count)};
    ff_bits_t *forbidden = NULL;
    for (uint32_t i = 0; i < lives->count; i++) {
        uint32_t member = order[i];
        uint32_t dwords = (uint32_t)((lives->members[member].size + DWORD_BYTES - 1) / DWORD_BYTES);
        assignment.of_member[member] = FF_NEW(job->arena, uint32_t, dwords);
        for (uint32_t lane = 0, dword = 0; dword < dwords; lane++) {
            if (lane == FF_COUNT(forbidden))
                arrput(forbidden, ff_bits_new(job->arena, lives->count));
            if (!ff_bits_has(forbidden[lane], member)) {
                assignment.of_member[member][dword++] = lane;
                ff_bits_unite(forbidden[lane], ff_row(lives->conflicts, member));
            }
        }
    }
    assignment.count = FF_COUNT(forbidden);
    arrfree(forbidden);
    return assignment;
}

/* In this order, first fit is optimal wherever each life has one save that dominates its restores. */
static const uint32_t *by_first_access(const ff_job_t *job, const ff_spills_t *spills,
                                       const ff_lives_t *lives) {
    uint64_t *earliness = FF_NEW(job->arena, uint64_t, lives->count);
    for (uint32_t i = 0; i < spills->all.count; i++) {
        uint32_t member = lives->member_of_spill[i];
        if (member != FF_NONE)
            earliness[member] =
                MAX(earliness[member], ~((uint64_t)job->cfg.rank[spills->spills[i].block] << 32 | i));
    }
    return ff_rank(job->arena, earliness, lives->count);
}

static ff_lane_map_t share_lanes(const ff_job_t *job, const ff_spills_t *spills, ff_lane_map_t lanes) {
    ff_lives_t lives = ff_split_slot_lives(job, spills, FF_STACK_SGPR_SPILL);
    assignment_t by_access = assign_in_order(job, &lives, by_first_access(job, spills, &lives));
    assignment_t by_size = assign_in_order(job, &lives, ff_members_by_size(job, &lives));
    assignment_t best = by_size.count < by_access.count ? by_size : by_access;
    lanes.count = best.count;
    for (uint32_t i = 0; i < spills->all.count; i++)
        if (lives.member_of_spill[i] != FF_NONE)
            lanes.of_spill[i] = best.of_member[lives.member_of_spill[i]];
    return lanes;
}

static ff_lane_map_t separate_lanes(const ff_job_t *job, const ff_spills_t *spills, ff_lane_map_t lanes) {
    uint32_t **of_slot = FF_NEW(job->arena, uint32_t *, arrlenu(job->function->objects));
    for (uint32_t i = 0; i < spills->all.count; i++) {
        uint32_t index = spills->spills[i].slot;
        const ff_object_t *slot = &job->function->objects[index];
        if (slot->stack_id != FF_STACK_SGPR_SPILL || spills->usage[index].obstacle)
            continue;
        if (!of_slot[index]) {
            of_slot[index] = FF_NEW(job->arena, uint32_t, (size_t)slot->size / DWORD_BYTES);
            for (uint32_t dword = 0; dword < slot->size / DWORD_BYTES; dword++)
                of_slot[index][dword] = lanes.count++;
        }
        lanes.of_spill[i] = of_slot[index];
    }
    return lanes;
}

ff_lane_map_t ff_assign_lanes(const ff_job_t *job, const ff_spills_t *spills) {
    ff_lane_map_t lanes = {.of_spill = FF_NEW(job->arena, const uint32_t *, spills->all.count)};
    bool shares = !(job->options & FF_OPTION_NO_SHARING) &&
                  !(job->function->properties.flags & FF_FUNCTION_RETURNS_TWICE);
    return shares ? share_lanes(job, spills, lanes) : separate_lanes(job, spills, lanes);
}
