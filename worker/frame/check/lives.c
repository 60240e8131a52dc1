/* Objects that overlap are never in use together. Each pair needs one of three arguments: by where their
 * lives can be proved to begin, by their markers alone, or by their touches. The last two are made only on
 * demand.
 *
 * In the first two, neither is live where the other begins or is written directly. A life ends at an end
 * marker, and may always be taken to begin at the start marker. */
#include "worker/frame/check/sharers.h"

enum {
    AT_MARKER = 1 << FF_EVENT_START,
    AT_NAMING = 1 << FF_EVENT_NAME,
    AT_END = 1 << FF_EVENT_END,
};

/* Which event begins the life of each sharer.
 *
 * A reference does if nothing can hold the address at a start marker. That is plain where no reference
 * reaches one. Otherwise let there be one marker, and let the address stay in registers that have one
 * definition. If one holds it at the marker, its definition dominates the marker. If no PHI that takes the
 * address comes as early, so does the reference that it derives from, which is then outside the markers on
 * the forward edges. */
static uint8_t *find_beginnings(const ff_sharers_t *sharers) {
    uint8_t *beginnings = g_malloc(FF_COUNT(sharers->all));
    memset(beginnings, AT_NAMING, FF_COUNT(sharers->all));
    g_auto(ff_flow_t) named = {sharers, &sharers->events, .adds = AT_NAMING};
    g_auto(ff_flow_t) within = {sharers,           &sharers->events,       .adds = AT_MARKER,
                                .removes = AT_END, .holds_unmarked = true, .skips_back_edges = true};
    ff_flow_solve(&named);
    ff_flow_solve(&within);
    FF_EACH (block, sharers->checker->graph.order) {
        ff_flow_enter(&named, *block);
        ff_flow_enter(&within, *block);
        FF_EACH_IN (event, sharers->events.all, sharers->events.of_block[*block]) {
            const ff_sharer_t *sharer = &sharers->all[event->sharer];
            bool may_persist = sharer->starts > 1 || sharer->uses.escapes ||
                               sharer->uses.first_phi <= sharers->checker->graph.rank[*block];
            if ((event->kind == FF_EVENT_START && may_persist && ff_check_bit(named.set, event->sharer)) ||
                (event->kind == FF_EVENT_NAME && !ff_check_bit(within.set, event->sharer)))
                beginnings[event->sharer] = AT_MARKER;
            ff_flow_apply(&named, event);
            ff_flow_apply(&within, event);
        }
    }
    return beginnings;
}

/* A sharer with no marker is live from the entry on, so the references to it stand for a beginning. */
static bool claims_bytes(const ff_flow_t *live, const ff_event_t *event) {
    return ff_flow_adds(live, event) || event->kind == FF_EVENT_WRITE ||
           !live->sharers->all[event->sharer].starts;
}

typedef struct {
    ff_flow_t live;
    ff_conflicts_t by_beginnings;
    ff_conflicts_t by_markers; /* no rows until they are needed */
    ff_conflicts_t by_touches; /* likewise */
    uint32_t *began;           /* for each sharer, an instruction where its life begins, for messages */
    uint32_t *overlapping;
} lives_t;

/* Touches say nothing of the lanes that wait while a whole wave spills. Sharers that overlap have one type.
 */
static bool goes_by_touches(const ff_sharers_t *sharers, uint32_t sharer) {
    return ff_sharer_object(sharers, sharer)->type == FF_OBJECT_LOCAL &&
           sharers->checker->before.function->properties.stage == FF_STAGE_LOCALS;
}

/* Whether touches are known to keep it apart from all others. Its pairs, which may be many, need no listing.
 */
static bool is_settled(const lives_t *lives, uint32_t sharer) {
    return lives->by_touches.rows && !lives->by_touches.is_paired[sharer] &&
           goes_by_touches(lives->live.sharers, sharer);
}

static ff_conflicts_t find_marker_conflicts(const lives_t *lives) {
    const ff_sharers_t *sharers = lives->live.sharers;
    ff_conflicts_t conflicts = ff_conflicts_new(sharers);
    g_auto(ff_flow_t)
        live = {sharers, &sharers->events, .adds = AT_MARKER, .removes = AT_END, .holds_unmarked = true};
    ff_flow_solve(&live);
    FF_EACH (block, sharers->checker->graph.order) {
        ff_flow_enter(&live, *block);
        FF_EACH_IN (event, sharers->events.all, sharers->events.of_block[*block]) {
            if (claims_bytes(&live, event) && !is_settled(lives, event->sharer))
                ff_conflicts_add(&conflicts, event->sharer, live.set, NULL);
            ff_flow_apply(&live, event);
        }
    }
    return conflicts;
}

static bool has_other_argument(lives_t *lives, uint32_t a, uint32_t b) {
    const ff_sharers_t *sharers = lives->live.sharers;
    if (!lives->by_markers.rows) {
        lives->by_touches = ff_check_touch_conflicts(sharers);
        lives->by_markers = find_marker_conflicts(lives);
    }
    return (goes_by_touches(sharers, a) && !ff_conflicts_have(&lives->by_touches, a, b)) ||
           !ff_conflicts_have(&lives->by_markers, a, b);
}

static bool check_event(lives_t *lives, const ff_event_t *event) {
    const ff_sharers_t *sharers = lives->live.sharers;
    if (claims_bytes(&lives->live, event) && !is_settled(lives, event->sharer))
        ff_conflicts_add(&lives->by_beginnings, event->sharer, lives->live.set, &lives->overlapping);
    while (FF_COUNT(lives->overlapping)) {
        uint32_t other = arrpop(lives->overlapping);
        if (!has_other_argument(lives, event->sharer, other)) {
            return ff_check_unsound(sharers->checker, FF_BEFORE(event->instruction),
                                    FF_BEFORE(lives->began[other]),
                                    "%s%u is used while it shares memory with %s%u, which %s",
                                    FF_OBJECT_NAME(ff_sharer_object(sharers, event->sharer)),
                                    FF_OBJECT_NAME(ff_sharer_object(sharers, other)),
                                    sharers->all[other].starts ? "is live" : "has no lifetime start");
        }
    }
    if (ff_flow_adds(&lives->live, event) && !ff_check_bit(lives->live.set, event->sharer))
        lives->began[event->sharer] = event->instruction;
    ff_flow_apply(&lives->live, event);
    return true;
}

static bool check_events(lives_t *lives) {
    const ff_sharers_t *sharers = lives->live.sharers;
    FF_EACH (block, sharers->checker->graph.order) {
        ff_flow_enter(&lives->live, *block);
        FF_EACH_IN (event, sharers->events.all, sharers->events.of_block[*block])
            if (!check_event(lives, event))
                return false;
    }
    return true;
}

static bool check_sharers(const ff_sharers_t *sharers) {
    g_autofree uint8_t *beginnings = find_beginnings(sharers);
    g_autofree uint32_t *began = g_new(uint32_t, FF_COUNT(sharers->all));
    for (uint32_t sharer = 0; sharer < FF_COUNT(sharers->all); sharer++)
        began[sharer] = sharers->checker->homes[sharers->all[sharer].extent.object].witness.before;
    lives_t lives = {
        .live = {sharers, &sharers->events, .sharer_adds = beginnings, .removes = AT_END,
                 .holds_unmarked = true},
        .by_beginnings = ff_conflicts_new(sharers),
        .began = began,
    };
    ff_flow_solve(&lives.live);
    bool holds = check_events(&lives);
    ff_flow_clear(&lives.live);
    ff_conflicts_clear(&lives.by_beginnings);
    ff_conflicts_clear(&lives.by_markers);
    ff_conflicts_clear(&lives.by_touches);
    arrfree(lives.overlapping);
    return holds;
}

bool ff_check_lives(ff_checker_t *checker) {
    if (!checker->pointers)
        return true;
    ff_sharers_t sharers = ff_sharers_find(checker);
    bool holds = check_sharers(&sharers) && ff_check_identities(&sharers);
    ff_sharers_clear(&sharers);
    return holds;
}
