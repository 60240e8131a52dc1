#include "worker/frame/check/tenants.h"

static void add_event(ff_tenants_t *tenants, ff_event_kind_t kind, uint32_t object, uint32_t instruction) {
    uint32_t tenant = tenants->of_object[object];
    if (tenant >= FF_COUNT(tenants->all))
        return;
    tenants->all[tenant].starts += kind == FF_EVENT_START;
    arrput(tenants->events.all, ((ff_event_t){kind, tenant, instruction}));
}

static void add_events(ff_tenants_t *tenants, uint32_t index) {
    const ff_function_t *function = tenants->checker->before.function;
    const ff_instruction_t *instruction = &function->instructions[index];
    ff_effect_t effect = ff_meaning_of(tenants->checker, instruction).effect;
    if (effect == FF_DOES_DEBUG)
        return;
    ff_event_kind_t kind = FF_EVENT_NAME;
    if (effect == FF_DOES_LIFETIME_START || effect == FF_DOES_LIFETIME_END)
        kind = effect == FF_DOES_LIFETIME_START ? FF_EVENT_START : FF_EVENT_END;
    for (uint32_t i = 0; i < instruction->operands.count; i++) {
        const ff_operand_t *operand = ff_operand_at(function, instruction, i);
        if (operand->kind != FF_OPERAND_OBJECT)
            continue;
        add_event(tenants, kind, (uint32_t)operand->value, index);
        if (ff_check_stores_through(function, instruction, i))
            add_event(tenants, FF_EVENT_WRITE, (uint32_t)operand->value, index);
    }
    FF_EACH_IN (access, function->accesses, instruction->accesses)
        if (access->pointer_kind == FF_POINTER_OBJECT && (access->flags & FF_ACCESS_STORE))
            add_event(tenants, FF_EVENT_WRITE, access->pointer, index);
}

static void add_tenants(ff_tenants_t *tenants, const ff_extent_t *extents) {
    uint32_t first = 0;
    FF_EACH (extent, extents) {
        while (extents[first].end <= extent->start)
            first++;
        uint32_t last = ff_check_find_extent(extents, (ff_extent_t){.start = extent->end}) - 1;
        ff_tenant_t tenant = {.extent = *extent,
                              .words = {first / 64, last / 64 - first / 64 + 1},
                              .uses = ff_pointers_uses(tenants->checker->pointers, extent->object)};
        tenants->of_object[extent->object] = FF_COUNT(tenants->all);
        arrput(tenants->all, tenant);
    }
}

ff_tenants_t ff_tenants_find(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    ff_tenants_t tenants = {.checker = checker,
                            .of_object = g_new(uint32_t, FF_COUNT(before->objects)),
                            .events.of_block = g_new0(ff_range_t, FF_COUNT(before->blocks))};
    ff_extent_t *extents = NULL;
    for (uint32_t object = 0; object < FF_COUNT(before->objects); object++) {
        int64_t start = checker->homes[object].position;
        tenants.of_object[object] = FF_NONE;
        if (checker->homes[object].is_shared)
            arrput(extents,
                   ((ff_extent_t){start, start + MAX(before->objects[object].size, 1), .object = object}));
    }
    FF_SORT(extents, ff_check_compare_extents);
    add_tenants(&tenants, extents);
    arrfree(extents);
    tenants.words = ff_check_words(FF_COUNT(tenants.all));
    FF_EACH (block, checker->graph.order) {
        ff_range_t range = before->blocks[*block].instructions;
        uint32_t first = FF_COUNT(tenants.events.all);
        for (uint32_t i = range.first; i < ff_range_end(range); i++)
            add_events(&tenants, i);
        tenants.events.of_block[*block] = (ff_range_t){first, FF_COUNT(tenants.events.all) - first};
    }
    return tenants;
}

void ff_events_clear(ff_events_t *events) {
    arrfree(events->all);
    g_free(events->of_block);
}

void ff_tenants_clear(ff_tenants_t *tenants) {
    FF_EACH (tenant, tenants->all)
        ff_uses_clear(&tenant->uses);
    arrfree(tenants->all);
    g_free(tenants->of_object);
    ff_events_clear(&tenants->events);
}

void ff_flow_enter(ff_flow_t *flow, uint32_t block) {
    const ff_tenants_t *tenants = flow->tenants;
    const ff_check_graph_t *graph = &tenants->checker->graph;
    const ff_function_t *function = tenants->checker->before.function;
    memset(flow->set, 0, tenants->words * sizeof *flow->set);
    if (block == 0 && flow->holds_unmarked)
        for (uint32_t tenant = 0; tenant < FF_COUNT(tenants->all); tenant++)
            ff_check_set_bit(flow->set, tenant, !tenants->all[tenant].starts);
    const uint32_t *sources = flow->is_backward ? function->successors : graph->predecessors;
    ff_range_t edges = flow->is_backward ? function->blocks[block].successors : graph->incoming[block];
    FF_EACH_IN (source, sources, edges)
        if (!flow->skips_back_edges || graph->rank[*source] < graph->rank[block])
            for (size_t word = 0; word < tenants->words; word++)
                flow->set[word] |= flow->leaving[*source * tenants->words + word];
}

/* An end marker means nothing without a start. */
void ff_flow_apply(ff_flow_t *flow, const ff_event_t *event) {
    if (ff_flow_adds(flow, event))
        ff_check_set_bit(flow->set, event->tenant, true);
    else if ((flow->removes >> event->kind & 1) && flow->tenants->all[event->tenant].starts)
        ff_check_set_bit(flow->set, event->tenant, false);
}

/* True if that changed what leaves the block. */
static bool cross_block(ff_flow_t *flow, uint32_t block) {
    ff_range_t range = flow->events->of_block[block];
    ff_flow_enter(flow, block);
    for (uint32_t i = 0; i < range.count; i++)
        ff_flow_apply(flow, &flow->events->all[range.first + (flow->is_backward ? range.count - 1 - i : i)]);
    size_t bytes = flow->tenants->words * sizeof *flow->set;
    uint64_t *leaving = &flow->leaving[block * flow->tenants->words];
    bool changed = memcmp(leaving, flow->set, bytes) != 0;
    memcpy(leaving, flow->set, bytes);
    return changed;
}

void ff_flow_solve(ff_flow_t *flow) {
    const ff_checker_t *checker = flow->tenants->checker;
    uint32_t count = FF_COUNT(checker->graph.order);
    flow->leaving = g_new0(uint64_t, FF_COUNT(checker->before.function->blocks) * flow->tenants->words);
    flow->set = g_new0(uint64_t, flow->tenants->words);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < count; i++)
            changed |= cross_block(flow, checker->graph.order[flow->is_backward ? count - 1 - i : i]);
    }
}

void ff_flow_clear(ff_flow_t *flow) {
    g_free(flow->leaving);
    g_free(flow->set);
}

ff_conflicts_t ff_conflicts_new(const ff_tenants_t *tenants) {
    return (ff_conflicts_t){tenants, g_new0(uint64_t *, FF_COUNT(tenants->all))};
}

void ff_conflicts_clear(ff_conflicts_t *conflicts) {
    for (uint32_t tenant = 0; conflicts->rows && tenant < FF_COUNT(conflicts->tenants->all); tenant++)
        g_free(conflicts->rows[tenant]);
    g_free((void *)conflicts->rows);
}

void ff_conflicts_add(ff_conflicts_t *conflicts, uint32_t tenant, const uint64_t *set, uint32_t **rivals) {
    const ff_tenant_t *all = conflicts->tenants->all;
    ff_range_t words = all[tenant].words;
    uint64_t **row = &conflicts->rows[tenant];
    for (uint32_t i = 0; i < words.count; i++) {
        uint32_t word = words.first + i;
        uint64_t added =
            set[word] & ~(*row ? (*row)[i] : 0) & ~((uint64_t)(word == tenant / 64) << tenant % 64);
        if (!added)
            continue;
        if (!*row)
            *row = g_new0(uint64_t, words.count);
        (*row)[i] |= added;
        for (; rivals && added; added &= added - 1) {
            uint32_t other = word * 64 + __builtin_ctzll(added);
            if (all[other].extent.start < all[tenant].extent.end &&
                all[tenant].extent.start < all[other].extent.end)
                arrput(*rivals, other);
        }
    }
}

static bool row_has(const ff_conflicts_t *conflicts, uint32_t tenant, uint32_t other) {
    const uint64_t *row = conflicts->rows[tenant];
    return row && ff_check_bit(row, other - 64 * conflicts->tenants->all[tenant].words.first);
}

bool ff_conflicts_have(const ff_conflicts_t *conflicts, uint32_t a, uint32_t b) {
    return row_has(conflicts, a, b) || row_has(conflicts, b, a);
}
