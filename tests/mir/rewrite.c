/* Changes of the kinds that passes make. */
#include "tests/mir/support.h"

#include "proto/splice.h"

uint32_t rename_vreg(ff_function_t *function, uint32_t vreg) {
    uint32_t fresh = FF_COUNT(function->vregs);
    ff_vreg_t copy = function->vregs[vreg];
    arrput(function->vregs, copy);
    FF_EACH (operand, function->operands)
        if (operand->kind == FF_OPERAND_VREG && operand->value == vreg)
            operand->value = fresh;
    return fresh;
}

static uint32_t unused_object_id(const ff_function_t *function) {
    uint32_t id = 0;
    FF_EACH (object, function->objects)
        id = MAX(id, object->id + 1);
    return id;
}

void make_fixed(ff_function_t *function, uint32_t object, int64_t offset) {
    ff_object_t *moved = &function->objects[object];
    moved->id = unused_object_id(function);
    moved->flags = FF_OBJECT_FIXED | (moved->type == FF_OBJECT_LOCAL ? FF_OBJECT_ALIASED : 0);
    moved->offset = offset;
}

ff_instruction_t new_instruction(ff_function_t *function, const char *opcode, const ff_operand_t *operands,
                                 uint32_t count) {
    return (ff_instruction_t){
        .opcode = ff_function_intern(function, opcode),
        .operands = ff_function_add_operands(function, operands, count),
        .origin = FF_NONE,
    };
}

void insert_instruction(ff_function_t *function, uint32_t block, uint32_t position,
                        ff_instruction_t instruction) {
    ff_splice_t splice = {0};
    ff_splice_insert(&splice, block, function->blocks[block].instructions.first + position, instruction);
    ff_splice_apply(&splice, function);
}

void remove_instruction(ff_function_t *function, uint32_t block, uint32_t position) {
    ff_splice_t splice = {0};
    ff_splice_remove(&splice, block, function->blocks[block].instructions.first + position);
    ff_splice_apply(&splice, function);
}

void add_live_in(ff_function_t *function, uint32_t block, ff_live_in_t live_in) {
    ff_range_t old = function->blocks[block].live_ins;
    function->blocks[block].live_ins = (ff_range_t){FF_COUNT(function->live_ins), old.count + 1};
    for (uint32_t i = old.first; i < ff_range_end(old); i++) {
        ff_live_in_t kept = function->live_ins[i];
        arrput(function->live_ins, kept);
    }
    arrput(function->live_ins, live_in);
}

static uint32_t below(GRand *random, uint32_t limit) {
    return (uint32_t)g_rand_int_range(random, 0, (int32_t)MAX(limit, 1));
}

static bool is_in_frame(const ff_function_t *function, uint32_t object) {
    return object < FF_COUNT(function->objects) && !(function->objects[object].flags & FF_OBJECT_REMOVED);
}

static ff_operand_t random_operand(const ff_function_t *function, GRand *random) {
    uint32_t object = below(random, FF_COUNT(function->objects));
    uint16_t flags = (uint16_t)below(random, 2 * FF_OPERAND_DEBUG_USE);
    uint32_t choice = below(random, 5);
    if (choice < 2 && function->vregs) {
        return (ff_operand_t){.kind = FF_OPERAND_VREG,
                              .value = below(random, FF_COUNT(function->vregs)),
                              .flags = flags,
                              .subreg = choice ? FF_SUBREG(2, 4) : 0};
    }
    if (choice == 2 && is_in_frame(function, object))
        return (ff_operand_t){.kind = FF_OPERAND_OBJECT, .value = object};
    if (choice == 3)
        return (ff_operand_t){.kind = FF_OPERAND_PHYSREG, .value = vgpr(below(random, 256)), .flags = flags};
    return (ff_operand_t){.kind = FF_OPERAND_IMMEDIATE,
                          .value = (int64_t)((uint64_t)g_rand_int(random) << 32 | g_rand_int(random))};
}

static void move_access(const ff_function_t *function, ff_access_t *access, GRand *random) {
    uint32_t object = below(random, FF_COUNT(function->objects) + 1);
    bool is_named = is_in_frame(function, object);
    access->pointer_kind = is_named ? FF_POINTER_OBJECT : FF_POINTER_NONE;
    access->pointer = is_named ? object : 0;
    access->offset = 2 * (int64_t)below(random, 8) - 4;
    access->base_alignment = 1U << below(random, 6);
    access->flags ^= g_rand_boolean(random) ? FF_ACCESS_INVARIANT : 0;
    access->flags &= ~((FF_ACCESS_TBAA | FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS) & g_rand_int(random));
}

static ff_instruction_t random_instruction(ff_function_t *function, GRand *random) {
    ff_operand_t operands[] = {random_operand(function, random), random_operand(function, random),
                               random_operand(function, random)};
    ff_instruction_t instruction = new_instruction(function, "KILL", operands, below(random, 4));
    ff_access_t access = {
        .flags = 1 + below(random, 7), .size = below(random, 17), .address_space = below(random, 6)};
    access.flags |= access.flags == FF_ACCESS_VOLATILE ? FF_ACCESS_LOAD : 0;
    move_access(function, &access, random);
    instruction.accesses = ff_function_add_accesses(function, &access, below(random, 2));
    instruction.flags = below(random, 8);
    return instruction;
}

/* Edges must stay as they are, and where the text omits them they follow from blocks' ends and operands. */
static bool may_change(const ff_function_t *function, const ff_block_t *block, uint32_t position) {
    const ff_instruction_t *instruction = &function->instructions[block->instructions.first + position];
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if (operand->kind == FF_OPERAND_BLOCK || operand->tied)
            return false;
    return position + 1 < block->instructions.count;
}

static void change_instruction(ff_function_t *function, GRand *random) {
    uint32_t index = below(random, FF_COUNT(function->blocks));
    const ff_block_t *block = &function->blocks[index];
    uint32_t position = below(random, block->instructions.count);
    uint32_t choice = below(random, 5);
    if (choice == 0 || !block->instructions.count || !may_change(function, block, position)) {
        insert_instruction(function, index, position, random_instruction(function, random));
        return;
    }
    ff_instruction_t *instruction = &function->instructions[block->instructions.first + position];
    if (choice == 1) {
        remove_instruction(function, index, position);
    } else if (choice == 2) {
        /* A second instruction with the same origin, at the start of any block. */
        insert_instruction(function, below(random, FF_COUNT(function->blocks)), 0, *instruction);
    } else if (choice == 3 && instruction->operands.count) {
        *ff_operand_at(function, instruction, below(random, instruction->operands.count)) =
            random_operand(function, random);
    } else {
        instruction->opcode = ff_function_intern(function, "S_NOP");
        instruction->operands.count = below(random, instruction->operands.count + 1);
    }
}

static void change_access(ff_function_t *function, GRand *random) {
    if (function->accesses)
        move_access(function, &function->accesses[below(random, FF_COUNT(function->accesses))], random);
}

static void change_vreg(ff_function_t *function, GRand *random) {
    if (!function->vregs) {
        arrput(function->vregs, (ff_vreg_t){.class_name = ff_function_intern(function, "vgpr_32")});
        return;
    }
    uint32_t index = below(random, FF_COUNT(function->vregs));
    uint32_t choice = below(random, 4);
    if (choice == 0)
        rename_vreg(function, index);
    else if (choice == 1)
        function->vregs[index].class_name = ff_function_intern(function, "vreg_96");
    else if (choice == 2 && function->properties.llvm_version != 19)
        function->vregs[index].flags ^= FF_VREG_WHOLE_WAVE;
    else
        function->vregs[index].preferred = g_rand_boolean(random) ? sgpr(below(random, 100)) : FF_NOREG;
}

static void remove_object(ff_function_t *function, uint32_t index) {
    function->objects[index].flags |= FF_OBJECT_REMOVED;
    FF_EACH (operand, function->operands)
        if (operand->kind == FF_OPERAND_OBJECT && operand->value == index)
            *operand = (ff_operand_t){.kind = FF_OPERAND_IMMEDIATE};
    FF_EACH (access, function->accesses) {
        if (access->pointer_kind == FF_POINTER_OBJECT && access->pointer == index) {
            access->pointer_kind = FF_POINTER_NONE;
            access->pointer = 0;
        }
    }
}

static void change_object(ff_function_t *function, GRand *random) {
    uint32_t index = below(random, FF_COUNT(function->objects) + 1);
    uint32_t choice = below(random, 3);
    if (!is_in_frame(function, index) || function->objects[index].flags & FF_OBJECT_PINNED ||
        function->objects[index].type == FF_OBJECT_VARIABLE_SIZED) {
        ff_object_t object = {.id = unused_object_id(function),
                              .type = below(random, 2),
                              .stack_id = below(random, 2),
                              .alignment = 4,
                              .size = 12};
        arrput(function->objects, object);
    } else if (choice == 0) {
        remove_object(function, index);
    } else if (choice == 1 && ff_object_is_loose(&function->objects[index])) {
        make_fixed(function, index, 4 * (int64_t)below(random, 100));
    } else {
        function->objects[index].size += below(random, 64);
        function->objects[index].alignment = 1U << below(random, 8);
    }
}

static void change_live_ins(ff_function_t *function, GRand *random) {
    uint32_t index = below(random, FF_COUNT(function->blocks));
    ff_range_t *live_ins = &function->blocks[index].live_ins;
    if (g_rand_boolean(random))
        live_ins->count = below(random, live_ins->count);
    else
        add_live_in(function, index,
                    (ff_live_in_t){sgpr(below(random, 100)), g_rand_boolean(random) ? 12 : UINT64_MAX});
}

static void change_register_list(ff_physreg_t **list, GRand *random) {
    if (FF_COUNT(*list) && g_rand_boolean(random))
        arrdel(*list, 0);
    else
        arrput(*list, vgpr(below(random, 256)));
}

static void change_property(ff_function_t *function, GRand *random) {
    ff_properties_t *properties = &function->properties;
    uint32_t choice = below(random, 7);
    if (choice == 0)
        properties->max_alignment = 1U << below(random, 8);
    else if (choice == 1)
        properties->exec_copy = g_rand_boolean(random) ? sgpr(below(random, 100)) : FF_NOREG;
    else if (choice == 2)
        properties->flags ^= FF_FUNCTION_CALLEE_SAVES_DONE;
    else if (choice == 3 && properties->llvm_version != 19)
        change_register_list(&function->spill_vgprs, random);
    else if (choice == 4)
        properties->flags ^= FF_FUNCTION_SPILLS_SGPRS;
    else if (choice == 5)
        properties->long_branch = g_rand_boolean(random) ? sgpr(below(random, 100)) : FF_NOREG;
    else
        change_register_list(&function->wwm_registers, random);
}

void rewrite_at_random(ff_function_t *function, GRand *random) {
    static void (*const changes[])(ff_function_t *, GRand *) = {
        change_instruction, change_instruction, change_access,   change_vreg,
        change_object,      change_live_ins,    change_property,
    };
    for (uint32_t count = 1 + below(random, 24); count > 0; count--)
        changes[below(random, G_N_ELEMENTS(changes))](function, random);
    /* A block's first instruction has nothing to be bundled with. */
    FF_EACH (block, function->blocks)
        if (block->instructions.count)
            function->instructions[block->instructions.first].flags &= ~(uint32_t)FF_INSTRUCTION_BUNDLED;
}
