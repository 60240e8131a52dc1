#include "worker/frame/check/timeline.h"

enum {
    CLOBBERABLE_DWORDS = 256, /* of each file */
};

ff_timeline_t ff_timeline_new(ff_checker_t *checker) {
    ff_timeline_t timeline = {.checker = checker, .locations = g_hash_table_new(NULL, NULL)};
    memset(arraddnptr(timeline.histories, FF_REGISTER_LOCATIONS), 0,
           FF_REGISTER_LOCATIONS * sizeof(ff_history_t *));
    for (uint32_t name = 0; name < FF_COUNT(checker->before.function->names); name++)
        timeline.has_halves |= checker->meanings[name].bytes == 2;
    return timeline;
}

void ff_timeline_clear(ff_timeline_t *timeline) {
    FF_EACH (entry, timeline->histories) {
        ff_history_t *history = *entry;
        if (!history)
            continue;
        arrfree(history->moved[0]);
        arrfree(history->moved[1]);
        arrfree(history->move_reads);
        arrfree(history->writes);
        arrfree(history->reads);
        g_free(history->dead_on_entry);
        g_free(history);
    }
    arrfree(timeline->histories);
    arrfree(timeline->clobbers);
    arrfree(timeline->pause_ends);
    arrfree(timeline->pauses);
    g_free(timeline->turns);
    arrfree(timeline->pause_starts);
    g_hash_table_destroy(timeline->locations);
}

ff_term_t ff_timeline_location(ff_timeline_t *timeline, uint32_t owner, uint32_t index) {
    gpointer key = ff_check_key(ff_check_join(owner, index));
    ff_term_t location = GPOINTER_TO_UINT(g_hash_table_lookup(timeline->locations, key));
    if (!location) {
        location = FF_COUNT(timeline->histories);
        arrput(timeline->histories, NULL);
        g_hash_table_insert(timeline->locations, key, ff_check_key(location));
    }
    return location;
}

ff_history_t *ff_timeline_history(ff_timeline_t *timeline, ff_term_t location) {
    if (!timeline->histories[location])
        timeline->histories[location] = g_new0(ff_history_t, 1);
    return timeline->histories[location];
}

static uint32_t count_earlier(const ff_event_t *events, uint32_t time) {
    uint32_t low = 0;
    for (uint32_t high = FF_COUNT(events); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (events[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const ff_event_t *ff_events_last(const ff_event_t *events, uint32_t from, uint32_t until) {
    uint32_t count = count_earlier(events, until);
    return count && events[count - 1].time >= from ? &events[count - 1] : NULL;
}

static uint32_t first_time(const ff_event_t *events, uint32_t from) {
    uint32_t index = count_earlier(events, from);
    return index < FF_COUNT(events) ? events[index].time : FF_NONE;
}

static void add_event(ff_timeline_t *timeline, ff_term_t reg, ff_event_t event, bool reads, bool writes) {
    ff_history_t *history = ff_timeline_history(timeline, reg);
    if (reads)
        arrput(history->reads, event);
    if (writes)
        arrput(history->writes, event);
}

static void add_operand(ff_timeline_t *timeline, const ff_operand_t *operand, ff_event_t event) {
    ff_physreg_t reg = (ff_physreg_t)operand->value;
    if (ff_physreg_file(reg) == FF_FILE_NONE || ff_physreg_file(reg) == FF_FILE_NAMED)
        return;
    bool writes = operand->flags & FF_OPERAND_DEF;
    if (timeline->has_halves && ff_check_is_vector(reg)) {
        for (uint32_t half = 0; half < ff_physreg_halves(reg); half++)
            add_event(timeline, ff_term_of_half(reg, half), event,
                      !writes && !(operand->flags & FF_OPERAND_UNDEF), writes);
        return;
    }
    /* Writing half of a dword keeps the other half. */
    bool reads = writes ? ff_physreg_halves(reg) == 1 : !(operand->flags & FF_OPERAND_UNDEF);
    for (uint32_t dword = 0; dword < (ff_physreg_halves(reg) + 1) / 2; dword++)
        add_event(timeline, ff_term_of_register(reg) + dword, event, reads, writes);
}

static void find_clobbers(ff_timeline_t *timeline, const ff_operand_t *mask) {
    timeline->last_mask = mask;
    arrsetlen(timeline->clobbers, 0);
    for (uint32_t file = FF_FILE_SGPR; file <= FF_FILE_AGPR; file++) {
        for (uint32_t dword = 0; dword < CLOBBERABLE_DWORDS; dword++) {
            ff_physreg_t reg = FF_PHYSREG(file, 2 * dword, 2);
            ff_call_effect_t effect = ff_check_call_effect(timeline->checker->before.function, mask, reg);
            uint32_t parts = timeline->has_halves && ff_check_is_vector(reg) ? 2 : 1;
            for (uint32_t half = 0; effect != FF_CALL_PRESERVES && half < parts; half++)
                arrput(timeline->clobbers,
                       ((ff_clobber_t){ff_term_of_half(reg, half), effect == FF_CALL_MAY_CLOBBER}));
        }
    }
}

static void add_call(ff_timeline_t *timeline, const ff_operand_t *mask, ff_event_t event) {
    if (!timeline->last_mask || !ff_operands_equal(mask, timeline->last_mask))
        find_clobbers(timeline, mask);
    FF_EACH (clobber, timeline->clobbers)
        add_event(timeline, clobber->reg, event, clobber->may_stay, true);
    add_operand(timeline, &(ff_operand_t){.value = FF_VCC, .flags = FF_OPERAND_DEF}, event);
}

static void add_instruction(ff_timeline_t *timeline, uint32_t block, uint32_t index) {
    const ff_function_t *function = timeline->checker->before.function;
    const ff_properties_t *properties = &function->properties;
    const ff_instruction_t *instruction = &function->instructions[index];
    ff_event_t event = {ff_time_ahead_of(block, index) + 1, FF_TERM_LOST, index};
    FF_EACH_IN (operand, function->operands, instruction->operands) {
        if (operand->kind == FF_OPERAND_PHYSREG)
            add_operand(timeline, operand, event);
        else if (ff_check_is_mask(operand))
            add_call(timeline, operand, event);
    }
    /* Once the callee saves are settled, the caller reads them. */
    if (ff_meaning_of(timeline->checker, instruction).effect == FF_DOES_RETURN &&
        (properties->flags & FF_FUNCTION_CALLEE_SAVES_DONE)) {
        for (uint32_t sgpr = 0; sgpr < CLOBBERABLE_DWORDS; sgpr++)
            add_event(timeline, ff_term_of_register(FF_PHYSREG(FF_FILE_SGPR, 2 * sgpr, 2)), event,
                      ff_check_is_callee_saved(properties, properties->convention, sgpr), false);
    }
}

void ff_timeline_add_anchors(ff_timeline_t *timeline) {
    if (timeline->has_anchors)
        return;
    timeline->has_anchors = true;
    const ff_checker_t *checker = timeline->checker;
    const ff_function_t *function = checker->before.function;
    g_autofree bool *is_paired = g_new0(bool, FF_COUNT(function->instructions) + 1);
    FF_EACH (step, checker->steps)
        if (step->is_pair)
            is_paired[step->before.first] = true;
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        ff_range_t range = function->blocks[block].instructions;
        for (uint32_t i = range.first; i < ff_range_end(range); i++)
            if (checker->before.roles[i] == FF_ROLE_ANCHOR || is_paired[i])
                add_instruction(timeline, block, i);
    }
}

/* Looks through the rest of a block, and queues its successors if that does not settle it. */
static bool block_reads(const ff_timeline_t *timeline, ff_history_t *history, uint32_t block, uint32_t from,
                        uint32_t **queue) {
    const ff_function_t *function = timeline->checker->before.function;
    uint32_t end = ff_range_end(ff_times_of_block(timeline, block));
    uint32_t read = MIN(first_time(history->reads, from), first_time(history->move_reads, from));
    uint32_t moved = MIN(first_time(history->moved[0], from), first_time(history->moved[1], from));
    uint32_t written = MIN(first_time(history->writes, from), moved);
    if (MIN(read, written) < end)
        return read <= written;
    FF_EACH_IN (next, function->successors, function->blocks[block].successors) {
        if (!ff_check_bit(history->dead_on_entry, *next))
            arrput(*queue, *next);
        ff_check_set_bit(history->dead_on_entry, *next, true);
    }
    return false;
}

/* Registers that matter although no operand says so. */
static bool is_always_live(const ff_properties_t *properties, ff_physreg_t reg) {
    return ff_check_is_frame_register(properties, reg) || ff_physreg_file(reg) == FF_FILE_TTMP ||
           (ff_physreg_file(reg) == FF_FILE_SPECIAL && !ff_physregs_overlap(reg, FF_VCC));
}

bool ff_timeline_is_read(ff_timeline_t *timeline, ff_term_t reg, uint32_t block, uint32_t time) {
    const ff_function_t *function = timeline->checker->before.function;
    if (is_always_live(&function->properties, ff_register_of_term(reg)))
        return true;
    ff_timeline_add_anchors(timeline);
    ff_history_t *history = ff_timeline_history(timeline, reg);
    if (!history->dead_on_entry)
        history->dead_on_entry = g_new0(uint64_t, ff_check_words(FF_COUNT(function->blocks)));
    uint32_t *queue = NULL;
    bool is_read = block_reads(timeline, history, block, time + 1, &queue);
    for (uint32_t i = 0; !is_read && i < FF_COUNT(queue); i++)
        is_read =
            block_reads(timeline, history, queue[i], ff_times_of_block(timeline, queue[i]).first, &queue);
    if (is_read)
        FF_EACH (assumed, queue)
            ff_check_set_bit(history->dead_on_entry, *assumed, false);
    arrfree(queue);
    return is_read;
}
