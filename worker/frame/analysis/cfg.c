#include "worker/frame/analysis/cfg.h"

#include "proto/union_find.h"

/* The depth-first spanning tree. */
typedef struct {
    uint32_t *preorder;
    uint32_t *entered; /* each block's place in `preorder`; FF_NONE if it is unreachable */
    uint32_t *left;    /* the place after its last descendant */
} tree_t;

static bool is_ancestor(const tree_t *tree, uint32_t ancestor, uint32_t block) {
    return tree->entered[ancestor] <= tree->entered[block] && tree->entered[block] < tree->left[ancestor];
}

static ff_groups_t find_predecessors(ff_arena_t *arena, const ff_function_t *function) {
    ff_keyed_t *edges = NULL;
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++)
        FF_EACH_IN (successor, function->successors, function->blocks[block].successors)
            arrput(edges, ((ff_keyed_t){*successor, block}));
    return ff_group(arena, edges, FF_COUNT(function->blocks));
}

/* Leaves the reachable blocks in `cfg->order`, in postorder. */
static tree_t search(ff_arena_t *arena, const ff_function_t *function, ff_cfg_t *cfg) {
    uint32_t count = FF_COUNT(function->blocks);
    tree_t tree = {FF_NEW(arena, uint32_t, count), ff_arena_indices(arena, count),
                   FF_NEW(arena, uint32_t, count)};
    uint32_t *path = FF_NEW(arena, uint32_t, count);
    uint32_t *edges_taken = FF_NEW(arena, uint32_t, count);
    uint32_t seen = 1;
    tree.entered[0] = 0;
    for (uint32_t depth = count > 0; depth > 0;) {
        uint32_t block = path[depth - 1];
        ff_range_t successors = function->blocks[block].successors;
        if (edges_taken[block] == successors.count) {
            tree.left[block] = seen;
            cfg->order[cfg->reachable_count++] = block;
            depth--;
            continue;
        }
        uint32_t next = function->successors[successors.first + edges_taken[block]++];
        if (tree.entered[next] == FF_NONE) {
            tree.preorder[seen] = next;
            tree.entered[next] = seen++;
            path[depth++] = next;
        }
    }
    return tree;
}

static void rank_blocks(const tree_t *tree, uint32_t count, ff_cfg_t *cfg) {
    for (uint32_t i = 0; i < cfg->reachable_count; i++)
        cfg->rank[cfg->order[i]] = cfg->reachable_count - 1 - i;
    uint32_t next = cfg->reachable_count;
    for (uint32_t block = 0; block < count; block++) {
        if (tree->entered[block] == FF_NONE)
            cfg->rank[block] = next++;
        cfg->order[cfg->rank[block]] = block;
    }
}

/* Havlak's loop forest: inner loops are found first, and each then stands for all of its blocks. */
typedef struct {
    const tree_t *tree;
    const ff_cfg_t *cfg;
    uint32_t *header;        /* of the innermost loop around each block, its own aside */
    uint32_t *absorbed_by;   /* union-find over the loops found so far */
    uint32_t **side_entries; /* for each header, the blocks that enter its loop elsewhere */
    uint32_t *pending;
} forest_t;

/* `block` has an edge into the loop of `header`. */
static void absorb(forest_t *forest, uint32_t header, uint32_t block) {
    if (!ff_is_reachable(forest->cfg, block))
        return;
    block = ff_find(forest->absorbed_by, block);
    if (!is_ancestor(forest->tree, header, block)) {
        arrput(forest->side_entries[header], block);
    } else if (block != header) {
        forest->header[block] = forest->absorbed_by[block] = header;
        arrput(forest->pending, block);
    }
}

static bool find_loop(forest_t *forest, uint32_t header) {
    const ff_groups_t *predecessors = &forest->cfg->predecessors;
    bool found = false;
    FF_EACH_IN (latch, predecessors->values, predecessors->of[header]) {
        if (is_ancestor(forest->tree, header, *latch)) {
            found = true;
            absorb(forest, header, *latch);
        }
    }
    while (arrlenu(forest->pending) > 0) {
        uint32_t block = arrpop(forest->pending);
        FF_EACH_IN (predecessor, predecessors->values, predecessors->of[block])
            absorb(forest, header, *predecessor);
        FF_EACH (entry, forest->side_entries[block])
            absorb(forest, header, *entry);
        arrfree(forest->side_entries[block]);
    }
    return found;
}

static void find_loop_depths(ff_arena_t *arena, const tree_t *tree, uint32_t count, ff_cfg_t *cfg) {
    forest_t forest = {
        .tree = tree,
        .cfg = cfg,
        .header = ff_arena_indices(arena, count),
        .absorbed_by = ff_arena_indices(arena, count),
        .side_entries = FF_NEW(arena, uint32_t *, count),
    };
    for (uint32_t i = cfg->reachable_count; i-- > 0;)
        cfg->loop_depth[tree->preorder[i]] = find_loop(&forest, tree->preorder[i]);
    for (uint32_t i = 0; i < cfg->reachable_count; i++) {
        uint32_t block = tree->preorder[i];
        if (forest.header[block] != FF_NONE)
            cfg->loop_depth[block] += cfg->loop_depth[forest.header[block]];
        arrfree(forest.side_entries[block]);
    }
    arrfree(forest.pending);
}

ff_cfg_t ff_cfg_of(ff_arena_t *arena, const ff_function_t *function) {
    uint32_t count = FF_COUNT(function->blocks);
    ff_cfg_t cfg = {
        .predecessors = find_predecessors(arena, function),
        .order = FF_NEW(arena, uint32_t, count),
        .rank = FF_NEW(arena, uint32_t, count),
        .loop_depth = FF_NEW(arena, uint32_t, count),
    };
    tree_t tree = search(arena, function, &cfg);
    rank_blocks(&tree, count, &cfg);
    find_loop_depths(arena, &tree, count, &cfg);
    return cfg;
}

/* A block that this search has climbed past lies below `nearest`. Stopping there keeps the search linear,
 * even for a long chain of blocks that all branch to one exit. */
static uint32_t climb(ff_dominators_t *dominators, uint32_t nearest, uint32_t block) {
    const uint32_t *rank = dominators->cfg->rank;
    while (block != nearest && dominators->passed_in[block] != dominators->search) {
        uint32_t *lower = rank[block] > rank[nearest] ? &block : &nearest;
        dominators->passed_in[*lower] = dominators->search;
        *lower = dominators->immediate[*lower];
    }
    return nearest;
}

uint32_t ff_common_dominator(ff_dominators_t *dominators, const ff_groups_t *blocks, uint32_t key) {
    uint32_t nearest = FF_NONE;
    dominators->search++;
    FF_EACH_IN (block, blocks->values, blocks->of[key])
        if (dominators->immediate[*block] != FF_NONE)
            nearest = nearest == FF_NONE ? *block : climb(dominators, nearest, *block);
    return nearest;
}

/* The iteration of Cooper, Harvey and Kennedy. */
ff_dominators_t ff_dominators(ff_arena_t *arena, const ff_cfg_t *cfg, uint32_t block_count) {
    ff_dominators_t dominators = {
        .cfg = cfg,
        .immediate = ff_arena_indices(arena, block_count),
        .passed_in = FF_NEW(arena, uint64_t, block_count),
    };
    dominators.immediate[0] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = 1; rank < cfg->reachable_count; rank++) {
            uint32_t block = cfg->order[rank];
            uint32_t nearest = ff_common_dominator(&dominators, &cfg->predecessors, block);
            changed |= dominators.immediate[block] != nearest;
            dominators.immediate[block] = nearest;
        }
    }
    return dominators;
}
