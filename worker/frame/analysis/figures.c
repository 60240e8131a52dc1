#include "worker/frame/analysis/figures.h"

#include "worker/frame/analysis/peak.h"

static bool is_in_memory(const ff_object_t *object) {
    return object->stack_id == FF_STACK_DEFAULT && !(object->flags & FF_OBJECT_REMOVED);
}

int64_t ff_end_of_fixed(const ff_function_t *function) {
    int64_t end = 0;
    FF_EACH (object, function->objects)
        if (is_in_memory(object) && (object->flags & FF_OBJECT_FIXED))
            end = MAX(end, object->offset + object->size);
    return end;
}

int64_t ff_end_of_local_block(const ff_function_t *function) {
    int64_t end = 0;
    FF_EACH (object, function->objects)
        if (is_in_memory(object) && (object->flags & FF_OBJECT_LOCAL_OFFSET))
            end = MAX(end, object->offset + object->size);
    return end;
}

int64_t ff_start_of_local_block(const ff_function_t *function) {
    uint32_t block_alignment = 1;
    FF_EACH (object, function->objects)
        if (is_in_memory(object) && (object->flags & FF_OBJECT_LOCAL_OFFSET))
            block_alignment = MAX(block_alignment, object->alignment);
    return ff_align_up(ff_end_of_fixed(function), block_alignment);
}

static int64_t placed_bytes(const ff_function_t *function) {
    return ff_start_of_local_block(function) + ff_end_of_local_block(function);
}

uint64_t ff_frame_bytes(const ff_function_t *function) {
    int64_t bytes = placed_bytes(function);
    FF_EACH (object, function->objects)
        if (is_in_memory(object) && ff_object_is_loose(object) && object->size > 0)
            bytes = ff_align_up(bytes, object->alignment) + object->size;
    return (uint64_t)bytes;
}

/* Where saves write parts of a slot, its separate lives can seem to conflict more than it does as a whole. */
static ff_lives_t frame_lives(const ff_job_t *job, uint64_t *peak) {
    if (job->function->properties.stage == FF_STAGE_LOCALS) {
        ff_lives_t locals = ff_local_lives(job);
        *peak = ff_find_peak(job->arena, &locals).bytes;
        return locals;
    }
    ff_spills_t spills = ff_find_spills(job);
    ff_lives_t whole = ff_slot_lives(job, &spills, FF_STACK_DEFAULT);
    *peak = ff_find_peak(job->arena, &whole).bytes;
    if (whole.count == 0)
        return whole;
    ff_lives_t split = ff_split_slot_lives(job, &spills, FF_STACK_DEFAULT);
    uint64_t split_peak = ff_find_peak(job->arena, &split).bytes;
    if (split_peak > *peak)
        return whole;
    *peak = split_peak;
    return split;
}

ff_lives_t ff_frame_lives(const ff_job_t *job) {
    uint64_t peak = 0;
    return frame_lives(job, &peak);
}

uint64_t ff_frame_bound(const ff_job_t *job) {
    const ff_function_t *function = job->function;
    if (!function->objects)
        return 0;
    uint64_t bytes = 0;
    ff_lives_t lives = frame_lives(job, &bytes);
    for (uint32_t index = 0; index < FF_COUNT(function->objects); index++) {
        const ff_object_t *object = &function->objects[index];
        if (is_in_memory(object) && ff_object_is_loose(object) && lives.member_of[index] == FF_NONE &&
            !ff_bits_has(lives.unused, index))
            bytes += (uint64_t)object->size;
    }
    return bytes + (uint64_t)placed_bytes(function);
}

static int by_value(const void *a, const void *b) {
    return FF_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

uint64_t ff_lane_count(const ff_job_t *job) {
    const ff_function_t *function = job->function;
    uint64_t *written = NULL;
    FF_EACH (instruction, function->instructions) {
        if (ff_kind_of(job, instruction) != FF_OP_LANE_WRITE ||
            instruction->operands.count <= FF_LANE_OPERAND)
            continue;
        const ff_operand_t *vgpr = ff_operand_at(function, instruction, 0);
        arrput(written, (uint64_t)vgpr->value << 16 | (uint64_t)vgpr->kind << 8 |
                            (uint8_t)vgpr[FF_LANE_OPERAND].value);
    }
    FF_SORT(written, by_value);
    uint64_t lanes = 0;
    FF_EACH (lane, written)
        lanes += lane == written || lane[0] != lane[-1];
    arrfree(written);
    FF_EACH (object, function->objects)
        if (object->stack_id == FF_STACK_SGPR_SPILL && !(object->flags & FF_OBJECT_REMOVED))
            lanes += (uint64_t)object->size / 4;
    return lanes;
}

uint64_t ff_copy_count(const ff_job_t *job) {
    uint64_t copies = 0;
    FF_EACH (instruction, job->function->instructions)
        copies += ff_kind_of(job, instruction) == FF_OP_COPY;
    return copies;
}
