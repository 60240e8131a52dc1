/* Where members are live, as a flow over the CFG from the events that open and close their lives. */
#pragma once

#include "worker/frame/analysis/bits.h"
#include "worker/frame/analysis/job.h"

/* As seen in the direction of the flow. */
enum {
    FF_EVENT_OPENS = 1 << 0,
    FF_EVENT_CLOSES = 1 << 1,
    FF_EVENT_CLAIMS = 1 << 2, /* needs the member's bytes, so it conflicts with all that are live here */
};

typedef struct {
    uint32_t instruction;
    uint32_t member;
    uint8_t effects; /* FF_EVENT_* */
    bool was_live;   /* the member, when the flow arrived; set by ff_liveness_solve() */
} ff_event_t;

typedef struct {
    bool backward;
    uint32_t members;
    ff_event_t *events;      /* in the function's order */
    ff_range_t *events_of;   /* each block */
    ff_bit_matrix_t allowed; /* if it is set, nothing else is live where the flow enters each block */
    ff_bit_matrix_t entering;
    ff_bit_matrix_t leaving;
} ff_liveness_t;

/* `events` is an stb_ds array in the function's order, which this frees. */
ff_liveness_t ff_liveness_new(const ff_job_t *job, uint32_t members, ff_event_t *events, bool backward);

/* Fills in `entering`, `leaving` and each `was_live`. Nothing is live in an unreachable block. */
void ff_liveness_solve(const ff_job_t *job, ff_liveness_t *liveness);

/* The events of a block, in the direction of the flow. */
static inline ff_event_t *ff_nth_event(const ff_liveness_t *liveness, uint32_t block, uint32_t n) {
    ff_range_t range = liveness->events_of[block];
    return &liveness->events[liveness->backward ? ff_range_end(range) - 1 - n : range.first + n];
}

static inline void ff_apply_event(const ff_event_t *event, ff_bits_t live) {
    if (event->effects & FF_EVENT_OPENS)
        ff_bits_add(live, event->member);
    else if (event->effects & FF_EVENT_CLOSES)
        ff_bits_remove(live, event->member);
}

/* For each member, those that are live at one of its claims. The liveness has been solved. */
ff_bit_matrix_t ff_liveness_claims(const ff_job_t *job, const ff_liveness_t *liveness);

/* Makes each conflict hold both ways, and takes away those of members with themselves. */
void ff_mirror_conflicts(ff_bit_matrix_t conflicts, uint32_t members);
