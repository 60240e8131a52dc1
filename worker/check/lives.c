/* Objects that share storage are never in use together. Lives are those of `before`, and flow forward. */
#include "worker/check/pointers.h"

typedef enum {
    START,
    END,
    NAME,        /* an operand names the object */
    NAMED_WRITE, /* as the address of a store */
    WRITE,       /* only a memory operand says that it is written */
} event_kind_t;

typedef struct {
    event_kind_t kind;
    uint32_t tenant;
    uint32_t instruction;
} event_t;

/* An object that shares. */
typedef struct {
    uint32_t object;
    uint32_t starts;
    uint32_t ends;
    bool begins_at_marker;
    uint32_t began; /* an instruction where its life begins, for messages */
} tenant_t;

typedef struct {
    ff_checker_t *checker;
    tenant_t *tenants;
    uint32_t *tenant_of; /* each object */
    event_t *events;
    ff_range_t *block_events;
    size_t words;
    uint64_t *on_exit; /* a set of tenants for each block */
    uint64_t *live;
    uint32_t *live_count; /* in each storage */
} lives_t;

static void add_event(lives_t *lives, event_kind_t kind, uint32_t object, uint32_t instruction) {
    uint32_t tenant = lives->tenant_of[object];
    if (tenant == FF_NONE)
        return;
    g_assert(tenant < FF_COUNT(lives->tenants));
    lives->tenants[tenant].starts += kind == START;
    lives->tenants[tenant].ends += kind == END;
    arrput(lives->events, ((event_t){kind, tenant, instruction}));
}

static void add_events(lives_t *lives, uint32_t index) {
    const ff_function_t *function = lives->checker->before.function;
    const ff_instruction_t *instruction = &function->instructions[index];
    ff_effect_t effect = ff_meaning_of(lives->checker, instruction).effect;
    if (effect == FF_DOES_DEBUG)
        return;
    for (uint32_t i = 0; i < instruction->operands.count; i++) {
        const ff_operand_t *operand = ff_operand_at(function, instruction, i);
        if (operand->kind != FF_OPERAND_OBJECT)
            continue;
        event_kind_t kind = ff_check_stores_through(function, instruction, i) ? NAMED_WRITE : NAME;
        if (effect == FF_DOES_LIFETIME_START || effect == FF_DOES_LIFETIME_END)
            kind = effect == FF_DOES_LIFETIME_START ? START : END;
        add_event(lives, kind, (uint32_t)operand->value, index);
    }
    FF_EACH_IN (access, function->accesses, instruction->accesses)
        if (access->pointer_kind == FF_POINTER_OBJECT && (access->flags & FF_ACCESS_STORE))
            add_event(lives, WRITE, access->pointer, index);
}

static void collect(lives_t *lives) {
    const ff_function_t *function = lives->checker->before.function;
    for (uint32_t object = 0; object < FF_COUNT(function->objects); object++) {
        const ff_home_t *home = &lives->checker->homes[object];
        lives->tenant_of[object] = home->is_shared ? FF_COUNT(lives->tenants) : FF_NONE;
        if (home->is_shared)
            arrput(lives->tenants, ((tenant_t){.object = object, .began = home->witness.before}));
    }
    FF_EACH (block, lives->checker->graph.order) {
        ff_range_t range = function->blocks[*block].instructions;
        uint32_t first = FF_COUNT(lives->events);
        for (uint32_t i = range.first; i < ff_range_end(range); i++)
            add_events(lives, i);
        lives->block_events[*block] = (ff_range_t){first, FF_COUNT(lives->events) - first};
    }
    FF_EACH (tenant, lives->tenants)
        tenant->begins_at_marker = tenant->starts > 1 || tenant->ends > 1;
}

static void enter_block(lives_t *lives, uint32_t block) {
    const ff_check_graph_t *graph = &lives->checker->graph;
    memset(lives->live, 0, lives->words * sizeof *lives->live);
    FF_EACH_IN (previous, graph->predecessors, graph->incoming[block])
        for (size_t word = 0; word < lives->words; word++)
            lives->live[word] |= lives->on_exit[*previous * lives->words + word];
}

/* True if that changed what leaves the block. */
static bool leave_block(lives_t *lives, uint32_t block) {
    uint64_t *on_exit = &lives->on_exit[block * lives->words];
    bool changed = memcmp(on_exit, lives->live, lives->words * sizeof *on_exit) != 0;
    memcpy(on_exit, lives->live, lives->words * sizeof *on_exit);
    return changed;
}

/* One sweep in reverse postorder sees only forward edges: the other blocks' sets are still empty. */
static void find_objects_named_outside_markers(lives_t *lives) {
    FF_EACH (block, lives->checker->graph.order) {
        enter_block(lives, *block);
        FF_EACH_IN (event, lives->events, lives->block_events[*block]) {
            if (event->kind == START || event->kind == END)
                ff_check_set_bit(lives->live, event->tenant, event->kind == START);
            else if (event->kind != WRITE && !ff_check_bit(lives->live, event->tenant))
                lives->tenants[event->tenant].begins_at_marker = true;
        }
        leave_block(lives, *block);
    }
    memset(lives->on_exit, 0,
           FF_COUNT(lives->checker->before.function->blocks) * lives->words * sizeof(uint64_t));
}

static bool begins_life(const lives_t *lives, const event_t *event) {
    if (lives->tenants[event->tenant].begins_at_marker)
        return event->kind == START;
    return event->kind == NAME || event->kind == NAMED_WRITE;
}

static void apply(lives_t *lives, const event_t *event) {
    if (event->kind == END || begins_life(lives, event))
        ff_check_set_bit(lives->live, event->tenant, event->kind != END);
}

static void flow(lives_t *lives) {
    for (bool changed = true; changed;) {
        changed = false;
        FF_EACH (block, lives->checker->graph.order) {
            enter_block(lives, *block);
            FF_EACH_IN (event, lives->events, lives->block_events[*block])
                apply(lives, event);
            changed |= leave_block(lives, *block);
        }
    }
}

static const ff_home_t *home_of(const lives_t *lives, uint32_t tenant) {
    return &lives->checker->homes[lives->tenants[tenant].object];
}

static bool overlap(const lives_t *lives, uint32_t a, uint32_t b) {
    const ff_object_t *objects = lives->checker->before.function->objects;
    const ff_home_t *first = home_of(lives, a);
    const ff_home_t *second = home_of(lives, b);
    return first->storage == second->storage &&
           first->offset < second->offset + MAX(objects[lives->tenants[b].object].size, 1) &&
           second->offset < first->offset + MAX(objects[lives->tenants[a].object].size, 1);
}

static bool report(lives_t *lives, const event_t *event, uint32_t other, const char *state) {
    const ff_object_t *objects = lives->checker->before.function->objects;
    return ff_check_unsound(lives->checker, FF_BEFORE(event->instruction),
                            FF_BEFORE(lives->tenants[other].began),
                            "%s%u is used while it shares memory with %s%u, which %s",
                            FF_OBJECT_NAME(&objects[lives->tenants[event->tenant].object]),
                            FF_OBJECT_NAME(&objects[lives->tenants[other].object]), state);
}

/* An object with no start is in use throughout, so it conflicts with any other that is ever used. */
static bool check_unmarked(lives_t *lives) {
    uint32_t storages = FF_COUNT(lives->checker->after.function->objects);
    g_autofree uint32_t *unmarked = g_new0(uint32_t, storages + 1);
    for (uint32_t tenant = 0; tenant < FF_COUNT(lives->tenants); tenant++)
        unmarked[home_of(lives, tenant)->storage] += !lives->tenants[tenant].starts;
    FF_EACH (event, lives->events) {
        if (event->kind == START || event->kind == END ||
            unmarked[home_of(lives, event->tenant)->storage] <= !lives->tenants[event->tenant].starts)
            continue;
        for (uint32_t other = 0; other < FF_COUNT(lives->tenants); other++)
            if (other != event->tenant && !lives->tenants[other].starts &&
                overlap(lives, event->tenant, other))
                return report(lives, event, other, "has no lifetime start");
    }
    return true;
}

static void count_live(lives_t *lives, int sign) {
    for (size_t word = 0; word < lives->words; word++)
        for (uint64_t bits = lives->live[word]; bits; bits &= bits - 1)
            lives->live_count[home_of(lives, (uint32_t)word * 64 + __builtin_ctzll(bits))->storage] += sign;
}

static bool check_event(lives_t *lives, const event_t *event) {
    uint32_t *count = &lives->live_count[home_of(lives, event->tenant)->storage];
    bool was_live = ff_check_bit(lives->live, event->tenant);
    bool begins = begins_life(lives, event);
    if ((begins || event->kind == NAMED_WRITE || event->kind == WRITE) && *count > was_live) {
        for (uint32_t other = 0; other < FF_COUNT(lives->tenants); other++)
            if (other != event->tenant && ff_check_bit(lives->live, other) &&
                overlap(lives, event->tenant, other))
                return report(lives, event, other, "is live");
    }
    if (begins && !was_live)
        lives->tenants[event->tenant].began = event->instruction;
    apply(lives, event);
    *count += ff_check_bit(lives->live, event->tenant) - was_live;
    return true;
}

static bool check_marked(lives_t *lives) {
    lives->words = ff_check_words(FF_COUNT(lives->tenants));
    lives->on_exit = g_new0(uint64_t, FF_COUNT(lives->checker->before.function->blocks) * lives->words + 1);
    lives->live = g_new0(uint64_t, lives->words);
    find_objects_named_outside_markers(lives);
    flow(lives);
    FF_EACH (block, lives->checker->graph.order) {
        if (!lives->block_events[*block].count)
            continue;
        enter_block(lives, *block);
        count_live(lives, 1);
        FF_EACH_IN (event, lives->events, lives->block_events[*block])
            if (!check_event(lives, event))
                return false;
        count_live(lives, -1);
    }
    return true;
}

bool ff_check_lives(ff_checker_t *checker) {
    if (!checker->shares_objects)
        return true;
    const ff_function_t *before = checker->before.function;
    lives_t lives = {
        .checker = checker,
        .tenant_of = g_new(uint32_t, FF_COUNT(before->objects)),
        .block_events = g_new0(ff_range_t, FF_COUNT(before->blocks)),
        .live_count = g_new0(uint32_t, FF_COUNT(checker->after.function->objects)),
    };
    collect(&lives);
    bool holds = check_unmarked(&lives) && check_marked(&lives);
    arrfree(lives.tenants);
    arrfree(lives.events);
    g_free(lives.tenant_of);
    g_free(lives.block_events);
    g_free(lives.on_exit);
    g_free(lives.live);
    g_free(lives.live_count);
    return holds;
}
