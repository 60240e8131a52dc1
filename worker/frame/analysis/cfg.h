/* The shape of the control-flow graph. No pass changes it. */
#pragma once

#include "proto/function.h"
#include "worker/frame/analysis/groups.h"

typedef struct {
    ff_groups_t predecessors; /* unreachable ones too */
    uint32_t reachable_count;
    uint32_t *order; /* the reachable blocks in reverse postorder, then the others */
    uint32_t *rank;  /* of each block in `order` */
    uint32_t
        *loop_depth; /* irreducible loops count; 0 only for a block that is on no cycle, or unreachable */
} ff_cfg_t;

ff_cfg_t ff_cfg_of(ff_arena_t *arena, const ff_function_t *function);

static inline bool ff_is_reachable(const ff_cfg_t *cfg, uint32_t block) {
    return cfg->rank[block] < cfg->reachable_count;
}

typedef struct {
    const ff_cfg_t *cfg;
    uint32_t *immediate; /* of each block; FF_NONE for unreachable ones, and the entry for itself */
    uint64_t *passed_in; /* the last search that climbed past each block */
    uint64_t search;
} ff_dominators_t;

ff_dominators_t ff_dominators(ff_arena_t *arena, const ff_cfg_t *cfg, uint32_t block_count);

/* The nearest block that dominates the reachable ones in the group of `key`; FF_NONE if there are none. */
uint32_t ff_common_dominator(ff_dominators_t *dominators, const ff_groups_t *blocks, uint32_t key);
