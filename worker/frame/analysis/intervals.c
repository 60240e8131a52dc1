/* Each block has a point for its top, one for each instruction, and one for its bottom. */
#include "worker/frame/analysis/intervals.h"

static void cover_unseen(ff_interval_t *intervals, ff_bits_t live, ff_bits_t seen, uint32_t point) {
    for (uint32_t word = 0; word < live.word_count; word++) {
        for (uint64_t bits = live.words[word] & ~seen.words[word]; bits; bits &= bits - 1)
            ff_interval_cover(&intervals[word * 64 + (uint32_t)__builtin_ctzll(bits)], point, point + 1);
        seen.words[word] |= live.words[word];
    }
}

/* Only the first and the last border at which a member is live matter, so one sweep runs from each end. */
static void cover_borders(const ff_job_t *job, const ff_liveness_t *liveness, const uint32_t *top,
                          ff_interval_t *intervals) {
    ff_bit_matrix_t at_top = liveness->backward ? liveness->leaving : liveness->entering;
    ff_bit_matrix_t at_bottom = liveness->backward ? liveness->entering : liveness->leaving;
    ff_bits_t seen = ff_bits_new(job->arena, liveness->members);
    for (uint32_t rank = 0; rank < job->cfg.reachable_count; rank++) {
        cover_unseen(intervals, ff_row(at_top, job->cfg.order[rank]), seen, top[rank]);
        cover_unseen(intervals, ff_row(at_bottom, job->cfg.order[rank]), seen, top[rank + 1] - 1);
    }
    ff_bits_clear(seen);
    for (uint32_t rank = job->cfg.reachable_count; rank-- > 0;) {
        cover_unseen(intervals, ff_row(at_bottom, job->cfg.order[rank]), seen, top[rank + 1] - 1);
        cover_unseen(intervals, ff_row(at_top, job->cfg.order[rank]), seen, top[rank]);
    }
}

ff_interval_t *ff_liveness_intervals(const ff_job_t *job, const ff_liveness_t *liveness) {
    ff_interval_t *intervals = FF_NEW(job->arena, ff_interval_t, liveness->members);
    for (uint32_t member = 0; member < liveness->members; member++)
        intervals[member].first = UINT32_MAX;
    uint32_t *top = FF_NEW(job->arena, uint32_t, job->cfg.reachable_count + 1);
    for (uint32_t rank = 0; rank < job->cfg.reachable_count; rank++) {
        uint32_t block = job->cfg.order[rank];
        ff_range_t instructions = job->function->blocks[block].instructions;
        top[rank + 1] = top[rank] + instructions.count + 2;
        FF_EACH_IN (event, liveness->events, liveness->events_of[block]) {
            uint32_t point = top[rank] + 1 + event->instruction - instructions.first;
            if (event->was_live || (event->effects & (FF_EVENT_OPENS | FF_EVENT_CLAIMS)))
                ff_interval_cover(&intervals[event->member], point, point + 1);
        }
    }
    cover_borders(job, liveness, top, intervals);
    /* A member that is never live gets a point of its own, past the code. */
    for (uint32_t member = 0, point = top[job->cfg.reachable_count]; member < liveness->members; member++) {
        if (intervals[member].end == 0) {
            ff_interval_cover(&intervals[member], point, point + 1);
            point++;
        }
    }
    return intervals;
}
