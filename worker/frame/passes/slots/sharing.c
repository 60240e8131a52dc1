/* Choices that hold for whole slots and for their separate lives alike. */
#include "worker/frame/analysis/rank.h"
#include "worker/frame/passes/slots/slots.h"

const uint64_t *ff_spill_weights(const ff_job_t *job, const ff_spills_t *spills, const ff_lives_t *lives) {
    uint64_t *weights = FF_NEW(job->arena, uint64_t, lives->count);
    for (uint32_t i = 0; i < spills->all.count; i++)
        if (lives->member_of_spill[i] != FF_NONE)
            weights[lives->member_of_spill[i]] += ff_spill_weight(job, &spills->spills[i]);
    return weights;
}

/* The largest first, and those of one size as they appear in the code. */
static const uint32_t *in_scan_order(const ff_job_t *job, const ff_spills_t *spills,
                                     const ff_lives_t *lives) {
    uint64_t *scores = FF_NEW(job->arena, uint64_t, lives->count);
    for (uint32_t i = spills->all.count; i-- > 0;) {
        uint32_t member = lives->member_of_spill[i];
        if (member != FF_NONE)
            scores[member] = (uint64_t)lives->members[member].size << 32 | (UINT32_MAX - i);
    }
    return ff_rank(job->arena, scores, lives->count);
}

/* Largest first wastes least on most functions, and hottest first on a few. A scan is best in straight code.
 */
ff_coloring_t ff_best_coloring(const ff_job_t *job, const ff_spills_t *spills, const ff_lives_t *lives,
                               const uint64_t *weights) {
    const uint32_t *others[] = {ff_rank(job->arena, weights, lives->count),
                                in_scan_order(job, spills, lives)};
    ff_coloring_t best = ff_color_in_order(job, lives, ff_members_by_size(job, lives));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        ff_coloring_t coloring = ff_color_in_order(job, lives, others[i]);
        if (coloring.bytes < best.bytes)
            best = coloring;
    }
    return best;
}

const uint32_t *ff_places_of_colors(const ff_job_t *job, const ff_lives_t *lives,
                                    const ff_coloring_t *coloring, const uint64_t *weights) {
    uint64_t *color_weights = FF_NEW(job->arena, uint64_t, coloring->count);
    for (uint32_t member = 0; member < lives->count; member++)
        color_weights[coloring->color_of[member]] += weights[member];
    const uint32_t *hottest_first = ff_rank(job->arena, color_weights, coloring->count);
    uint32_t *place_of = FF_NEW(job->arena, uint32_t, coloring->count);
    for (uint32_t place = 0; place < coloring->count; place++)
        place_of[hottest_first[place]] = place;
    return place_of;
}
