#include "worker/frame/check/equations.h"

typedef struct {
    ff_equation_t equation;
    ff_place_t mismatch; /* the first write that the equation met on its way */
    uint64_t *assumed;   /* its entry in the prover's table, once looked up */
    bool has_paused;
} goal_t;

typedef enum {
    HOLDS,
    FAILS,
    OPEN, /* still to be shown at the start of the block */
} outcome_t;

typedef struct {
    const ff_event_t *event;
    bool is_move;
} write_t;

ff_prover_t ff_prover_new(ff_timeline_t *timeline) {
    return (ff_prover_t){.timeline = timeline, .assumed = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void ff_prover_clear(ff_prover_t *prover) {
    g_hash_table_destroy(prover->assumed);
}

static void prefer_later(write_t *write, const ff_event_t *other) {
    if (other && (!write->event || other->time > write->event->time))
        *write = (write_t){other, false};
}

static write_t last_write(ff_timeline_t *timeline, ff_term_t term, bool is_after, uint32_t from,
                          uint32_t until) {
    if (ff_term_is_constant(term))
        return (write_t){0};
    const ff_history_t *history = ff_timeline_history(timeline, term);
    write_t write = {ff_events_last(history->moved[is_after], from, until), true};
    if (!ff_term_is_register(term))
        return write;
    ff_timeline_add_anchors(timeline);
    prefer_later(&write, ff_events_last(history->writes, from, until));
    /* A vector register is not followed across a change of exec: other lanes would take part. */
    if (ff_check_is_vector(ff_register_of_term(term))) {
        ff_term_t exec = ff_term_of_register(FF_EXEC);
        for (ff_term_t half = exec; half <= exec + 1; half++)
            prefer_later(&write, ff_events_last(ff_timeline_history(timeline, half)->writes, from, until));
    }
    return write;
}

static void substitute(goal_t *goal, write_t write, bool is_after) {
    *(is_after ? &goal->equation.after : &goal->equation.before) = write.event->source;
    goal->assumed = NULL;
    bool discards = is_after && write.event->source == FF_TERM_DISCARDED;
    if (goal->mismatch.instruction == FF_NONE || discards)
        goal->mismatch = (ff_place_t){is_after && write.is_move, write.event->instruction};
}

/* `point` is a block, for its start, or the number of blocks plus that of a pause. False if the equation was
 * assumed there already. */
static bool assume(ff_prover_t *prover, goal_t *goal, uint32_t point) {
    if (!goal->assumed) {
        gpointer key = ff_check_key(ff_check_join(goal->equation.before, goal->equation.after));
        goal->assumed = g_hash_table_lookup(prover->assumed, key);
        if (!goal->assumed) {
            uint32_t blocks = FF_COUNT(prover->timeline->checker->before.function->blocks);
            goal->assumed = g_new0(uint64_t, ff_check_words(blocks + FF_COUNT(prover->timeline->pauses)));
            g_hash_table_insert(prover->assumed, key, goal->assumed);
        }
    }
    bool is_new = !ff_check_bit(goal->assumed, point);
    ff_check_set_bit(goal->assumed, point, true);
    return is_new;
}

static bool is_per_lane(ff_timeline_t *timeline, ff_term_t term) {
    return !ff_term_is_constant(term) && ff_timeline_history(timeline, term)->is_per_lane;
}

/* A lane whose pause ends between `from` and the goal has in its slots what they held when that began. */
static void follow_pauses(ff_prover_t *prover, goal_t *goal, uint32_t from, goal_t **pending) {
    ff_timeline_t *timeline = prover->timeline;
    const ff_event_t *end = ff_events_last(timeline->pause_ends, from, goal->equation.time);
    if (!end ||
        !(is_per_lane(timeline, goal->equation.before) || is_per_lane(timeline, goal->equation.after)))
        return;
    for (; end; end = ff_events_last(timeline->pause_ends, from, end->time)) {
        uint32_t pause = (uint32_t)(end - timeline->pause_ends);
        if (!assume(prover, goal, FF_COUNT(timeline->checker->before.function->blocks) + pause))
            continue;
        FF_EACH_IN (start, timeline->pause_starts, timeline->pauses[pause]) {
            goal_t earlier = *goal;
            earlier.equation.block = start->block;
            earlier.equation.time = start->time;
            earlier.has_paused = true;
            arrput(*pending, earlier);
        }
    }
}

static outcome_t cross_block(ff_prover_t *prover, goal_t *goal, goal_t **pending) {
    ff_timeline_t *timeline = prover->timeline;
    ff_equation_t *equation = &goal->equation;
    uint32_t start = ff_times_of_block(timeline, equation->block).first;
    for (;;) {
        if (equation->before == FF_TERM_LOST)
            return FAILS;
        if (equation->before == FF_TERM_UNDEFINED || equation->before == FF_TERM_DISCARDED ||
            equation->before == equation->after)
            return HOLDS;
        if (ff_term_is_constant(equation->before) && ff_term_is_constant(equation->after))
            return FAILS;
        write_t old = last_write(timeline, equation->before, false, start, equation->time);
        write_t new = last_write(timeline, equation->after, true, start, equation->time);
        uint32_t time = MAX(old.event ? old.event->time : start, new.event ? new.event->time : start);
        follow_pauses(prover, goal, time, pending);
        if (!old.event && !new.event)
            return OPEN;
        equation->time = time;
        if (new.event &&new.event->time == equation->time)
            substitute(goal, new, true);
        if (old.event && old.event->time == equation->time)
            substitute(goal, old, false);
    }
}

/* Slots are undefined on entry. */
static bool holds_on_entry(ff_equation_t equation) {
    if (ff_term_is_constant(equation.before))
        return ff_term_is_register(equation.after) && equation.before == FF_TERM_ON_ENTRY + equation.after;
    return !ff_term_is_register(equation.before);
}

static bool reduce_goal(ff_prover_t *prover, goal_t *goal, goal_t **pending) {
    outcome_t outcome = cross_block(prover, goal, pending);
    if (outcome != OPEN)
        return outcome == HOLDS;
    if (goal->equation.block == 0 && !holds_on_entry(goal->equation))
        return false;
    const ff_check_graph_t *graph = &prover->timeline->checker->graph;
    ff_range_t incoming = graph->incoming[goal->equation.block];
    if (!incoming.count || !assume(prover, goal, goal->equation.block))
        return true;
    FF_EACH_IN (previous, graph->predecessors, incoming) {
        goal_t earlier = *goal;
        earlier.equation.block = *previous;
        earlier.equation.time = ff_range_end(ff_times_of_block(prover->timeline, *previous));
        const ff_moment_t *turns = prover->timeline->turns;
        if (turns && turns[*previous].time && turns[*previous].block != goal->equation.block)
            earlier.equation.time = turns[*previous].time;
        arrput(*pending, earlier);
    }
    return true;
}

bool ff_prove(ff_prover_t *prover, ff_equation_t equation, ff_place_t *mismatch) {
    goal_t *pending = NULL;
    goal_t goal = {equation, FF_NOWHERE, NULL, false};
    bool holds = reduce_goal(prover, &goal, &pending);
    while (holds && FF_COUNT(pending)) {
        goal = arrpop(pending);
        holds = reduce_goal(prover, &goal, &pending);
    }
    arrfree(pending);
    *mismatch = goal.mismatch;
    prover->failed_after_pause = !holds && goal.has_paused;
    return holds;
}
