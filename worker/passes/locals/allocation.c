/* Local stack allocation: each local object gets an offset, and those never in use together may overlap.
 *
 * Needs the lifetime markers, and removes them. The objects become fixed ones, above the stack arguments,
 * since that is the only layout that llc reads back from MIR. Inside the compiler they go to the local block.
 */
#include "proto/limits.h"
#include "worker/analysis/figures.h"
#include "worker/passes/locals/locals.h"
#include "worker/passes/packer.h"
#include "worker/passes/passes.h"

enum {
    STACK_POINTER_ALIGNMENT = 16,
    HEAT_SCALE = 1 << 20,
};

/* llc realigns the frame of a function that needs it, but not the fixed objects. A kernel's begin at 0. */
static uint32_t object_that_realigns(const ff_job_t *job, const ff_lives_t *lives) {
    if ((job->options & FF_OPTION_LOCAL_BLOCK) || (job->function->properties.flags & FF_FUNCTION_ENTRY))
        return FF_NONE;
    for (uint32_t member = 0; member < lives->count; member++)
        if (lives->members[member].alignment > STACK_POINTER_ALIGNMENT)
            return lives->members[member].object;
    return FF_NONE;
}

/* References for each byte. What is small and often named should lie within reach of an immediate. */
static const uint64_t *heat_of_members(const ff_job_t *job, const ff_lives_t *lives) {
    const ff_function_t *function = job->function;
    uint64_t *heat = FF_NEW(job->arena, uint64_t, lives->count);
    FF_EACH (instruction, function->instructions) {
        ff_op_kind_t kind = ff_kind_of(job, instruction);
        if (kind == FF_OP_DEBUG || kind == FF_OP_LIFETIME_START || kind == FF_OP_LIFETIME_END)
            continue;
        FF_EACH_IN (operand, function->operands, instruction->operands)
            if (operand->kind == FF_OPERAND_OBJECT && lives->member_of[operand->value] != FF_NONE)
                heat[lives->member_of[operand->value]] += HEAT_SCALE;
    }
    for (uint32_t member = 0; member < lives->count; member++)
        heat[member] /= (uint64_t)lives->members[member].size;
    return heat;
}

static ff_bits_t overlapping_objects(const ff_job_t *job, const ff_lives_t *lives, const ff_spot_t *spots) {
    ff_bits_t overlapping = ff_bits_new(job->arena, FF_COUNT(job->function->objects));
    const ff_spot_t *furthest = spots;
    for (const ff_spot_t *spot = spots + 1; spot < spots + lives->count; spot++) {
        if (spot->offset < furthest->end) {
            ff_bits_add(overlapping, lives->members[spot->member].object);
            ff_bits_add(overlapping, lives->members[furthest->member].object);
        }
        if (spot->end > furthest->end)
            furthest = spot;
    }
    return overlapping;
}

static int64_t first_free_offset(const ff_job_t *job) {
    return job->options & FF_OPTION_LOCAL_BLOCK ? ff_end_of_local_block(job->function)
                                                : ff_end_of_fixed(job->function);
}

static ff_bits_t place_objects(ff_job_t *job, const ff_lives_t *lives, const ff_spot_t *spots) {
    uint32_t first_id = 0;
    FF_EACH (object, job->function->objects)
        if (object->flags & FF_OBJECT_FIXED)
            first_id = MAX(first_id, object->id + 1);
    ff_bits_t placed = ff_bits_new(job->arena, FF_COUNT(job->function->objects));
    for (const ff_spot_t *spot = spots; spot < spots + lives->count; spot++) {
        ff_object_t *object = ff_member_object(job, lives, spot->member);
        if (job->options & FF_OPTION_LOCAL_BLOCK) {
            object->flags |= FF_OBJECT_LOCAL_OFFSET;
        } else {
            object->flags |= FF_OBJECT_FIXED | FF_OBJECT_ALIASED;
            object->id = first_id + spot->member;
        }
        object->offset = spot->offset;
        ff_bits_add(placed, lives->members[spot->member].object);
    }
    return placed;
}

void ff_allocate_locals(ff_job_t *job) {
    if (!job->function->objects)
        return;
    ff_lives_t lives = ff_local_lives(job);
    if (lives.count == 0)
        return;
    uint32_t realigning = object_that_realigns(job, &lives);
    if (realigning != FF_NONE) {
        ff_result_remark(job->result, realigning,
                         "locals get no offsets, and can share only as whole objects: %%stack.%u makes llc "
                         "realign the frame",
                         job->function->objects[realigning].id);
        return;
    }
    if (job->options & FF_OPTION_NO_SHARING)
        for (uint32_t member = 0; member < lives.count; member++)
            ff_bits_fill(ff_row(lives.conflicts, member), lives.count);
    ff_packing_t packing = ff_find_packing(job, &lives, heat_of_members(job, &lives), first_free_offset(job));
    if (packing.end > FF_MAX_OBJECT_BYTES) {
        ff_result_remark(job->result, FF_NONE, "locals get no offsets: they exceed a private address");
        return;
    }
    ff_lives_remark(job, &lives);
    ff_remove_markers(job);
    ff_bits_t placed = place_objects(job, &lives, packing.spots);
    ff_weaken_alias_info(job, overlapping_objects(job, &lives, packing.spots));
    ff_share_base_registers(job, placed, lives.members[packing.spots[0].member].object);
    job->locals_are_placed = true;
}
