#include "worker/analysis/exec.h"

#include "worker/analysis/blocks.h"
#include "worker/analysis/liveness.h"

/* Each flow has one member. Forward it is live where lanes may be off, and backward where they may come on.
 */
typedef struct {
    ff_event_t *lanes_off;
    ff_event_t *lanes_on;
    ff_bits_t skipped;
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

static void add_exec_write(events_t *events, uint32_t index, ff_exec_write_t write) {
    uint8_t effects = write == FF_EXEC_FILLS_QUADS ? FF_EVENT_CLOSES : FF_EVENT_OPENS;
    arrput(events->lanes_off, ((ff_event_t){.instruction = index, .effects = effects}));
    if (write != FF_EXEC_NARROWS)
        arrput(events->lanes_on, ((ff_event_t){.instruction = index, .effects = FF_EVENT_OPENS}));
}

static void add_events(const ff_job_t *job, ff_range_t block, events_t *events) {
    uint32_t rejoined = block.first;
    for (uint32_t index = block.first; index < ff_range_end(block); index++) {
        const ff_instruction_t *instruction = &job->function->instructions[index];
        const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
        if (opcode->kind == FF_OP_SAVE) {
            arrput(events->lanes_off, (ff_event_t){.instruction = index});
            arrput(events->lanes_on, (ff_event_t){.instruction = index});
        }
        if (!changes_exec(job, instruction) || is_part_of_branch(job, index, ff_range_end(block)))
            continue;
        if (opcode->exec_write != FF_EXEC_REJOINS)
            add_exec_write(events, index, opcode->exec_write);
        /* The lanes that waited for this block are still off above the instruction that rejoins them. */
        for (; opcode->exec_write == FF_EXEC_REJOINS && rejoined < index; rejoined++)
            ff_bits_add(events->skipped, rejoined);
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

ff_bits_t ff_saves_that_lanes_skip(const ff_job_t *job) {
    events_t events = {.skipped = ff_bits_new(job->arena, FF_COUNT(job->function->instructions))};
    FF_EACH (block, job->function->blocks)
        add_events(job, block->instructions, &events);
    ff_bits_t between = live_at_saves(job, events.lanes_off, false);
    ff_bits_intersect(between, live_at_saves(job, events.lanes_on, true));
    ff_bits_unite(events.skipped, between);
    return events.skipped;
}
