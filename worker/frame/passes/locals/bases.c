/* Where an object's offset plus an access's own fits the immediate field, llc folds the two and spends no
 * register. For each other access it computes the address anew, so those share base registers instead.
 *
 * A base is the lowest object's address plus a constant. A plain move of the accessed object's address would
 * not do: llc folds that back into every access. */
#include "worker/frame/analysis/blocks.h"
#include "worker/frame/analysis/figures.h"
#include "worker/frame/passes/locals/locals.h"

typedef struct {
    uint32_t instruction;
    ff_bank_t bank;
    int64_t address; /* in the frame */
    int64_t reach;
} reference_t;

typedef struct {
    ff_job_t *job;
    uint32_t lowest;
    ff_splice_t splice;
} sharing_t;

static int by_bank_and_address(const void *left, const void *right) {
    const reference_t *a = left;
    const reference_t *b = right;
    if (a->bank != b->bank)
        return FF_COMPARE(a->bank, b->bank);
    return a->address != b->address ? FF_COMPARE(a->address, b->address)
                                    : FF_COMPARE(a->instruction, b->instruction);
}

static int64_t base_below(int64_t address) {
    return address / FF_BASE_ALIGNMENT * FF_BASE_ALIGNMENT;
}

static reference_t *far_references(const sharing_t *sharing, const ff_lives_t *lives) {
    const ff_function_t *function = sharing->job->function;
    reference_t *references = NULL;
    for (uint32_t index = 0; index < FF_COUNT(function->instructions); index++) {
        uint32_t object = ff_addressed_object(sharing->job, index);
        if (object == FF_NONE || lives->member_of[object] == FF_NONE)
            continue;
        const ff_instruction_t *instruction = &function->instructions[index];
        ff_scratch_form_t form = ff_opcode_of(sharing->job, instruction)->scratch;
        int64_t offset = function->objects[object].offset;
        int64_t immediate = ff_operand_at(function, instruction, form.immediate)->value;
        int64_t reach = ff_reach(sharing->job, form);
        if (immediate < -reach || immediate > reach || (form.adds_vgpr && offset % FF_BASE_ALIGNMENT != 0))
            continue;
        int64_t address = offset + immediate;
        if (address > reach && base_below(address) >= function->objects[sharing->lowest].offset)
            arrput(references, ((reference_t){index, form.bank, address, reach}));
    }
    FF_SORT(references, by_bank_and_address);
    return references;
}

static void share_one_base(sharing_t *sharing, const reference_t *first, const reference_t *end) {
    ff_function_t *function = sharing->job->function;
    int64_t address = base_below(first->address);
    /* At the very top, all lanes are active and scc is free. */
    ff_operand_t base = ff_emit_address(sharing->job, (ff_insertion_t){&sharing->splice, 0, 0}, first->bank,
                                        sharing->lowest, address - function->objects[sharing->lowest].offset);
    for (const reference_t *reference = first; reference < end; reference++) {
        const ff_instruction_t *instruction = &function->instructions[reference->instruction];
        ff_scratch_form_t form = ff_opcode_of(sharing->job, instruction)->scratch;
        *ff_operand_at(function, instruction, form.address) = base;
        ff_operand_at(function, instruction, form.immediate)->value = reference->address - address;
    }
}

void ff_share_base_registers(ff_job_t *job, const ff_lives_t *lives, uint32_t lowest) {
    sharing_t sharing = {.job = job, .lowest = lowest};
    if (job->gpu.generation == 0) {
        if (ff_end_of_fixed(job->function) > FF_SHORTEST_REACH)
            ff_result_remark(job->result, lowest, "no base registers are made: the GPU is not known");
        return;
    }
    if (job->cfg.predecessors.of[0].count > 0 || ff_after_set_up(job) > 0)
        return;
    reference_t *references = far_references(&sharing, lives);
    for (uint32_t first = 0, end = 0; first < FF_COUNT(references); first = end) {
        int64_t base = base_below(references[first].address);
        while (end < FF_COUNT(references) && references[end].bank == references[first].bank &&
               references[end].address - base <= references[end].reach)
            end++;
        if (end - first > 1)
            share_one_base(&sharing, &references[first], &references[end]);
    }
    arrfree(references);
    ff_splice_apply(&sharing.splice, job->function);
}
