/* Local stack allocation: each local object gets an offset, and those never in use together share bytes.
 *
 * Needs the lifetime markers, and removes them. The objects become fixed ones, above the stack arguments,
 * since that is the only layout that llc reads back from MIR. Inside the compiler they stay loose. */
#include "proto/limits.h"
#include "worker/frame/analysis/figures.h"
#include "worker/frame/passes/locals/locals.h"
#include "worker/frame/passes/passes.h"

enum {
    STACK_POINTER_ALIGNMENT = 16,
    WEIGHT_SCALE = 1 << 20,
};

/* llc realigns the frame of a function that needs it, but not the fixed objects. A kernel's begin at 0. */
static uint32_t object_that_realigns(const ff_job_t *job, const ff_lives_t *lives) {
    if ((job->options & FF_OPTION_LOOSE_LOCALS) || (job->function->properties.flags & FF_FUNCTION_ENTRY))
        return FF_NONE;
    for (uint32_t member = 0; member < lives->count; member++)
        if (lives->members[member].alignment > STACK_POINTER_ALIGNMENT)
            return lives->members[member].object;
    return FF_NONE;
}

/* References for each byte. What is small and often named should lie within reach of an immediate. */
static const uint64_t *weight_of_members(const ff_job_t *job, const ff_lives_t *lives) {
    const ff_function_t *function = job->function;
    uint64_t *weight = FF_NEW(job->arena, uint64_t, lives->count);
    FF_EACH (instruction, function->instructions) {
        if (ff_is_meta(job, instruction))
            continue;
        FF_EACH_IN (operand, function->operands, instruction->operands)
            if (operand->kind == FF_OPERAND_OBJECT && lives->member_of[operand->value] != FF_NONE)
                weight[lives->member_of[operand->value]] += WEIGHT_SCALE;
    }
    for (uint32_t member = 0; member < lives->count; member++)
        weight[member] /= (uint64_t)lives->members[member].size;
    return weight;
}

static void make_fixed(ff_job_t *job, const ff_lives_t *lives, const ff_placement_t *placements) {
    uint32_t first_id = 0;
    FF_EACH (object, job->function->objects)
        if (object->flags & FF_OBJECT_FIXED)
            first_id = MAX(first_id, object->id + 1);
    for (const ff_placement_t *placement = placements; placement < placements + lives->count; placement++) {
        ff_object_t *object = ff_member_object(job, lives, placement->member);
        object->flags |= FF_OBJECT_FIXED | FF_OBJECT_ALIASED;
        object->id = first_id + placement->member;
        object->offset = placement->offset;
    }
    ff_share_base_registers(job, lives, lives->members[placements[0].member].object);
}

static void leave_to_coloring(const ff_job_t *job, uint32_t object, const char *reason) {
    ff_result_remark(job->result, object,
                     "locals get no offsets, and can share only as whole objects: %%stack.%u %s",
                     job->function->objects[object].id, reason);
}

static void allocate(ff_job_t *job, const ff_lives_t *lives) {
    bool is_placed = !(job->options & FF_OPTION_LOOSE_LOCALS);
    int64_t start = is_placed ? ff_end_of_fixed(job->function) : 0;
    ff_packing_t packing = ff_find_packing(job, lives, weight_of_members(job, lives), start);
    if (packing.end > FF_MAX_OBJECT_BYTES) {
        ff_result_remark(job->result, FF_NONE, "locals get no offsets: they exceed a private address");
        return;
    }
    ff_hosts_t hosts = ff_find_hosts(job, lives, packing.placements, is_placed);
    if ((job->options & FF_OPTION_ONLY_IF_BETTER) && !ff_beats_llvm(job, lives, &hosts)) {
        job->locals_are_done = true;
        return;
    }
    uint32_t unmovable = ff_unmovable_object(job, &hosts);
    if (unmovable != FF_NONE) {
        leave_to_coloring(job, unmovable, "is named where no offset can be added");
        return;
    }
    ff_lives_remark(job, lives);
    ff_weaken_alias_info(job, &lives->addresses, hosts.shared);
    ff_remove_markers(job, lives);
    if (is_placed)
        make_fixed(job, lives, packing.placements);
    ff_move_into_hosts(job, &hosts);
    job->locals_are_done = true;
}

void ff_allocate_locals(ff_job_t *job) {
    if (!job->function->objects || ff_has_bundled_marker(job))
        return;
    ff_lives_t lives = ff_local_lives(job);
    uint32_t realigning = object_that_realigns(job, &lives);
    if (realigning != FF_NONE) {
        leave_to_coloring(job, realigning, "makes llc realign the frame");
        return;
    }
    if (job->options & FF_OPTION_NO_SHARING)
        ff_lives_keep_apart(&lives);
    if (lives.count > 0)
        allocate(job, &lives);
    else if (job->options & FF_OPTION_ONLY_IF_BETTER) /* stack colouring would only remove the markers */
        job->locals_are_done = ff_bits_next(lives.unused, 0) == FF_NONE;
}
