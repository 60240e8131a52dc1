#include "worker/analysis/figures.h"

#include "worker/analysis/lives.h"

enum {
    CLIQUE_SEEDS = 64,
};

static bool is_in_memory(const ff_object_t *object) {
    return object->stack_id == FF_STACK_DEFAULT && !(object->flags & FF_OBJECT_REMOVED);
}

static uint64_t aligned(uint64_t offset, uint32_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

static uint64_t placed_bytes(const ff_function_t *function) {
    int64_t fixed = 0;
    int64_t local_block = 0;
    uint32_t block_alignment = 1;
    FF_EACH (object, function->objects) {
        if (!is_in_memory(object))
            continue;
        if (object->flags & FF_OBJECT_FIXED) {
            fixed = MAX(fixed, object->offset + object->size);
        } else if (object->flags & FF_OBJECT_LOCAL_OFFSET) {
            local_block = MAX(local_block, object->offset + object->size);
            block_alignment = MAX(block_alignment, object->alignment);
        }
    }
    return aligned((uint64_t)fixed, block_alignment) + (uint64_t)local_block;
}

uint64_t ff_frame_bytes(const ff_function_t *function) {
    uint64_t bytes = placed_bytes(function);
    FF_EACH (object, function->objects)
        if (is_in_memory(object) && ff_object_is_loose(object) && object->size > 0)
            bytes = aligned(bytes, object->alignment) + (uint64_t)object->size;
    return bytes;
}

/* Members that all conflict with one another lie side by side in every layout. */
static uint64_t heavy_clique_bytes(const ff_job_t *job, const ff_lives_t *lives) {
    const uint32_t *by_size = ff_members_by_size(job, lives);
    ff_bits_t compatible = ff_bits_new(job->arena, lives->count);
    uint64_t heaviest = 0;
    for (uint32_t seed = 0; seed < MIN(lives->count, CLIQUE_SEEDS); seed++) {
        ff_bits_copy(compatible, ff_row(lives->conflicts, by_size[seed]));
        uint64_t bytes = (uint64_t)lives->members[by_size[seed]].size;
        for (uint32_t i = 0; i < lives->count; i++) {
            if (ff_bits_has(compatible, by_size[i])) {
                bytes += (uint64_t)lives->members[by_size[i]].size;
                ff_bits_intersect(compatible, ff_row(lives->conflicts, by_size[i]));
            }
        }
        heaviest = MAX(heaviest, bytes);
    }
    return heaviest;
}

uint64_t ff_frame_bound(const ff_job_t *job) {
    const ff_function_t *function = job->function;
    if (!function->objects)
        return 0;
    ff_spills_t spills = ff_find_spills(job);
    ff_lives_t lives = function->properties.stage == FF_STAGE_LOCALS
                           ? ff_local_lives(job)
                           : ff_slot_lives(job, &spills, FF_STACK_DEFAULT);
    uint64_t bytes = placed_bytes(function) + heavy_clique_bytes(job, &lives);
    for (uint32_t index = 0; index < FF_COUNT(function->objects); index++) {
        const ff_object_t *object = &function->objects[index];
        if (is_in_memory(object) && ff_object_is_loose(object) && lives.member_of[index] == FF_NONE &&
            !ff_slot_is_unused(job, &spills, index))
            bytes += (uint64_t)object->size;
    }
    return bytes;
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
