#include "proto/function.h"
#include "proto/limits.h"

#define INVALID(...) FF_FAIL(error, FF_ERROR_INPUT, __VA_ARGS__)

static bool lies_within(ff_range_t range, size_t size) {
    return range.count == 0 || (uint64_t)range.first + range.count <= size;
}

static bool is_alignment(uint32_t alignment) {
    return alignment > 0 && alignment <= FF_MAX_ALIGNMENT && (alignment & (alignment - 1)) == 0;
}

/* Names are written into MIR as they are, so none may hold syntax. */
static bool is_name(const char *name) {
    const char *end = name;
    while (g_ascii_isalnum(*end) || *end == '_' || *end == '-' || *end == '.')
        end++;
    return end > name && *end == '\0';
}

static bool is_physreg(const ff_function_t *function, uint64_t value) {
    return value <= UINT32_MAX && ff_physreg_is_valid((ff_physreg_t)value, FF_COUNT(function->names));
}

static bool are_physregs(const ff_function_t *function, const ff_physreg_t *registers) {
    FF_EACH (reg, registers)
        if (!is_physreg(function, *reg))
            return false;
    return true;
}

static bool is_object(const ff_function_t *function, uint64_t index) {
    return index < FF_COUNT(function->objects) && !(function->objects[index].flags & FF_OBJECT_REMOVED);
}

static bool validate_sizes(const ff_function_t *function, GError **error) {
    const struct {
        const char *what;
        size_t count;
        size_t limit;
    } sizes[] = {
        {"instructions", arrlenu(function->instructions), FF_MAX_INSTRUCTIONS},
        {"blocks", arrlenu(function->blocks), FF_MAX_BLOCKS},
        {"virtual registers", arrlenu(function->vregs), FF_MAX_VREGS},
        {"frame objects", arrlenu(function->objects), FF_MAX_OBJECTS},
        {"distinct opcodes and classes", arrlenu(function->names), FF_MAX_NAMES},
        {"pairs of a block and a frame object", arrlenu(function->blocks) * arrlenu(function->objects),
         FF_MAX_BLOCKS_TIMES_OBJECTS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (sizes[i].count > sizes[i].limit)
            return INVALID("the function has %zu %s; the limit is %zu", sizes[i].count, sizes[i].what,
                           sizes[i].limit);
    if (function->symbol_count > FF_MAX_SYMBOLS)
        return INVALID("the function has %u symbols; the limit is %u", function->symbol_count,
                       FF_MAX_SYMBOLS);
    return true;
}

static bool validate_properties(const ff_function_t *function, GError **error) {
    const ff_properties_t *properties = &function->properties;
    if ((uint32_t)properties->stage >= FF_STAGE_COUNT ||
        (uint32_t)properties->convention >= FF_CONVENTION_COUNT)
        return INVALID("the stage or the calling convention is unknown");
    if (properties->wave_size != 0 && properties->wave_size != 32 && properties->wave_size != 64)
        return INVALID("the wave size is %u, not 32 or 64", properties->wave_size);
    if (properties->max_alignment != 0 && !is_alignment(properties->max_alignment))
        return INVALID("the frame's alignment, %u, is no power of two", properties->max_alignment);
    if (properties->gpu[0] != '\0' && !is_name(properties->gpu))
        return INVALID("the GPU's name is malformed");
    if (!is_physreg(function, properties->scratch_resource) ||
        !is_physreg(function, properties->stack_pointer) ||
        !is_physreg(function, properties->frame_pointer) || !is_physreg(function, properties->exec_copy) ||
        !is_physreg(function, properties->long_branch) || !are_physregs(function, function->spill_vgprs) ||
        !are_physregs(function, function->wwm_registers))
        return INVALID("a reserved register is unknown");
    if (MAX(properties->save_block, properties->restore_block) > FF_COUNT(function->blocks))
        return INVALID("the save point or the restore point is no block");
    return true;
}

static bool validate_tables(const ff_function_t *function, GError **error) {
    FF_EACH (name, function->names)
        if (!is_name(*name))
            return INVALID("name %td is malformed", name - function->names);
    FF_EACH (vreg, function->vregs)
        if (vreg->class_name >= FF_COUNT(function->names) || !is_physreg(function, vreg->preferred))
            return INVALID("virtual register %td has no class, or a malformed hint", vreg - function->vregs);
    FF_EACH (mask, function->masks)
        if (!lies_within(*mask, arrlenu(function->mask_registers)))
            return INVALID("register mask %td lies outside its table", mask - function->masks);
    if (!are_physregs(function, function->mask_registers))
        return INVALID("a register mask names an unknown register");
    return true;
}

static bool validate_object(const ff_function_t *function, const ff_object_t *object, GError **error) {
    if (object->host && (!(object->flags & FF_OBJECT_REMOVED) || !is_object(function, object->host - 1)))
        return INVALID("frame object %u has a malformed host", object->id);
    if ((uint32_t)object->type >= FF_OBJECT_TYPE_COUNT || (uint32_t)object->stack_id >= FF_STACK_ID_COUNT)
        return INVALID("frame object %u has an unknown type or stack ID", object->id);
    if (!is_alignment(object->alignment))
        return INVALID("frame object %u has alignment %u, which is no power of two up to %u", object->id,
                       object->alignment, FF_MAX_ALIGNMENT);
    if (object->size < 0 || object->size > FF_MAX_OBJECT_BYTES || object->offset < -FF_MAX_OBJECT_BYTES ||
        object->offset > FF_MAX_OBJECT_BYTES)
        return INVALID("the size or offset of frame object %u does not fit 32 bits", object->id);
    return true;
}

static bool is_operand_value(const ff_function_t *function, const ff_operand_t *operand) {
    uint64_t value = (uint64_t)operand->value;
    switch (operand->kind) {
    case FF_OPERAND_VREG:
        return value < FF_COUNT(function->vregs);
    case FF_OPERAND_PHYSREG:
        return is_physreg(function, value);
    case FF_OPERAND_IMMEDIATE:
        return true;
    case FF_OPERAND_OBJECT:
        return is_object(function, value);
    case FF_OPERAND_BLOCK:
        return value < FF_COUNT(function->blocks);
    case FF_OPERAND_SUBREG:
        return value > 0 && value <= UINT16_MAX &&
               ff_subreg_is_valid((ff_subreg_t)value, FF_COUNT(function->names));
    case FF_OPERAND_NAMED_MASK:
        return value < FF_COUNT(function->names);
    case FF_OPERAND_CUSTOM_MASK:
        return value < FF_COUNT(function->masks);
    case FF_OPERAND_SYMBOL:
        return value < function->symbol_count;
    default:
        return false;
    }
}

static bool is_operand(const ff_function_t *function, const ff_operand_t *operand, uint32_t operand_count) {
    if (operand->subreg &&
        (operand->kind != FF_OPERAND_VREG || !ff_subreg_is_valid(operand->subreg, FF_COUNT(function->names))))
        return false;
    if ((operand->flags || operand->tied) && !ff_operand_is_register(operand))
        return false;
    return operand->tied <= operand_count && is_operand_value(function, operand);
}

static bool is_access(const ff_function_t *function, const ff_access_t *access) {
    if (!is_alignment(access->base_alignment))
        return false;
    switch (access->pointer_kind) {
    case FF_POINTER_NONE:
    case FF_POINTER_STACK:
        return true;
    case FF_POINTER_OBJECT:
        return is_object(function, access->pointer);
    case FF_POINTER_VALUE:
    case FF_POINTER_PSEUDO:
        return access->pointer < function->symbol_count;
    default:
        return false;
    }
}

/* What is wrong with the instruction, or NULL. */
static const char *instruction_fault(const ff_function_t *function, const ff_instruction_t *instruction) {
    if (instruction->opcode >= FF_COUNT(function->names))
        return "has no opcode";
    if (!lies_within(instruction->operands, arrlenu(function->operands)) ||
        !lies_within(instruction->accesses, arrlenu(function->accesses)))
        return "has operands outside their table";
    FF_EACH_IN (operand, function->operands, instruction->operands)
        if (!is_operand(function, operand, instruction->operands.count))
            return "has a malformed operand, or one that names nothing";
    FF_EACH_IN (access, function->accesses, instruction->accesses)
        if (!is_access(function, access))
            return "has a malformed memory operand, or one that names nothing";
    return NULL;
}

static bool validate_block(const ff_function_t *function, const ff_block_t *block, GError **error) {
    if (!lies_within(block->instructions, arrlenu(function->instructions)) ||
        !lies_within(block->successors, arrlenu(function->successors)) ||
        !lies_within(block->live_ins, arrlenu(function->live_ins)))
        return INVALID("bb.%u reaches outside its tables", block->number);
    FF_EACH_IN (successor, function->successors, block->successors)
        if (*successor >= FF_COUNT(function->blocks))
            return INVALID("bb.%u has a successor that does not exist", block->number);
    FF_EACH_IN (live_in, function->live_ins, block->live_ins)
        if (!is_physreg(function, live_in->reg))
            return INVALID("bb.%u has an unknown live-in register", block->number);
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        const char *fault =
            instruction_fault(function, &function->instructions[block->instructions.first + i]);
        if (fault)
            return INVALID("instruction %u of bb.%u %s", i + 1, block->number, fault);
    }
    return true;
}

bool ff_function_validate(const ff_function_t *function, GError **error) {
    if (!validate_sizes(function, error) || !validate_properties(function, error) ||
        !validate_tables(function, error))
        return false;
    FF_EACH (object, function->objects)
        if (!validate_object(function, object, error))
            return false;
    uint32_t covered = 0;
    FF_EACH (block, function->blocks) {
        if (block->instructions.first != covered)
            return INVALID("bb.%u does not begin where the block before it ends", block->number);
        if (!validate_block(function, block, error))
            return false;
        covered += block->instructions.count;
    }
    return covered == FF_COUNT(function->instructions) || INVALID("some instructions are in no block");
}
