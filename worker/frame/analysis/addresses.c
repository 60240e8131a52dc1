#include "worker/frame/analysis/addresses.h"

#include "worker/frame/analysis/blocks.h"

/* Which sources have reached the operands of one comparison. */
typedef struct {
    uint32_t source;
    uint32_t operand;
    bool has_other_source;
    bool has_other_operand;
} comparison_t;

/* A source is an object or, numbered after those, all that has escaped. One is followed at a time. */
typedef struct {
    const ff_job_t *job;
    ff_addresses_t found;
    uint32_t escaped;
    uint32_t *block_of;        /* each instruction */
    uint32_t *owner;           /* of each operand: its instruction */
    ff_groups_t users;         /* of each virtual register, then of each object: operand indices */
    uint32_t *definitions;     /* how many each virtual register has */
    uint32_t *last_source;     /* that each virtual register was found to hold */
    uint32_t *pending;         /* registers whose users are still to be visited */
    ff_keyed_t *accesses;      /* an instruction and an object */
    ff_keyed_t *compared;      /* likewise */
    comparison_t *comparisons; /* by instruction */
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

/* Whether the first instruction after `index` to name the register leaves the function. */
static bool is_returned(const analysis_t *analysis, uint32_t index, ff_physreg_t reg) {
    const ff_function_t *function = analysis->job->function;
    uint32_t end = ff_range_end(function->blocks[analysis->block_of[index]].instructions);
    while (++index < end)
        FF_EACH_IN (operand, function->operands, function->instructions[index].operands)
            if (operand->kind == FF_OPERAND_PHYSREG && ff_physregs_overlap((ff_physreg_t)operand->value, reg))
                return ff_opcode_of(analysis->job, &function->instructions[index])->flow == FF_FLOW_RETURN;
    return true;
}

static void pass_to_definitions(analysis_t *analysis, uint32_t source, uint32_t index) {
    const ff_function_t *function = analysis->job->function;
    ff_address_t *address = &analysis->found.of[source];
    FF_EACH_IN (operand, function->operands, function->instructions[index].operands) {
        if (!(operand->flags & FF_OPERAND_DEF))
            continue;
        if (source != analysis->escaped && may_hold_address(&function->properties, operand)) {
            address->escapes = true;
            address->is_observed |= is_returned(analysis, index, (ff_physreg_t)operand->value);
        }
        if (operand->kind != FF_OPERAND_VREG || analysis->last_source[operand->value] == source)
            continue;
        analysis->last_source[operand->value] = source;
        arrput(analysis->pending, (uint32_t)operand->value);
        /* Only in SSA form does a definition come before all that its value reaches. */
        bool is_only_one = analysis->definitions[operand->value] == 1;
        uint64_t place = is_only_one ? ff_place_of(analysis->job, analysis->block_of[index], index) : 0;
        address->first_held = MIN(address->first_held, place);
    }
}

static void note_comparison(analysis_t *analysis, uint32_t source, uint32_t operand) {
    comparison_t *comparison = &analysis->comparisons[analysis->owner[operand]];
    if (comparison->source == 0)
        *comparison = (comparison_t){.source = source + 1, .operand = operand};
    comparison->has_other_source |= comparison->source != source + 1;
    comparison->has_other_operand |= comparison->operand != operand;
    arrput(analysis->compared, ((ff_keyed_t){analysis->owner[operand], source}));
}

static void note_access(analysis_t *analysis, uint32_t source, uint32_t index) {
    const ff_function_t *function = analysis->job->function;
    const ff_instruction_t *instruction = &function->instructions[index];
    ff_op_kind_t kind = ff_kind_of(analysis->job, instruction);
    ff_address_t *address = &analysis->found.of[source];
    bool is_unknown = kind != FF_OP_LOAD && kind != FF_OP_STORE;
    address->escapes |= is_unknown;
    address->is_observed |= is_unknown && instruction->accesses.count == 0; /* it may be a store */
    address->is_read |= kind != FF_OP_STORE;
    FF_EACH_IN (access, function->accesses, instruction->accesses) {
        address->is_volatile |= (access->flags & FF_ACCESS_VOLATILE) != 0;
        address->is_observed |= is_unknown && (access->flags & FF_ACCESS_STORE);
    }
    if (source == analysis->escaped)
        ff_bits_add(analysis->found.accesses_escaped, index);
    else
        arrput(analysis->accesses, ((ff_keyed_t){index, source}));
}

/* The operand may hold the source's address. */
static void follow(analysis_t *analysis, uint32_t source, uint32_t operand) {
    uint32_t index = analysis->owner[operand];
    const ff_instruction_t *instruction = &analysis->job->function->instructions[index];
    const ff_opcode_t *opcode = ff_opcode_of(analysis->job, instruction);
    if (opcode->compares)
        note_comparison(analysis, source, operand);
    if (opcode->kind == FF_OP_ALU || opcode->kind == FF_OP_COPY) {
        pass_to_definitions(analysis, source, index);
    } else if (opcode->kind == FF_OP_STORE &&
               operand - instruction->operands.first == opcode->stored_operand) {
        analysis->found.of[source].escapes = analysis->found.of[source].is_observed = true;
    } else {
        note_access(analysis, source, index);
        /* MIR does not print the ties that an opcode always has. */
        if (opcode->keeps_half || analysis->job->function->operands[operand].tied)
            pass_to_definitions(analysis, source, index);
    }
}

static void settle(analysis_t *analysis, uint32_t source) {
    while (arrlenu(analysis->pending) > 0) {
        uint32_t holder = arrpop(analysis->pending);
        FF_EACH_IN (operand, analysis->users.values, analysis->users.of[holder])
            follow(analysis, source, *operand);
    }
}

static void add_uses(analysis_t *analysis, uint32_t index, ff_keyed_t **uses) {
    const ff_function_t *function = analysis->job->function;
    const ff_instruction_t *instruction = &function->instructions[index];
    FF_EACH_IN (operand, function->operands, instruction->operands) {
        uint32_t place = (uint32_t)(operand - function->operands);
        analysis->owner[place] = index;
        if (operand->kind == FF_OPERAND_OBJECT) {
            analysis->found.of[operand->value].is_named = true;
            arrput(*uses, ((ff_keyed_t){FF_COUNT(function->vregs) + (uint32_t)operand->value, place}));
        } else if (operand->kind == FF_OPERAND_VREG && (operand->flags & FF_OPERAND_DEF)) {
            analysis->definitions[operand->value]++;
        } else if (operand->kind == FF_OPERAND_VREG) {
            arrput(*uses, ((ff_keyed_t){(uint32_t)operand->value, place}));
        }
    }
    FF_EACH_IN (access, function->accesses, instruction->accesses)
        if (access->pointer_kind == FF_POINTER_OBJECT)
            analysis->found.of[access->pointer].is_named = true;
}

static void find_users(analysis_t *analysis) {
    const ff_function_t *function = analysis->job->function;
    ff_keyed_t *uses = NULL;
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        ff_range_t range = function->blocks[block].instructions;
        for (uint32_t index = range.first; index < ff_range_end(range); index++) {
            analysis->block_of[index] = block;
            if (!ff_is_meta(analysis->job, &function->instructions[index]))
                add_uses(analysis, index, &uses);
        }
    }
    analysis->users = ff_group(analysis->job->arena, uses, FF_COUNT(function->vregs) + analysis->escaped);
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
        if (!copies_to_vreg && !ff_is_meta(job, instruction))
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
        if (ff_is_meta(job, instruction) || kind == FF_OP_IMPLICIT_DEF)
            continue;
        if (kind != FF_OP_ALU && kind != FF_OP_COPY)
            pass_to_definitions(analysis, analysis->escaped, index);
        FF_EACH_IN (operand, function->operands, instruction->operands)
            if (!(operand->flags & FF_OPERAND_DEF) && may_hold_address(&function->properties, operand))
                follow(analysis, analysis->escaped, (uint32_t)(operand - function->operands));
    }
    settle(analysis, analysis->escaped);
}

ff_addresses_t ff_follow_addresses(const ff_job_t *job) {
    const ff_function_t *function = job->function;
    uint32_t instructions = FF_COUNT(function->instructions);
    analysis_t analysis = {
        .job = job,
        .found.of = FF_NEW(job->arena, ff_address_t, arrlenu(function->objects) + 1),
        .found.accesses_escaped = ff_bits_new(job->arena, instructions),
        .escaped = FF_COUNT(function->objects),
        .block_of = FF_NEW(job->arena, uint32_t, instructions),
        .owner = FF_NEW(job->arena, uint32_t, arrlenu(function->operands)),
        .definitions = FF_NEW(job->arena, uint32_t, arrlenu(function->vregs)),
        .last_source = ff_arena_indices(job->arena, arrlenu(function->vregs)),
        .comparisons = FF_NEW(job->arena, comparison_t, instructions),
    };
    find_users(&analysis);
    bool any_escapes = false;
    for (uint32_t object = 0; object < analysis.escaped; object++) {
        analysis.found.of[object].first_held = UINT64_MAX;
        arrput(analysis.pending, FF_COUNT(function->vregs) + object);
        settle(&analysis, object);
        any_escapes |= analysis.found.of[object].escapes;
    }
    if (any_escapes)
        follow_escaped_addresses(&analysis);
    FF_EACH (compared, analysis.compared) {
        const comparison_t *comparison = &analysis.comparisons[compared->key];
        analysis.found.of[compared->value].is_observed |=
            comparison->has_other_source && comparison->has_other_operand;
    }
    analysis.found.accessed = ff_group(job->arena, analysis.accesses, instructions);
    arrfree(analysis.compared);
    arrfree(analysis.pending);
    return analysis.found;
}
