#include "worker/frame/analysis/lives.h"

#include "worker/frame/analysis/rank.h"

ff_lives_t ff_lives_begin(const ff_job_t *job) {
    uint32_t objects = FF_COUNT(job->function->objects);
    return (ff_lives_t){
        .members = FF_NEW(job->arena, ff_member_t, objects),
        .member_of = ff_arena_indices(job->arena, objects),
        .left_alone = FF_NEW(job->arena, const char *, objects),
        .unused = ff_bits_new(job->arena, objects),
    };
}

static const char *common_obstacle(const ff_function_t *function, const ff_object_t *object) {
    if (object->flags & FF_OBJECT_PINNED)
        return "the frame information names it";
    if (function->properties.flags & FF_FUNCTION_RETURNS_TWICE)
        return "the function calls one that returns twice";
    return NULL;
}

void ff_lives_admit(const ff_job_t *job, ff_lives_t *lives, uint32_t object, const char *obstacle) {
    lives->left_alone[object] =
        obstacle ? obstacle : common_obstacle(job->function, &job->function->objects[object]);
    if (lives->left_alone[object])
        return;
    lives->member_of[object] = lives->count;
    const ff_object_t *whole = &job->function->objects[object];
    lives->members[lives->count++] = (ff_member_t){object, 0, whole->size, whole->alignment};
}

void ff_lives_keep_apart(ff_lives_t *lives) {
    for (uint32_t member = 0; member < lives->count; member++) {
        if (lives->intervals) {
            lives->intervals[member] = FF_WHOLE_LINE;
        } else {
            ff_bits_fill(ff_row(lives->conflicts, member), lives->count);
            ff_bits_remove(ff_row(lives->conflicts, member), member);
        }
    }
}

const uint32_t *ff_members_by_size(const ff_job_t *job, const ff_lives_t *lives) {
    uint64_t *sizes = FF_NEW(job->arena, uint64_t, lives->count);
    for (uint32_t member = 0; member < lives->count; member++)
        sizes[member] = (uint64_t)lives->members[member].size;
    return ff_rank(job->arena, sizes, lives->count);
}

void ff_lives_remark(const ff_job_t *job, const ff_lives_t *lives) {
    for (uint32_t object = 0; object < FF_COUNT(job->function->objects); object++)
        if (lives->left_alone[object])
            ff_result_remark(job->result, object, "%%stack.%u is left alone: %s",
                             job->function->objects[object].id, lives->left_alone[object]);
}
