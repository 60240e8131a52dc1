#include "worker/frame/passes/locals/locals.h"
#include "worker/frame/passes/removal.h"

void ff_remove_markers(ff_job_t *job, const ff_lives_t *lives) {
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
    FF_EACH_BIT (object, lives->unused)
        function->objects[object].flags |= FF_OBJECT_REMOVED;
    ff_forget_removed_objects(job);
}
