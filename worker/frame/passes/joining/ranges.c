/* Liveness and values, for one lane of one register at a time.
 *
 * Each lane is a variable of its own: writing one subregister neither reads nor ends the others. Extending
 * them to that write would invent conflicts. The work for a lane is proportional to its mentions and to the
 * blocks in which it is live. */
#include "worker/frame/analysis/bits.h"
#include "worker/frame/passes/joining/round.h"

typedef enum {
    EVENT_READ,
    EVENT_UNDEFINE,
    EVENT_WRITE,
} event_kind_t;

typedef struct {
    uint64_t lanes;
    event_kind_t kind;
    uint32_t block;
    uint32_t point;
    uint32_t move;
    uint32_t first_lane; /* of the operand */
    uint32_t value;      /* written to the lane in hand */
} event_t;

typedef struct {
    uint32_t visit; /* the lane that the rest is about; stale for any other */
    bool is_written;
    bool is_live_in;
    bool is_live_out;
    bool merges;
    uint32_t value_in; /* FF_NONE until a predecessor has one */
    uint32_t last_written;
} block_t;

typedef struct {
    ff_round_t *round;
    uint32_t reg;
    uint32_t lane;
    uint32_t visit;
    event_t *events; /* of the register */
    block_t *blocks;
    uint32_t *live_in;      /* blocks */
    ff_bits_t marks;        /* empty between sorts */
    uint32_t first_segment; /* of the lane */
} tracer_t;

static uint64_t mask_of(ff_lanes_t lanes) {
    return UINT64_MAX >> (64 - lanes.count) << lanes.first;
}

static void add_event(tracer_t *tracer, const ff_mention_t *mention, event_kind_t kind) {
    ff_round_t *round = tracer->round;
    const ff_function_t *function = round->job->function;
    const ff_operand_t *operand = &function->operands[mention->operand];
    round->groups[tracer->reg].clobbers |= (operand->flags & FF_OPERAND_EARLY_CLOBBER) != 0;
    bool defines = operand->flags & FF_OPERAND_DEF;
    bool is_undef = operand->flags & FF_OPERAND_UNDEF;
    if (kind == EVENT_READ ? defines || is_undef : !defines)
        return;
    ff_lanes_t lanes = ff_lanes_of(round, operand);
    event_t event = {mask_of(lanes),
                     kind,
                     mention->block,
                     ff_point_of(mention->block, mention->instruction),
                     round->move_of[mention->instruction],
                     lanes.first,
                     FF_UNDEFINED};
    bool is_implicit_def =
        ff_is_plain_implicit_def(round->job, &function->instructions[mention->instruction]);
    if (kind == EVENT_UNDEFINE)
        event.lanes = (is_undef && operand->subreg ? ~event.lanes : 0) | (is_implicit_def ? event.lanes : 0);
    if (kind == EVENT_WRITE && !(operand->flags & FF_OPERAND_EARLY_CLOBBER))
        event.point += FF_POINT_WRITE;
    if (event.lanes && !(kind == EVENT_WRITE && is_implicit_def))
        arrput(tracer->events, event);
}

/* Within an instruction they come in the order of their kinds. */
static void gather_events(tracer_t *tracer) {
    const ff_round_t *round = tracer->round;
    ff_range_t all = round->registers[tracer->reg].mentions;
    arrsetlen(tracer->events, 0);
    for (ff_range_t same = {all.first, 0}; same.first < ff_range_end(all); same.first += same.count) {
        uint32_t instruction = round->mentions[same.first].instruction;
        for (same.count = 1; ff_range_end(same) < ff_range_end(all) &&
                             round->mentions[ff_range_end(same)].instruction == instruction;)
            same.count++;
        if (ff_kind_of(round->job, &round->job->function->instructions[instruction]) == FF_OP_DEBUG)
            continue;
        for (event_kind_t kind = EVENT_READ; kind <= EVENT_WRITE; kind++)
            FF_EACH_IN (mention, round->mentions, same)
                add_event(tracer, mention, kind);
    }
}

static block_t *state_of(tracer_t *tracer, uint32_t block) {
    block_t *state = &tracer->blocks[block];
    if (state->visit != tracer->visit)
        *state = (block_t){.visit = tracer->visit, .value_in = FF_NONE};
    return state;
}

static uint32_t new_value(ff_round_t *round, ff_value_t value) {
    arrput(round->values, value);
    return FF_COUNT(round->values) - 1;
}

static void note_write(tracer_t *tracer, event_t *event) {
    ff_round_t *round = tracer->round;
    ff_value_t value = {.original = FF_COUNT(round->values), .constant = FF_NONE};
    if (event->move != FF_NONE && round->moves[event->move].kind == FF_MOVE_COPY)
        value = (ff_value_t){.original = FF_UNDEFINED, .constant = FF_NONE, .is_copy = true};
    else if (event->move != FF_NONE)
        value = (ff_value_t){value.original, event->move, (uint8_t)(tracer->lane - event->first_lane), false};
    event->value = new_value(round, value);
    arrput(round->writes, ((ff_write_t){tracer->lane, event->point, event->value, event->move}));
}

static void make_live_in(tracer_t *tracer, uint32_t block) {
    block_t *state = state_of(tracer, block);
    if (!state->is_live_in && !state->is_written)
        arrput(tracer->live_in, block);
    state->is_live_in |= !state->is_written;
}

static void find_live_blocks(tracer_t *tracer) {
    arrsetlen(tracer->live_in, 0);
    FF_EACH (event, tracer->events) {
        if (!(event->lanes >> tracer->lane & 1))
            continue;
        block_t *state = state_of(tracer, event->block);
        if (event->kind == EVENT_READ) {
            make_live_in(tracer, event->block);
            continue;
        }
        if (event->kind == EVENT_WRITE)
            note_write(tracer, event);
        state->is_written = true;
        state->last_written = event->value;
    }
    const ff_cfg_t *cfg = &tracer->round->job->cfg;
    for (uint32_t i = 0; i < FF_COUNT(tracer->live_in); i++) {
        FF_EACH_IN (predecessor, cfg->predecessors.values, cfg->predecessors.of[tracer->live_in[i]]) {
            if (ff_is_reachable(cfg, *predecessor)) {
                state_of(tracer, *predecessor)->is_live_out = true;
                make_live_in(tracer, *predecessor);
            }
        }
    }
}

/* FF_NONE for a block that is unreachable, or has no value yet. */
static uint32_t value_out(tracer_t *tracer, uint32_t block) {
    const block_t *state = state_of(tracer, block);
    return state->is_written ? state->last_written : state->value_in;
}

/* Whether the value on entry changed. Paths that bring different values give a new one, for good. */
static bool meet_predecessors(tracer_t *tracer, uint32_t block) {
    const ff_groups_t *predecessors = &tracer->round->job->cfg.predecessors;
    block_t *state = &tracer->blocks[block];
    if (state->merges)
        return false;
    uint32_t value = block == 0 ? FF_UNDEFINED : FF_NONE;
    FF_EACH_IN (predecessor, predecessors->values, predecessors->of[block]) {
        uint32_t incoming = value_out(tracer, *predecessor);
        state->merges |= incoming != FF_NONE && value != FF_NONE && incoming != value;
        value = incoming == FF_NONE ? value : incoming;
    }
    if (state->merges)
        value = new_value(tracer->round, (ff_value_t){.original = FF_UNDEFINED, .constant = FF_NONE});
    bool changed = value != state->value_in;
    state->value_in = value;
    return changed;
}

/* Sorts distinct small numbers, in a fraction of the time that comparing them takes. */
static void sort_numbers(ff_bits_t marks, uint32_t *numbers) {
    uint32_t next = FF_NONE;
    FF_EACH (number, numbers) {
        ff_bits_add(marks, *number);
        next = MIN(next, *number);
    }
    FF_EACH (number, numbers) {
        *number = next = ff_bits_next(marks, next);
        ff_bits_remove(marks, next);
    }
}

/* The value that the lane has wherever it is live, or FF_NONE. Most registers have one definition. */
static uint32_t only_value(tracer_t *tracer) {
    uint32_t value = FF_NONE;
    FF_EACH (event, tracer->events) {
        if (event->kind == EVENT_READ || !(event->lanes >> tracer->lane & 1))
            continue;
        if (value != FF_NONE)
            return FF_NONE;
        value = event->value;
    }
    return state_of(tracer, 0)->is_live_in ? FF_NONE : value;
}

static void settle_values(tracer_t *tracer) {
    const ff_cfg_t *cfg = &tracer->round->job->cfg;
    FF_EACH (block, tracer->live_in)
        *block = cfg->rank[*block];
    sort_numbers(tracer->marks, tracer->live_in);
    FF_EACH (block, tracer->live_in)
        *block = cfg->order[*block];
    for (bool changed = true; changed;) {
        changed = false;
        FF_EACH (block, tracer->live_in)
            changed |= meet_predecessors(tracer, *block);
    }
}

static void find_values_on_entry(tracer_t *tracer) {
    ff_round_t *round = tracer->round;
    const ff_cfg_t *cfg = &round->job->cfg;
    uint32_t only = only_value(tracer);
    if (only != FF_NONE) {
        FF_EACH (block, tracer->live_in)
            tracer->blocks[*block].value_in = only;
        return;
    }
    settle_values(tracer);
    FF_EACH (block, tracer->live_in) {
        if (!tracer->blocks[*block].merges)
            continue;
        FF_EACH_IN (predecessor, cfg->predecessors.values, cfg->predecessors.of[*block])
            if (ff_is_reachable(cfg, *predecessor))
                arrput(round->inflows,
                       ((ff_inflow_t){tracer->reg, *predecessor, value_out(tracer, *predecessor),
                                      tracer->blocks[*block].value_in}));
    }
}

static ff_segment_t whole_block(const tracer_t *tracer, uint32_t block) {
    ff_range_t range = tracer->round->job->function->blocks[block].instructions;
    return (ff_segment_t){tracer->lane, ff_point_of(block, range.first) - FF_POINTS,
                          ff_point_of(block, ff_range_end(range)), tracer->blocks[block].value_in};
}

/* They come in order, and each run with one value becomes one segment. */
static void add_segment(tracer_t *tracer, ff_segment_t segment) {
    ff_round_t *round = tracer->round;
    if (segment.value == FF_UNDEFINED || segment.start >= segment.end)
        return;
    ff_segment_t *last = FF_COUNT(round->segments) > tracer->first_segment ? &arrlast(round->segments) : NULL;
    if (last && last->end == segment.start && last->value == segment.value)
        last->end = segment.end;
    else
        arrput(round->segments, segment);
}

/* `open` holds the value that the lane has before the event, and its last read so far. */
static void step(tracer_t *tracer, const event_t *event, ff_segment_t *open) {
    ff_round_t *round = tracer->round;
    if (event->kind == EVENT_READ) {
        open->end = event->point + FF_POINT_WRITE;
        if (event->move != FF_NONE)
            round->read_values[round->moves[event->move].read_values + tracer->lane - event->first_lane] =
                open->value;
        return;
    }
    if (event->kind == EVENT_WRITE)
        open->end = MIN(open->end, event->point);
    add_segment(tracer, *open);
    /* A dead definition holds its lane for a moment, so that no other of the same instruction takes it. */
    uint32_t after = event->point / FF_POINTS * FF_POINTS + FF_POINT_AFTER;
    *open = (ff_segment_t){tracer->lane, event->point, event->move == FF_NONE ? after : event->point,
                           event->value};
}

static void close_block(tracer_t *tracer, uint32_t block, ff_segment_t open) {
    if (block == FF_NONE)
        return;
    if (tracer->blocks[block].is_live_out)
        open.end = whole_block(tracer, block).end;
    add_segment(tracer, open);
}

/* Adds the live blocks before `block` that have no events. `next` is a position in live_in. */
static void pass_through(tracer_t *tracer, uint32_t *next, uint32_t block) {
    for (; *next < FF_COUNT(tracer->live_in) && tracer->live_in[*next] <= block; ++*next)
        if (tracer->live_in[*next] < block)
            add_segment(tracer, whole_block(tracer, tracer->live_in[*next]));
}

static void find_segments(tracer_t *tracer) {
    sort_numbers(tracer->marks, tracer->live_in);
    tracer->first_segment = FF_COUNT(tracer->round->segments);
    uint32_t next_live = 0;
    uint32_t block = FF_NONE;
    ff_segment_t open = {0};
    FF_EACH (event, tracer->events) {
        if (!(event->lanes >> tracer->lane & 1))
            continue;
        if (event->block != block) {
            close_block(tracer, block, open);
            block = event->block;
            pass_through(tracer, &next_live, block);
            open = whole_block(tracer, block);
            open.end = open.start;
        }
        step(tracer, event, &open);
    }
    close_block(tracer, block, open);
    pass_through(tracer, &next_live, FF_NONE);
}

void ff_find_ranges(ff_round_t *round) {
    uint32_t blocks = FF_COUNT(round->job->function->blocks);
    tracer_t tracer = {
        .round = round,
        .blocks = FF_NEW(&round->arena, block_t, blocks),
        .marks = ff_bits_new(&round->arena, blocks),
    };
    new_value(round, (ff_value_t){.original = FF_UNDEFINED, .constant = FF_NONE});
    for (; tracer.reg < FF_COUNT(round->registers); tracer.reg++) {
        ff_register_t *reg = &round->registers[tracer.reg];
        reg->segments.first = FF_COUNT(round->segments);
        reg->writes.first = FF_COUNT(round->writes);
        gather_events(&tracer);
        for (tracer.lane = 0; tracer.lane < reg->class.halves / round->lane_halves; tracer.lane++) {
            tracer.visit++;
            find_live_blocks(&tracer);
            if (arrlenu(tracer.live_in) > 0)
                find_values_on_entry(&tracer);
            find_segments(&tracer);
        }
        reg->segments.count = FF_COUNT(round->segments) - reg->segments.first;
        reg->writes.count = FF_COUNT(round->writes) - reg->writes.first;
        round->groups[tracer.reg].weight += reg->segments.count + reg->writes.count;
    }
    arrfree(tracer.events);
    arrfree(tracer.live_in);
}
