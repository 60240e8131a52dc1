/* gfx12 may discard what a load has read if the load is marked as the last use. Removing a write-back makes
 * such a mark false, in LLVM's slot colouring as in ours. */
#include "worker/frame/passes/slots/slots.h"

static bool has_last_use(const ff_function_t *function) {
    FF_EACH (access, function->accesses)
        if (access->flags & FF_ACCESS_LAST_USE)
            return true;
    return false;
}

void ff_clear_false_last_uses(ff_job_t *job) {
    ff_function_t *function = job->function;
    if (!has_last_use(function))
        return;
    ff_spills_t spills = ff_find_spills(job);
    ff_lives_t lives = ff_split_slot_lives(job, &spills, FF_STACK_DEFAULT);
    const ff_event_t *event = lives.liveness.events;
    for (uint32_t i = 0; i < spills.all.count; i++) {
        if (lives.member_of_spill[i] == FF_NONE)
            continue;
        if (event->was_live)
            FF_EACH_IN (access, function->accesses, function->instructions[event->instruction].accesses)
                access->flags &= (uint16_t)~FF_ACCESS_LAST_USE;
        event++;
    }
}
