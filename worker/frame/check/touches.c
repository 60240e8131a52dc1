/* The argument by accesses: a sharer is live from one touch to a later one, unless an end marker lies
 * between. An instruction touches it if it may access it, within its markers and where a reference can
 * reach. Once the address has escaped, so may every call, all inline assembly, and every private or flat
 * access through a loaded or returned value. */
#include "worker/frame/check/sharers.h"

typedef struct {
    const ff_sharers_t *sharers;
    uint32_t **addressed; /* for each instruction, the sharers from which its address may derive */
    uint64_t *escaped;
    ff_flow_t named;
    ff_flow_t within;
    ff_events_t found; /* touches, end markers, and direct writes */
} search_t;

static void add_touch(search_t *search, uint32_t sharer, uint32_t instruction) {
    if (sharer != FF_NONE && ff_check_bit(search->named.set, sharer) &&
        ff_check_bit(search->within.set, sharer))
        arrput(search->found.all, ((ff_event_t){FF_EVENT_TOUCH, sharer, instruction}));
}

static void add_touches(search_t *search, uint32_t index) {
    const ff_sharers_t *sharers = search->sharers;
    const ff_function_t *function = sharers->checker->before.function;
    FF_EACH (sharer, search->addressed[index])
        add_touch(search, *sharer, index);
    FF_EACH_IN (access, function->accesses, function->instructions[index].accesses) {
        uint32_t sharer =
            access->pointer_kind == FF_POINTER_OBJECT ? sharers->of_object[access->pointer] : FF_NONE;
        if (sharer != FF_NONE && ff_check_bit(search->within.set, sharer))
            arrput(search->found.all, ((ff_event_t){FF_EVENT_TOUCH, sharer, index}));
    }
    if (!ff_pointers_reaches_escaped(sharers->checker->pointers, index))
        return;
    for (uint32_t word = 0; word < sharers->words; word++)
        for (uint64_t bits = search->escaped[word] & search->within.set[word]; bits; bits &= bits - 1)
            add_touch(search, word * 64 + __builtin_ctzll(bits), index);
}

static void search_block(search_t *search, uint32_t block) {
    const ff_events_t *events = &search->sharers->events;
    ff_range_t range = search->sharers->checker->before.function->blocks[block].instructions;
    uint32_t first = FF_COUNT(search->found.all);
    uint32_t next = events->of_block[block].first;
    uint32_t end = ff_range_end(events->of_block[block]);
    ff_flow_enter(&search->named, block);
    ff_flow_enter(&search->within, block);
    for (uint32_t index = range.first; index < ff_range_end(range); index++) {
        ff_range_t here = {next, 0};
        for (; next < end && events->all[next].instruction == index; next++, here.count++) {
            ff_flow_apply(&search->named, &events->all[next]);
            ff_flow_apply(&search->within, &events->all[next]);
        }
        add_touches(search, index);
        FF_EACH_IN (event, events->all, here)
            if (event->kind == FF_EVENT_END || event->kind == FF_EVENT_WRITE)
                arrput(search->found.all, *event);
    }
    search->found.of_block[block] = (ff_range_t){first, FF_COUNT(search->found.all) - first};
}

static ff_events_t find_touches(const ff_sharers_t *sharers) {
    const ff_function_t *function = sharers->checker->before.function;
    search_t search = {
        .sharers = sharers,
        .addressed = g_new0(uint32_t *, FF_COUNT(function->instructions)),
        .escaped = g_new0(uint64_t, sharers->words),
        .named = {sharers, &sharers->events, .adds = 1 << FF_EVENT_NAME},
        .within = {sharers, &sharers->events, .adds = 1 << FF_EVENT_START, .removes = 1 << FF_EVENT_END,
                   .holds_unmarked = true},
        .found.of_block = g_new0(ff_range_t, FF_COUNT(function->blocks)),
    };
    for (uint32_t sharer = 0; sharer < FF_COUNT(sharers->all); sharer++) {
        ff_check_set_bit(search.escaped, sharer, sharers->all[sharer].uses.escapes);
        FF_EACH (instruction, sharers->all[sharer].uses.accesses)
            arrput(search.addressed[*instruction], sharer);
    }
    ff_flow_solve(&search.named);
    ff_flow_solve(&search.within);
    FF_EACH (block, sharers->checker->graph.order)
        search_block(&search, *block);
    for (uint32_t i = 0; i < FF_COUNT(function->instructions); i++)
        arrfree(search.addressed[i]);
    g_free((void *)search.addressed);
    g_free(search.escaped);
    ff_flow_clear(&search.named);
    ff_flow_clear(&search.within);
    return search.found;
}

/* Leaves `earlier` with the sharers that are live at the top of the block, and says of each of its events
 * whether the sharer is touched again. */
static void enter_block(ff_flow_t *earlier, ff_flow_t *later, uint32_t block, bool *is_touched_again) {
    ff_range_t range = later->events->of_block[block];
    ff_flow_enter(earlier, block);
    ff_flow_enter(later, block);
    for (uint32_t i = ff_range_end(range); i-- > range.first;) {
        is_touched_again[i] = ff_check_bit(later->set, later->events->all[i].sharer);
        ff_flow_apply(later, &later->events->all[i]);
    }
    for (size_t word = 0; word < later->sharers->words; word++)
        earlier->set[word] &= later->set[word];
}

ff_conflicts_t ff_check_touch_conflicts(const ff_sharers_t *sharers) {
    ff_conflicts_t conflicts = ff_conflicts_new(sharers);
    ff_events_t events = find_touches(sharers);
    g_autofree bool *is_touched_again = g_new0(bool, FF_COUNT(events.all) + 1);
    g_auto(ff_flow_t) live = {sharers, &events, .adds = 1 << FF_EVENT_TOUCH, .removes = 1 << FF_EVENT_END};
    g_auto(ff_flow_t) later = live;
    later.is_backward = true;
    ff_flow_solve(&live);
    ff_flow_solve(&later);
    FF_EACH (block, sharers->checker->graph.order) {
        ff_range_t range = events.of_block[*block];
        enter_block(&live, &later, *block, is_touched_again);
        /* What one instruction touches stays live until all of its events have been seen. */
        for (uint32_t i = range.first, ended = i; i < ff_range_end(range); i++) {
            const ff_event_t *event = &events.all[i];
            for (; events.all[ended].instruction != event->instruction; ended++)
                if (!is_touched_again[ended])
                    ff_check_set_bit(live.set, events.all[ended].sharer, false);
            if (event->kind != FF_EVENT_END)
                ff_conflicts_add(&conflicts, event->sharer, live.set, NULL);
            ff_flow_apply(&live, event);
        }
    }
    ff_events_clear(&events);
    return conflicts;
}
