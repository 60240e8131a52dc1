#include "worker/frame/analysis/webs.h"

#include "proto/union_find.h"

enum {
    HALF_BYTES = 2,
    LARGEST_SPLIT_SLOT = 64 * HALF_BYTES,
};

/* What later restores want of the slot at some point. */
typedef struct {
    uint64_t halves;
    uint32_t spill; /* any of the web that wants them */
} demand_t;

typedef struct {
    uint32_t slot;     /* the one that the rest is about; stale for any other */
    ff_range_t spills; /* of the slot in this block, within `by_slot` */
    demand_t at_end;
    bool queued;
} block_t;

typedef struct {
    const ff_job_t *job;
    const ff_spills_t *spills;
    ff_groups_t by_slot;
    block_t *blocks;
    uint32_t *queue;
    uint32_t *parent; /* union-find over spills */
} analysis_t;

static uint64_t halves_of(const ff_spill_t *spill) {
    return UINT64_MAX >> (64 - spill->bytes / HALF_BYTES) << spill->offset / HALF_BYTES;
}

static block_t *block_for(analysis_t *analysis, uint32_t block, uint32_t slot) {
    block_t *state = &analysis->blocks[block];
    if (state->slot != slot + 1)
        *state = (block_t){.slot = slot + 1};
    return state;
}

static void enqueue(analysis_t *analysis, uint32_t block) {
    if (!analysis->blocks[block].queued)
        arrput(analysis->queue, block);
    analysis->blocks[block].queued = true;
}

/* Whether `demand` grew. Webs that are wanted at one point are taken as one, even for different halves. */
static bool add_demand(analysis_t *analysis, demand_t *demand, demand_t more) {
    bool grows = more.halves & ~demand->halves;
    demand->spill = demand->halves ? ff_unite(analysis->parent, demand->spill, more.spill) : more.spill;
    demand->halves |= more.halves;
    return grows;
}

static demand_t demand_at_start(analysis_t *analysis, const block_t *block) {
    demand_t demand = block->at_end;
    for (uint32_t i = ff_range_end(block->spills); i-- > block->spills.first;) {
        uint32_t index = analysis->by_slot.values[i];
        const ff_spill_t *spill = &analysis->spills->spills[index];
        if (!spill->saves) {
            add_demand(analysis, &demand, (demand_t){halves_of(spill), index});
        } else if (demand.halves & halves_of(spill)) {
            ff_unite(analysis->parent, demand.spill, index);
            demand.halves &= spill->skips_lanes ? UINT64_MAX : ~halves_of(spill);
        }
    }
    return demand;
}

static void follow_values(analysis_t *analysis, uint32_t slot) {
    ff_range_t all = analysis->by_slot.of[slot];
    for (uint32_t i = all.first; i < ff_range_end(all); i++) {
        uint32_t block = analysis->spills->spills[analysis->by_slot.values[i]].block;
        ff_range_t *here = &block_for(analysis, block, slot)->spills;
        *here = (ff_range_t){here->count ? here->first : i, here->count + 1};
        enqueue(analysis, block);
    }
    const ff_groups_t *predecessors = &analysis->job->cfg.predecessors;
    while (arrlenu(analysis->queue) > 0) {
        uint32_t block = arrpop(analysis->queue);
        analysis->blocks[block].queued = false;
        demand_t demand = demand_at_start(analysis, &analysis->blocks[block]);
        if (!demand.halves)
            continue;
        FF_EACH_IN (predecessor, predecessors->values, predecessors->of[block])
            if (add_demand(analysis, &block_for(analysis, *predecessor, slot)->at_end, demand))
                enqueue(analysis, *predecessor);
    }
}

static void find_webs_of(analysis_t *analysis, uint32_t slot) {
    const ff_groups_t *by_slot = &analysis->by_slot;
    bool fits_mask = analysis->job->function->objects[slot].size <= LARGEST_SPLIT_SLOT;
    FF_EACH_IN (index, by_slot->values, by_slot->of[slot])
        fits_mask &= analysis->spills->spills[*index].offset % HALF_BYTES == 0;
    if (fits_mask) {
        follow_values(analysis, slot);
        return;
    }
    FF_EACH_IN (index, by_slot->values, by_slot->of[slot])
        ff_unite(analysis->parent, by_slot->values[by_slot->of[slot].first], *index);
}

/* Its offset stays a multiple of the slot's alignment, so that every access keeps its own. */
static void cover(ff_member_t *web, const ff_spill_t *spill) {
    int64_t end = MAX(web->offset + web->size, (int64_t)spill->offset + spill->bytes);
    web->offset = MIN(web->offset, spill->offset / web->alignment * web->alignment);
    web->size = end - web->offset;
}

static void replace_members(analysis_t *analysis, ff_lives_t *lives, uint32_t web_count) {
    const ff_groups_t *by_slot = &analysis->by_slot;
    ff_member_t *webs = FF_NEW(analysis->job->arena, ff_member_t, web_count);
    uint32_t count = 0;
    FF_EACH_IN (slot, lives->members, ((ff_range_t){0, lives->count})) {
        lives->member_of[slot->object] = count;
        FF_EACH_IN (index, by_slot->values, by_slot->of[slot->object]) {
            const ff_spill_t *spill = &analysis->spills->spills[*index];
            uint32_t root = ff_find(analysis->parent, *index);
            if (root == *index) {
                webs[count] = (ff_member_t){slot->object, spill->offset, 0, slot->alignment};
                lives->member_of_spill[root] = count++;
            }
            lives->member_of_spill[*index] = lives->member_of_spill[root];
            cover(&webs[lives->member_of_spill[root]], spill);
        }
    }
    lives->members = webs;
    lives->count = count;
}

void ff_split_into_webs(const ff_job_t *job, const ff_spills_t *spills, size_t most, ff_lives_t *lives) {
    ff_keyed_t *uses = NULL;
    for (uint32_t i = 0; i < spills->all.count; i++)
        arrput(uses, ((ff_keyed_t){spills->spills[i].slot, i}));
    analysis_t analysis = {
        .job = job,
        .spills = spills,
        .by_slot = ff_group(job->arena, uses, FF_COUNT(job->function->objects)),
        .blocks = FF_NEW(job->arena, block_t, arrlenu(job->function->blocks)),
        .parent = ff_arena_indices(job->arena, spills->all.count),
    };
    for (uint32_t member = 0; member < lives->count; member++)
        find_webs_of(&analysis, lives->members[member].object);
    arrfree(analysis.queue);

    uint32_t web_count = 0;
    for (uint32_t i = 0; i < spills->all.count; i++)
        web_count += lives->member_of_spill[i] != FF_NONE && analysis.parent[i] == FF_NONE;
    if (web_count <= most)
        replace_members(&analysis, lives, web_count);
}
