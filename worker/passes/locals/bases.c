/* Where an object's offset plus an access's own fits the immediate field, llc folds the two and spends no
 * register. For each other access it computes the address anew, so those share base registers instead.
 *
 * A base is the lowest object's address plus a constant. A plain move of the accessed object's address would
 * not do: llc folds that back into every access. */
#include "proto/splice.h"
#include "worker/amdgpu/gpu.h"
#include "worker/analysis/blocks.h"
#include "worker/analysis/figures.h"
#include "worker/passes/locals/locals.h"

enum {
    BASE_ALIGNMENT = 4, /* on gfx11, an SGPR and a VGPR must not carry out of the low two bits */
    FIRST_GENERATION_TO_ADD_WITHOUT_CARRY = 9,
    SHORTEST_REACH = 2047, /* of any GPU */
};

typedef struct {
    uint32_t instruction;
    ff_bank_t bank;
    int64_t address; /* in the frame */
    int64_t reach;
} reference_t;

typedef struct {
    ff_job_t *job;
    ff_gpu_t gpu;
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
    return address / BASE_ALIGNMENT * BASE_ALIGNMENT;
}

/* The object that the instruction names as its address, or FF_NONE. A stored value is no address. */
static uint32_t addressed_object(const ff_job_t *job, uint32_t index) {
    const ff_instruction_t *instruction = &job->function->instructions[index];
    ff_scratch_form_t form = ff_opcode_of(job, instruction)->scratch;
    if (form.bank == FF_BANK_NONE || instruction->operands.count <= form.immediate)
        return FF_NONE;
    const ff_operand_t *operands = ff_operand_at(job->function, instruction, 0);
    const ff_operand_t *wave_offset = &operands[form.immediate - 1];
    if (operands[form.address].kind != FF_OPERAND_OBJECT ||
        operands[form.immediate].kind != FF_OPERAND_IMMEDIATE ||
        (form.is_mubuf && (wave_offset->kind != FF_OPERAND_IMMEDIATE || wave_offset->value != 0)))
        return FF_NONE;
    return ff_is_in_bundle(job->function, index) ? FF_NONE : (uint32_t)operands[form.address].value;
}

static reference_t *far_references(const sharing_t *sharing, ff_bits_t placed) {
    const ff_function_t *function = sharing->job->function;
    reference_t *references = NULL;
    for (uint32_t index = 0; index < FF_COUNT(function->instructions); index++) {
        uint32_t object = addressed_object(sharing->job, index);
        if (object == FF_NONE || !ff_bits_has(placed, object))
            continue;
        const ff_instruction_t *instruction = &function->instructions[index];
        ff_scratch_form_t form = ff_opcode_of(sharing->job, instruction)->scratch;
        int64_t offset = function->objects[object].offset;
        int64_t immediate = ff_operand_at(function, instruction, form.immediate)->value;
        int64_t reach = form.is_mubuf ? sharing->gpu.mubuf_reach : sharing->gpu.flat_scratch_reach;
        if (immediate < -reach || immediate > reach || (form.adds_vgpr && offset % BASE_ALIGNMENT != 0))
            continue;
        int64_t address = offset + immediate;
        if (address > reach && base_below(address) >= function->objects[sharing->lowest].offset)
            arrput(references, ((reference_t){index, form.bank, address, reach}));
    }
    FF_SORT(references, by_bank_and_address);
    return references;
}

static ff_operand_t new_register(ff_function_t *function, const char *class) {
    ff_vreg_t vreg = {.class_name = ff_function_intern(function, class)};
    arrput(function->vregs, vreg);
    return ff_vreg_operand(FF_COUNT(function->vregs) - 1, FF_OPERAND_DEF);
}

/* At the very top, all lanes are active and scc is free. Returns a use of what the instruction defines. */
static ff_operand_t emit(sharing_t *sharing, const char *opcode, const ff_operand_t *operands,
                         uint32_t count) {
    ff_function_t *function = sharing->job->function;
    ff_splice_insert(
        &sharing->splice, 0, 0,
        ff_new_instruction(function, ff_function_intern(function, opcode), FF_NONE, operands, count));
    return ff_vreg_operand((uint32_t)operands[0].value, 0);
}
#define EMIT(sharing, opcode, ...)                                                                           \
    emit(sharing, opcode, (const ff_operand_t[]){__VA_ARGS__},                                               \
         sizeof((const ff_operand_t[]){__VA_ARGS__}) / sizeof(ff_operand_t))

static ff_operand_t scalar_base(sharing_t *sharing, ff_operand_t object, int64_t distance) {
    ff_function_t *function = sharing->job->function;
    ff_operand_t start = EMIT(sharing, "S_MOV_B32", new_register(function, "sreg_32_xexec_hi"), object);
    if (distance == 0)
        return start;
    return EMIT(sharing, "S_ADD_I32", new_register(function, "sreg_32_xexec_hi"), start,
                ff_immediate_operand(distance),
                ff_physreg_operand(FF_SCC, FF_OPERAND_DEF | FF_OPERAND_IMPLICIT | FF_OPERAND_DEAD));
}

static ff_operand_t vector_base(sharing_t *sharing, ff_operand_t object, int64_t distance) {
    ff_function_t *function = sharing->job->function;
    ff_operand_t exec = ff_physreg_operand(FF_EXEC, FF_OPERAND_IMPLICIT);
    ff_operand_t no_clamp = ff_immediate_operand(0);
    ff_operand_t start = EMIT(sharing, "V_MOV_B32_e32", new_register(function, "vgpr_32"), object, exec);
    if (distance == 0)
        return start;
    ff_operand_t addend =
        EMIT(sharing, "S_MOV_B32", new_register(function, "sreg_32_xm0"), ff_immediate_operand(distance));
    ff_operand_t base = new_register(function, "vgpr_32");
    if (sharing->gpu.generation >= FIRST_GENERATION_TO_ADD_WITHOUT_CARRY)
        return EMIT(sharing, "V_ADD_U32_e64", base, addend, start, no_clamp, exec);
    ff_operand_t carry = new_register(function, "sreg_64_xexec");
    carry.flags |= FF_OPERAND_DEAD;
    return EMIT(sharing, "V_ADD_CO_U32_e64", base, carry, addend, start, no_clamp, exec);
}

static void share_one_base(sharing_t *sharing, const reference_t *first, const reference_t *end) {
    ff_function_t *function = sharing->job->function;
    int64_t address = base_below(first->address);
    ff_operand_t base = (first->bank == FF_BANK_SCALAR ? scalar_base : vector_base)(
        sharing, (ff_operand_t){.kind = FF_OPERAND_OBJECT, .value = sharing->lowest},
        address - function->objects[sharing->lowest].offset);
    for (const reference_t *reference = first; reference < end; reference++) {
        const ff_instruction_t *instruction = &function->instructions[reference->instruction];
        ff_scratch_form_t form = ff_opcode_of(sharing->job, instruction)->scratch;
        *ff_operand_at(function, instruction, form.address) = base;
        ff_operand_at(function, instruction, form.immediate)->value = reference->address - address;
    }
}

void ff_share_base_registers(ff_job_t *job, ff_bits_t placed, uint32_t lowest) {
    sharing_t sharing = {.job = job, .gpu = ff_gpu_describe(job->function->properties.gpu), .lowest = lowest};
    if (sharing.gpu.generation == 0) {
        if (ff_end_of_fixed(job->function) > SHORTEST_REACH)
            ff_result_remark(job->result, lowest, "no base registers are made: the GPU is not known");
        return;
    }
    if (job->cfg.predecessors.of[0].count > 0)
        return;
    reference_t *references = far_references(&sharing, placed);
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
