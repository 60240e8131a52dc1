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
    uint32_t tenant;
    uint32_t instruction;
} ff_event_t;

/* Events in the order of their instructions, for each reachable block. */
typedef struct {
    ff_event_t *all;
    ff_range_t *of_block;
} ff_events_t;

typedef struct {
    ff_extent_t extent;
    ff_range_t words; /* of a set: they hold every tenant that overlaps this one */
    uint32_t starts;  /* how many start markers it has; with none, it is always within its markers */
    ff_uses_t uses;
} ff_tenant_t;

typedef struct {
    ff_checker_t *checker;
    ff_tenant_t *all;    /* sorted by extent */
    uint32_t *of_object; /* FF_NONE if it does not share */
    size_t words;        /* in a set of tenants */
    ff_events_t events;  /* all but touches */
} ff_tenants_t;

ff_tenants_t ff_tenants_find(ff_checker_t *checker);
void ff_tenants_clear(ff_tenants_t *tenants);
void ff_events_clear(ff_events_t *events);

static inline const ff_object_t *ff_tenant_object(const ff_tenants_t *tenants, uint32_t tenant) {
    return &tenants->checker->before.function->objects[tenants->all[tenant].extent.object];
}

/* A set of tenants at each point: those that some path has added, and not removed since. */
typedef struct {
    const ff_tenants_t *tenants;
    const ff_events_t *events;
    uint32_t adds;              /* a bit for each kind of event */
    uint32_t removes;           /* likewise */
    const uint8_t *tenant_adds; /* if not NULL, it takes the place of `adds` for each tenant */
    bool holds_unmarked;        /* tenants with no start marker are members from the entry on */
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
    return (flow->tenant_adds ? flow->tenant_adds[event->tenant] : flow->adds) >> event->kind & 1;
}

/* The pairs of tenants that an argument cannot keep apart. Only pairs that overlap are certain to be kept. */
typedef struct {
    const ff_tenants_t *tenants;
    uint64_t **rows; /* of each tenant, over its `words`; NULL while empty */
} ff_conflicts_t;

ff_conflicts_t ff_conflicts_new(const ff_tenants_t *tenants);
void ff_conflicts_clear(ff_conflicts_t *conflicts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_conflicts_t, ff_conflicts_clear)

/* Pairs the tenant with each other member of `set`. If `rivals` is not NULL, that stb_ds array gets those
 * that are new and overlap the tenant. */
void ff_conflicts_add(ff_conflicts_t *conflicts, uint32_t tenant, const uint64_t *set, uint32_t **rivals);

/* In either order. The two overlap. */
bool ff_conflicts_have(const ff_conflicts_t *conflicts, uint32_t a, uint32_t b);

/* touches.c: the pairs of which one is touched where the other is live or touched. */
ff_conflicts_t ff_check_touch_conflicts(const ff_tenants_t *tenants);

/* identity.c: tenants whose marked lives overlap are disjoint if the function can tell their addresses apart.
 */
bool ff_check_identities(const ff_tenants_t *tenants);
