#include "worker/frame/analysis/touched.h"

#include "worker/frame/analysis/bits.h"

static void touch(ff_touched_t *touched, ff_physreg_t reg, uint8_t how) {
    ff_register_file_t file = ff_physreg_file(reg);
    if (file != FF_FILE_SGPR && file != FF_FILE_VGPR)
        return;
    uint8_t *registers = file == FF_FILE_SGPR ? touched->sgprs : touched->vgprs;
    uint32_t end = (ff_physreg_first(reg) + ff_physreg_halves(reg) + 1) / 2;
    for (uint32_t number = ff_physreg_first(reg) / 2;
         number < MIN(end, file == FF_FILE_SGPR ? FF_SGPR_COUNT : FF_VGPR_COUNT); number++)
        registers[number] |= how;
}

static void clobber(ff_touched_t *touched, const ff_function_t *function, const ff_operand_t *mask,
                    ff_bits_t seen) {
    if (ff_bits_has(seen, (uint32_t)mask->value))
        return;
    ff_bits_add(seen, (uint32_t)mask->value);
    for (uint32_t number = 0; number < FF_SGPR_COUNT; number++)
        if (!ff_mask_preserves(function, mask, ff_sgpr(number)))
            touched->sgprs[number] |= FF_TOUCH_CHANGED;
    for (uint32_t number = 0; number < FF_VGPR_COUNT; number++)
        if (!ff_mask_preserves(function, mask, ff_vgpr(number)))
            touched->vgprs[number] |= FF_TOUCH_CHANGED;
}

static void touch_reserved(ff_touched_t *touched, const ff_function_t *function) {
    const ff_properties_t *properties = &function->properties;
    const ff_physreg_t reserved[] = {properties->scratch_resource, properties->stack_pointer,
                                     properties->frame_pointer, properties->long_branch};
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        touch(touched, reserved[i], FF_TOUCH_RESERVED);
    FF_EACH (reg, function->wwm_registers)
        touch(touched, *reg, FF_TOUCH_RESERVED);
    FF_EACH (reg, function->spill_vgprs)
        touch(touched, *reg, FF_TOUCH_RESERVED);
}

ff_touched_t ff_touched_registers(const ff_job_t *job) {
    const ff_function_t *function = job->function;
    ff_touched_t touched = {0};
    ff_bits_t named_masks = ff_bits_new(job->arena, FF_COUNT(function->names));
    ff_bits_t custom_masks = ff_bits_new(job->arena, FF_COUNT(function->masks));
    FF_EACH (instruction, function->instructions) {
        if (ff_kind_of(job, instruction) == FF_OP_DEBUG)
            continue;
        FF_EACH_IN (operand, function->operands, instruction->operands) {
            if (operand->kind == FF_OPERAND_PHYSREG)
                touch(&touched, (ff_physreg_t)operand->value,
                      FF_TOUCH_NAMED | (operand->flags & FF_OPERAND_DEF ? FF_TOUCH_CHANGED : 0));
            else if (operand->kind == FF_OPERAND_NAMED_MASK)
                clobber(&touched, function, operand, named_masks);
            else if (operand->kind == FF_OPERAND_CUSTOM_MASK)
                clobber(&touched, function, operand, custom_masks);
        }
    }
    FF_EACH (block, function->blocks)
        FF_EACH_IN (live_in, function->live_ins, block->live_ins)
            touch(&touched, live_in->reg, FF_TOUCH_LIVE_IN);
    touch_reserved(&touched, function);
    return touched;
}
