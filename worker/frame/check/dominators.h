/* The dominator tree and the dominance frontiers of the reachable blocks. */
#pragma once

#include "worker/frame/check/graph.h"

typedef struct {
    uint32_t parent; /* FF_NONE for the entry */
    uint32_t depth;
    ff_range_t subtree; /* in preorder; the block itself is the first */
    uint32_t *frontier; /* an stb_ds array */
} ff_dominator_t;

/* An stb_ds array with an element for each block. */
ff_dominator_t *ff_check_dominators(const ff_check_graph_t *graph, uint32_t block_count);
void ff_check_dominators_free(ff_dominator_t *tree);
