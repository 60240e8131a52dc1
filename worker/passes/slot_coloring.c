/* Slot colouring: spill slots that never hold a value at the same time become one.
 *
 * Each stack ID is coloured apart, since an sgpr-spill slot stands for VGPR lanes and not for memory. Keeps
 * the value that every restore yields, for waiting lanes too. */
#include "proto/splice.h"
#include "worker/analysis/rank.h"
#include "worker/passes/coloring.h"
#include "worker/passes/passes.h"
#include "worker/passes/removal.h"

/* Largest first wastes least on most functions; hottest first is better on a few. */
static ff_coloring_t best_coloring(const ff_job_t *job, const ff_lives_t *lives, const uint64_t *weights) {
    ff_coloring_t by_size = ff_color_in_order(job, lives, ff_members_by_size(job, lives));
    ff_coloring_t by_weight = ff_color_in_order(job, lives, ff_rank(job->arena, weights, lives->count));
    return by_weight.bytes < by_size.bytes ? by_weight : by_size;
}

static void color_stack_id(ff_job_t *job, const ff_spills_t *spills, ff_stack_id_t stack_id) {
    ff_lives_t lives = ff_slot_lives(job, spills, stack_id);
    ff_lives_remark(job, &lives);
    if (lives.count == 0)
        return;
    uint64_t *weights = FF_NEW(job->arena, uint64_t, lives.count);
    for (uint32_t member = 0; member < lives.count; member++)
        weights[member] = spills->usage[lives.members[member].object].weight;
    ff_coloring_t coloring = best_coloring(job, &lives, weights);

    /* llc lays slots out in their order, so the hottest colour takes the first one's place. */
    uint64_t *color_weights = FF_NEW(job->arena, uint64_t, coloring.count);
    for (uint32_t member = 0; member < lives.count; member++)
        color_weights[coloring.color_of[member]] += weights[member];
    const uint32_t *hottest_first = ff_rank(job->arena, color_weights, coloring.count);
    uint32_t *home_of = FF_NEW(job->arena, uint32_t, coloring.count);
    for (uint32_t place = 0; place < coloring.count; place++)
        home_of[hottest_first[place]] = place;
    ff_merge_colors(job, &lives, &coloring, home_of);
}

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

static void remove_write_backs(ff_job_t *job) {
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

void ff_color_slots(ff_job_t *job) {
    if (!job->function->objects)
        return;
    ff_spills_t spills = ff_find_spills(job);
    ff_remove_unused_slots(job, &spills);
    for (ff_stack_id_t stack_id = 0; stack_id < FF_STACK_ID_COUNT; stack_id++)
        color_stack_id(job, &spills, stack_id);
    if (!(job->function->properties.flags & FF_FUNCTION_RETURNS_TWICE))
        remove_write_backs(job);
}
