/* Stack colouring: local objects that are never in use together become one.
 *
 * Needs the lifetime markers, and removes them. Keeps each access at the same byte of its object. */
#include "proto/splice.h"
#include "worker/passes/alias_info.h"
#include "worker/passes/coloring.h"
#include "worker/passes/passes.h"

static void remove_markers(ff_job_t *job) {
    ff_function_t *function = job->function;
    ff_splice_t splice = {0};
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        ff_range_t range = function->blocks[block].instructions;
        for (uint32_t index = range.first; index < ff_range_end(range); index++) {
            ff_op_kind_t kind = ff_kind_of(job, &function->instructions[index]);
            if (kind == FF_OP_LIFETIME_START || kind == FF_OP_LIFETIME_END)
                ff_splice_remove(&splice, block, index);
        }
    }
    ff_splice_apply(&splice, function);
}

void ff_color_stack(ff_job_t *job) {
    if (!job->function->objects)
        return;
    ff_lives_t lives = ff_local_lives(job);
    ff_lives_remark(job, &lives);
    const uint32_t *by_size = ff_members_by_size(job, &lives);
    ff_coloring_t coloring = ff_color_in_order(job, &lives, by_size);

    /* A colour lives in its largest member, which keeps its name and its debug information. */
    uint32_t *home_of = ff_arena_indices(job->arena, coloring.count);
    ff_bits_t shared = ff_bits_new(job->arena, FF_COUNT(job->function->objects));
    for (uint32_t i = 0; i < lives.count; i++) {
        uint32_t *home = &home_of[coloring.color_of[by_size[i]]];
        if (*home == FF_NONE)
            *home = by_size[i];
        else
            ff_bits_add(shared, lives.members[*home].object);
    }
    remove_markers(job);
    ff_merge_colors(job, &lives, &coloring, home_of);
    ff_weaken_alias_info(job, shared);
}
