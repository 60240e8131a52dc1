/* Objects that exist together have distinct addresses, wherever the function itself could see that they do
 * not. A null check does not count, nor a comparison within one object, nor passing an address to a callee.
 */
#include "worker/frame/check/sharers.h"

static bool is_observed(const ff_uses_t *uses) {
    return uses->is_stored || FF_COUNT(uses->comparands);
}

/* Whether one instruction has them as two of its operands. */
static bool are_compared(const ff_comparand_t *a, const ff_comparand_t *b) {
    uint32_t first = 0;
    FF_EACH (x, a) {
        while (first < FF_COUNT(b) && b[first].instruction < x->instruction)
            first++;
        for (uint32_t i = first; i < FF_COUNT(b) && b[i].instruction == x->instruction; i++)
            if (b[i].position != x->position)
                return true;
    }
    return false;
}

/* What the function does with the two addresses, or NULL if it cannot tell them apart. */
static const char *observation(const ff_uses_t *a, const ff_uses_t *b) {
    if (a->is_stored && b->is_stored)
        return "stores or returns both addresses";
    if ((a->is_stored && b->meets_loaded_value) || (b->is_stored && a->meets_loaded_value))
        return "stores one address, and compares the other with a loaded value";
    return are_compared(a->comparands, b->comparands) ? "compares their addresses" : NULL;
}

static bool check_start(const ff_flow_t *within, ff_conflicts_t *seen, const ff_event_t *event) {
    const ff_sharers_t *sharers = within->sharers;
    uint32_t *overlapping = NULL;
    ff_conflicts_add(seen, event->sharer, within->set, &overlapping);
    const char *what = NULL;
    uint32_t other = FF_NONE;
    while (!what && FF_COUNT(overlapping)) {
        other = arrpop(overlapping);
        what = observation(&sharers->all[event->sharer].uses, &sharers->all[other].uses);
    }
    arrfree(overlapping);
    return !what || ff_check_unsound(
                        sharers->checker, FF_BEFORE(event->instruction),
                        FF_BEFORE(sharers->checker->homes[sharers->all[other].extent.object].witness.before),
                        "%s%u shares memory with %s%u while both exist, and the function %s",
                        FF_OBJECT_NAME(ff_sharer_object(sharers, event->sharer)),
                        FF_OBJECT_NAME(ff_sharer_object(sharers, other)), what);
}

bool ff_check_identities(const ff_sharers_t *sharers) {
    g_auto(ff_conflicts_t) seen = ff_conflicts_new(sharers);
    g_auto(ff_flow_t) within = {sharers, &sharers->events, .adds = 1 << FF_EVENT_START,
                                .removes = 1 << FF_EVENT_END, .holds_unmarked = true};
    ff_flow_solve(&within);
    FF_EACH (block, sharers->checker->graph.order) {
        ff_flow_enter(&within, *block);
        FF_EACH_IN (event, sharers->events.all, sharers->events.of_block[*block]) {
            const ff_sharer_t *sharer = &sharers->all[event->sharer];
            if ((event->kind == FF_EVENT_START || !sharer->starts) && is_observed(&sharer->uses) &&
                !check_start(&within, &seen, event))
                return false;
            ff_flow_apply(&within, event);
        }
    }
    return true;
}
