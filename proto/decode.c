#include "proto/codec.h"
#include "proto/columns.h"
#include "proto/limits.h"
#include "proto/tables.h"

static bool counts_cover(const uint32_t *counts, size_t owners, size_t rows) {
    uint64_t total = 0;
    for (size_t i = 0; i < owners; i++)
        total += counts[i];
    return total == rows;
}

static bool restore_shape(ff_arena_t *arena, const Framefold__Function *message) {
    const Framefold__Blocks *blocks = message->blocks;
    const Framefold__Instructions *instructions = message->instructions;
    return message->properties && strlen(message->properties->gpu) < FF_GPU_NAME_SIZE &&
           ff_columns_restore(arena, message->blocks) && ff_columns_restore(arena, message->live_ins) &&
           ff_columns_restore(arena, message->instructions) && ff_columns_restore(arena, message->operands) &&
           ff_columns_restore(arena, message->accesses) &&
           ff_columns_restore(arena, message->virtual_registers) &&
           ff_columns_restore(arena, message->frame_objects) &&
           counts_cover(blocks->successor_counts, blocks->n_numbers, message->n_successors) &&
           counts_cover(blocks->live_in_counts, blocks->n_numbers, message->live_ins->n_registers) &&
           counts_cover(instructions->operand_counts, instructions->n_opcodes, message->operands->n_forms) &&
           counts_cover(instructions->access_counts, instructions->n_opcodes, message->accesses->n_flags) &&
           counts_cover(message->mask_register_counts, message->n_mask_register_counts,
                        message->n_mask_registers);
}

static ff_range_t range_after(ff_range_t previous, uint32_t count) {
    return (ff_range_t){ff_range_end(previous), count};
}

static void read_properties(const Framefold__Properties *table, ff_properties_t *properties) {
#define DECODE(name) properties->name = table->name;
    FF_NUMBER_PROPERTIES(DECODE)
    g_strlcpy(properties->gpu, table->gpu, sizeof properties->gpu);
}

static void read_blocks(const Framefold__Function *message, ff_function_t *function) {
    const Framefold__Blocks *table = message->blocks;
    ff_block_t block = {0};
    for (size_t row = 0; row < table->n_numbers; row++) {
        block = (ff_block_t){
            .number = table->numbers[row],
            .instructions = range_after(block.instructions, table->instruction_counts[row]),
            .successors = range_after(block.successors, table->successor_counts[row]),
            .live_ins = range_after(block.live_ins, table->live_in_counts[row]),
        };
        arrput(function->blocks, block);
    }
    FF_APPEND(function->successors, message->successors, message->n_successors);
    for (size_t row = 0; row < message->live_ins->n_registers; row++) {
        ff_live_in_t live_in = {message->live_ins->registers[row],
                                (uint64_t)message->live_ins->lane_masks[row]};
        arrput(function->live_ins, live_in);
    }
}

static void read_instructions(const Framefold__Instructions *table, ff_function_t *function) {
    arrsetlen(function->instructions, table->n_opcodes);
    ff_instruction_t instruction = {0};
    for (uint32_t row = 0; row < FF_COUNT(function->instructions); row++) {
        instruction = (ff_instruction_t){
            .opcode = table->opcodes[row],
            .flags = table->flags[row],
            .operands = range_after(instruction.operands, table->operand_counts[row]),
            .accesses = range_after(instruction.accesses, table->access_counts[row]),
            .origin = row,
        };
        function->instructions[row] = instruction;
    }
}

static void read_operands(const Framefold__Operands *table, ff_function_t *function) {
    arrsetlen(function->operands, table->n_forms);
    size_t row = 0;
    FF_EACH (operand, function->operands) {
        uint32_t form = table->forms[row];
        *operand = (ff_operand_t){
            .value = table->values[row],
            .kind = form & FF_FORM_KIND_MASK,
            .flags = form >> FF_FORM_FLAGS_SHIFT & FF_FORM_FLAGS_MASK,
            .subreg = (ff_subreg_t)table->subregs[row],
            .tied = (uint16_t)(form >> FF_FORM_TIED_SHIFT),
        };
        row++;
    }
}

static void read_accesses(const Framefold__Accesses *table, ff_function_t *function) {
    for (size_t row = 0; row < table->n_flags; row++) {
        ff_access_t access = {
            .offset = table->offsets[row],
            .pointer = table->pointers[row],
            .size = table->sizes[row],
            .base_alignment = table->base_alignments[row],
            .address_space = table->address_spaces[row],
            .flags = (uint16_t)table->flags[row],
            .pointer_kind = (uint8_t)table->pointer_kinds[row],
        };
        arrput(function->accesses, access);
    }
}

static void read_vregs(const Framefold__VirtualRegisters *table, ff_function_t *function) {
    arrsetlen(function->vregs, table->n_classes);
    for (uint32_t row = 0; row < FF_COUNT(function->vregs); row++)
        function->vregs[row] = (ff_vreg_t){table->classes[row], table->flags[row], table->preferred[row]};
}

static void read_objects(const Framefold__FrameObjects *table, ff_function_t *function) {
    for (size_t row = 0; row < table->n_ids; row++) {
        ff_object_t object = {
            .id = table->ids[row],
            .type = (ff_object_type_t)table->types[row],
            .stack_id = (ff_stack_id_t)table->stack_ids[row],
            .flags = table->flags[row],
            .alignment = table->alignments[row],
            .size = table->sizes[row],
            .offset = table->offsets[row],
            .host = table->hosts[row],
        };
        arrput(function->objects, object);
    }
}

static void read_register_lists(const Framefold__Function *message, ff_function_t *function) {
    ff_range_t mask = {0};
    for (size_t row = 0; row < message->n_mask_register_counts; row++) {
        mask = range_after(mask, message->mask_register_counts[row]);
        arrput(function->masks, mask);
    }
    FF_APPEND(function->mask_registers, message->mask_registers, message->n_mask_registers);
    FF_APPEND(function->spill_vgprs, message->spill_vgprs, message->n_spill_vgprs);
    FF_APPEND(function->wwm_registers, message->wwm_registers, message->n_wwm_registers);
}

bool ff_tables_to_function(ff_arena_t *arena, const Framefold__Function *message, ff_function_t *function,
                           GError **error) {
    if (message->format_version != FF_FUNCTION_FORMAT_VERSION)
        return FF_FAIL(error, FF_ERROR_INPUT, "the function has format version %u, and this program reads %u",
                       message->format_version, FF_FUNCTION_FORMAT_VERSION);
    if (!restore_shape(arena, message))
        return FF_FAIL(error, FF_ERROR_INPUT, "the function's tables are missing, or their lengths disagree");
    read_properties(message->properties, &function->properties);
    for (size_t row = 0; row < message->n_names; row++)
        arrput(function->names, g_strdup(message->names[row]));
    function->symbol_count = message->symbol_count;
    read_blocks(message, function);
    read_instructions(message->instructions, function);
    read_operands(message->operands, function);
    read_accesses(message->accesses, function);
    read_vregs(message->virtual_registers, function);
    read_objects(message->frame_objects, function);
    read_register_lists(message, function);
    return true;
}

static bool decode_into(GBytes *body, ff_function_t *function, GError **error) {
    if (g_bytes_get_size(body) > FF_MAX_BODY_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "the function takes %zu bytes; the limit is %u",
                       g_bytes_get_size(body), FF_MAX_BODY_BYTES);
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Function *message = ff_message_unpack(&arena, &framefold__function__descriptor, body);
    if (!message)
        return FF_FAIL(error, FF_ERROR_INPUT, "the bytes are no encoded function");
    return ff_tables_to_function(&arena, message, function, error) && ff_function_validate(function, error);
}

ff_function_t *ff_function_decode(GBytes *body, GError **error) {
    g_autoptr(ff_function_t) function = ff_function_new();
    return decode_into(body, function, error) ? g_steal_pointer(&function) : NULL;
}
