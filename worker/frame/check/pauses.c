/* Finds where a lane can miss spills without taking an edge of the CFG: it is switched off at one write of
 * exec, and on again at a later one. Such a pause lasts:
 *
 * - in Exact mode, for helper lanes, from the AND with the live mask to S_WQM or the move back to exec;
 * - in a waterfall loop, from S_AND_SAVEEXEC or the XOR that ends a turn, to that XOR or the move back;
 * - at a join, from the start of the block to the OR that rejoins;
 * - with inline assembly or an unknown mask, from any write that may switch lanes off to any that may switch
 *   them on.
 *
 * A forward pass finds where lanes may be off in that way, and which SGPRs hold a copy of exec. Then, from
 * each write that may switch such lanes on, a backward search finds the writes that may have switched them
 * off. */
#include "worker/frame/check/exec.h"
#include "worker/frame/check/timeline.h"

enum {
    SGPRS = 128,
    HOLDERS = SGPRS + 2, /* and vcc */
};

/* At a point of the function. */
typedef struct {
    bool is_reached;
    bool is_narrowed;         /* lanes may be off that took no edge */
    bool follows_unbranched;  /* the latest write may be other than those of structured control flow */
    uint32_t copies[HOLDERS]; /* by its first dword, the instruction whose copy of exec a register holds */
} state_t;

/* Of an instruction. */
typedef struct {
    bool is_narrowed; /* just ahead of it */
    bool switches_on;
    bool switches_off;
    uint32_t copy; /* if its mask is a copy of exec, where that was made; otherwise FF_NONE */
    uint32_t block;
    uint32_t searched_from; /* the latest write whose search came here, plus 1 */
} fact_t;

typedef struct {
    ff_timeline_t *timeline;
    const ff_checker_t *checker;
    const uint8_t *writes;
    fact_t *facts;
    bool has_changed;
} pauses_t;

static uint32_t holder_of(const ff_operand_t *operand) {
    if (!operand || operand->kind != FF_OPERAND_PHYSREG)
        return FF_NONE;
    ff_physreg_t reg = (ff_physreg_t)operand->value;
    if (ff_physregs_overlap(reg, FF_VCC))
        return SGPRS + (ff_physreg_first(reg) - ff_physreg_first(FF_VCC)) / 2;
    return ff_physreg_file(reg) == FF_FILE_SGPR && ff_physreg_first(reg) / 2 < SGPRS
               ? ff_physreg_first(reg) / 2
               : FF_NONE;
}

static uint32_t copy_in(const state_t *state, const ff_operand_t *operand) {
    uint32_t holder = holder_of(operand);
    return holder == FF_NONE ? FF_NONE : state->copies[holder];
}

static void forget_overwritten(const pauses_t *pauses, state_t *state, const ff_operand_t *operand) {
    uint32_t first = holder_of(operand);
    if (first == FF_NONE)
        return;
    uint32_t end = MIN(first + (ff_physreg_halves((ff_physreg_t)operand->value) + 1) / 2, HOLDERS);
    bool is_pair = pauses->checker->before.function->properties.wave_size != 32;
    for (uint32_t holder = is_pair ? first & ~1U : first; holder < end; holder++)
        state->copies[holder] = FF_NONE;
}

static void follow_copies(const pauses_t *pauses, state_t *state, uint32_t index) {
    const ff_function_t *function = pauses->checker->before.function;
    const ff_instruction_t *instruction = &function->instructions[index];
    const ff_operand_t *target = ff_check_exec_copy(pauses->checker, instruction);
    uint32_t copy = index;
    if (!target && ff_meaning_of(pauses->checker, instruction).effect == FF_DOES_COPY &&
        instruction->operands.count >= 2) {
        target = ff_operand_at(function, instruction, 0);
        copy = copy_in(state, target + 1);
    }
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if (operand->flags & FF_OPERAND_DEF)
            forget_overwritten(pauses, state, operand);
    if (holder_of(target) != FF_NONE)
        state->copies[holder_of(target)] = copy;
}

/* Both instructions dominate the point at hand, so their order is that of the graph. */
static bool is_later(const pauses_t *pauses, uint32_t a, uint32_t b) {
    const uint32_t *rank = pauses->checker->graph.rank;
    uint32_t a_block = pauses->facts[a].block;
    uint32_t b_block = pauses->facts[b].block;
    return a_block == b_block ? a > b : rank[a_block] > rank[b_block];
}

/* A copy serves only while it has every lane that is on. Exec may now have those of `widest`, or any. */
static void forget_narrower(const pauses_t *pauses, state_t *state, uint32_t widest) {
    for (uint32_t holder = 0; holder < HOLDERS; holder++) {
        uint32_t copy = state->copies[holder];
        if (copy != FF_NONE && (widest == FF_NONE || is_later(pauses, copy, widest)))
            state->copies[holder] = FF_NONE;
    }
}

static void apply_write(const pauses_t *pauses, state_t *state, uint32_t index) {
    const ff_function_t *function = pauses->checker->before.function;
    ff_exec_write_t write = pauses->writes[index];
    fact_t *fact = &pauses->facts[index];
    bool takes_copy = write == FF_EXEC_MOVE || write == FF_EXEC_REJOIN || write == FF_EXEC_TOGGLE;
    fact->copy =
        takes_copy ? copy_in(state, ff_check_exec_source(function, &function->instructions[index])) : FF_NONE;
    bool moves_back = fact->copy != FF_NONE && write != FF_EXEC_TOGGLE;
    bool is_structured = write == FF_EXEC_BRANCH || write == FF_EXEC_REJOIN ||
                         (write == FF_EXEC_TOGGLE && !state->follows_unbranched);
    fact->switches_on = moves_back || (!is_structured && write != FF_EXEC_NARROW);
    fact->switches_off = !moves_back && !is_structured && write != FF_EXEC_WIDEN;
    if (moves_back)
        state->is_narrowed = pauses->facts[fact->copy].is_narrowed;
    else if (!is_structured)
        state->is_narrowed = fact->switches_off;
    if (write == FF_EXEC_WIDEN || (fact->switches_on && fact->copy != FF_NONE))
        forget_narrower(pauses, state, fact->copy);
    state->follows_unbranched = !is_structured;
}

static void merge(pauses_t *pauses, state_t *into, const state_t *from) {
    if (!into->is_reached) {
        *into = *from;
        return;
    }
    pauses->has_changed |=
        from->is_narrowed > into->is_narrowed || from->follows_unbranched > into->follows_unbranched;
    into->is_narrowed |= from->is_narrowed;
    into->follows_unbranched |= from->follows_unbranched;
    for (uint32_t holder = 0; holder < HOLDERS; holder++) {
        if (into->copies[holder] != from->copies[holder] && into->copies[holder] != FF_NONE) {
            into->copies[holder] = FF_NONE;
            pauses->has_changed = true;
        }
    }
}

static void trace_block(pauses_t *pauses, state_t *on_entry, uint32_t block) {
    const ff_function_t *function = pauses->checker->before.function;
    ff_range_t range = function->blocks[block].instructions;
    state_t state = on_entry[block];
    for (uint32_t i = range.first; i < ff_range_end(range); i++) {
        pauses->facts[i].block = block;
        pauses->facts[i].is_narrowed = state.is_narrowed;
        if (pauses->writes[i] != FF_EXEC_KEEPS)
            apply_write(pauses, &state, i);
        follow_copies(pauses, &state, i);
        /* A copy that S_OR_SAVEEXEC makes lacks the lanes that it switches on. */
        if ((pauses->writes[i] == FF_EXEC_REJOIN || pauses->writes[i] == FF_EXEC_WIDEN) &&
            ff_check_exec_copy(pauses->checker, &function->instructions[i]))
            forget_overwritten(pauses, &state, ff_operand_at(function, &function->instructions[i], 0));
    }
    FF_EACH_IN (next, function->successors, function->blocks[block].successors)
        merge(pauses, &on_entry[*next], &state);
}

static void find_facts(pauses_t *pauses) {
    const ff_function_t *function = pauses->checker->before.function;
    pauses->facts = g_new0(fact_t, FF_COUNT(function->instructions) + 1);
    g_autofree state_t *on_entry = g_new0(state_t, FF_COUNT(function->blocks));
    on_entry[0].is_reached = true;
    memset(on_entry[0].copies, 0xff, sizeof on_entry[0].copies);
    do {
        pauses->has_changed = false;
        FF_EACH (block, pauses->checker->graph.order)
            trace_block(pauses, on_entry, *block);
    } while (pauses->has_changed);
}

/* A search for the writes at which a lane went off that `write` switches on. */
typedef struct {
    uint32_t write;
    uint32_t *entered; /* for each block, the latest write whose search came to its start, plus 1 */
    uint32_t *pending; /* instructions just ahead of which the lane may be off */
    uint32_t *blocks;  /* at whose start it may be */
} search_t;

static void add_start(const pauses_t *pauses, uint32_t block, uint32_t time) {
    arrput(pauses->timeline->pause_starts, ((ff_moment_t){block, time}));
}

/* The lane is off just after the instruction. */
static void cross(const pauses_t *pauses, search_t *search, uint32_t index) {
    const fact_t *fact = &pauses->facts[index];
    uint32_t limit = pauses->facts[search->write].copy;
    uint32_t time = ff_time_ahead_of(fact->block, index);
    bool is_any = fact->switches_on && fact->switches_off && fact->copy == FF_NONE;
    if (is_any && limit == FF_NONE && index != search->write) {
        add_start(pauses, fact->block, time + 2); /* that write's own search has the rest */
        return;
    }
    if (fact->switches_off)
        add_start(pauses, fact->block, time + 1);
    /* A lane that stays off where a copy of exec is put back was off when that copy was made. */
    uint32_t next = fact->switches_on && fact->copy != FF_NONE ? fact->copy : index;
    if (next != limit && pauses->writes[index] != FF_EXEC_WIDEN)
        arrput(search->pending, next);
}

static void search_from(const pauses_t *pauses, search_t *search, uint32_t index) {
    fact_t *fact = &pauses->facts[index];
    if (!fact->is_narrowed || fact->searched_from == search->write + 1)
        return;
    fact->searched_from = search->write + 1;
    if (index > pauses->checker->before.function->blocks[fact->block].instructions.first)
        cross(pauses, search, index - 1);
    else
        arrput(search->blocks, fact->block);
}

static void search_predecessors(const pauses_t *pauses, search_t *search, uint32_t block) {
    if (search->entered[block] == search->write + 1)
        return;
    search->entered[block] = search->write + 1;
    const ff_check_graph_t *graph = &pauses->checker->graph;
    FF_EACH_IN (previous, graph->predecessors, graph->incoming[block]) {
        ff_range_t range = pauses->checker->before.function->blocks[*previous].instructions;
        if (range.count)
            cross(pauses, search, ff_range_end(range) - 1);
        else
            arrput(search->blocks, *previous);
    }
}

static void find_starts(const pauses_t *pauses, search_t *search, uint32_t write) {
    search->write = write;
    arrput(search->pending, write);
    while (FF_COUNT(search->pending) || FF_COUNT(search->blocks)) {
        if (FF_COUNT(search->pending))
            search_from(pauses, search, arrpop(search->pending));
        else
            search_predecessors(pauses, search, arrpop(search->blocks));
    }
}

/* The branch that follows goes back to the header for as long as a lane is on. */
static void note_turn(const pauses_t *pauses, uint32_t block, uint32_t toggle) {
    const ff_function_t *function = pauses->checker->before.function;
    if (toggle + 1 == ff_range_end(function->blocks[block].instructions))
        return;
    const ff_instruction_t *branch = &function->instructions[toggle + 1];
    if (!ff_meaning_of(pauses->checker, branch).branches_on_exec ||
        g_str_equal(function->names[branch->opcode], "S_CBRANCH_EXECZ") || !branch->operands.count ||
        ff_operand_at(function, branch, 0)->kind != FF_OPERAND_BLOCK)
        return;
    if (!pauses->timeline->turns)
        pauses->timeline->turns = g_new0(ff_moment_t, FF_COUNT(function->blocks));
    pauses->timeline->turns[block] = (ff_moment_t){(uint32_t)ff_operand_at(function, branch, 0)->value,
                                                   ff_time_ahead_of(block, toggle) + 1};
}

static void find_block_pauses(const pauses_t *pauses, search_t *search, uint32_t block) {
    ff_timeline_t *timeline = pauses->timeline;
    ff_range_t range = pauses->checker->before.function->blocks[block].instructions;
    bool has_spill = false;
    for (uint32_t i = range.first; i < ff_range_end(range); i++) {
        has_spill |= pauses->checker->lanes[i] & FF_LANES_ACTIVE;
        uint32_t first = FF_COUNT(timeline->pause_starts);
        /* The lanes that rejoin took an edge to the start of the block, but are off until here. */
        if (pauses->writes[i] == FF_EXEC_REJOIN && has_spill)
            add_start(pauses, block, ff_time_ahead_of(block, range.first));
        if (pauses->facts && pauses->facts[i].switches_on)
            find_starts(pauses, search, i);
        if (FF_COUNT(timeline->pause_starts) > first) {
            if (pauses->writes[i] == FF_EXEC_TOGGLE)
                note_turn(pauses, block, i);
            arrput(timeline->pause_ends, ((ff_event_t){ff_time_ahead_of(block, i) + 1, FF_TERM_LOST, i}));
            arrput(timeline->pauses, ((ff_range_t){first, FF_COUNT(timeline->pause_starts) - first}));
        }
    }
}

void ff_timeline_add_pauses(ff_timeline_t *timeline) {
    const ff_checker_t *checker = timeline->checker;
    const ff_function_t *function = checker->before.function;
    const uint8_t *writes = checker->exec_writes;
    if (!writes)
        return;
    bool narrows = false;
    for (uint32_t i = 0; i < FF_COUNT(function->instructions); i++)
        narrows |= writes[i] == FF_EXEC_NARROW || writes[i] == FF_EXEC_MOVE || writes[i] == FF_EXEC_UNKNOWN;
    pauses_t pauses = {timeline, checker, writes, NULL, false};
    if (narrows)
        find_facts(&pauses);
    g_autofree uint32_t *entered = g_new0(uint32_t, FF_COUNT(function->blocks));
    search_t search = {.entered = entered};
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++)
        find_block_pauses(&pauses, &search, block);
    arrfree(search.pending);
    arrfree(search.blocks);
    g_free(pauses.facts);
}
