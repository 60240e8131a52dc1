/* The instructions that make an address within an object, in the forms that LLVM's own bases have. */
#include "worker/frame/analysis/blocks.h"
#include "worker/frame/passes/locals/locals.h"

enum {
    FIRST_GENERATION_TO_ADD_WITHOUT_CARRY = 9,
};

uint32_t ff_addressed_object(const ff_job_t *job, uint32_t index) {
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

int64_t ff_reach(const ff_job_t *job, ff_scratch_form_t form) {
    if (job->gpu.generation == 0)
        return FF_SHORTEST_REACH;
    return form.is_mubuf ? job->gpu.mubuf_reach : job->gpu.flat_scratch_reach;
}

static ff_operand_t new_register(ff_function_t *function, const char *class) {
    ff_vreg_t vreg = {.class_name = ff_function_intern(function, class)};
    arrput(function->vregs, vreg);
    return ff_vreg_operand(FF_COUNT(function->vregs) - 1, FF_OPERAND_DEF);
}

/* Returns a use of what the instruction defines. */
static ff_operand_t emit(ff_function_t *function, ff_insertion_t at, const char *opcode,
                         const ff_operand_t *operands, uint32_t count) {
    ff_splice_insert(
        at.splice, at.block, at.position,
        ff_new_instruction(function, ff_function_intern(function, opcode), FF_NONE, operands, count));
    return ff_vreg_operand((uint32_t)operands[0].value, 0);
}
#define EMIT(function, at, opcode, ...)                                                                      \
    emit(function, at, opcode, (const ff_operand_t[]){__VA_ARGS__},                                          \
         sizeof((const ff_operand_t[]){__VA_ARGS__}) / sizeof(ff_operand_t))

static ff_operand_t scalar_address(ff_function_t *function, ff_insertion_t at, ff_operand_t object,
                                   int64_t distance) {
    ff_operand_t start = EMIT(function, at, "S_MOV_B32", new_register(function, "sreg_32_xexec_hi"), object);
    if (distance == 0)
        return start;
    return EMIT(function, at, "S_ADD_I32", new_register(function, "sreg_32_xexec_hi"), start,
                ff_immediate_operand(distance),
                ff_physreg_operand(FF_SCC, FF_OPERAND_DEF | FF_OPERAND_IMPLICIT | FF_OPERAND_DEAD));
}

static ff_operand_t vector_address(const ff_job_t *job, ff_insertion_t at, ff_operand_t object,
                                   int64_t distance) {
    ff_function_t *function = job->function;
    ff_operand_t exec = ff_physreg_operand(FF_EXEC, FF_OPERAND_IMPLICIT);
    ff_operand_t no_clamp = ff_immediate_operand(0);
    ff_operand_t start = EMIT(function, at, "V_MOV_B32_e32", new_register(function, "vgpr_32"), object, exec);
    if (distance == 0)
        return start;
    ff_operand_t addend = EMIT(function, at, "S_MOV_B32", new_register(function, "sreg_32_xm0"),
                               ff_immediate_operand(distance));
    ff_operand_t sum = new_register(function, "vgpr_32");
    if (job->gpu.generation >= FIRST_GENERATION_TO_ADD_WITHOUT_CARRY)
        return EMIT(function, at, "V_ADD_U32_e64", sum, addend, start, no_clamp, exec);
    ff_operand_t carry =
        new_register(function, function->properties.wave_size == 32 ? "sreg_32_xm0_xexec" : "sreg_64_xexec");
    carry.flags |= FF_OPERAND_DEAD;
    return EMIT(function, at, "V_ADD_CO_U32_e64", sum, carry, addend, start, no_clamp, exec);
}

ff_operand_t ff_emit_address(ff_job_t *job, ff_insertion_t at, ff_bank_t bank, uint32_t object,
                             int64_t distance) {
    ff_operand_t named = {.kind = FF_OPERAND_OBJECT, .value = object};
    ff_operand_t address = bank == FF_BANK_SCALAR ? scalar_address(job->function, at, named, distance)
                                                  : vector_address(job, at, named, distance);
    ff_describe_new_names(job);
    return address;
}
