#include "worker/frame/analysis/job.h"

ff_job_t ff_job_new(ff_arena_t *arena, ff_function_t *function, ff_recipe_t recipe) {
    ff_job_t job = {
        .function = function,
        .gpu = ff_gpu_describe(function->properties.gpu),
        .options = recipe.options,
        .effort = recipe.effort,
        .arena = arena,
        .cfg = ff_cfg_of(arena, function),
    };
    ff_describe_new_names(&job);
    return job;
}

void ff_job_clear(ff_job_t *job) {
    arrfree(job->opcodes);
}

void ff_describe_new_names(ff_job_t *job) {
    for (uint32_t name = FF_COUNT(job->opcodes); name < FF_COUNT(job->function->names); name++)
        arrput(job->opcodes, ff_opcode_describe(job->function->names[name]));
}
