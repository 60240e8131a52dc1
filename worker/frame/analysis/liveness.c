#include "worker/frame/analysis/liveness.h"

ff_liveness_t ff_liveness_new(const ff_job_t *job, uint32_t members, ff_event_t *events, bool backward) {
    uint32_t blocks = FF_COUNT(job->function->blocks);
    ff_liveness_t liveness = {
        .backward = backward,
        .members = members,
        .events = FF_NEW(job->arena, ff_event_t, arrlenu(events)),
        .events_of = FF_NEW(job->arena, ff_range_t, blocks),
        .entering = ff_bit_matrix_new(job->arena, blocks, members),
        .leaving = ff_bit_matrix_new(job->arena, blocks, members),
    };
    for (uint32_t block = 0, next = 0; block < blocks; block++) {
        uint32_t first = next;
        uint32_t end = ff_range_end(job->function->blocks[block].instructions);
        for (; next < FF_COUNT(events) && events[next].instruction < end; next++)
            liveness.events[next] = events[next];
        liveness.events_of[block] = (ff_range_t){first, next - first};
    }
    arrfree(events);
    return liveness;
}

static void cross_block(ff_liveness_t *liveness, uint32_t block) {
    ff_bits_t live = ff_row(liveness->leaving, block);
    ff_bits_copy(live, ff_row(liveness->entering, block));
    for (uint32_t n = 0; n < liveness->events_of[block].count; n++) {
        ff_event_t *event = ff_nth_event(liveness, block, n);
        event->was_live = ff_bits_has(live, event->member);
        ff_apply_event(event, live);
    }
}

/* Whether anything that is allowed in `block` is newly live there. */
static bool pass_on(ff_liveness_t *liveness, ff_bits_t live, uint32_t block, ff_bits_t spare) {
    ff_bits_copy(spare, live);
    if (liveness->allowed.words)
        ff_bits_intersect(spare, ff_row(liveness->allowed, block));
    return ff_bits_unite(ff_row(liveness->entering, block), spare);
}

/* Blocks are numbered in the direction of the flow and taken in rising sweeps, of which it then needs few. */
static bool take_turn(ff_bits_t pending, uint32_t *turn) {
    *turn = ff_bits_next(pending, *turn);
    if (*turn == FF_NONE)
        *turn = ff_bits_next(pending, 0);
    return *turn != FF_NONE;
}

void ff_liveness_solve(const ff_job_t *job, ff_liveness_t *liveness) {
    const ff_cfg_t *cfg = &job->cfg;
    bool backward = liveness->backward;
    const uint32_t *neighbours = backward ? cfg->predecessors.values : job->function->successors;
    uint32_t last = cfg->reachable_count - 1;
    ff_bits_t spare = ff_bits_new(job->arena, liveness->members);
    ff_bits_t pending = ff_bits_new(job->arena, cfg->reachable_count);
    ff_bits_fill(pending, cfg->reachable_count);
    for (uint32_t turn = 0; take_turn(pending, &turn); turn++) {
        ff_bits_remove(pending, turn);
        uint32_t block = cfg->order[backward ? last - turn : turn];
        cross_block(liveness, block);
        ff_range_t onward = backward ? cfg->predecessors.of[block] : job->function->blocks[block].successors;
        FF_EACH_IN (next, neighbours, onward)
            if (ff_is_reachable(cfg, *next) &&
                pass_on(liveness, ff_row(liveness->leaving, block), *next, spare))
                ff_bits_add(pending, backward ? last - cfg->rank[*next] : cfg->rank[*next]);
    }
}

ff_bit_matrix_t ff_liveness_claims(const ff_job_t *job, const ff_liveness_t *liveness) {
    ff_bit_matrix_t claims = ff_bit_matrix_new(job->arena, liveness->members, liveness->members);
    ff_bits_t live = ff_bits_new(job->arena, liveness->members);
    for (uint32_t rank = 0; rank < job->cfg.reachable_count; rank++) {
        uint32_t block = job->cfg.order[rank];
        ff_bits_copy(live, ff_row(liveness->entering, block));
        for (uint32_t n = 0; n < liveness->events_of[block].count; n++) {
            const ff_event_t *event = ff_nth_event(liveness, block, n);
            if (event->effects & FF_EVENT_CLAIMS)
                ff_bits_unite(ff_row(claims, event->member), live);
            ff_apply_event(event, live);
        }
    }
    return claims;
}

/* Swaps the two off-diagonal quarters of each square, for squares of 64 bits down to 2. */
static void transpose(uint64_t tile[64]) {
    uint64_t low = UINT32_MAX;
    for (uint32_t half = 32; half > 0; half /= 2, low ^= low << half) {
        for (uint32_t row = 0; row < 64; row = (row + half + 1) & ~half) {
            uint64_t differing = (tile[row] >> half ^ tile[row + half]) & low;
            tile[row] ^= differing << half;
            tile[row + half] ^= differing;
        }
    }
}

/* By tiles, as thousands of objects that are all in use together have too many conflicts to visit singly. */
void ff_mirror_conflicts(ff_bit_matrix_t conflicts, uint32_t members) {
    for (uint32_t top = 0; top < members; top += 64) {
        for (uint32_t left = 0; left < members; left += 64) {
            uint64_t tile[64] = {0};
            for (uint32_t row = top; row < MIN(top + 64, members); row++)
                tile[row - top] = ff_row(conflicts, row).words[left / 64];
            transpose(tile);
            for (uint32_t row = left; row < MIN(left + 64, members); row++)
                ff_row(conflicts, row).words[top / 64] |= tile[row - left];
        }
    }
    for (uint32_t member = 0; member < members; member++)
        ff_bits_remove(ff_row(conflicts, member), member);
}
