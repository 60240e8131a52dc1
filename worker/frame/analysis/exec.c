#include "worker/frame/analysis/exec.h"

#include "worker/frame/analysis/blocks.h"
#include "worker/frame/analysis/liveness.h"

/* Each flow has one member. Forward it is live where lanes may be off, and backward where they may come on.
 */
typedef struct {
    ff_event_t *lanes_off;
    ff_event_t *lanes_on;
    ff_lanes_t lanes;
} events_t;

static bool is_part_of_branch(const ff_job_t *job, uint32_t index, uint32_t block_end) {
    const ff_instruction_t *instructions = job->function->instructions;
    if (ff_opcode_of(job, &instructions[index])->flow == FF_FLOW_ON)
        return false;
    return index + 1 < block_end && ff_opcode_of(job, &instructions[index + 1])->branches_on_exec;
}

/* The copy of exec that opens a branch claims to define exec, but only to stay in its place. */
static bool changes_exec(const ff_job_t *job, const ff_instruction_t *instruction) {
    ff_op_kind_t kind = ff_kind_of(job, instruction);
    if (kind == FF_OP_ENTER_STRICT || kind == FF_OP_EXIT_STRICT ||
        !ff_writes_exec(job->function, instruction))
        return false;
    const ff_operand_t *first = ff_operand_at(job->function, instruction, 0);
    return kind != FF_OP_COPY ||
           (first->kind == FF_OPERAND_PHYSREG && ff_physregs_overlap((ff_physreg_t)first->value, FF_EXEC));
}

static bool is_register(const ff_function_t *function, const ff_instruction_t *instruction, uint32_t position,
                        const ff_operand_t *reg) {
    return position < instruction->operands.count &&
           ff_operand_at(function, instruction, position)->kind == reg->kind &&
           ff_operand_at(function, instruction, position)->value == reg->value;
}

/* If the instruction saves exec and switches all lanes on, and the next change of exec undoes that, the index
 * of that change. Otherwise 0. */
static uint32_t end_of_whole_wave(const ff_job_t *job, uint32_t index, uint32_t block_end) {
    const ff_function_t *function = job->function;
    const ff_instruction_t *opening = &function->instructions[index];
    if (!g_str_has_prefix(function->names[opening->opcode], "S_OR_SAVEEXEC") || opening->operands.count < 2)
        return 0;
    const ff_operand_t *saved = ff_operand_at(function, opening, 0);
    if (saved[1].kind != FF_OPERAND_IMMEDIATE || saved[1].value != -1)
        return 0;
    while (++index < block_end) {
        const ff_instruction_t *closing = &function->instructions[index];
        if (!changes_exec(job, closing))
            continue;
        bool moves = ff_kind_of(job, closing) == FF_OP_COPY ||
                     g_str_has_prefix(function->names[closing->opcode], "S_MOV_B");
        return moves && is_register(function, closing, 1, saved) ? index : 0;
    }
    return 0;
}

static void add_exec_write(events_t *events, uint32_t index, ff_exec_write_t write) {
    uint8_t effects = write == FF_EXEC_FILLS_QUADS ? FF_EVENT_CLOSES : FF_EVENT_OPENS;
    arrput(events->lanes_off, ((ff_event_t){.instruction = index, .effects = effects}));
    if (write != FF_EXEC_NARROWS)
        arrput(events->lanes_on, ((ff_event_t){.instruction = index, .effects = FF_EVENT_OPENS}));
}

/* llc closes a strict region in the block that opens it. */
static void add_events(const ff_job_t *job, ff_range_t block, events_t *events) {
    uint32_t rejoined = block.first;
    bool in_strict_mode = false;
    for (uint32_t index = block.first; index < ff_range_end(block); index++) {
        const ff_instruction_t *instruction = &job->function->instructions[index];
        const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
        if (opcode->kind == FF_OP_ENTER_STRICT || opcode->kind == FF_OP_EXIT_STRICT)
            in_strict_mode = opcode->kind == FF_OP_ENTER_STRICT;
        if (in_strict_mode)
            ff_bits_add(events->lanes.whole_wave, index);
        if (opcode->kind == FF_OP_SAVE) {
            arrput(events->lanes_off, (ff_event_t){.instruction = index});
            arrput(events->lanes_on, (ff_event_t){.instruction = index});
        }
        if (!changes_exec(job, instruction) || is_part_of_branch(job, index, ff_range_end(block)))
            continue;
        uint32_t closing = end_of_whole_wave(job, index, ff_range_end(block));
        if (closing) {
            while (++index < closing)
                ff_bits_add(events->lanes.whole_wave, index);
            continue;
        }
        if (opcode->exec_write != FF_EXEC_REJOINS)
            add_exec_write(events, index, opcode->exec_write);
        /* The lanes that waited for this block are still off above the instruction that rejoins them. */
        for (; opcode->exec_write == FF_EXEC_REJOINS && rejoined < index; rejoined++)
            ff_bits_add(events->lanes.skipped, rejoined);
    }
}

/* The instructions of the events without an effect at which the flow's member is live. */
static ff_bits_t live_at_saves(const ff_job_t *job, ff_event_t *events, bool backward) {
    ff_range_t all = {0, FF_COUNT(events)};
    ff_liveness_t liveness = ff_liveness_new(job, 1, events, backward);
    ff_liveness_solve(job, &liveness);
    ff_bits_t saves = ff_bits_new(job->arena, FF_COUNT(job->function->instructions));
    FF_EACH_IN (event, liveness.events, all)
        if (!event->effects && event->was_live)
            ff_bits_add(saves, event->instruction);
    return saves;
}

ff_lanes_t ff_find_lanes(const ff_job_t *job) {
    uint32_t count = FF_COUNT(job->function->instructions);
    events_t events = {.lanes = {ff_bits_new(job->arena, count), ff_bits_new(job->arena, count)}};
    FF_EACH (block, job->function->blocks)
        add_events(job, block->instructions, &events);
    ff_bits_t between = live_at_saves(job, events.lanes_off, false);
    ff_bits_intersect(between, live_at_saves(job, events.lanes_on, true));
    ff_bits_unite(events.lanes.skipped, between);
    return events.lanes;
}
