/* Prints an instruction as llc does, and takes from its origin's text all that has not changed. */
#include "mir/writer.h"

#include <inttypes.h>

static bool is_object_respelt(const ff_mir_writer_t *writer, uint32_t index) {
    if (index >= FF_COUNT(writer->before->objects))
        return true;
    const ff_object_t *before = &writer->before->objects[index];
    const ff_object_t *after = &writer->after->objects[index];
    return before->id != after->id || (before->flags ^ after->flags) & FF_OBJECT_FIXED;
}

static bool is_operand_respelt(const ff_mir_writer_t *writer, const ff_operand_t *operand) {
    if (operand->kind == FF_OPERAND_VREG)
        return writer->vregs[operand->value].is_respelt || writer->vregs[operand->value].needs_class;
    return operand->kind == FF_OPERAND_OBJECT && is_object_respelt(writer, (uint32_t)operand->value);
}

static bool is_access_respelt(const ff_mir_writer_t *writer, const ff_access_t *access) {
    return access->pointer_kind == FF_POINTER_OBJECT && is_object_respelt(writer, access->pointer);
}

bool ff_needs_respelling(const ff_mir_writer_t *writer, const ff_instruction_t *instruction) {
    FF_EACH_IN (operand, writer->after->operands, instruction->operands)
        if (is_operand_respelt(writer, operand))
            return true;
    FF_EACH_IN (access, writer->after->accesses, instruction->accesses)
        if (is_access_respelt(writer, access))
            return true;
    return false;
}

void ff_print_physreg(const ff_mir_writer_t *writer, ff_physreg_t reg, GString *out) {
    g_string_append_c(out, '$');
    ff_physreg_format(reg, writer->after->names, out);
}

void ff_print_object(const ff_mir_writer_t *writer, uint32_t index, GString *out) {
    const ff_object_t *object = &writer->after->objects[index];
    bool is_fixed = object->flags & FF_OBJECT_FIXED;
    g_string_append_printf(out, is_fixed ? "%%fixed-stack.%u" : "%%stack.%u", object->id);
    if (is_fixed || index >= FF_COUNT(writer->source->objects))
        return;
    /* The name is optional here, so one that would need quotes is left out. */
    ff_span_t name = ff_span_of(ff_node_string(writer->source->objects[index], "name"));
    if (!ff_span_is_empty(name) && ff_is_word(name))
        g_string_append_printf(out, ".%s", name.begin);
}

static void print_register_flags(uint16_t flags, bool is_left, GString *out) {
    static const struct {
        uint16_t flag;
        const char *text;
    } words[] = {
        {FF_OPERAND_INTERNAL, "internal "},
        {FF_OPERAND_DEAD, "dead "},
        {FF_OPERAND_KILLED, "killed "},
        {FF_OPERAND_UNDEF, "undef "},
        {FF_OPERAND_EARLY_CLOBBER, "early-clobber "},
        {FF_OPERAND_RENAMABLE, "renamable "},
        {FF_OPERAND_DEBUG_USE, "debug-use "},
    };
    if (flags & FF_OPERAND_IMPLICIT)
        g_string_append(out, flags & FF_OPERAND_DEF ? "implicit-def " : "implicit ");
    else if (flags & FF_OPERAND_DEF && !is_left)
        g_string_append(out, "def ");
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (flags & words[i].flag)
            g_string_append(out, words[i].text);
}

static void print_vreg(ff_mir_writer_t *writer, const ff_operand_t *operand, bool states_class,
                       GString *out) {
    uint32_t index = (uint32_t)operand->value;
    ff_vreg_plan_t *plan = &writer->vregs[index];
    uint32_t class_name = writer->after->vregs[index].class_name;
    g_string_append_c(out, '%');
    if (plan->number == FF_NONE)
        ff_span_append(out, writer->source->vregs[index].name);
    else
        ff_append_number(out, plan->number);
    if (operand->subreg) {
        g_string_append_c(out, '.');
        ff_subreg_format(operand->subreg, writer->after->names, out);
    }
    if (states_class || plan->needs_class) {
        g_string_append_c(out, ':');
        g_string_append(out, writer->after->names[class_name]);
        plan->needs_class = false;
    }
    /* A type that went with another class may have another size, and llc needs none beside a class. */
    if (!operand->tied && index < FF_COUNT(writer->before->vregs) &&
        writer->before->vregs[index].class_name == class_name)
        ff_span_append(out, writer->source->vregs[index].type);
}

static void print_custom_mask(const ff_mir_writer_t *writer, ff_range_t mask, GString *out) {
    g_string_append(out, "CustomRegMask(");
    for (uint32_t i = 0; i < mask.count; i++) {
        g_string_append(out, i ? "," : "");
        ff_print_physreg(writer, writer->after->mask_registers[mask.first + i], out);
    }
    g_string_append_c(out, ')');
}

static void print_operand(ff_mir_writer_t *writer, const ff_operand_t *operand, bool is_left,
                          bool states_class, GString *out) {
    const ff_function_t *function = writer->after;
    print_register_flags(operand->flags, is_left, out);
    switch (operand->kind) {
    case FF_OPERAND_VREG:
        print_vreg(writer, operand, is_left || states_class, out);
        break;
    case FF_OPERAND_PHYSREG:
        ff_print_physreg(writer, (ff_physreg_t)operand->value, out);
        break;
    case FF_OPERAND_IMMEDIATE:
        g_string_append_printf(out, "%" PRId64, operand->value);
        break;
    case FF_OPERAND_OBJECT:
        ff_print_object(writer, (uint32_t)operand->value, out);
        break;
    case FF_OPERAND_BLOCK:
        g_string_append_printf(out, "%%bb.%u", function->blocks[operand->value].number);
        break;
    case FF_OPERAND_SUBREG:
        g_string_append(out, "%subreg.");
        ff_subreg_format((ff_subreg_t)operand->value, function->names, out);
        break;
    case FF_OPERAND_NAMED_MASK:
        g_string_append(out, function->names[operand->value]);
        break;
    case FF_OPERAND_CUSTOM_MASK:
        print_custom_mask(writer, function->masks[operand->value], out);
        break;
    default:
        ff_span_append(out, writer->source->symbols[operand->value]);
    }
    if (operand->tied)
        g_string_append_printf(out, "(tied-def %u)", operand->tied - 1);
}

/* The position in the origin of an equal operand, or FF_NONE. Operands come and go at one place, so we count
 * from the first and from the last. */
static uint32_t find_operand(const ff_mir_writer_t *writer, const ff_instruction_t *instruction,
                             uint32_t position) {
    if (instruction->origin == FF_NONE)
        return FF_NONE;
    const ff_instruction_t *origin = &writer->before->instructions[instruction->origin];
    const ff_operand_t *operand = ff_operand_at(writer->after, instruction, position);
    uint32_t candidates[] = {position, position + origin->operands.count - instruction->operands.count};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (candidates[i] < origin->operands.count &&
            ff_operands_equal(operand, ff_operand_at(writer->before, origin, candidates[i])))
            return candidates[i];
    return FF_NONE;
}

static void write_operand(ff_mir_writer_t *writer, const ff_instruction_t *instruction, uint32_t position,
                          bool is_left, GString *out) {
    const ff_syntax_t *origin = &writer->origin;
    ff_operand_t operand = *ff_operand_at(writer->after, instruction, position);
    if (ff_print_shifted_expression(writer, instruction, position, out))
        return;
    uint32_t found = find_operand(writer, instruction, position);
    if (ff_is_respelt_vcc(writer->after, instruction->opcode, &operand)) {
        operand.value = FF_VCC;
    } else if (found != FF_NONE && is_left == (found < origin->definition_count) &&
               !is_operand_respelt(writer, &operand)) {
        ff_span_append(out, origin->operands[found].text);
        return;
    }
    bool stated_class = found != FF_NONE && origin->operands[found].class_name.begin;
    print_operand(writer, &operand, is_left, stated_class, out);
}

static void print_action(const ff_access_t *access, GString *out) {
    g_string_append(out, access->flags & FF_ACCESS_LOAD ? "load " : "");
    g_string_append(out, access->flags & FF_ACCESS_STORE ? "store " : "");
    if (access->size)
        g_string_append_printf(out, "(s%" PRIu64 ")", (uint64_t)access->size * 8);
    else
        g_string_append(out, "unknown-size");
}

/* Appends `flags` but for the words in `dropped`, of which either may be empty. */
static void print_flags_without(ff_span_t flags, const ff_span_t dropped[2], GString *out) {
    for (const char *at = flags.begin; at < flags.end;) {
        if (at == dropped[0].begin)
            at = dropped[0].end;
        else if (at == dropped[1].begin)
            at = dropped[1].end;
        else
            g_string_append_c(out, *at++);
    }
}

/* All up to the size. */
static void print_access_head(const ff_access_t *access, const ff_access_syntax_t *old, GString *out) {
    uint16_t added = access->flags;
    if (old) {
        ff_span_t dropped[] = {access->flags & FF_ACCESS_INVARIANT ? (ff_span_t){0} : old->invariant,
                               access->flags & FF_ACCESS_LAST_USE ? (ff_span_t){0} : old->last_use};
        print_flags_without(old->flags, dropped, out);
        added &= ~old->access.flags;
    }
    g_string_append(out, added & FF_ACCESS_VOLATILE ? "volatile " : "");
    g_string_append(out, added & FF_ACCESS_INVARIANT ? "invariant " : "");
    g_string_append(out, added & FF_ACCESS_LAST_USE ? FF_LAST_USE_WORD " " : "");
    if (old)
        ff_span_append(out, old->action);
    else
        print_action(access, out);
}

static void print_address(const ff_mir_writer_t *writer, const ff_access_t *access, GString *out) {
    if (access->pointer_kind == FF_POINTER_NONE && access->offset == 0)
        return;
    if (access->flags & FF_ACCESS_LOAD)
        g_string_append(out, access->flags & FF_ACCESS_STORE ? " on " : " from ");
    else
        g_string_append(out, " into ");
    if (access->pointer_kind == FF_POINTER_NONE)
        g_string_append(out, "unknown-address");
    else if (access->pointer_kind == FF_POINTER_STACK)
        g_string_append(out, "stack");
    else if (access->pointer_kind == FF_POINTER_OBJECT)
        ff_print_object(writer, access->pointer, out);
    else
        ff_span_append(out, writer->source->symbols[access->pointer]);
    if (access->offset > 0)
        g_string_append_printf(out, " + %" PRId64, access->offset);
    else if (access->offset < 0)
        g_string_append_printf(out, " - %" PRIu64, -(uint64_t)access->offset);
}

/* `old` is the text of the same access as it was, or NULL. Metadata can come only from there. */
static void print_access(const ff_mir_writer_t *writer, const ff_access_t *access,
                         const ff_access_syntax_t *old, GString *out) {
    g_string_append_c(out, '(');
    print_access_head(access, old, out);
    print_address(writer, access, out);
    uint32_t alignment = ff_access_alignment(access);
    if (alignment != access->size)
        g_string_append_printf(out, ", align %u", alignment);
    if (alignment != access->base_alignment)
        g_string_append_printf(out, ", basealign %u", access->base_alignment);
    for (size_t kind = 0; old && kind < FF_METADATA_COUNT; kind++) {
        if (old->metadata[kind].begin && !(ff_metadata_kinds[kind].flag & ~access->flags)) {
            g_string_append(out, ", ");
            ff_span_append(out, old->metadata[kind]);
        }
    }
    if (access->address_space || ff_implied_address_space(access->pointer_kind))
        g_string_append_printf(out, ", addrspace %u", access->address_space);
    g_string_append_c(out, ')');
}

static void write_access(const ff_mir_writer_t *writer, const ff_instruction_t *instruction,
                         uint32_t position, GString *out) {
    const ff_access_t *access = &writer->after->accesses[instruction->accesses.first + position];
    ff_range_t origins = instruction->origin == FF_NONE
                             ? (ff_range_t){0}
                             : writer->before->instructions[instruction->origin].accesses;
    const ff_access_syntax_t *old = NULL;
    /* As with operands, we count from the first and from the last. */
    uint32_t candidates[] = {position, position + origins.count - instruction->accesses.count};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (candidates[i] >= origins.count)
            continue;
        const ff_access_t *before = &writer->before->accesses[origins.first + candidates[i]];
        if (ff_accesses_equal(before, access) && !is_access_respelt(writer, access)) {
            ff_span_append(out, writer->origin.accesses[candidates[i]].text);
            return;
        }
        bool acts_alike =
            before->size == access->size &&
            !((before->flags ^ access->flags) & (FF_ACCESS_LOAD | FF_ACCESS_STORE | FF_ACCESS_VOLATILE));
        if (acts_alike && (!old || ff_accesses_equal(before, access)))
            old = &writer->origin.accesses[candidates[i]];
    }
    print_access(writer, access, old, out);
}

static uint32_t count_definitions(const ff_function_t *function, const ff_instruction_t *instruction) {
    uint32_t count = 0;
    while (count < instruction->operands.count && (ff_operand_at(function, instruction, count)->flags &
                                                   (FF_OPERAND_DEF | FF_OPERAND_IMPLICIT)) == FF_OPERAND_DEF)
        count++;
    return count;
}

static void print_opcode(const ff_mir_writer_t *writer, const ff_instruction_t *instruction,
                         bool keeps_opcode, GString *out) {
    g_string_append(out, instruction->flags & FF_INSTRUCTION_FRAME_SETUP ? "frame-setup " : "");
    g_string_append(out, instruction->flags & FF_INSTRUCTION_FRAME_DESTROY ? "frame-destroy " : "");
    for (uint32_t i = 0; keeps_opcode && i < FF_COUNT(writer->origin.other_flags); i++) {
        ff_span_append(out, writer->origin.other_flags[i]);
        g_string_append_c(out, ' ');
    }
    g_string_append(out, writer->after->names[instruction->opcode]);
}

void ff_print_instruction(ff_mir_writer_t *writer, const ff_instruction_t *instruction, bool replaces_origin,
                          GString *out) {
    bool keeps_opcode = false;
    ff_span_t trailer = {0};
    if (instruction->origin != FF_NONE) {
        ff_span_t text = writer->source->instructions[instruction->origin].text;
        if (!ff_scan_instruction(&(ff_cursor_t){text.begin, text.end, NULL}, &writer->origin))
            g_assert_not_reached(); /* the reader scanned this very text */
        keeps_opcode = instruction->opcode == writer->before->instructions[instruction->origin].opcode;
        trailer = keeps_opcode && replaces_origin ? writer->origin.trailer : writer->origin.debug_location;
    }
    uint32_t definitions = count_definitions(writer->after, instruction);
    for (uint32_t i = 0; i < definitions; i++) {
        write_operand(writer, instruction, i, true, out);
        g_string_append(out, i + 1 < definitions ? ", " : " = ");
    }
    print_opcode(writer, instruction, keeps_opcode, out);
    for (uint32_t i = definitions; i < instruction->operands.count; i++) {
        g_string_append(out, i > definitions ? ", " : " ");
        write_operand(writer, instruction, i, false, out);
    }
    if (trailer.begin) {
        g_string_append(out, instruction->operands.count > definitions ? ", " : " ");
        ff_span_append(out, trailer);
    }
    for (uint32_t i = 0; i < instruction->accesses.count; i++) {
        g_string_append(out, i ? ", " : " :: ");
        write_access(writer, instruction, i, out);
    }
}
