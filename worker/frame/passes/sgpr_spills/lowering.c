/* SGPR spill lowering: a spilled SGPR lives in one lane of a VGPR, and needs no memory.
 *
 * Needs the SGPRs assigned and the VGPRs still virtual. Keeps the value that every restore yields, and gives
 * the caller back its callee-saved SGPRs. It does all of that or, with a remark, nothing. */
#include "worker/frame/passes/sgpr_spills/steps.h"

#include "worker/frame/analysis/blocks.h"
#include "worker/frame/passes/passes.h"
#include "worker/frame/passes/removal.h"

enum {
    WIDEST_SGPR_SPILL = 128,
};

static bool is_lowerable_register(const ff_operand_t *operand, uint32_t bytes) {
    return ff_is_lowerable_sgpr(operand) && bytes % 4 == 0 &&
           ff_physreg_halves((ff_physreg_t)operand->value) * 2 == bytes;
}

/* Such a slot stays, and llc then gives it memory. */
static void note_obstacles(const ff_job_t *job, ff_spills_t *spills) {
    if (!job->function->objects)
        return;
    FF_EACH_IN (spill, spills->spills, spills->all) {
        const ff_object_t *slot = &job->function->objects[spill->slot];
        ff_slot_usage_t *usage = &spills->usage[spill->slot];
        if (usage->kind != FF_SPILL_SCALAR || slot->type != FF_OBJECT_SPILL_SLOT ||
            !ff_object_is_loose(slot) || (slot->flags & FF_OBJECT_PINNED) || slot->size > WIDEST_SGPR_SPILL ||
            ff_is_in_bundle(job->function, spill->instruction) || !ff_can_pass_on_liveness(job, spill) ||
            !is_lowerable_register(ff_spilled_register(job, spill), spill->bytes))
            usage->obstacle = "it is no plain slot for physical SGPRs";
    }
    for (uint32_t index = 0; index < FF_COUNT(job->function->objects); index++) {
        const ff_object_t *slot = &job->function->objects[index];
        if (slot->stack_id == FF_STACK_SGPR_SPILL && spills->usage[index].obstacle)
            ff_result_remark(job->result, index, "%%stack.%u is not lowered: %s", slot->id,
                             spills->usage[index].obstacle);
    }
}

static void replace_spill(ff_lowering_t *lowering, const ff_spill_t *spill, const uint32_t *lanes,
                          uint32_t first_vgpr) {
    ff_function_t *function = lowering->job->function;
    ff_operand_t sgprs = *ff_spilled_register(lowering->job, spill);
    ff_splice_remove(&lowering->splice, spill->block, spill->instruction);
    function->objects[spill->slot].flags |= FF_OBJECT_REMOVED;
    if (spill->saves && (sgprs.flags & FF_OPERAND_UNDEF))
        return;
    for (uint32_t dword = 0; dword < spill->bytes / 4; dword++) {
        ff_lane_t lane = {ff_vreg_operand(first_vgpr + lanes[dword] / lowering->wave_size, 0),
                          lanes[dword] % lowering->wave_size};
        ff_instruction_t access = spill->saves
                                      ? ff_lane_write(function, &sgprs, dword, lane)
                                      : ff_lane_read(function, (ff_physreg_t)sgprs.value, dword, lane);
        ff_pass_on_liveness(lowering->job, spill, dword, &access);
        access.origin = function->instructions[spill->instruction].origin;
        ff_splice_insert(&lowering->splice, spill->block, spill->instruction, access);
    }
}

static bool is_free_for_exec(const ff_lowering_t *lowering, uint32_t number) {
    bool is_entry = lowering->job->function->properties.flags & FF_FUNCTION_ENTRY;
    /* The frame and the return use these without naming them yet. */
    if (!is_entry && number >= FF_RETURN_ADDRESS_SGPR && number <= FF_BASE_POINTER_SGPR)
        return false;
    return !(lowering->touched.sgprs[number] & ~FF_TOUCH_LIVE_IN);
}

/* Spilling a whole-wave VGPR needs somewhere to keep exec. The highest SGPR was set aside for that before
 * allocation, and counts toward the function's total until it moves. */
static void lower_exec_copy(ff_lowering_t *lowering) {
    ff_physreg_t *exec_copy = &lowering->job->function->properties.exec_copy;
    if (ff_physreg_file(*exec_copy) != FF_FILE_SGPR)
        return;
    /* As wide as before: the wave size may only be the GPU's default. */
    uint32_t width = (ff_physreg_halves(*exec_copy) + 1) / 2;
    uint32_t end = MIN(ff_physreg_first(*exec_copy) / 2, FF_SGPR_COUNT - width + 1);
    for (uint32_t number = 0; number < end; number += width) {
        uint32_t usable = 0;
        while (usable < width && is_free_for_exec(lowering, number + usable))
            usable++;
        if (usable == width) {
            *exec_copy = FF_PHYSREG(FF_FILE_SGPR, 2 * number, 2 * width);
            return;
        }
    }
}

static bool has_virtual_lanes(const ff_job_t *job) {
    FF_EACH (vreg, job->function->vregs)
        if (vreg->flags & FF_VREG_WHOLE_WAVE)
            return true;
    FF_EACH (instruction, job->function->instructions)
        if (ff_kind_of(job, instruction) == FF_OP_LANE_WRITE && instruction->operands.count > 0 &&
            ff_operand_at(job->function, instruction, 0)->kind == FF_OPERAND_VREG)
            return true;
    return false;
}

static const char *obstacle(const ff_lowering_t *lowering, const ff_callee_saves_t *saves,
                            const ff_lane_map_t *lanes) {
    if (lanes->count > 0 && lowering->wave_size == 0)
        return "the wave size is unknown; name the GPU with --mcpu";
    if (lanes->count + saves->sgpr_count > 0 && lowering->job->cfg.loop_depth[0] > 0)
        return "its first block is in a loop";
    return NULL;
}

static void lower(ff_lowering_t *lowering, const ff_spills_t *spills, const ff_lane_map_t *lanes,
                  const ff_callee_saves_t *saves) {
    ff_job_t *job = lowering->job;
    ff_properties_t *properties = &job->function->properties;
    ff_insert_callee_saves(lowering, saves);
    /* These lanes are needed with or without sharing, so they count as neither a saving nor a loss. */
    job->result->figures.lanes_before += saves->sgpr_count;
    job->result->figures.lanes_after += saves->sgpr_count;
    if (lanes->count > 0) {
        uint32_t first_vgpr = ff_create_lane_vgprs(lowering, spills, lanes);
        for (uint32_t i = 0; i < spills->all.count; i++)
            if (lanes->of_spill[i])
                replace_spill(lowering, &spills->spills[i], lanes->of_spill[i], first_vgpr);
        lower_exec_copy(lowering);
    } else if (!has_virtual_lanes(job)) {
        properties->exec_copy = FF_NOREG;
    }
    ff_remove_unused_slots(job, spills);
    if (!(properties->flags & FF_FUNCTION_NAKED))
        properties->flags |= FF_FUNCTION_CALLEE_SAVES_DONE;
    ff_splice_apply(&lowering->splice, job->function);
}

void ff_lower_sgpr_spills(ff_job_t *job) {
    ff_function_t *function = job->function;
    if (!function->blocks || (!function->objects && (function->properties.flags & FF_FUNCTION_ENTRY)))
        return;
    ff_lowering_t lowering = {job, function->properties.wave_size, ff_touched_registers(job), {0}};
    ff_spills_t spills = ff_find_spills(job);
    note_obstacles(job, &spills);
    ff_lane_map_t lanes = ff_assign_lanes(job, &spills);
    ff_callee_saves_t saves;
    const char *reason = ff_plan_callee_saves(&lowering, &saves);
    reason = reason ? reason : obstacle(&lowering, &saves, &lanes);
    if (reason)
        ff_result_remark(job->result, FF_NONE, "SGPR spills are not lowered: %s", reason);
    else if (function->objects || saves.sgpr_count > 0)
        lower(&lowering, &spills, &lanes, &saves);
}
