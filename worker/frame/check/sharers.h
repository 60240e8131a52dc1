/* The objects that share a storage, what happens to them in `before`, and sets of them that flow along the
 * CFG. */
#pragma once

#include "worker/frame/check/pointers.h"

typedef enum {
    FF_EVENT_START,
    FF_EVENT_END,
    FF_EVENT_NAME,  /* an operand names the object */
    FF_EVENT_WRITE, /* directly: it is the address of a store, or a memory operand says so */
    FF_EVENT_TOUCH, /* it may be read or written */
} ff_event_kind_t;

typedef struct {
    ff_event_kind_t kind;
    uint32_t sharer;
    uint32_t instruction;
} ff_event_t;

/* Events in the order of their instructions, for each reachable block. */
typedef struct {
    ff_event_t *all;
    ff_range_t *of_block;
} ff_events_t;

typedef struct {
    ff_extent_t extent;
    ff_range_t words; /* of a set: they hold every sharer that overlaps this one */
    uint32_t starts;  /* how many start markers it has; with none, it is always within its markers */
    ff_uses_t uses;
} ff_sharer_t;

typedef struct {
    ff_checker_t *checker;
    ff_sharer_t *all;    /* sorted by extent */
    uint32_t *of_object; /* FF_NONE if it does not share */
    size_t words;        /* in a set of sharers */
    int64_t *word_ends;  /* for each of those words, the highest end of its sharers */
    ff_events_t events;  /* all but touches */
} ff_sharers_t;

ff_sharers_t ff_sharers_find(ff_checker_t *checker);
void ff_sharers_clear(ff_sharers_t *sharers);
void ff_events_clear(ff_events_t *events);

static inline const ff_object_t *ff_sharer_object(const ff_sharers_t *sharers, uint32_t sharer) {
    return &sharers->checker->before.function->objects[sharers->all[sharer].extent.object];
}

/* A set of sharers at each point: those that some path has added, and not removed since. */
typedef struct {
    const ff_sharers_t *sharers;
    const ff_events_t *events;
    uint32_t adds;              /* a bit for each kind of event */
    uint32_t removes;           /* likewise */
    const uint8_t *sharer_adds; /* if not NULL, it takes the place of `adds` for each sharer */
    bool holds_unmarked;        /* sharers with no start marker are members from the entry on */
    bool is_backward;
    bool skips_back_edges;
    /* Results: */
    uint64_t *leaving; /* each block */
    uint64_t *set;     /* at the point to which ff_flow_enter() and ff_flow_apply() have led */
} ff_flow_t;

void ff_flow_solve(ff_flow_t *flow);
void ff_flow_clear(ff_flow_t *flow);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_flow_t, ff_flow_clear)

void ff_flow_enter(ff_flow_t *flow, uint32_t block);
void ff_flow_apply(ff_flow_t *flow, const ff_event_t *event);

static inline bool ff_flow_adds(const ff_flow_t *flow, const ff_event_t *event) {
    return (flow->sharer_adds ? flow->sharer_adds[event->sharer] : flow->adds) >> event->kind & 1;
}

/* The pairs of sharers that overlap, and that an argument cannot keep apart. */
typedef struct {
    const ff_sharers_t *sharers;
    uint64_t **rows; /* of each sharer, over its `words`; NULL while empty */
    bool *is_paired; /* each sharer, in either order */
} ff_conflicts_t;

ff_conflicts_t ff_conflicts_new(const ff_sharers_t *sharers);
void ff_conflicts_clear(ff_conflicts_t *conflicts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_conflicts_t, ff_conflicts_clear)

/* Pairs the sharer with each other member of `set` that overlaps it. If `overlapping` is not NULL, that
 * stb_ds array gets those that are new. */
void ff_conflicts_add(ff_conflicts_t *conflicts, uint32_t sharer, const uint64_t *set,
                      uint32_t **overlapping);

/* In either order. The two overlap. */
bool ff_conflicts_have(const ff_conflicts_t *conflicts, uint32_t a, uint32_t b);

/* touches.c: the pairs of which one is touched where the other is live or touched. */
ff_conflicts_t ff_check_touch_conflicts(const ff_sharers_t *sharers);

/* identity.c: sharers whose marked lives overlap are disjoint if the function can tell their addresses apart.
 */
bool ff_check_identities(const ff_sharers_t *sharers);
