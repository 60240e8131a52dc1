/* Where each member may be live, for the picture: the solved liveness, as ranges of instructions. */
#include "report/explain/analysis.h"

static void cover(ff_range_t **spans, uint32_t first, uint32_t end) {
    if (*spans && first <= ff_range_end(arrlast(*spans)))
        arrlast(*spans).count = end - arrlast(*spans).first;
    else if (first < end)
        arrput(*spans, ((ff_range_t){first, end - first}));
}

/* The member has been live since its last span began, or since the top of the block. */
static void extend(ff_range_t **spans, ff_range_t block, uint32_t end) {
    cover(spans, *spans ? MAX(block.first, arrlast(*spans).first) : block.first, end);
}

ff_range_t **ff_find_spans(const ff_frame_analysis_t *analysis) {
    const ff_job_t *job = &analysis->before;
    const ff_liveness_t *liveness = &analysis->lives.liveness;
    ff_range_t **spans = FF_NEW(job->arena, ff_range_t *, analysis->lives.count);
    ff_bits_t live = ff_bits_new(job->arena, analysis->lives.count);
    for (uint32_t block = 0; analysis->lives.count && block < FF_COUNT(job->function->blocks); block++) {
        ff_range_t instructions = job->function->blocks[block].instructions;
        ff_bits_copy(live, ff_row(liveness->backward ? liveness->leaving : liveness->entering, block));
        FF_EACH_IN (event, liveness->events, liveness->events_of[block]) {
            /* A save takes its bytes even if nothing reads them. */
            if (ff_bits_has(live, event->member))
                extend(&spans[event->member], instructions, event->instruction + 1);
            else if ((event->effects & FF_EVENT_OPENS) || liveness->backward)
                cover(&spans[event->member], event->instruction, event->instruction + 1);
            if (liveness->backward)
                (event->was_live ? ff_bits_add : ff_bits_remove)(live, event->member);
            else
                ff_apply_event(event, live);
        }
        FF_EACH_BIT (member, live)
            extend(&spans[member], instructions, ff_range_end(instructions));
    }
    return spans;
}
