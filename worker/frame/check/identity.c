/* Objects that exist together have distinct addresses, wherever the function itself could see that they do
 * not. */
#include "worker/frame/check/tenants.h"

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
    const ff_tenants_t *tenants = within->tenants;
    uint32_t *rivals = NULL;
    ff_conflicts_add(seen, event->tenant, within->set, &rivals);
    const char *what = NULL;
    uint32_t other = FF_NONE;
    while (!what && FF_COUNT(rivals)) {
        other = arrpop(rivals);
        what = observation(&tenants->all[event->tenant].uses, &tenants->all[other].uses);
    }
    arrfree(rivals);
    return !what || ff_check_unsound(
                        tenants->checker, FF_BEFORE(event->instruction),
                        FF_BEFORE(tenants->checker->homes[tenants->all[other].extent.object].witness.before),
                        "%s%u shares memory with %s%u while both exist, and the function %s",
                        FF_OBJECT_NAME(ff_tenant_object(tenants, event->tenant)),
                        FF_OBJECT_NAME(ff_tenant_object(tenants, other)), what);
}

bool ff_check_identities(const ff_tenants_t *tenants) {
    g_auto(ff_conflicts_t) seen = ff_conflicts_new(tenants);
    g_auto(ff_flow_t) within = {tenants, &tenants->events, .adds = 1 << FF_EVENT_START,
                                .removes = 1 << FF_EVENT_END, .holds_unmarked = true};
    ff_flow_solve(&within);
    FF_EACH (block, tenants->checker->graph.order) {
        ff_flow_enter(&within, *block);
        FF_EACH_IN (event, tenants->events.all, tenants->events.of_block[*block]) {
            const ff_tenant_t *tenant = &tenants->all[event->tenant];
            if ((event->kind == FF_EVENT_START || !tenant->starts) && is_observed(&tenant->uses) &&
                !check_start(&within, &seen, event))
                return false;
            ff_flow_apply(&within, event);
        }
    }
    return true;
}
