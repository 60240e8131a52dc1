#include "tests/mir/support.h"

#include "proto/arena.h"

#include <inttypes.h>

typedef struct {
    const ff_function_t *function;
    GString *out;
    uint32_t *vreg_ranks;
    uint32_t *symbol_ranks;
    uint32_t next_rank;
} describer_t;

/* Its order of first appearance. */
static uint32_t rank(describer_t *describer, uint32_t *slot) {
    if (*slot == FF_NONE)
        *slot = describer->next_rank++;
    return *slot;
}

static void describe_physreg(describer_t *describer, ff_physreg_t reg) {
    ff_physreg_format(reg, describer->function->names, g_string_append(describer->out, " $"));
}

static void describe_object_name(describer_t *describer, uint32_t index) {
    const ff_object_t *object = &describer->function->objects[index];
    g_string_append_printf(describer->out, " %s.%u", object->flags & FF_OBJECT_FIXED ? "fixed" : "stack",
                           object->id);
}

static void describe_operand(describer_t *describer, const ff_operand_t *operand) {
    const ff_function_t *function = describer->function;
    GString *out = describer->out;
    uint32_t index = (uint32_t)operand->value;
    g_string_append_printf(out, " [kind %u flags %x tied %u", operand->kind, operand->flags, operand->tied);
    if (operand->subreg)
        ff_subreg_format(operand->subreg, function->names, g_string_append_c(out, ' '));
    switch (operand->kind) {
    case FF_OPERAND_VREG:
        g_string_append_printf(out, " %%%u:%s flags %x", rank(describer, &describer->vreg_ranks[index]),
                               function->names[function->vregs[index].class_name],
                               function->vregs[index].flags);
        describe_physreg(describer, function->vregs[index].preferred);
        break;
    case FF_OPERAND_PHYSREG:
        describe_physreg(describer, index);
        break;
    case FF_OPERAND_OBJECT:
        describe_object_name(describer, index);
        break;
    case FF_OPERAND_SUBREG:
        ff_subreg_format((ff_subreg_t)index, function->names, g_string_append_c(out, ' '));
        break;
    case FF_OPERAND_NAMED_MASK:
        g_string_append_printf(out, " %s", function->names[index]);
        break;
    case FF_OPERAND_CUSTOM_MASK:
        FF_EACH_IN (reg, function->mask_registers, function->masks[index])
            describe_physreg(describer, *reg);
        break;
    case FF_OPERAND_SYMBOL:
        g_string_append_printf(out, " %u", rank(describer, &describer->symbol_ranks[index]));
        break;
    default:
        g_string_append_printf(out, " %" PRId64, operand->value);
    }
    g_string_append_c(out, ']');
}

static void describe_access(describer_t *describer, const ff_access_t *access) {
    g_string_append_printf(describer->out, " (flags %x size %u align %u space %u offset %" PRId64 " kind %u",
                           access->flags, access->size, access->base_alignment, access->address_space,
                           access->offset, access->pointer_kind);
    if (access->pointer_kind == FF_POINTER_OBJECT)
        describe_object_name(describer, access->pointer);
    else if (access->pointer_kind == FF_POINTER_VALUE || access->pointer_kind == FF_POINTER_PSEUDO)
        g_string_append_printf(describer->out, " %u",
                               rank(describer, &describer->symbol_ranks[access->pointer]));
    g_string_append_c(describer->out, ')');
}

static void describe_block(describer_t *describer, const ff_block_t *block) {
    const ff_function_t *function = describer->function;
    g_string_append_printf(describer->out, "\nbb.%u", block->number);
    FF_EACH_IN (successor, function->successors, block->successors)
        g_string_append_printf(describer->out, " ->%u", *successor);
    FF_EACH_IN (live_in, function->live_ins, block->live_ins) {
        describe_physreg(describer, live_in->reg);
        g_string_append_printf(describer->out, ":%" PRIx64, live_in->lane_mask);
    }
    FF_EACH_IN (instruction, function->instructions, block->instructions) {
        g_string_append_printf(describer->out, "\n%s flags %x", function->names[instruction->opcode],
                               instruction->flags);
        FF_EACH_IN (operand, function->operands, instruction->operands)
            describe_operand(describer, operand);
        FF_EACH_IN (access, function->accesses, instruction->accesses)
            describe_access(describer, access);
    }
}

static void describe_objects(describer_t *describer, uint32_t list) {
    FF_EACH (object, describer->function->objects) {
        if ((object->flags & (FF_OBJECT_FIXED | FF_OBJECT_REMOVED)) == list) {
            g_string_append_printf(
                describer->out, "\nobject %u type %u stack %u flags %x align %u size %" PRId64 " at %" PRId64,
                object->id, object->type, object->stack_id, object->flags, object->alignment, object->size,
                object->offset);
        }
    }
}

char *describe(const ff_function_t *function) {
    g_auto(ff_arena_t) arena = {0};
    const ff_properties_t *properties = &function->properties;
    describer_t describer = {
        .function = function,
        .out = g_string_new(NULL),
        .vreg_ranks = ff_arena_indices(&arena, FF_COUNT(function->vregs)),
        .symbol_ranks = ff_arena_indices(&arena, function->symbol_count),
    };
    g_string_printf(describer.out, "%s wave %u convention %u flags %x align %u", properties->gpu,
                    properties->wave_size, properties->convention, properties->flags,
                    properties->max_alignment);
    describe_physreg(&describer, properties->scratch_resource);
    describe_physreg(&describer, properties->stack_pointer);
    describe_physreg(&describer, properties->frame_pointer);
    describe_physreg(&describer, properties->exec_copy);
    describe_physreg(&describer, properties->long_branch);
    g_string_append_printf(describer.out, " points %u %u limit %u", properties->save_block,
                           properties->restore_block, properties->vgpr_limit);
    g_string_append(describer.out, "\nspill");
    FF_EACH (reg, function->spill_vgprs)
        describe_physreg(&describer, *reg);
    g_string_append(describer.out, "\nwwm");
    FF_EACH (reg, function->wwm_registers)
        describe_physreg(&describer, *reg);
    describe_objects(&describer, FF_OBJECT_FIXED);
    describe_objects(&describer, 0);
    FF_EACH (block, function->blocks)
        describe_block(&describer, block);
    return g_string_free(describer.out, false);
}
