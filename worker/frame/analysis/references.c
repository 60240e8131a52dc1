#include "worker/frame/analysis/references.h"

#include "worker/frame/analysis/bits.h"

static ff_reference_kind_t kind_of(const ff_opcode_t *opcode, uint32_t position) {
    switch (opcode->kind) {
    case FF_OP_LIFETIME_START:
        return FF_REFERENCE_START;
    case FF_OP_LIFETIME_END:
        return FF_REFERENCE_END;
    case FF_OP_LOAD:
        return FF_REFERENCE_READ;
    case FF_OP_STORE:
        return position == opcode->stored_operand ? FF_REFERENCE_MENTION : FF_REFERENCE_WRITE;
    case FF_OP_ALU:
    case FF_OP_COPY:
        return FF_REFERENCE_MENTION;
    default:
        return FF_REFERENCE_WRITE;
    }
}

static void add_references(const ff_job_t *job, uint32_t index, ff_reference_t **references) {
    const ff_instruction_t *instruction = &job->function->instructions[index];
    const ff_opcode_t *opcode = ff_opcode_of(job, instruction);
    if (opcode->kind == FF_OP_DEBUG)
        return;
    for (uint32_t position = 0; position < instruction->operands.count; position++) {
        const ff_operand_t *operand = ff_operand_at(job->function, instruction, position);
        if (operand->kind == FF_OPERAND_OBJECT)
            arrput(*references,
                   ((ff_reference_t){kind_of(opcode, position), index, (uint32_t)operand->value}));
    }
}

static void note_reference(ff_markers_t *markers, const ff_reference_t *reference, uint32_t block,
                           ff_bits_t within) {
    if (reference->kind == FF_REFERENCE_START) {
        markers->starts++;
        markers->start_block = block;
        markers->start = reference->instruction;
        ff_bits_add(within, reference->object);
    } else if (reference->kind == FF_REFERENCE_END) {
        markers->ends++;
        ff_bits_remove(within, reference->object);
    } else if (!ff_bits_has(within, reference->object)) {
        markers->named_outside = true;
        markers->accessed_outside |= reference->kind != FF_REFERENCE_MENTION;
    }
}

/* One sweep, so back edges bring nothing: an address taken before the start of the first iteration is outside
 * the markers, whatever later iterations do. */
static void find_markers(const ff_job_t *job, const ff_references_t *found, const ff_range_t *references_of) {
    const ff_function_t *function = job->function;
    ff_bit_matrix_t on_entry =
        ff_bit_matrix_new(job->arena, FF_COUNT(function->blocks), FF_COUNT(function->objects));
    for (uint32_t rank = 0; rank < job->cfg.reachable_count; rank++) {
        uint32_t block = job->cfg.order[rank];
        ff_bits_t within = ff_row(on_entry, block);
        FF_EACH_IN (reference, found->references, references_of[block])
            note_reference(&found->markers[reference->object], reference, block, within);
        FF_EACH_IN (successor, function->successors, function->blocks[block].successors)
            ff_bits_unite(ff_row(on_entry, *successor), within);
    }
}

ff_references_t ff_find_references(const ff_job_t *job) {
    const ff_function_t *function = job->function;
    ff_references_t found = {.markers = FF_NEW(job->arena, ff_markers_t, arrlenu(function->objects))};
    ff_range_t *references_of = FF_NEW(job->arena, ff_range_t, arrlenu(function->blocks));
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        uint32_t first = FF_COUNT(found.references);
        ff_range_t range = function->blocks[block].instructions;
        for (uint32_t index = range.first; index < ff_range_end(range); index++)
            add_references(job, index, &found.references);
        references_of[block] = (ff_range_t){first, FF_COUNT(found.references) - first};
    }
    find_markers(job, &found, references_of);
    return found;
}
