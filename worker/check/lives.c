/* Objects that overlap are never in use together. Lives are those of `before`, and flow forward. */
#include "worker/check/occupancy.h"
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
    ff_extent_t *extents; /* of each tenant, sorted */
    uint32_t *tenant_of;  /* each object */
    event_t *events;
    ff_range_t *block_events;
    size_t words;
    uint64_t *on_exit; /* a set of tenants for each block */
    uint64_t *live;
    ff_occupancy_t occupancy;
    uint64_t *occupied; /* the members of `occupancy` */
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

static void find_tenants(lives_t *lives) {
    const ff_home_t *homes = lives->checker->homes;
    const ff_object_t *objects = lives->checker->before.function->objects;
    for (uint32_t object = 0; object < FF_COUNT(objects); object++) {
        int64_t start = homes[object].position;
        lives->tenant_of[object] = FF_NONE;
        if (homes[object].is_shared)
            arrput(lives->extents,
                   ((ff_extent_t){start, start + MAX(objects[object].size, 1), .object = object}));
    }
    FF_SORT(lives->extents, ff_check_compare_extents);
    FF_EACH (extent, lives->extents) {
        lives->tenant_of[extent->object] = FF_COUNT(lives->tenants);
        arrput(lives->tenants,
               ((tenant_t){.object = extent->object, .began = homes[extent->object].witness.before}));
    }
}

static void find_events(lives_t *lives) {
    const ff_function_t *function = lives->checker->before.function;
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

/* Makes the live tenants the members of the occupancy, in time that grows with the difference. */
static void occupy_live(lives_t *lives) {
    for (size_t word = 0; word < lives->words; word++) {
        for (uint64_t bits = lives->live[word] ^ lives->occupied[word]; bits; bits &= bits - 1) {
            uint32_t tenant = (uint32_t)word * 64 + __builtin_ctzll(bits);
            ff_occupancy_set(&lives->occupancy, tenant, ff_check_bit(lives->live, tenant));
        }
        lives->occupied[word] = lives->live[word];
    }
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
    for (uint32_t tenant = 0; tenant < FF_COUNT(lives->tenants); tenant++)
        ff_check_set_bit(lives->live, tenant, !lives->tenants[tenant].starts);
    occupy_live(lives);
    FF_EACH (event, lives->events) {
        if (event->kind == START || event->kind == END)
            continue;
        uint32_t other = ff_occupancy_rival(&lives->occupancy, event->tenant);
        if (other != FF_NONE)
            return report(lives, event, other, "has no lifetime start");
    }
    return true;
}

static bool check_event(lives_t *lives, const event_t *event) {
    bool begins = begins_life(lives, event);
    if (begins || event->kind == NAMED_WRITE || event->kind == WRITE) {
        uint32_t other = ff_occupancy_rival(&lives->occupancy, event->tenant);
        if (other != FF_NONE)
            return report(lives, event, other, "is live");
    }
    if (begins && !ff_check_bit(lives->live, event->tenant))
        lives->tenants[event->tenant].began = event->instruction;
    apply(lives, event);
    bool is_live = ff_check_bit(lives->live, event->tenant);
    ff_check_set_bit(lives->occupied, event->tenant, is_live);
    ff_occupancy_set(&lives->occupancy, event->tenant, is_live);
    return true;
}

static bool check_marked(lives_t *lives) {
    find_objects_named_outside_markers(lives);
    flow(lives);
    FF_EACH (block, lives->checker->graph.order) {
        if (!lives->block_events[*block].count)
            continue;
        enter_block(lives, *block);
        occupy_live(lives);
        FF_EACH_IN (event, lives->events, lives->block_events[*block])
            if (!check_event(lives, event))
                return false;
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
    };
    find_tenants(&lives);
    find_events(&lives);
    lives.words = ff_check_words(FF_COUNT(lives.tenants));
    lives.on_exit = g_new0(uint64_t, FF_COUNT(before->blocks) * lives.words + 1);
    lives.live = g_new0(uint64_t, lives.words);
    lives.occupied = g_new0(uint64_t, lives.words);
    lives.occupancy = ff_occupancy_new(lives.extents);
    bool holds = check_unmarked(&lives) && check_marked(&lives);
    arrfree(lives.tenants);
    arrfree(lives.extents);
    arrfree(lives.events);
    g_free(lives.tenant_of);
    g_free(lives.block_events);
    g_free(lives.on_exit);
    g_free(lives.live);
    g_free(lives.occupied);
    ff_occupancy_clear(&lives.occupancy);
    return holds;
}
