#include "worker/frame/analysis/blocks.h"
#include "worker/frame/passes/locals/locals.h"

/* A run of placements that becomes one object. */
typedef struct {
    const ff_placement_t *first;
    int64_t end;
    uint32_t alignment;
} run_t;

/* An object that LLVM places is aligned from its first byte. A run that does not begin so joins the one
 * below. */
static run_t *find_runs(const ff_lives_t *lives, const ff_placement_t *placements, bool is_placed) {
    run_t *runs = NULL;
    for (const ff_placement_t *placement = placements; placement < placements + lives->count; placement++) {
        run_t run = {placement, placement->end, lives->members[placement->member].alignment};
        while (FF_COUNT(runs) > 0 && (run.first->offset < arrlast(runs).end ||
                                      (!is_placed && run.first->offset % run.alignment != 0))) {
            run_t below = arrpop(runs);
            run = (run_t){below.first, MAX(below.end, run.end), MAX(below.alignment, run.alignment)};
        }
        arrput(runs, run);
    }
    return runs;
}

ff_hosts_t ff_find_hosts(const ff_job_t *job, const ff_lives_t *lives, const ff_placement_t *placements,
                         bool is_placed) {
    size_t objects = arrlenu(job->function->objects);
    ff_hosts_t hosts = {
        .host_of = ff_arena_indices(job->arena, objects),
        .offset_of = FF_NEW(job->arena, int64_t, objects),
        .grown = FF_NEW(job->arena, ff_object_t, objects),
        .shared = ff_bits_new(job->arena, objects),
    };
    run_t *runs = find_runs(lives, placements, is_placed);
    const ff_placement_t *end = placements + lives->count;
    for (uint32_t i = FF_COUNT(runs); i-- > 0; end = runs[i].first) {
        int64_t start = runs[i].first->offset;
        uint32_t host = lives->members[runs[i].first->member].object;
        uint64_t bits = runs[i].alignment | (uint64_t)start;
        hosts.grown[host] = (ff_object_t){.size = runs[i].end - start, .alignment = (uint32_t)(bits & -bits)};
        for (const ff_placement_t *placement = runs[i].first; placement < end; placement++) {
            hosts.host_of[lives->members[placement->member].object] = host;
            hosts.offset_of[lives->members[placement->member].object] = placement->offset - start;
            if (end - runs[i].first > 1)
                ff_bits_add(hosts.shared, lives->members[placement->member].object);
        }
    }
    arrfree(runs);
    return hosts;
}

/* An operand that names a member, and needs a register to hold the member's address. */
typedef struct {
    uint32_t instruction;
    uint32_t position;
    ff_bank_t bank; /* FF_BANK_NONE if we know of no register that the instruction would take */
    uint32_t block;
    uint32_t set_before; /* where the register can be set; FF_NONE if nowhere */
} reference_t;

static bool fits_immediate(const ff_job_t *job, uint32_t index, uint32_t position, int64_t offset) {
    const ff_instruction_t *instruction = &job->function->instructions[index];
    ff_scratch_form_t form = ff_opcode_of(job, instruction)->scratch;
    if (ff_addressed_object(job, index) == FF_NONE || position != form.address)
        return false;
    int64_t immediate = ff_operand_at(job->function, instruction, form.immediate)->value;
    return immediate >= -offset && immediate <= ff_reach(job, form) - offset &&
           (!form.adds_vgpr || offset % FF_BASE_ALIGNMENT == 0);
}

static ff_bank_t bank_for(const ff_job_t *job, uint32_t index, uint32_t position) {
    const ff_instruction_t *instruction = &job->function->instructions[index];
    const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
    const char *name = job->function->names[instruction->opcode];
    if (opcode->scratch.bank != FF_BANK_NONE && position == opcode->scratch.address)
        return opcode->scratch.bank;
    if (opcode->kind == FF_OP_STORE && position == opcode->stored_operand)
        return FF_BANK_VECTOR;
    if (opcode->kind != FF_OP_ALU || name[1] != '_' || strstr(name, "LANE"))
        return FF_BANK_NONE;
    return name[0] == 'S' ? FF_BANK_SCALAR : FF_BANK_VECTOR;
}

static bool is_scc_live_out(const ff_function_t *function, const ff_block_t *block) {
    FF_EACH_IN (successor, function->successors, block->successors)
        FF_EACH_IN (live_in, function->live_ins, function->blocks[*successor].live_ins)
            if (live_in->reg == FF_SCC)
                return true;
    return false;
}

static bool is_scc_live_before(const ff_function_t *function, const ff_instruction_t *instruction,
                               bool after) {
    bool reads = false;
    FF_EACH_IN (operand, function->operands, instruction->operands) {
        if (operand->kind != FF_OPERAND_PHYSREG || operand->value != FF_SCC)
            continue;
        reads |= !(operand->flags & FF_OPERAND_DEF);
        after = false;
    }
    return reads || after;
}

static void add_operands(const ff_job_t *job, const ff_hosts_t *hosts, reference_t reference, bool may_insert,
                         reference_t **found) {
    uint32_t index = reference.instruction;
    const ff_instruction_t *instruction = &job->function->instructions[index];
    for (; reference.position < instruction->operands.count; reference.position++) {
        const ff_operand_t *operand = ff_operand_at(job->function, instruction, reference.position);
        int64_t offset = operand->kind == FF_OPERAND_OBJECT ? hosts->offset_of[operand->value] : 0;
        if (offset == 0 || fits_immediate(job, index, reference.position, offset))
            continue;
        reference.bank =
            ff_is_in_bundle(job->function, index) ? FF_BANK_NONE : bank_for(job, index, reference.position);
        reference.set_before = reference.bank == FF_BANK_VECTOR && may_insert ? index : FF_NONE;
        arrput(*found, reference);
    }
}

/* Walks backward, so that a scalar reference waits for the nearest place above it at which scc is free. */
static void add_references(const ff_job_t *job, const ff_hosts_t *hosts, uint32_t block,
                           reference_t **found) {
    const ff_function_t *function = job->function;
    ff_range_t range = function->blocks[block].instructions;
    uint32_t top = block == 0 ? ff_after_set_up(job) : range.first;
    bool scc_is_live = is_scc_live_out(function, &function->blocks[block]);
    uint32_t waiting = FF_COUNT(*found);
    for (uint32_t index = ff_range_end(range); index-- > range.first;) {
        const ff_instruction_t *instruction = &function->instructions[index];
        const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
        /* Markers are gone by the time that the registers are set, so they offer no place. */
        if (ff_is_meta(job, instruction))
            continue;
        bool may_insert = index >= top && opcode->flow == FF_FLOW_ON && !opcode->is_phi &&
                          !(instruction->flags & FF_INSTRUCTION_BUNDLED);
        add_operands(job, hosts, (reference_t){.instruction = index, .block = block}, may_insert, found);
        scc_is_live = is_scc_live_before(function, instruction, scc_is_live);
        for (; may_insert && !scc_is_live && waiting < FF_COUNT(*found); waiting++)
            if ((*found)[waiting].bank == FF_BANK_SCALAR)
                (*found)[waiting].set_before = index;
    }
}

static reference_t *references_that_need_registers(const ff_job_t *job, const ff_hosts_t *hosts) {
    reference_t *references = NULL;
    for (uint32_t block = 0; block < FF_COUNT(job->function->blocks); block++)
        add_references(job, hosts, block, &references);
    return references;
}

static ff_operand_t *operand_of(const ff_function_t *function, const reference_t *reference) {
    return ff_operand_at(function, &function->instructions[reference->instruction], reference->position);
}

uint32_t ff_unmovable_object(const ff_job_t *job, const ff_hosts_t *hosts) {
    reference_t *references = references_that_need_registers(job, hosts);
    uint32_t object = FF_NONE;
    FF_EACH (reference, references)
        if (reference->set_before == FF_NONE)
            object = (uint32_t)operand_of(job->function, reference)->value;
    arrfree(references);
    return object;
}

/* Only the expression of a direct DBG_VALUE is sure to begin at the address, where an offset can be added. */
static bool can_describe_offset(const ff_function_t *function, const ff_instruction_t *debug) {
    return g_str_equal(function->names[debug->opcode], "DBG_VALUE") && debug->operands.count > 1 &&
           ff_operand_at(function, debug, 1)->kind == FF_OPERAND_PHYSREG;
}

/* Any operand that still names a member with an offset is an address whose immediate takes that. */
static void name_hosts(const ff_job_t *job, const ff_hosts_t *hosts, const ff_instruction_t *instruction) {
    const ff_function_t *function = job->function;
    const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
    FF_EACH_IN (operand, function->operands, instruction->operands) {
        if (operand->kind != FF_OPERAND_OBJECT || hosts->host_of[operand->value] == FF_NONE)
            continue;
        int64_t offset = hosts->offset_of[operand->value];
        operand->value = hosts->host_of[operand->value];
        if (offset != 0 && opcode->kind != FF_OP_DEBUG)
            ff_operand_at(function, instruction, opcode->scratch.immediate)->value += offset;
        else if (offset != 0 && !can_describe_offset(function, instruction))
            *operand = ff_physreg_operand(FF_NOREG, 0);
    }
    FF_EACH_IN (access, function->accesses, instruction->accesses) {
        if (access->pointer_kind != FF_POINTER_OBJECT || hosts->host_of[access->pointer] == FF_NONE)
            continue;
        if (hosts->offset_of[access->pointer] == 0)
            access->pointer = hosts->host_of[access->pointer];
        else
            ff_drop_pointer(access);
    }
}

static void merge_objects(ff_function_t *function, const ff_hosts_t *hosts) {
    for (uint32_t index = 0; index < FF_COUNT(function->objects); index++) {
        ff_object_t *object = &function->objects[index];
        if (hosts->host_of[index] == index) {
            object->size = hosts->grown[index].size;
            object->alignment = hosts->grown[index].alignment;
        } else if (hosts->host_of[index] != FF_NONE) {
            object->flags = FF_OBJECT_REMOVED;
            object->host = hosts->host_of[index] + 1;
            object->offset = hosts->offset_of[index];
        }
    }
}

void ff_move_into_hosts(ff_job_t *job, const ff_hosts_t *hosts) {
    ff_function_t *function = job->function;
    ff_splice_t splice = {0};
    reference_t *references = references_that_need_registers(job, hosts);
    FF_EACH (reference, references) {
        int64_t object = operand_of(function, reference)->value;
        ff_operand_t address =
            ff_emit_address(job, (ff_insertion_t){&splice, reference->block, reference->set_before},
                            reference->bank, hosts->host_of[object], hosts->offset_of[object]);
        *operand_of(function, reference) = address;
    }
    arrfree(references);
    FF_EACH (instruction, function->instructions)
        name_hosts(job, hosts, instruction);
    ff_splice_apply(&splice, function);
    merge_objects(function, hosts);
}
