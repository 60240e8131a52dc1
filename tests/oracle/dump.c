#include "tests/oracle/dump.h"

#include <inttypes.h>

static void dump_operand(const ff_function_t *function, const ff_operand_t *operand, GString *out) {
    static const char *const prefixes[FF_OPERAND_KIND_COUNT] = {
        [FF_OPERAND_VREG] = "%",          [FF_OPERAND_IMMEDIATE] = "",
        [FF_OPERAND_OBJECT] = "%stack.",  [FF_OPERAND_BLOCK] = "%bb.",
        [FF_OPERAND_SUBREG] = "%subreg.", [FF_OPERAND_CUSTOM_MASK] = "custom-mask.",
        [FF_OPERAND_SYMBOL] = "@",
    };
    static const char *const flags[] = {"def ",  "implicit ", "killed ",       "renamable ",
                                        "dead ", "undef ",    "early-clobber "};
    for (size_t bit = 0; bit < G_N_ELEMENTS(flags); bit++)
        if (operand->flags >> bit & 1)
            g_string_append(out, flags[bit]);
    if (operand->kind == FF_OPERAND_PHYSREG)
        ff_physreg_format((ff_physreg_t)operand->value, function->names, g_string_append_c(out, '$'));
    else if (operand->kind == FF_OPERAND_NAMED_MASK)
        g_string_append(out, function->names[operand->value]);
    else
        g_string_append_printf(out, "%s%" PRId64, prefixes[operand->kind], operand->value);
    if (operand->subreg)
        ff_subreg_format(operand->subreg, function->names, g_string_append_c(out, '.'));
}

static void dump_access(const ff_access_t *access, GString *out) {
    g_string_append_printf(out, " :: (%u bytes", access->size);
    if (access->pointer_kind != FF_POINTER_NONE)
        g_string_append_printf(out,
                               access->pointer_kind == FF_POINTER_OBJECT ? " at %%stack.%u" : " at %%ir.%#x",
                               access->pointer);
    g_string_append_printf(out, " + %" PRId64 ", basealign %u%s%s, addrspace %u)", access->offset,
                           access->base_alignment, access->flags & FF_ACCESS_TBAA ? ", !tbaa" : "",
                           access->flags & FF_ACCESS_ALIAS_SCOPE ? ", !alias.scope" : "",
                           access->address_space);
}

static void dump_block(const ff_function_t *function, const ff_block_t *block, GString *out) {
    g_string_append_printf(out, "bb.%u:\n", block->number);
    FF_EACH_IN (instruction, function->instructions, block->instructions) {
        g_string_append_printf(out, "%5td  %s", instruction - function->instructions,
                               function->names[instruction->opcode]);
        for (uint32_t i = 0; i < instruction->operands.count; i++)
            dump_operand(function, ff_operand_at(function, instruction, i),
                         g_string_append(out, i ? ", " : " "));
        FF_EACH_IN (access, function->accesses, instruction->accesses)
            dump_access(access, out);
        g_string_append_c(out, '\n');
    }
}

void ff_dump(const ff_function_t *function, GString *out) {
    static const char *const conventions[FF_CONVENTION_COUNT] = {"ccc",    "amdgpu_gfx", "kernel",
                                                                 "shader", "other",      "chain"};
    const ff_properties_t *properties = &function->properties;
    g_string_append_printf(out, "%s, LLVM %u, %s, wave%u, %s, flags %#x\n", ff_stage_name(properties->stage),
                           properties->llvm_version, properties->gpu, properties->wave_size,
                           conventions[properties->convention], properties->flags);
    FF_EACH (object, function->objects)
        if (!(object->flags & FF_OBJECT_REMOVED)) {
            g_string_append_printf(
                out,
                "%%stack.%td: %s, stack ID %u, size %" PRId64 ", align %u, offset %" PRId64 ", flags %#x\n",
                object - function->objects, object->type == FF_OBJECT_SPILL_SLOT ? "slot" : "local",
                object->stack_id, object->size, object->alignment, object->offset, object->flags);
        }
    FF_EACH (vreg, function->vregs)
        g_string_append_printf(out, "%%%td:%s%c", vreg - function->vregs, function->names[vreg->class_name],
                               vreg + 1 == vreg_end ? '\n' : ' ');
    FF_EACH (block, function->blocks)
        dump_block(function, block, out);
}
