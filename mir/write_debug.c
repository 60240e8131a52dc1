/* Keeps the places of source variables true when their objects move into hosts. */
#include "mir/writer.h"

#include <inttypes.h>

#define OPENING "!DIExpression("

/* A bare frame index stands for the address as a value, which `is_value` keeps so. With an operation it would
 * be a place in memory. */
static void print_expression(ff_span_t expression, int64_t offset, bool is_value, GString *out) {
    if (offset == 0 || !ff_span_starts(expression, OPENING)) {
        ff_span_append(out, expression);
        return;
    }
    ff_span_t rest = ff_span_trim_start((ff_span_t){expression.begin + strlen(OPENING), expression.end});
    bool is_empty = ff_span_starts(rest, ")");
    g_string_append_printf(out, OPENING "DW_OP_plus_uconst, %" PRId64, offset);
    if (is_value && (is_empty || ff_span_starts(rest, "DW_OP_LLVM_fragment")))
        g_string_append(out, ", DW_OP_stack_value");
    g_string_append(out, is_empty ? "" : ", ");
    ff_span_append(out, rest);
}

bool ff_print_shifted_expression(const ff_mir_writer_t *writer, const ff_instruction_t *instruction,
                                 uint32_t position, GString *out) {
    const ff_operand_t *operand = ff_operand_at(writer->after, instruction, position);
    if (operand->kind != FF_OPERAND_SYMBOL || instruction->origin == FF_NONE ||
        !g_str_equal(writer->after->names[instruction->opcode], "DBG_VALUE"))
        return false;
    const ff_instruction_t *origin = &writer->before->instructions[instruction->origin];
    const ff_operand_t *named = ff_operand_at(writer->before, origin, 0);
    if (origin->operands.count == 0 || named->kind != FF_OPERAND_OBJECT ||
        ff_operand_at(writer->after, instruction, 0)->kind != FF_OPERAND_OBJECT ||
        !writer->after->objects[named->value].host)
        return false;
    print_expression(writer->source->symbols[operand->value], writer->after->objects[named->value].offset,
                     true, out);
    return true;
}

bool ff_print_hosted_variable(const ff_mir_writer_t *writer, uint32_t index, GString *out) {
    const ff_object_t *object = &writer->after->objects[index];
    const ff_node_t *entry = writer->source->objects[index];
    const char *variable = ff_node_string(entry, "debug-info-variable");
    if (!object->host || !*variable)
        return false;
    g_string_append_printf(out, ", 0, %s, ", variable);
    print_expression(ff_span_of(ff_node_string(entry, "debug-info-expression")), object->offset, false, out);
    g_string_append_printf(out, ", debug-location %s", ff_node_string(entry, "debug-info-location"));
    return true;
}
