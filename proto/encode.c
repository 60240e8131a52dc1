#include "proto/codec.h"
#include "proto/columns.h"
#include "proto/tables.h"

/* Declares `table`, an empty message in the arena. */
#define NEW_TABLE(Type, TYPE)                                                                                \
    Framefold__##Type *table = FF_NEW(arena, Framefold__##Type, 1);                                          \
    *table = (Framefold__##Type)FRAMEFOLD__##TYPE##__INIT

#define RESERVE(column, rows) (table->column = ff_arena_alloc(arena, rows, sizeof *table->column))
#define PUT(column, value) (table->column[table->n_##column++] = (value))

#define COLUMN(column, array, member)                                                                        \
    do {                                                                                                     \
        RESERVE(column, arrlenu(array));                                                                     \
        FF_EACH (row, array)                                                                                 \
            PUT(column, row->member);                                                                        \
    } while (0)

static Framefold__Properties *properties_table(ff_arena_t *arena, const ff_properties_t *properties) {
    NEW_TABLE(Properties, PROPERTIES);
    table->gpu = (char *)properties->gpu;
#define ENCODE(name) table->name = properties->name;
    FF_NUMBER_PROPERTIES(ENCODE)
    return table;
}

static Framefold__Blocks *blocks_table(ff_arena_t *arena, const ff_function_t *function) {
    NEW_TABLE(Blocks, BLOCKS);
    COLUMN(numbers, function->blocks, number);
    COLUMN(instruction_counts, function->blocks, instructions.count);
    COLUMN(successor_counts, function->blocks, successors.count);
    COLUMN(live_in_counts, function->blocks, live_ins.count);
    return table;
}

static Framefold__LiveIns *live_ins_table(ff_arena_t *arena, const ff_function_t *function) {
    NEW_TABLE(LiveIns, LIVE_INS);
    size_t rows = 0;
    FF_EACH (block, function->blocks)
        rows += block->live_ins.count;
    RESERVE(registers, rows);
    RESERVE(lane_masks, rows);
    FF_EACH (block, function->blocks) {
        FF_EACH_IN (live_in, function->live_ins, block->live_ins) {
            PUT(registers, live_in->reg);
            PUT(lane_masks, (int64_t)live_in->lane_mask);
        }
    }
    return table;
}

static Framefold__Instructions *instructions_table(ff_arena_t *arena, const ff_function_t *function) {
    NEW_TABLE(Instructions, INSTRUCTIONS);
    COLUMN(opcodes, function->instructions, opcode);
    COLUMN(flags, function->instructions, flags);
    COLUMN(operand_counts, function->instructions, operands.count);
    COLUMN(access_counts, function->instructions, accesses.count);
    return table;
}

static Framefold__Operands *operands_table(ff_arena_t *arena, const ff_function_t *function) {
    NEW_TABLE(Operands, OPERANDS);
    size_t rows = 0;
    FF_EACH (instruction, function->instructions)
        rows += instruction->operands.count;
    RESERVE(forms, rows);
    RESERVE(subregs, rows);
    RESERVE(values, rows);
    FF_EACH (instruction, function->instructions) {
        FF_EACH_IN (operand, function->operands, instruction->operands) {
            PUT(forms, operand->kind | (uint32_t)operand->flags << FF_FORM_FLAGS_SHIFT |
                           (uint32_t)operand->tied << FF_FORM_TIED_SHIFT);
            PUT(subregs, operand->subreg);
            PUT(values, operand->value);
        }
    }
    return table;
}

static Framefold__Accesses *accesses_table(ff_arena_t *arena, const ff_function_t *function) {
    NEW_TABLE(Accesses, ACCESSES);
    ff_access_t *accesses = NULL;
    FF_EACH (instruction, function->instructions)
        FF_EACH_IN (access, function->accesses, instruction->accesses)
            arrput(accesses, *access);
    COLUMN(flags, accesses, flags);
    COLUMN(pointer_kinds, accesses, pointer_kind);
    COLUMN(pointers, accesses, pointer);
    COLUMN(offsets, accesses, offset);
    COLUMN(sizes, accesses, size);
    COLUMN(base_alignments, accesses, base_alignment);
    COLUMN(address_spaces, accesses, address_space);
    arrfree(accesses);
    return table;
}

static Framefold__VirtualRegisters *vregs_table(ff_arena_t *arena, const ff_function_t *function) {
    NEW_TABLE(VirtualRegisters, VIRTUAL_REGISTERS);
    COLUMN(classes, function->vregs, class_name);
    COLUMN(flags, function->vregs, flags);
    COLUMN(preferred, function->vregs, preferred);
    return table;
}

static Framefold__FrameObjects *objects_table(ff_arena_t *arena, const ff_function_t *function) {
    NEW_TABLE(FrameObjects, FRAME_OBJECTS);
    COLUMN(ids, function->objects, id);
    COLUMN(types, function->objects, type);
    COLUMN(stack_ids, function->objects, stack_id);
    COLUMN(flags, function->objects, flags);
    COLUMN(alignments, function->objects, alignment);
    COLUMN(sizes, function->objects, size);
    COLUMN(offsets, function->objects, offset);
    COLUMN(hosts, function->objects, host);
    return table;
}

static void add_successors(ff_arena_t *arena, const ff_function_t *function, Framefold__Function *table) {
    size_t rows = 0;
    FF_EACH (block, function->blocks)
        rows += block->successors.count;
    RESERVE(successors, rows);
    FF_EACH (block, function->blocks)
        FF_EACH_IN (successor, function->successors, block->successors)
            PUT(successors, *successor);
}

static void add_masks(ff_arena_t *arena, const ff_function_t *function, Framefold__Function *table) {
    size_t rows = 0;
    FF_EACH (mask, function->masks)
        rows += mask->count;
    COLUMN(mask_register_counts, function->masks, count);
    RESERVE(mask_registers, rows);
    FF_EACH (mask, function->masks)
        FF_EACH_IN (reg, function->mask_registers, *mask)
            PUT(mask_registers, *reg);
}

Framefold__Function *ff_tables_from_function(ff_arena_t *arena, const ff_function_t *function) {
    NEW_TABLE(Function, FUNCTION);
    table->format_version = FF_FUNCTION_FORMAT_VERSION;
    table->properties = properties_table(arena, &function->properties);
    table->names = function->names;
    table->n_names = arrlenu(function->names);
    table->symbol_count = function->symbol_count;
    table->blocks = ff_columns_leave_out_zeros(blocks_table(arena, function));
    add_successors(arena, function, table);
    table->live_ins = ff_columns_leave_out_zeros(live_ins_table(arena, function));
    table->instructions = ff_columns_leave_out_zeros(instructions_table(arena, function));
    table->operands = ff_columns_leave_out_zeros(operands_table(arena, function));
    table->accesses = ff_columns_leave_out_zeros(accesses_table(arena, function));
    table->virtual_registers = ff_columns_leave_out_zeros(vregs_table(arena, function));
    table->frame_objects = ff_columns_leave_out_zeros(objects_table(arena, function));
    add_masks(arena, function, table);
    table->spill_vgprs = function->spill_vgprs;
    table->n_spill_vgprs = arrlenu(function->spill_vgprs);
    table->wwm_registers = function->wwm_registers;
    table->n_wwm_registers = arrlenu(function->wwm_registers);
    return table;
}

GBytes *ff_function_encode(const ff_function_t *function) {
    g_auto(ff_arena_t) arena = {0};
    return ff_message_pack(&ff_tables_from_function(&arena, function)->base);
}
