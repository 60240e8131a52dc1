#include "worker/frame/analysis/namings.h"

#include "worker/frame/analysis/bits.h"

static ff_naming_kind_t kind_of(const ff_opcode_t *opcode, uint32_t position) {
    switch (opcode->kind) {
    case FF_OP_LIFETIME_START:
        return FF_NAMING_START;
    case FF_OP_LIFETIME_END:
        return FF_NAMING_END;
    case FF_OP_LOAD:
        return FF_NAMING_READ;
    case FF_OP_STORE:
        return position == opcode->stored_operand ? FF_NAMING_MENTION : FF_NAMING_WRITE;
    case FF_OP_ALU:
    case FF_OP_COPY:
        return FF_NAMING_MENTION;
    default:
        return FF_NAMING_WRITE;
    }
}

static void add_namings(const ff_job_t *job, uint32_t index, ff_naming_t **namings) {
    const ff_instruction_t *instruction = &job->function->instructions[index];
    const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
    if (opcode->kind == FF_OP_DEBUG)
        return;
    for (uint32_t position = 0; position < instruction->operands.count; position++) {
        const ff_operand_t *operand = ff_operand_at(job->function, instruction, position);
        if (operand->kind == FF_OPERAND_OBJECT)
            arrput(*namings, ((ff_naming_t){kind_of(opcode, position), index, (uint32_t)operand->value}));
    }
}

static void note_naming(ff_markers_t *markers, const ff_naming_t *naming, uint32_t block, ff_bits_t within) {
    if (naming->kind == FF_NAMING_START) {
        markers->starts++;
        markers->start_block = block;
        markers->start = naming->instruction;
        ff_bits_add(within, naming->object);
    } else if (naming->kind == FF_NAMING_END) {
        markers->ends++;
        ff_bits_remove(within, naming->object);
    } else if (!ff_bits_has(within, naming->object)) {
        markers->named_outside = true;
        markers->accessed_outside |= naming->kind != FF_NAMING_MENTION;
    }
}

/* One sweep, so back edges bring nothing: an address taken before the start of the first iteration is outside
 * the markers, whatever later iterations do. */
static void survey_markers(const ff_job_t *job, const ff_namings_t *found, const ff_range_t *namings_of) {
    const ff_function_t *function = job->function;
    ff_bit_matrix_t on_entry =
        ff_bit_matrix_new(job->arena, FF_COUNT(function->blocks), FF_COUNT(function->objects));
    for (uint32_t rank = 0; rank < job->cfg.reachable_count; rank++) {
        uint32_t block = job->cfg.order[rank];
        ff_bits_t within = ff_row(on_entry, block);
        FF_EACH_IN (naming, found->namings, namings_of[block])
            note_naming(&found->markers[naming->object], naming, block, within);
        FF_EACH_IN (successor, function->successors, function->blocks[block].successors)
            ff_bits_unite(ff_row(on_entry, *successor), within);
    }
}

ff_namings_t ff_find_namings(const ff_job_t *job) {
    const ff_function_t *function = job->function;
    ff_namings_t found = {.markers = FF_NEW(job->arena, ff_markers_t, arrlenu(function->objects))};
    ff_range_t *namings_of = FF_NEW(job->arena, ff_range_t, arrlenu(function->blocks));
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        uint32_t first = FF_COUNT(found.namings);
        ff_range_t range = function->blocks[block].instructions;
        for (uint32_t index = range.first; index < ff_range_end(range); index++)
            add_namings(job, index, &found.namings);
        namings_of[block] = (ff_range_t){first, FF_COUNT(found.namings) - first};
    }
    survey_markers(job, &found, namings_of);
    return found;
}
