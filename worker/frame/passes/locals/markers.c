#include "worker/frame/analysis/blocks.h"
#include "worker/frame/passes/locals/locals.h"
#include "worker/frame/passes/removal.h"

static bool is_marker(const ff_job_t *job, uint32_t index) {
    ff_op_kind_t kind = ff_kind_of(job, &job->function->instructions[index]);
    return kind == FF_OP_LIFETIME_START || kind == FF_OP_LIFETIME_END;
}

bool ff_has_bundled_marker(const ff_job_t *job) {
    for (uint32_t index = 0; index < FF_COUNT(job->function->instructions); index++)
        if (ff_is_in_bundle(job->function, index) && is_marker(job, index))
            return true;
    return false;
}

void ff_remove_markers(ff_job_t *job, const ff_lives_t *lives) {
    ff_function_t *function = job->function;
    ff_splice_t splice = {0};
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        ff_range_t range = function->blocks[block].instructions;
        for (uint32_t index = range.first; index < ff_range_end(range); index++)
            if (is_marker(job, index))
                ff_splice_remove(&splice, block, index);
    }
    ff_splice_apply(&splice, function);
    FF_EACH_BIT (object, lives->unused)
        function->objects[object].flags |= FF_OBJECT_REMOVED;
    ff_forget_removed_objects(job);
}
