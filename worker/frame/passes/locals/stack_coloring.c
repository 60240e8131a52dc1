/* Stack colouring: local objects that are never in use together become one.
 *
 * Needs the lifetime markers, and removes them. Keeps each access at the same byte of its object. */
#include "worker/frame/passes/coloring.h"
#include "worker/frame/passes/locals/locals.h"
#include "worker/frame/passes/passes.h"

void ff_color_stack(ff_job_t *job) {
    if (!job->function->objects || job->locals_are_done)
        return;
    if (ff_has_bundled_marker(job)) {
        ff_result_remark(job->result, FF_NONE,
                         "locals are left as they are: a lifetime marker is in a bundle");
        return;
    }
    ff_lives_t lives = ff_local_lives(job);
    ff_lives_remark(job, &lives);
    const uint32_t *by_size = ff_members_by_size(job, &lives);
    ff_coloring_t coloring = ff_color_in_order(job, &lives, by_size);

    /* A colour lives in its largest member, which keeps its name and its debug information. */
    const uint32_t *home_of = ff_first_of_colors(job, &lives, &coloring, by_size);
    ff_bits_t shared = ff_bits_new(job->arena, FF_COUNT(job->function->objects));
    for (uint32_t member = 0; member < lives.count; member++) {
        uint32_t home = lives.members[home_of[coloring.color_of[member]]].object;
        if (home == lives.members[member].object)
            continue;
        ff_member_object(job, &lives, member)->host = home + 1;
        ff_bits_add(shared, lives.members[member].object);
        ff_bits_add(shared, home);
    }
    ff_weaken_alias_info(job, &lives.addresses, shared);
    ff_remove_markers(job, &lives);
    ff_merge_colors(job, &lives, &coloring, home_of);
}
