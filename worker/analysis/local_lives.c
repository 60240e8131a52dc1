/* The lives of local objects. Liveness flows forward, from where a life begins to an end marker: once the
 * address has been taken, we cannot see the last use.
 *
 * Two objects conflict only if one is live where the other begins. Both being possibly live at a join is no
 * conflict, because each lane came by one path, and private memory is per lane. */
#include "worker/analysis/lives.h"
#include "worker/analysis/worklist.h"

typedef enum {
    EVENT_START,
    EVENT_END,
    EVENT_MENTION, /* the address is computed, passed or stored */
    EVENT_READ,
    EVENT_WRITE,
} event_kind_t;

typedef struct {
    event_kind_t kind;
    uint32_t object;
} event_t;

typedef struct {
    uint32_t starts;
    uint32_t ends;
    bool named_outside; /* its markers; as when the address was hoisted out of a loop */
    bool accessed_outside;
} usage_t;

typedef struct {
    const ff_job_t *job;
    event_t *events;
    ff_range_t *events_of; /* each reachable block */
    usage_t *usage;        /* of each object */
    ff_lives_t lives;
} analysis_t;

static event_kind_t event_kind(const ff_job_t *job, const ff_instruction_t *instruction, uint32_t position) {
    const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
    switch (opcode->kind) {
    case FF_OP_LIFETIME_START:
        return EVENT_START;
    case FF_OP_LIFETIME_END:
        return EVENT_END;
    case FF_OP_LOAD:
        return EVENT_READ;
    case FF_OP_STORE:
        return position == opcode->stored_operand ? EVENT_MENTION : EVENT_WRITE;
    case FF_OP_ALU:
    case FF_OP_COPY:
        return EVENT_MENTION;
    default:
        return EVENT_WRITE;
    }
}

static void add_events(analysis_t *analysis, const ff_instruction_t *instruction) {
    const ff_job_t *job = analysis->job;
    if (ff_kind_of(job, instruction) == FF_OP_DEBUG)
        return;
    for (uint32_t position = 0; position < instruction->operands.count; position++) {
        const ff_operand_t *operand = ff_operand_at(job->function, instruction, position);
        if (operand->kind == FF_OPERAND_OBJECT)
            arrput(analysis->events,
                   ((event_t){event_kind(job, instruction, position), (uint32_t)operand->value}));
    }
}

static void gather_events(analysis_t *analysis) {
    const ff_function_t *function = analysis->job->function;
    const ff_cfg_t *cfg = &analysis->job->cfg;
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t first = FF_COUNT(analysis->events);
        FF_EACH_IN (instruction, function->instructions, function->blocks[cfg->order[rank]].instructions)
            add_events(analysis, instruction);
        analysis->events_of[cfg->order[rank]] = (ff_range_t){first, FF_COUNT(analysis->events) - first};
    }
}

static void note_usage(usage_t *usage, const event_t *event, ff_bits_t within_markers) {
    if (event->kind == EVENT_START) {
        usage->starts++;
        ff_bits_add(within_markers, event->object);
    } else if (event->kind == EVENT_END) {
        usage->ends++;
        ff_bits_remove(within_markers, event->object);
    } else if (!ff_bits_has(within_markers, event->object)) {
        usage->named_outside = true;
        usage->accessed_outside |= event->kind != EVENT_MENTION;
    }
}

/* One sweep, so back edges bring nothing: an address taken before the start of the first iteration is outside
 * the markers, whatever later iterations do. */
static void survey_usage(analysis_t *analysis) {
    const ff_job_t *job = analysis->job;
    const ff_function_t *function = job->function;
    ff_bit_matrix_t on_entry =
        ff_bit_matrix_new(job->arena, FF_COUNT(function->blocks), FF_COUNT(function->objects));
    for (uint32_t rank = 0; rank < job->cfg.reachable_count; rank++) {
        uint32_t block = job->cfg.order[rank];
        ff_bits_t within_markers = ff_row(on_entry, block);
        FF_EACH_IN (event, analysis->events, analysis->events_of[block])
            note_usage(&analysis->usage[event->object], event, within_markers);
        FF_EACH_IN (successor, function->successors, function->blocks[block].successors)
            ff_bits_unite(ff_row(on_entry, *successor), within_markers);
    }
}

static const char *obstacle(const ff_object_t *object) {
    if (object->type == FF_OBJECT_VARIABLE_SIZED)
        return "its size is not known";
    if (object->stack_id != FF_STACK_DEFAULT)
        return "it is on another stack";
    return object->size == 0 ? "it is empty" : NULL;
}

static const char *why_always_live(const ff_job_t *job, const usage_t *usage) {
    if (usage->starts == 0)
        return "it has no lifetime markers";
    if (usage->accessed_outside && (job->options & FF_OPTION_PROTECT_STRAYS))
        return "it is accessed outside its lifetime markers";
    return NULL;
}

static void admit_members(analysis_t *analysis) {
    const ff_job_t *job = analysis->job;
    ff_lives_t *lives = &analysis->lives;
    for (uint32_t index = 0; index < FF_COUNT(job->function->objects); index++) {
        const ff_object_t *object = &job->function->objects[index];
        if (object->type != FF_OBJECT_SPILL_SLOT && ff_object_is_loose(object))
            ff_lives_admit(job, lives, index, obstacle(object));
    }
    ff_lives_close_membership(job, lives);
    for (uint32_t member = 0; member < lives->count; member++) {
        uint32_t object = lives->members[member].object;
        lives->left_alone[object] = why_always_live(job, &analysis->usage[object]);
        if (lives->left_alone[object])
            ff_bits_fill(ff_row(lives->conflicts, member), lives->count);
    }
}

/* Otherwise the life begins wherever the object is named. That is sound only if no address can be carried
 * from one life into another. */
static bool begins_at_marker(const usage_t *usage) {
    return usage->named_outside || usage->starts > 1 || usage->ends > 1;
}

/* The option only lengthens lives, so it never lets two objects share that otherwise conflict. */
static bool begins_life(const analysis_t *analysis, const event_t *event) {
    if (event->kind == EVENT_START && (analysis->job->options & FF_OPTION_LIVES_FROM_MARKERS))
        return true;
    return (event->kind == EVENT_START) == begins_at_marker(&analysis->usage[event->object]);
}

static void walk_block(analysis_t *analysis, uint32_t block, ff_bits_t live) {
    FF_EACH_IN (event, analysis->events, analysis->events_of[block]) {
        uint32_t member = analysis->lives.member_of[event->object];
        if (member == FF_NONE)
            continue;
        if (event->kind == EVENT_END) {
            ff_bits_remove(live, member);
            continue;
        }
        bool begins = begins_life(analysis, event);
        /* A write outside the object's life is harmless only while it destroys nobody else's bytes.
         * Any write may be one: `live` says only that the object is live on some path. */
        if (begins || event->kind == EVENT_WRITE)
            ff_bits_unite(ff_row(analysis->lives.conflicts, member), live);
        if (begins)
            ff_bits_add(live, member);
    }
}

static void find_conflicts(analysis_t *analysis) {
    const ff_job_t *job = analysis->job;
    const ff_function_t *function = job->function;
    uint32_t blocks = FF_COUNT(function->blocks);
    ff_bit_matrix_t live_in = ff_bit_matrix_new(job->arena, blocks, analysis->lives.count);
    ff_bits_t live = ff_bits_new(job->arena, analysis->lives.count);
    ff_worklist_t ranks = ff_worklist_of_all(job->arena, job->cfg.reachable_count);
    for (uint32_t rank = 0; ff_worklist_take(&ranks, &rank);) {
        uint32_t block = job->cfg.order[rank];
        ff_bits_copy(live, ff_row(live_in, block));
        walk_block(analysis, block, live);
        FF_EACH_IN (successor, function->successors, function->blocks[block].successors)
            if (ff_bits_unite(ff_row(live_in, *successor), live))
                ff_worklist_add(&ranks, job->cfg.rank[*successor]);
    }
}

ff_lives_t ff_local_lives(const ff_job_t *job) {
    analysis_t analysis = {
        .job = job,
        .events_of = FF_NEW(job->arena, ff_range_t, arrlenu(job->function->blocks)),
        .usage = FF_NEW(job->arena, usage_t, arrlenu(job->function->objects)),
        .lives = ff_lives_begin(job),
    };
    gather_events(&analysis);
    survey_usage(&analysis);
    admit_members(&analysis);
    find_conflicts(&analysis);
    ff_lives_finish(&analysis.lives);
    arrfree(analysis.events);
    return analysis.lives;
}
