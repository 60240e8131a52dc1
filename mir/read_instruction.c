/* From an instruction's syntax to its place in the function. Blocks stay numbers until the body's end. */
#include "mir/reader.h"
#include "proto/limits.h"

static bool declare_class(ff_reader_t *reader, uint32_t index, ff_span_t name) {
    ff_function_t *function = reader->function;
    ff_vreg_t *vreg = &function->vregs[index];
    if (vreg->class_name == FF_NONE) {
        reader->source->vregs[index].declared_at = FF_COUNT(function->instructions);
        return ff_reader_class(reader, name.begin, name, &vreg->class_name);
    }
    const char *known = function->names[vreg->class_name];
    return ff_span_is(name, known) ||
           FF_READER_FAIL(reader, name.begin, "the register's class is `%s`, not `%s`",
                          ff_span_show(ff_span_of(known)).text, ff_span_show(name).text);
}

static bool read_vreg(ff_reader_t *reader, const ff_operand_syntax_t *syntax, ff_operand_t *operand) {
    uint32_t number = (uint32_t)operand->value;
    uint32_t index = ff_reader_find_vreg(reader, syntax->name, number);
    if (index == FF_NONE) {
        index = FF_COUNT(reader->function->vregs);
        ff_vreg_source_t source = {
            .name = syntax->name, .number = number, .hint = FF_NONE, .declared_at = FF_NONE};
        if (!ff_reader_add_vreg(reader, syntax->text.begin, source, (ff_vreg_t){.class_name = FF_NONE}))
            return false;
        arrput(reader->unlisted_at, syntax->text.begin);
    }
    operand->value = index;
    if (syntax->type.begin)
        reader->source->vregs[index].type = syntax->type;
    return (!syntax->subreg.begin || ff_reader_subreg(reader, syntax->subreg, &operand->subreg)) &&
           (!syntax->class_name.begin || declare_class(reader, index, syntax->class_name));
}

static bool read_physreg(ff_reader_t *reader, uint32_t opcode, const ff_operand_syntax_t *syntax,
                         ff_operand_t *operand) {
    ff_physreg_t reg = FF_NOREG;
    if (!ff_reader_physreg(reader, syntax->text.begin, syntax->name, &reg))
        return false;
    operand->value = reg;
    if (ff_is_respelt_vcc(reader->function, opcode, operand)) {
        if (reg == FF_VCC_LO)
            arrput(reader->source->repairs, syntax->name.begin + strlen("vcc"));
        operand->value = reader->function->properties.wave_size == 32 ? FF_VCC_LO : FF_VCC;
    }
    return true;
}

static bool read_custom_mask(ff_reader_t *reader, ff_span_t list, ff_operand_t *operand) {
    ff_function_t *function = reader->function;
    ff_range_t mask = {FF_COUNT(function->mask_registers), 0};
    for (ff_cursor_t cursor = {list.begin, list.end, NULL}; ff_cursor_peek(&cursor); mask.count++) {
        bool is_separated = !mask.count || ff_cursor_take(&cursor, ',');
        if (is_separated && !ff_cursor_peek(&cursor))
            break;
        if (!is_separated || !ff_cursor_take(&cursor, '$')) {
            cursor.expected = "a list of physical registers";
            return ff_reader_fail_syntax(reader, &cursor);
        }
        ff_span_t name = ff_cursor_take_word(&cursor);
        if (!ff_reader_physreg(reader, name.begin, name, arraddnptr(function->mask_registers, 1)))
            return false;
    }
    operand->value = FF_COUNT(function->masks);
    arrput(function->masks, mask);
    return true;
}

static bool read_operand(ff_reader_t *reader, uint32_t opcode, const ff_operand_syntax_t *syntax,
                         ff_operand_t *operand) {
    const char *at = syntax->text.begin;
    uint32_t index = 0;
    ff_subreg_t subreg = 0;
    bool is_read = true;
    *operand = syntax->operand;
    switch ((ff_operand_kind_t)operand->kind) {
    case FF_OPERAND_VREG:
        return read_vreg(reader, syntax, operand);
    case FF_OPERAND_PHYSREG:
        return read_physreg(reader, opcode, syntax, operand);
    case FF_OPERAND_CUSTOM_MASK:
        return read_custom_mask(reader, syntax->name, operand);
    case FF_OPERAND_OBJECT:
        is_read = ff_reader_object(reader, at, syntax->is_fixed, (uint32_t)operand->value, &index);
        break;
    case FF_OPERAND_SUBREG:
        is_read = ff_reader_subreg(reader, syntax->name, &subreg);
        index = subreg;
        break;
    case FF_OPERAND_NAMED_MASK:
        is_read = ff_reader_name(reader, at, syntax->name, &index);
        break;
    case FF_OPERAND_SYMBOL:
        index = ff_reader_symbol(reader, syntax->text);
        break;
    default:
        return true;
    }
    operand->value = index;
    return is_read;
}

static bool read_access(ff_reader_t *reader, const ff_access_syntax_t *syntax, ff_access_t *access) {
    *access = syntax->access;
    if (access->pointer_kind == FF_POINTER_OBJECT)
        return ff_reader_object(reader, syntax->text.begin, syntax->is_fixed, access->pointer,
                                &access->pointer);
    if (access->pointer_kind == FF_POINTER_VALUE || access->pointer_kind == FF_POINTER_PSEUDO)
        access->pointer = ff_reader_symbol(reader, syntax->pointer);
    return true;
}

static bool check_tie(ff_reader_t *reader, const ff_syntax_t *syntax, uint32_t tied) {
    if (tied <= FF_COUNT(syntax->operands) && syntax->operands[tied - 1].operand.flags & FF_OPERAND_DEF)
        return true;
    return FF_READER_FAIL(reader, syntax->text.begin, "`tied-def %u` names no definition", tied - 1);
}

bool ff_read_instruction(ff_reader_t *reader, const ff_syntax_t *syntax, uint32_t flags) {
    ff_function_t *function = reader->function;
    ff_instruction_t instruction = {
        .flags = syntax->flags | flags,
        .operands = {FF_COUNT(function->operands), FF_COUNT(syntax->operands)},
        .accesses = {FF_COUNT(function->accesses), FF_COUNT(syntax->accesses)},
        .origin = FF_COUNT(function->instructions),
    };
    if (instruction.origin == FF_MAX_INSTRUCTIONS)
        return FF_READER_FAIL(reader, syntax->text.begin, "more than %d instructions", FF_MAX_INSTRUCTIONS);
    if (!ff_reader_name(reader, syntax->text.begin, syntax->opcode, &instruction.opcode))
        return false;
    FF_EACH (operand, syntax->operands) {
        if (!read_operand(reader, instruction.opcode, operand, arraddnptr(function->operands, 1)) ||
            (operand->operand.tied && !check_tie(reader, syntax, operand->operand.tied)))
            return false;
    }
    FF_EACH (access, syntax->accesses) {
        if (!read_access(reader, access, arraddnptr(function->accesses, 1)))
            return false;
    }
    arrput(function->instructions, instruction);
    return true;
}
