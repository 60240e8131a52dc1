#include "worker/frame/passes/removal.h"

void ff_forget_removed_objects(ff_job_t *job) {
    ff_function_t *function = job->function;
    FF_EACH (instruction, function->instructions) {
        if (ff_kind_of(job, instruction) != FF_OP_DEBUG)
            continue;
        FF_EACH_IN (operand, function->operands, instruction->operands)
            if (operand->kind == FF_OPERAND_OBJECT &&
                (function->objects[operand->value].flags & FF_OBJECT_REMOVED))
                *operand = ff_physreg_operand(FF_NOREG, 0);
    }
}

void ff_remove_unused_slots(ff_job_t *job, const ff_spills_t *spills) {
    for (uint32_t index = 0; index < FF_COUNT(job->function->objects); index++)
        if (ff_slot_is_unused(job, spills, index))
            job->function->objects[index].flags |= FF_OBJECT_REMOVED;
    ff_forget_removed_objects(job);
}
