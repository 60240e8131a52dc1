/* Callee-saved SGPRs go to lanes of physical VGPRs, so that unwinding information can say where they are. */
#include "worker/frame/analysis/bits.h"
#include "worker/frame/analysis/blocks.h"
#include "worker/frame/passes/sgpr_spills/steps.h"

enum {
    /* Any function may use this many, unless its attributes say otherwise. */
    VGPRS_AT_ANY_WORKGROUP_SIZE = 64,
    VGPR_GRANULE = 8,
};

static bool must_save(const ff_lowering_t *lowering, uint32_t number) {
    const ff_function_t *function = lowering->job->function;
    bool has_calls = function->properties.flags & FF_FUNCTION_HAS_CALLS;
    /* Frame lowering looks after these two. */
    if (number == FF_STACK_POINTER_SGPR || (number == FF_FRAME_POINTER_SGPR && has_calls))
        return false;
    /* The return reads the address as a pair, without naming it. */
    const uint8_t *touched = lowering->touched.sgprs;
    if (number == FF_RETURN_ADDRESS_SGPR || number == FF_RETURN_ADDRESS_SGPR + 1)
        return has_calls ||
               ((touched[FF_RETURN_ADDRESS_SGPR] | touched[FF_RETURN_ADDRESS_SGPR + 1]) & FF_TOUCH_CHANGED);
    return (touched[number] & FF_TOUCH_CHANGED) &&
           ff_is_callee_saved(function, function->properties.convention, ff_sgpr(number));
}

/* The highest free ones, to keep clear of the tuples that are still to be allocated. llc shifts them down. */
static bool find_vgprs(const ff_lowering_t *lowering, ff_callee_saves_t *saves) {
    uint32_t wanted = (saves->sgpr_count + lowering->wave_size - 1) / lowering->wave_size;
    uint32_t stated = lowering->job->function->properties.vgpr_limit / VGPR_GRANULE * VGPR_GRANULE;
    uint32_t limit = stated ? MIN(stated, VGPRS_AT_ANY_WORKGROUP_SIZE) : VGPRS_AT_ANY_WORKGROUP_SIZE;
    for (uint32_t number = limit; number-- > 0 && saves->vgpr_count < wanted;)
        if (!lowering->touched.vgprs[number])
            saves->vgprs[saves->vgpr_count++] = ff_vgpr(number);
    /* Arguments or inline assembly may take all of those. Going past the limit only costs occupancy. */
    for (uint32_t number = limit; number < FF_VGPR_COUNT && saves->vgpr_count < wanted; number++)
        if (!lowering->touched.vgprs[number])
            saves->vgprs[saves->vgpr_count++] = ff_vgpr(number);
    return saves->vgpr_count == wanted;
}

const char *ff_plan_callee_saves(const ff_lowering_t *lowering, ff_callee_saves_t *saves) {
    const ff_properties_t *properties = &lowering->job->function->properties;
    *saves = (ff_callee_saves_t){0};
    if (properties->flags & (FF_FUNCTION_ENTRY | FF_FUNCTION_NAKED | FF_FUNCTION_CALLEE_SAVES_DONE))
        return NULL;
    /* These never return to a caller, even where hand-written MIR does not say `isEntryFunction`. */
    if (properties->convention == FF_CONVENTION_KERNEL || properties->convention == FF_CONVENTION_SHADER ||
        properties->convention == FF_CONVENTION_CHAIN)
        return NULL;
    if (properties->convention != FF_CONVENTION_C && properties->convention != FF_CONVENTION_GFX)
        return "we do not know what its calling convention preserves";
    for (uint32_t number = 0; number < FF_SGPR_COUNT; number++)
        if (must_save(lowering, number))
            saves->sgprs[saves->sgpr_count++] = ff_sgpr(number);
    if (saves->sgpr_count == 0)
        return NULL;
    if (lowering->wave_size == 0)
        return "the wave size is unknown; name the GPU with --mcpu";
    if (properties->convention == FF_CONVENTION_GFX && !ff_find_exec_carrier(lowering, &saves->exec_carrier))
        return "no SGPR is free to hold the caller's exec";
    return find_vgprs(lowering, saves) ? NULL : "no VGPR is free to hold the callee-saved SGPRs";
}

static void add_live_ins(ff_function_t *function, uint32_t block, const ff_physreg_t *registers,
                         uint32_t count) {
    ff_range_t old = function->blocks[block].live_ins;
    uint32_t first = FF_COUNT(function->live_ins);
    for (uint32_t i = old.first; i < ff_range_end(old); i++) {
        ff_live_in_t kept = function->live_ins[i];
        arrput(function->live_ins, kept);
    }
    for (uint32_t i = 0; i < count; i++) {
        bool listed = false;
        FF_EACH_IN (live_in, function->live_ins, old)
            listed |= live_in->reg == registers[i];
        if (!listed)
            arrput(function->live_ins, ((ff_live_in_t){registers[i], UINT64_MAX}));
    }
    function->blocks[block].live_ins = (ff_range_t){first, FF_COUNT(function->live_ins) - first};
}

/* Adds to `reached` the blocks that one edge or more lead to from `start`, along or against the edges. */
static void mark_reachable(const ff_job_t *job, uint32_t start, bool forward, ff_bits_t reached) {
    const ff_groups_t *predecessors = &job->cfg.predecessors;
    const uint32_t *neighbours = forward ? job->function->successors : predecessors->values;
    uint32_t *pending = NULL;
    arrput(pending, start);
    while (arrlenu(pending) > 0) {
        uint32_t block = arrpop(pending);
        ff_range_t edges = forward ? job->function->blocks[block].successors : predecessors->of[block];
        FF_EACH_IN (next, neighbours, edges) {
            if (!ff_bits_has(reached, *next))
                arrput(pending, *next);
            ff_bits_add(reached, *next);
        }
    }
    arrfree(pending);
}

/* The SGPRs hold the caller's values up to the save point, and again after the restore point. */
static void update_live_ins(const ff_job_t *job, const ff_callee_saves_t *saves, uint32_t save_block) {
    ff_function_t *function = job->function;
    ff_bits_t outside = ff_bits_new(job->arena, FF_COUNT(function->blocks));
    ff_bits_add(outside, save_block);
    mark_reachable(job, save_block, false, outside);
    if (function->properties.restore_block)
        mark_reachable(job, function->properties.restore_block - 1, true, outside);
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        if (ff_bits_has(outside, block))
            add_live_ins(function, block, saves->sgprs, saves->sgpr_count);
        add_live_ins(function, block, saves->vgprs, saves->vgpr_count);
    }
}

static ff_lane_t lane_of(const ff_lowering_t *lowering, const ff_callee_saves_t *saves, uint32_t i) {
    return (ff_lane_t){ff_physreg_operand(saves->vgprs[i / lowering->wave_size], 0), i % lowering->wave_size};
}

/* What restores exec may itself change a callee-saved SGPR, and the saves must then come first. */
static uint32_t save_position(const ff_lowering_t *lowering, const ff_callee_saves_t *saves, uint32_t block) {
    const ff_function_t *function = lowering->job->function;
    uint32_t first = function->blocks[block].instructions.first;
    uint32_t position = ff_after_exec_restore(lowering->job, block);
    FF_EACH_IN (instruction, function->instructions, ((ff_range_t){first, position - first}))
        FF_EACH_IN (operand, function->operands, instruction->operands)
            for (uint32_t i = 0; operand->kind == FF_OPERAND_PHYSREG && i < saves->sgpr_count; i++)
                if (ff_physregs_overlap((ff_physreg_t)operand->value, saves->sgprs[i]))
                    return first;
    return position;
}

static void insert_saves(ff_lowering_t *lowering, const ff_callee_saves_t *saves, uint32_t block) {
    ff_function_t *function = lowering->job->function;
    uint32_t position = save_position(lowering, saves, block);
    for (uint32_t i = 0; i < saves->sgpr_count; i++) {
        /* One that is live already is an argument, which the function goes on to read. */
        bool dies = (function->properties.flags & FF_FUNCTION_TRACKS_LIVENESS) &&
                    !ff_overlaps_live_in(function, block, saves->sgprs[i]);
        ff_operand_t sgpr = ff_physreg_operand(saves->sgprs[i], dies ? FF_OPERAND_KILLED : 0);
        ff_splice_insert(&lowering->splice, block, position,
                         ff_lane_write(function, &sgpr, 0, lane_of(lowering, saves, i)));
    }
}

static void insert_restores(ff_lowering_t *lowering, const ff_callee_saves_t *saves, uint32_t block) {
    uint32_t position = ff_first_terminator(lowering->job, block);
    for (uint32_t i = saves->sgpr_count; i-- > 0;)
        ff_splice_insert(
            &lowering->splice, block, position,
            ff_lane_read(lowering->job->function, saves->sgprs[i], 0, lane_of(lowering, saves, i)));
}

void ff_insert_callee_saves(ff_lowering_t *lowering, const ff_callee_saves_t *saves) {
    if (saves->sgpr_count == 0)
        return;
    ff_function_t *function = lowering->job->function;
    const ff_properties_t *properties = &function->properties;
    uint32_t save_block = properties->save_block ? properties->save_block - 1 : 0;
    insert_saves(lowering, saves, save_block);
    ff_carry_entry_exec(lowering, saves->exec_carrier);
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++)
        if (properties->restore_block ? block == properties->restore_block - 1
                                      : ff_block_returns(lowering->job, block))
            insert_restores(lowering, saves, block);
    update_live_ins(lowering->job, saves, save_block);

    FF_APPEND(function->wwm_registers, saves->vgprs, saves->vgpr_count);
    if (!ff_has_llvm19_forms(&function->properties))
        FF_APPEND(function->spill_vgprs, saves->vgprs, saves->vgpr_count);
    function->properties.flags |= FF_FUNCTION_SPILLS_SGPRS;
}
