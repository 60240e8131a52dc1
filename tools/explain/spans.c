/* Where each member may be live, for the picture. The passes keep only who conflicts with whom, so we follow
 * their rules again: a local forward from where it begins, a web backward from its restores. No figure and no
 * offset depends on this. */
#include "tools/explain/study.h"
#include "worker/analysis/worklist.h"

/* As seen in the direction of the flow. */
typedef enum {
    EVENT_OPENS,
    EVENT_CLOSES,
    EVENT_TOUCHES,
} event_kind_t;

typedef struct {
    uint32_t instruction;
    uint32_t member;
    event_kind_t kind;
} event_t;

typedef struct {
    const ff_job_t *job;
    bool backward;
    uint32_t members;
    event_t *events;       /* in the function's order */
    ff_range_t *events_of; /* each block */
    ff_saved_t saved;      /* only if it is backward */
} flow_t;

typedef struct {
    uint32_t starts;
    uint32_t ends;
    bool named_outside;
} markers_t;

static void add_local_events(flow_t *flow, const ff_lives_t *lives, uint32_t index) {
    const ff_function_t *function = flow->job->function;
    const ff_instruction_t *instruction = &function->instructions[index];
    ff_op_kind_t op = ff_kind_of(flow->job, instruction);
    if (op == FF_OP_DEBUG)
        return;
    event_kind_t kind = op == FF_OP_LIFETIME_START ? EVENT_OPENS : EVENT_TOUCHES;
    kind = op == FF_OP_LIFETIME_END ? EVENT_CLOSES : kind;
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if (operand->kind == FF_OPERAND_OBJECT && lives->member_of[operand->value] != FF_NONE)
            arrput(flow->events, ((event_t){index, lives->member_of[operand->value], kind}));
}

static void add_spill_event(flow_t *flow, const ff_study_t *study, uint32_t index) {
    const ff_spill_t *spill = &study->spills.spills[index];
    uint32_t web = study->lives.member_of_spill[index];
    if (web == FF_NONE)
        return;
    event_kind_t kind = spill->saves ? EVENT_TOUCHES : EVENT_OPENS;
    if (!ff_bits_has(flow->saved.before, index) ||
        (spill->saves && spill->bytes == study->lives.members[web].size))
        kind = EVENT_CLOSES;
    arrput(flow->events, ((event_t){spill->instruction, web, kind}));
}

static void gather_events(flow_t *flow, const ff_study_t *study) {
    const ff_function_t *function = flow->job->function;
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        uint32_t first = FF_COUNT(flow->events);
        ff_range_t range =
            flow->backward ? study->spills.of_block[block] : function->blocks[block].instructions;
        for (uint32_t i = range.first; i < ff_range_end(range); i++) {
            if (flow->backward)
                add_spill_event(flow, study, i);
            else
                add_local_events(flow, &study->lives, i);
        }
        flow->events_of[block] = (ff_range_t){first, FF_COUNT(flow->events) - first};
    }
}

static const event_t *nth_event(const flow_t *flow, uint32_t block, uint32_t n) {
    ff_range_t range = flow->events_of[block];
    return &flow->events[flow->backward ? ff_range_end(range) - 1 - n : range.first + n];
}

static void enter(const flow_t *flow, uint32_t block, ff_bits_t live) {
    if (flow->backward)
        ff_bits_intersect(live, ff_row(flow->saved.at_end, block));
}

static void apply(const event_t *event, ff_bits_t live) {
    if (event->kind == EVENT_OPENS)
        ff_bits_add(live, event->member);
    else if (event->kind == EVENT_CLOSES)
        ff_bits_remove(live, event->member);
}

static const markers_t *survey_markers(const flow_t *flow) {
    const ff_job_t *job = flow->job;
    markers_t *markers = FF_NEW(job->arena, markers_t, flow->members);
    ff_bit_matrix_t on_entry = ff_bit_matrix_new(job->arena, FF_COUNT(job->function->blocks), flow->members);
    for (uint32_t rank = 0; rank < job->cfg.reachable_count; rank++) {
        uint32_t block = job->cfg.order[rank];
        ff_bits_t within = ff_row(on_entry, block);
        FF_EACH_IN (event, flow->events, flow->events_of[block]) {
            markers_t *its = &markers[event->member];
            its->starts += event->kind == EVENT_OPENS;
            its->ends += event->kind == EVENT_CLOSES;
            its->named_outside |= event->kind == EVENT_TOUCHES && !ff_bits_has(within, event->member);
            apply(event, within);
        }
        FF_EACH_IN (successor, job->function->successors, job->function->blocks[block].successors)
            ff_bits_unite(ff_row(on_entry, *successor), within);
    }
    return markers;
}

/* A local with one pair of markers, which is named only between them, begins where it is named. */
static void begin_at_first_use(flow_t *flow) {
    const markers_t *markers = survey_markers(flow);
    FF_EACH (event, flow->events) {
        const markers_t *its = &markers[event->member];
        if (its->named_outside || its->starts > 1 || its->ends > 1)
            continue;
        if (event->kind == EVENT_TOUCHES)
            event->kind = EVENT_OPENS;
        else if (event->kind == EVENT_OPENS && !(flow->job->options & FF_OPTION_LIVES_FROM_MARKERS))
            event->kind = EVENT_TOUCHES;
    }
}

/* What is live where the flow enters each block. */
static ff_bit_matrix_t solve(const flow_t *flow) {
    const ff_job_t *job = flow->job;
    const ff_cfg_t *cfg = &job->cfg;
    ff_bit_matrix_t entering = ff_bit_matrix_new(job->arena, FF_COUNT(job->function->blocks), flow->members);
    ff_bits_t live = ff_bits_new(job->arena, flow->members);
    const uint32_t *neighbours = flow->backward ? cfg->predecessors.values : job->function->successors;
    uint32_t last = cfg->reachable_count - 1;
    ff_worklist_t work = ff_worklist_of_all(job->arena, cfg->reachable_count);
    for (uint32_t turn = 0; ff_worklist_take(&work, &turn);) {
        uint32_t block = cfg->order[flow->backward ? last - turn : turn];
        ff_bits_copy(live, ff_row(entering, block));
        enter(flow, block, live);
        for (uint32_t n = 0; n < flow->events_of[block].count; n++)
            apply(nth_event(flow, block, n), live);
        ff_range_t onward =
            flow->backward ? cfg->predecessors.of[block] : job->function->blocks[block].successors;
        FF_EACH_IN (next, neighbours, onward)
            if (ff_is_reachable(cfg, *next) && ff_bits_unite(ff_row(entering, *next), live))
                ff_worklist_add(&work, flow->backward ? last - cfg->rank[*next] : cfg->rank[*next]);
    }
    return entering;
}

/* Steps count instructions in the direction of the flow. */
static uint32_t step_of(const flow_t *flow, ff_range_t instructions) {
    return flow->backward ? FF_COUNT(flow->job->function->instructions) - ff_range_end(instructions)
                          : instructions.first;
}

static void cover(ff_range_t **spans, uint32_t first, uint32_t end) {
    if (*spans && first <= ff_range_end(arrlast(*spans)))
        arrlast(*spans).count = MAX(end, ff_range_end(arrlast(*spans))) - arrlast(*spans).first;
    else if (first < end)
        arrput(*spans, ((ff_range_t){first, end - first}));
}

static void trace_block(const flow_t *flow, uint32_t block, ff_bits_t live, ff_range_t **spans) {
    ff_range_t instructions = flow->job->function->blocks[block].instructions;
    uint32_t first = step_of(flow, instructions);
    enter(flow, block, live);
    for (uint32_t n = 0; n < flow->events_of[block].count; n++) {
        const event_t *event = nth_event(flow, block, n);
        uint32_t step = step_of(flow, (ff_range_t){event->instruction, 1});
        ff_range_t **its = &spans[event->member];
        /* A save takes its bytes even if nothing reads them. */
        if (ff_bits_has(live, event->member))
            cover(its, *its ? MAX(first, arrlast(*its).first) : first, step + 1);
        else if (event->kind == EVENT_OPENS || flow->backward)
            cover(its, step, step + 1);
        apply(event, live);
    }
    for (uint32_t member = 0; member < flow->members; member++) {
        ff_range_t **its = &spans[member];
        if (ff_bits_has(live, member))
            cover(its, *its ? MAX(first, arrlast(*its).first) : first, first + instructions.count);
    }
}

static void steps_to_instructions(const flow_t *flow, ff_range_t **steps) {
    ff_range_t *instructions = NULL;
    for (uint32_t i = FF_COUNT(*steps); i-- > 0;)
        arrput(instructions, ((ff_range_t){step_of(flow, (*steps)[i]), (*steps)[i].count}));
    arrfree(*steps);
    *steps = instructions;
}

ff_range_t **ff_find_spans(const ff_study_t *study) {
    const ff_job_t *job = &study->before;
    uint32_t blocks = FF_COUNT(job->function->blocks);
    ff_range_t **spans = FF_NEW(job->arena, ff_range_t *, study->lives.count);
    if (study->lives.count == 0)
        return spans;
    flow_t flow = {
        .job = job,
        .backward = !ff_studies_locals(study),
        .members = study->lives.count,
        .events_of = FF_NEW(job->arena, ff_range_t, blocks),
    };
    if (flow.backward)
        flow.saved = ff_find_saved(job, &study->spills, &study->lives);
    gather_events(&flow, study);
    if (!flow.backward)
        begin_at_first_use(&flow);
    ff_bit_matrix_t entering = solve(&flow);
    for (uint32_t n = 0; n < blocks; n++) {
        uint32_t block = flow.backward ? blocks - 1 - n : n;
        trace_block(&flow, block, ff_row(entering, block), spans);
    }
    for (uint32_t member = 0; flow.backward && member < flow.members; member++)
        steps_to_instructions(&flow, &spans[member]);
    arrfree(flow.events);
    return spans;
}
