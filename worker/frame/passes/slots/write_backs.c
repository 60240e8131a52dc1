#include "proto/splice.h"
#include "worker/frame/passes/slots/slots.h"

static bool writes_back(const ff_job_t *job, const ff_spills_t *spills, const ff_spill_t *restore,
                        const ff_spill_t *save) {
    if (restore->saves || !save->saves || restore->block != save->block || restore->slot != save->slot ||
        restore->offset != save->offset || restore->bytes != save->bytes ||
        spills->usage[save->slot].obstacle)
        return false;
    for (uint32_t between = restore->instruction + 1; between < save->instruction; between++)
        if (ff_kind_of(job, &job->function->instructions[between]) != FF_OP_DEBUG)
            return false;
    const ff_operand_t *restored = ff_spilled_register(job, restore);
    const ff_operand_t *saved = ff_spilled_register(job, save);
    return restored->kind == saved->kind && restored->value == saved->value &&
           restored->subreg == saved->subreg && ff_spill_stands_alone(job, restore) &&
           ff_spill_stands_alone(job, save);
}

void ff_remove_write_backs(ff_job_t *job) {
    ff_spills_t spills = ff_find_spills(job);
    ff_splice_t splice = {0};
    for (uint32_t i = 1; i < spills.all.count; i++) {
        const ff_spill_t *restore = &spills.spills[i - 1];
        const ff_spill_t *save = &spills.spills[i];
        if (!writes_back(job, &spills, restore, save))
            continue;
        ff_splice_remove(&splice, save->block, save->instruction);
        const ff_operand_t *saved = ff_spilled_register(job, save);
        if (saved->kind == FF_OPERAND_PHYSREG && (saved->flags & FF_OPERAND_KILLED))
            ff_splice_remove(&splice, restore->block, restore->instruction);
    }
    ff_splice_apply(&splice, job->function);
}
