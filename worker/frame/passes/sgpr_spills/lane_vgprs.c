/* A lane write keeps the other lanes, so it reads its VGPR, which therefore needs a definition before all of
 * them. That lies outside every loop: one that ran again would discard the lanes of the iteration before. */
#include "worker/frame/analysis/blocks.h"
#include "worker/frame/passes/sgpr_spills/steps.h"

typedef struct {
    uint32_t block;        /* dominates all reachable accesses */
    uint32_t first_access; /* within it, or FF_NONE */
} site_t;

static ff_groups_t accessing_blocks(const ff_lowering_t *lowering, const ff_spills_t *spills,
                                    const ff_lane_map_t *lanes, uint32_t vgpr_count) {
    ff_keyed_t *accesses = NULL;
    for (uint32_t i = 0; i < spills->all.count; i++)
        for (uint32_t dword = 0; lanes->of_spill[i] && dword < spills->spills[i].bytes / 4; dword++)
            arrput(accesses,
                   ((ff_keyed_t){lanes->of_spill[i][dword] / lowering->wave_size, spills->spills[i].block}));
    return ff_group(lowering->job->arena, accesses, vgpr_count);
}

static site_t *find_sites(const ff_lowering_t *lowering, const ff_spills_t *spills,
                          const ff_lane_map_t *lanes, ff_dominators_t *dominators, uint32_t vgpr_count) {
    const ff_job_t *job = lowering->job;
    ff_groups_t blocks = accessing_blocks(lowering, spills, lanes, vgpr_count);
    site_t *sites = FF_NEW(job->arena, site_t, vgpr_count);
    for (uint32_t vgpr = 0; vgpr < vgpr_count; vgpr++) {
        /* LLVM 19 does not know a whole-wave VGPR from another, and relies on its being live throughout. */
        uint32_t block = ff_has_llvm19_forms(&job->function->properties)
                             ? 0
                             : ff_common_dominator(dominators, &blocks, vgpr);
        sites[vgpr] = (site_t){block == FF_NONE ? 0 : block, FF_NONE};
    }
    for (uint32_t i = 0; i < spills->all.count; i++) {
        const ff_spill_t *spill = &spills->spills[i];
        for (uint32_t dword = 0; lanes->of_spill[i] && dword < spill->bytes / 4; dword++) {
            site_t *site = &sites[lanes->of_spill[i][dword] / lowering->wave_size];
            if (site->block == spill->block)
                site->first_access = MIN(site->first_access, spill->instruction);
        }
    }
    return sites;
}

static void insert(ff_lowering_t *lowering, uint32_t block, uint32_t position, const char *opcode,
                   ff_operand_t operand) {
    ff_function_t *function = lowering->job->function;
    ff_splice_insert(
        &lowering->splice, block, position,
        ff_new_instruction(function, ff_function_intern(function, opcode), FF_NONE, &operand, 1));
}

static void define(ff_lowering_t *lowering, const uint32_t *dominators, site_t site, uint32_t vgpr) {
    const ff_job_t *job = lowering->job;
    while (site.block != 0 && (job->cfg.loop_depth[site.block] > 0 ||
                               site.first_access < ff_after_exec_restore(job, site.block)))
        site = (site_t){dominators[site.block], FF_NONE};
    uint32_t otherwise = ff_has_llvm19_forms(&job->function->properties)
                             ? ff_after_exec_restore(job, site.block)
                             : ff_first_terminator(job, site.block);
    insert(lowering, site.block, MIN(site.first_access, otherwise), "IMPLICIT_DEF",
           ff_vreg_operand(vgpr, FF_OPERAND_DEF));
}

static void finish_block(ff_lowering_t *lowering, uint32_t block, ff_range_t vgprs) {
    const ff_job_t *job = lowering->job;
    /* llc looks for a definition along every path, even from a block that never runs. */
    bool has_no_predecessor = block != 0 && job->cfg.predecessors.of[block].count == 0;
    bool holds = ff_has_llvm19_forms(&job->function->properties) && ff_block_returns(job, block);
    for (uint32_t vgpr = vgprs.first; vgpr < ff_range_end(vgprs); vgpr++) {
        if (has_no_predecessor)
            insert(lowering, block, job->function->blocks[block].instructions.first, "IMPLICIT_DEF",
                   ff_vreg_operand(vgpr, FF_OPERAND_DEF));
        if (holds)
            insert(lowering, block, ff_first_terminator(job, block), "KILL", ff_vreg_operand(vgpr, 0));
    }
}

uint32_t ff_create_lane_vgprs(ff_lowering_t *lowering, const ff_spills_t *spills,
                              const ff_lane_map_t *lanes) {
    const ff_job_t *job = lowering->job;
    ff_function_t *function = job->function;
    ff_range_t vgprs = {FF_COUNT(function->vregs),
                        (lanes->count + lowering->wave_size - 1) / lowering->wave_size};
    ff_dominators_t dominators = ff_dominators(job->arena, &job->cfg, FF_COUNT(function->blocks));
    const site_t *sites = find_sites(lowering, spills, lanes, &dominators, vgprs.count);
    for (uint32_t i = 0; i < vgprs.count; i++) {
        ff_vreg_t vgpr = {
            .class_name = ff_function_intern(function, "vgpr_32"),
            .flags = ff_has_llvm19_forms(&function->properties) ? 0 : FF_VREG_WHOLE_WAVE,
        };
        arrput(function->vregs, vgpr);
        define(lowering, dominators.immediate, sites[i], vgprs.first + i);
    }
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++)
        finish_block(lowering, block, vgprs);
    return vgprs.first;
}
