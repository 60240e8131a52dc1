/* Where each member may be live, for the picture. */
#include "report/explain/analysis.h"

/* Steps count instructions in the direction of the flow. */
static uint32_t step_of(const ff_frame_analysis_t *analysis, ff_range_t instructions) {
    return analysis->lives.liveness.backward
               ? FF_COUNT(analysis->before.function->instructions) - ff_range_end(instructions)
               : instructions.first;
}

static void cover(ff_range_t **spans, uint32_t first, uint32_t end) {
    if (*spans && first <= ff_range_end(arrlast(*spans)))
        arrlast(*spans).count = MAX(end, ff_range_end(arrlast(*spans))) - arrlast(*spans).first;
    else if (first < end)
        arrput(*spans, ((ff_range_t){first, end - first}));
}

static void trace_block(const ff_frame_analysis_t *analysis, uint32_t block, ff_bits_t live,
                        ff_range_t **spans) {
    ff_range_t instructions = analysis->before.function->blocks[block].instructions;
    uint32_t first = step_of(analysis, instructions);
    const ff_liveness_t *liveness = &analysis->lives.liveness;
    ff_bits_copy(live, ff_row(liveness->entering, block));
    for (uint32_t n = 0; n < liveness->events_of[block].count; n++) {
        const ff_event_t *event = ff_nth_event(liveness, block, n);
        uint32_t step = step_of(analysis, (ff_range_t){event->instruction, 1});
        ff_range_t **its = &spans[event->member];
        /* A save takes its bytes even if nothing reads them. */
        if (ff_bits_has(live, event->member))
            cover(its, *its ? MAX(first, arrlast(*its).first) : first, step + 1);
        else if ((event->effects & FF_EVENT_OPENS) || liveness->backward)
            cover(its, step, step + 1);
        ff_apply_event(event, live);
    }
    FF_EACH_BIT (member, live) {
        ff_range_t **its = &spans[member];
        cover(its, *its ? MAX(first, arrlast(*its).first) : first, first + instructions.count);
    }
}

static void steps_to_instructions(const ff_frame_analysis_t *analysis, ff_range_t **steps) {
    ff_range_t *instructions = NULL;
    for (uint32_t i = FF_COUNT(*steps); i-- > 0;)
        arrput(instructions, ((ff_range_t){step_of(analysis, (*steps)[i]), (*steps)[i].count}));
    arrfree(*steps);
    *steps = instructions;
}

ff_range_t **ff_find_spans(const ff_frame_analysis_t *analysis) {
    const ff_job_t *job = &analysis->before;
    const ff_liveness_t *liveness = &analysis->lives.liveness;
    uint32_t blocks = FF_COUNT(job->function->blocks);
    ff_range_t **spans = FF_NEW(job->arena, ff_range_t *, analysis->lives.count);
    if (analysis->lives.count == 0)
        return spans;
    ff_bits_t live = ff_bits_new(job->arena, analysis->lives.count);
    for (uint32_t n = 0; n < blocks; n++)
        trace_block(analysis, liveness->backward ? blocks - 1 - n : n, live, spans);
    for (uint32_t member = 0; liveness->backward && member < analysis->lives.count; member++)
        steps_to_instructions(analysis, &spans[member]);
    return spans;
}
