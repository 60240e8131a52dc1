/* Slot colouring: spill slots that never hold a value at the same time share.
 *
 * Each stack ID is coloured apart, since an sgpr-spill slot stands for VGPR lanes and not for memory. Keeps
 * the value that every restore yields, for waiting lanes too. */
#include "worker/frame/passes/passes.h"
#include "worker/frame/passes/removal.h"
#include "worker/frame/passes/slots/slots.h"

static void color_stack_id(ff_job_t *job, const ff_spills_t *spills, ff_stack_id_t stack_id) {
    ff_lives_t lives = ff_slot_lives(job, spills, stack_id);
    ff_lives_remark(job, &lives);
    if (lives.count == 0)
        return;
    const uint64_t *weights = ff_spill_weights(job, spills, &lives);
    ff_coloring_t coloring = ff_best_coloring(job, spills, &lives, weights);
    bool may_pack = stack_id == FF_STACK_DEFAULT && !(job->options & FF_OPTION_NO_SHARING);
    if (!may_pack || !ff_repack_slots(job, spills, &lives, &coloring))
        ff_merge_colors(job, &lives, &coloring, ff_places_of_colors(job, &lives, &coloring, weights));
}

void ff_color_slots(ff_job_t *job) {
    if (!job->function->objects)
        return;
    ff_spills_t spills = ff_find_spills(job);
    ff_remove_unused_slots(job, &spills);
    /* The default stack comes last, as packing may add objects of which `spills` knows nothing. */
    for (ff_stack_id_t stack_id = FF_STACK_ID_COUNT; stack_id-- > FF_STACK_DEFAULT;)
        color_stack_id(job, &spills, stack_id);
    if (!(job->function->properties.flags & FF_FUNCTION_RETURNS_TWICE))
        ff_remove_write_backs(job);
    ff_clear_false_last_uses(job);
}
