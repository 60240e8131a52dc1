#include "tests/oracle/generator/builder.h"

void emit(builder_t *builder, const char *opcode, const ff_operand_t *operands, uint32_t count) {
    ff_function_t *function = builder->function;
    ff_instruction_t instruction = {
        .opcode = ff_function_intern(function, opcode),
        .operands = ff_function_add_operands(function, operands, count),
        .origin = FF_COUNT(function->instructions),
    };
    arrput(function->instructions, instruction);
    arrlast(function->blocks).instructions.count++;
}

void add_operand(builder_t *builder, ff_operand_t operand) {
    arrput(builder->function->operands, operand);
    arrlast(builder->function->instructions).operands.count++;
}

void add_access(builder_t *builder, ff_access_t access) {
    arrlast(builder->function->instructions).accesses =
        ff_function_add_accesses(builder->function, &access, 1);
}

uint32_t new_label(builder_t *builder) {
    arrput(builder->label_blocks, FF_NONE);
    return FF_COUNT(builder->label_blocks) - 1;
}

void place_label(builder_t *builder, uint32_t label) {
    ff_function_t *function = builder->function;
    ff_block_t block = {
        .number = FF_COUNT(function->blocks),
        .instructions = {FF_COUNT(function->instructions), 0},
        .live_ins = {FF_COUNT(function->live_ins), FF_COUNT(builder->live)},
    };
    FF_EACH (reg, builder->live)
        arrput(function->live_ins, ((ff_live_in_t){*reg, UINT64_MAX}));
    arrput(function->blocks, block);
    builder->label_blocks[label] = block.number;
    builder->label = label;
}

ff_operand_t new_vreg(builder_t *builder, const char *class_name) {
    ff_vreg_t vreg = {.class_name = ff_function_intern(builder->function, class_name)};
    arrput(builder->function->vregs, vreg);
    return operand_of(FF_OPERAND_VREG, FF_COUNT(builder->function->vregs) - 1);
}

uint32_t new_object(builder_t *builder, ff_object_t object) {
    ff_function_t *function = builder->function;
    FF_EACH (other, function->objects)
        object.id += (other->flags & FF_OBJECT_FIXED) == (object.flags & FF_OBJECT_FIXED);
    arrput(function->objects, object);
    function->properties.max_alignment = MAX(function->properties.max_alignment, object.alignment);
    return FF_COUNT(function->objects) - 1;
}

static void add_successor(ff_function_t *function, ff_block_t *block, uint32_t successor) {
    FF_EACH_IN (known, function->successors, block->successors)
        if (*known == successor)
            return;
    arrput(function->successors, successor);
    block->successors.count++;
}

static void derive_successors(ff_function_t *function, ff_block_t *block) {
    static const char *const barriers[] = {"S_BRANCH", "S_ENDPGM", "SI_RETURN", "SI_TCRETURN", NULL};
    const char *opcode = "";
    block->successors.first = FF_COUNT(function->successors);
    FF_EACH_IN (instruction, function->instructions, block->instructions) {
        opcode = function->names[instruction->opcode];
        FF_EACH_IN (operand, function->operands, instruction->operands)
            if (operand->kind == FF_OPERAND_BLOCK && !g_str_equal(opcode, "PHI"))
                add_successor(function, block, (uint32_t)operand->value);
    }
    if (!g_strv_contains(barriers, opcode))
        add_successor(function, block, block->number + 1);
}

ff_function_t *builder_finish(builder_t *builder) {
    ff_function_t *function = builder->function;
    FF_EACH (operand, function->operands)
        if (operand->kind == FF_OPERAND_BLOCK)
            operand->value = builder->label_blocks[operand->value];
    FF_EACH (block, function->blocks)
        derive_successors(function, block);
    arrfree(builder->label_blocks);
    arrfree(builder->live);
    return function;
}
