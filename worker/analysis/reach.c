#include "worker/analysis/reach.h"

typedef struct {
    const ff_job_t *job;
    ff_groups_t users; /* of each virtual register: operand indices */
    uint32_t *owner;   /* of each operand: its instruction */
    ff_bits_t carries; /* virtual registers that may hold an address */
    uint32_t *pending; /* those whose users are still to be visited */
    bool escapes;
    ff_bits_t reaching;
} analysis_t;

/* Such registers hold the frame's base or conditions, and never the address of an object. */
static bool may_hold_address(const ff_properties_t *properties, const ff_operand_t *operand) {
    ff_physreg_t reg = (ff_physreg_t)operand->value;
    if (operand->kind != FF_OPERAND_PHYSREG || reg == properties->scratch_resource ||
        reg == properties->stack_pointer || reg == properties->frame_pointer)
        return false;
    ff_register_file_t file = ff_physreg_file(reg);
    if (file == FF_FILE_SPECIAL)
        return !(operand->flags & FF_OPERAND_IMPLICIT) && !ff_physregs_overlap(reg, FF_EXEC);
    return file != FF_FILE_NONE && file != FF_FILE_NAMED;
}

static void pass_to_definitions(analysis_t *analysis, const ff_instruction_t *instruction) {
    const ff_function_t *function = analysis->job->function;
    FF_EACH_IN (operand, function->operands, instruction->operands) {
        if (!(operand->flags & FF_OPERAND_DEF))
            continue;
        analysis->escapes |= may_hold_address(&function->properties, operand);
        if (operand->kind == FF_OPERAND_VREG && !ff_bits_has(analysis->carries, (uint32_t)operand->value)) {
            ff_bits_add(analysis->carries, (uint32_t)operand->value);
            arrput(analysis->pending, (uint32_t)operand->value);
        }
    }
}

/* The operand may hold an address. */
static void follow(analysis_t *analysis, uint32_t operand) {
    uint32_t index = analysis->owner[operand];
    const ff_instruction_t *instruction = &analysis->job->function->instructions[index];
    const ff_opcode_t *opcode = ff_opcode_of(analysis->job, instruction);
    if (opcode->kind == FF_OP_ALU || opcode->kind == FF_OP_COPY) {
        pass_to_definitions(analysis, instruction);
    } else if (opcode->kind == FF_OP_STORE &&
               operand - instruction->operands.first == opcode->stored_operand) {
        analysis->escapes = true;
    } else {
        ff_bits_add(analysis->reaching, index);
        analysis->escapes |= opcode->kind != FF_OP_LOAD && opcode->kind != FF_OP_STORE;
        /* MIR does not print the ties that an opcode always has. */
        if (opcode->keeps_half || analysis->job->function->operands[operand].tied)
            pass_to_definitions(analysis, instruction);
    }
}

static void settle(analysis_t *analysis) {
    while (arrlenu(analysis->pending) > 0) {
        uint32_t vreg = arrpop(analysis->pending);
        FF_EACH_IN (operand, analysis->users.values, analysis->users.of[vreg])
            follow(analysis, *operand);
    }
}

static bool is_real(const ff_job_t *job, const ff_instruction_t *instruction) {
    ff_op_kind_t kind = ff_kind_of(job, instruction);
    return kind != FF_OP_DEBUG && kind != FF_OP_LIFETIME_START && kind != FF_OP_LIFETIME_END;
}

static void follow_named_objects(analysis_t *analysis, ff_bits_t objects) {
    const ff_function_t *function = analysis->job->function;
    ff_keyed_t *uses = NULL;
    for (uint32_t index = 0; index < FF_COUNT(function->instructions); index++) {
        const ff_instruction_t *instruction = &function->instructions[index];
        if (!is_real(analysis->job, instruction))
            continue;
        FF_EACH_IN (operand, function->operands, instruction->operands) {
            uint32_t place = (uint32_t)(operand - function->operands);
            analysis->owner[place] = index;
            if (operand->kind == FF_OPERAND_VREG && !(operand->flags & FF_OPERAND_DEF))
                arrput(uses, ((ff_keyed_t){(uint32_t)operand->value, place}));
            else if (operand->kind == FF_OPERAND_OBJECT && ff_bits_has(objects, (uint32_t)operand->value))
                follow(analysis, place);
        }
    }
    analysis->users = ff_group(analysis->job->arena, uses, FF_COUNT(function->vregs));
}

/* The copies that open the function read its arguments, which are older than its frame. */
static uint32_t end_of_arguments(const ff_job_t *job) {
    if (job->cfg.predecessors.of[0].count > 0)
        return 0;
    uint32_t end = 0;
    for (; end < job->function->blocks[0].instructions.count; end++) {
        const ff_instruction_t *instruction = &job->function->instructions[end];
        bool copies_to_vreg = ff_kind_of(job, instruction) == FF_OP_COPY && instruction->operands.count > 0 &&
                              ff_operand_at(job->function, instruction, 0)->kind == FF_OPERAND_VREG;
        if (!copies_to_vreg && is_real(job, instruction))
            break;
    }
    return end;
}

static void follow_escaped_addresses(analysis_t *analysis) {
    const ff_job_t *job = analysis->job;
    const ff_function_t *function = job->function;
    for (uint32_t index = end_of_arguments(job); index < FF_COUNT(function->instructions); index++) {
        const ff_instruction_t *instruction = &function->instructions[index];
        ff_op_kind_t kind = ff_kind_of(job, instruction);
        if (!is_real(job, instruction) || kind == FF_OP_IMPLICIT_DEF)
            continue;
        if (kind != FF_OP_ALU && kind != FF_OP_COPY)
            pass_to_definitions(analysis, instruction);
        FF_EACH_IN (operand, function->operands, instruction->operands)
            if (!(operand->flags & FF_OPERAND_DEF) && may_hold_address(&function->properties, operand))
                follow(analysis, (uint32_t)(operand - function->operands));
    }
}

ff_bits_t ff_instructions_reaching(const ff_job_t *job, ff_bits_t objects) {
    const ff_function_t *function = job->function;
    analysis_t analysis = {
        .job = job,
        .owner = FF_NEW(job->arena, uint32_t, arrlenu(function->operands)),
        .carries = ff_bits_new(job->arena, FF_COUNT(function->vregs)),
        .reaching = ff_bits_new(job->arena, FF_COUNT(function->instructions)),
    };
    follow_named_objects(&analysis, objects);
    settle(&analysis);
    if (analysis.escapes) {
        follow_escaped_addresses(&analysis);
        settle(&analysis);
    }
    arrfree(analysis.pending);
    return analysis.reaching;
}
