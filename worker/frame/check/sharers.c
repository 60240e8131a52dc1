#include "worker/frame/check/sharers.h"

static void add_event(ff_sharers_t *sharers, ff_event_kind_t kind, uint32_t object, uint32_t instruction) {
    uint32_t sharer = sharers->of_object[object];
    if (sharer >= FF_COUNT(sharers->all))
        return;
    sharers->all[sharer].starts += kind == FF_EVENT_START;
    arrput(sharers->events.all, ((ff_event_t){kind, sharer, instruction}));
}

static void add_events(ff_sharers_t *sharers, uint32_t index) {
    const ff_function_t *function = sharers->checker->before.function;
    const ff_instruction_t *instruction = &function->instructions[index];
    ff_effect_t effect = ff_meaning_of(sharers->checker, instruction).effect;
    if (effect == FF_DOES_DEBUG)
        return;
    ff_event_kind_t kind = FF_EVENT_NAME;
    if (effect == FF_DOES_LIFETIME_START || effect == FF_DOES_LIFETIME_END)
        kind = effect == FF_DOES_LIFETIME_START ? FF_EVENT_START : FF_EVENT_END;
    for (uint32_t i = 0; i < instruction->operands.count; i++) {
        const ff_operand_t *operand = ff_operand_at(function, instruction, i);
        if (operand->kind != FF_OPERAND_OBJECT)
            continue;
        add_event(sharers, kind, (uint32_t)operand->value, index);
        if (ff_check_stores_through(function, instruction, i))
            add_event(sharers, FF_EVENT_WRITE, (uint32_t)operand->value, index);
    }
    FF_EACH_IN (access, function->accesses, instruction->accesses)
        if (access->pointer_kind == FF_POINTER_OBJECT && (access->flags & FF_ACCESS_STORE))
            add_event(sharers, FF_EVENT_WRITE, access->pointer, index);
}

static void add_sharers(ff_sharers_t *sharers, const ff_extent_t *extents) {
    uint32_t first = 0;
    FF_EACH (extent, extents) {
        while (extents[first].end <= extent->start)
            first++;
        uint32_t last = ff_check_find_extent(extents, (ff_extent_t){.start = extent->end}) - 1;
        ff_sharer_t sharer = {.extent = *extent,
                              .words = {first / 64, last / 64 - first / 64 + 1},
                              .uses = ff_pointers_uses(sharers->checker->pointers, extent->object)};
        sharers->of_object[extent->object] = FF_COUNT(sharers->all);
        arrput(sharers->all, sharer);
    }
}

ff_sharers_t ff_sharers_find(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    ff_sharers_t sharers = {.checker = checker,
                            .of_object = g_new(uint32_t, FF_COUNT(before->objects)),
                            .events.of_block = g_new0(ff_range_t, FF_COUNT(before->blocks))};
    ff_extent_t *extents = NULL;
    for (uint32_t object = 0; object < FF_COUNT(before->objects); object++) {
        int64_t start = checker->homes[object].position;
        sharers.of_object[object] = FF_NONE;
        if (checker->homes[object].is_shared)
            arrput(extents,
                   ((ff_extent_t){start, start + MAX(before->objects[object].size, 1), .object = object}));
    }
    FF_SORT(extents, ff_check_compare_extents);
    add_sharers(&sharers, extents);
    arrfree(extents);
    sharers.words = ff_check_words(FF_COUNT(sharers.all));
    sharers.word_ends = g_new0(int64_t, sharers.words);
    for (uint32_t i = 0; i < FF_COUNT(sharers.all); i++)
        sharers.word_ends[i / 64] = MAX(sharers.word_ends[i / 64], sharers.all[i].extent.end);
    FF_EACH (block, checker->graph.order) {
        ff_range_t range = before->blocks[*block].instructions;
        uint32_t first = FF_COUNT(sharers.events.all);
        for (uint32_t i = range.first; i < ff_range_end(range); i++)
            add_events(&sharers, i);
        sharers.events.of_block[*block] = (ff_range_t){first, FF_COUNT(sharers.events.all) - first};
    }
    return sharers;
}

void ff_events_clear(ff_events_t *events) {
    arrfree(events->all);
    g_free(events->of_block);
}

void ff_sharers_clear(ff_sharers_t *sharers) {
    FF_EACH (sharer, sharers->all)
        ff_uses_clear(&sharer->uses);
    arrfree(sharers->all);
    g_free(sharers->of_object);
    g_free(sharers->word_ends);
    ff_events_clear(&sharers->events);
}

void ff_flow_enter(ff_flow_t *flow, uint32_t block) {
    const ff_sharers_t *sharers = flow->sharers;
    const ff_check_graph_t *graph = &sharers->checker->graph;
    const ff_function_t *function = sharers->checker->before.function;
    memset(flow->set, 0, sharers->words * sizeof *flow->set);
    if (block == 0 && flow->holds_unmarked)
        for (uint32_t sharer = 0; sharer < FF_COUNT(sharers->all); sharer++)
            ff_check_set_bit(flow->set, sharer, !sharers->all[sharer].starts);
    const uint32_t *sources = flow->is_backward ? function->successors : graph->predecessors;
    ff_range_t edges = flow->is_backward ? function->blocks[block].successors : graph->incoming[block];
    FF_EACH_IN (source, sources, edges)
        if (!flow->skips_back_edges || graph->rank[*source] < graph->rank[block])
            for (size_t word = 0; word < sharers->words; word++)
                flow->set[word] |= flow->leaving[*source * sharers->words + word];
}

/* An end marker means nothing without a start. */
void ff_flow_apply(ff_flow_t *flow, const ff_event_t *event) {
    if (ff_flow_adds(flow, event))
        ff_check_set_bit(flow->set, event->sharer, true);
    else if ((flow->removes >> event->kind & 1) && flow->sharers->all[event->sharer].starts)
        ff_check_set_bit(flow->set, event->sharer, false);
}

/* True if that changed what leaves the block. */
static bool cross_block(ff_flow_t *flow, uint32_t block) {
    ff_range_t range = flow->events->of_block[block];
    ff_flow_enter(flow, block);
    for (uint32_t i = 0; i < range.count; i++)
        ff_flow_apply(flow, &flow->events->all[range.first + (flow->is_backward ? range.count - 1 - i : i)]);
    size_t bytes = flow->sharers->words * sizeof *flow->set;
    uint64_t *leaving = &flow->leaving[block * flow->sharers->words];
    bool changed = memcmp(leaving, flow->set, bytes) != 0;
    memcpy(leaving, flow->set, bytes);
    return changed;
}

void ff_flow_solve(ff_flow_t *flow) {
    const ff_checker_t *checker = flow->sharers->checker;
    uint32_t count = FF_COUNT(checker->graph.order);
    flow->leaving = g_new0(uint64_t, FF_COUNT(checker->before.function->blocks) * flow->sharers->words);
    flow->set = g_new0(uint64_t, flow->sharers->words);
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

ff_conflicts_t ff_conflicts_new(const ff_sharers_t *sharers) {
    return (ff_conflicts_t){sharers, g_new0(uint64_t *, FF_COUNT(sharers->all)),
                            g_new0(bool, FF_COUNT(sharers->all))};
}

void ff_conflicts_clear(ff_conflicts_t *conflicts) {
    for (uint32_t sharer = 0; conflicts->rows && sharer < FF_COUNT(conflicts->sharers->all); sharer++)
        g_free(conflicts->rows[sharer]);
    g_free((void *)conflicts->rows);
    g_free(conflicts->is_paired);
}

static void add_pair(ff_conflicts_t *conflicts, uint32_t sharer, uint32_t other) {
    ff_range_t words = conflicts->sharers->all[sharer].words;
    if (!conflicts->rows[sharer])
        conflicts->rows[sharer] = g_new0(uint64_t, words.count);
    ff_check_set_bit(conflicts->rows[sharer], other - 64 * words.first, true);
    conflicts->is_paired[sharer] = conflicts->is_paired[other] = true;
}

void ff_conflicts_add(ff_conflicts_t *conflicts, uint32_t sharer, const uint64_t *set,
                      uint32_t **overlapping) {
    const ff_sharer_t *all = conflicts->sharers->all;
    ff_extent_t own = all[sharer].extent;
    ff_range_t words = all[sharer].words;
    for (uint32_t word = words.first; word < ff_range_end(words); word++) {
        if (!set[word] || conflicts->sharers->word_ends[word] <= own.start)
            continue;
        const uint64_t *row = conflicts->rows[sharer];
        for (uint64_t bits = set[word] & ~(row ? row[word - words.first] : 0); bits; bits &= bits - 1) {
            uint32_t other = word * 64 + __builtin_ctzll(bits);
            if (other == sharer || all[other].extent.start >= own.end || own.start >= all[other].extent.end)
                continue;
            add_pair(conflicts, sharer, other);
            if (overlapping)
                arrput(*overlapping, other);
        }
    }
}

static bool row_has(const ff_conflicts_t *conflicts, uint32_t sharer, uint32_t other) {
    const uint64_t *row = conflicts->rows[sharer];
    return row && ff_check_bit(row, other - 64 * conflicts->sharers->all[sharer].words.first);
}

bool ff_conflicts_have(const ff_conflicts_t *conflicts, uint32_t a, uint32_t b) {
    return row_has(conflicts, a, b) || row_has(conflicts, b, a);
}
