#include "worker/frame/check/dominators.h"

static uint32_t common_dominator(const ff_check_graph_t *graph, const ff_dominator_t *tree, uint32_t a,
                                 uint32_t b) {
    while (a != b) {
        if (graph->rank[a] > graph->rank[b])
            a = tree[a].parent;
        else
            b = tree[b].parent;
    }
    return a;
}

/* The latest predecessor comes first, so that a chain of blocks with one common exit is climbed once. */
static bool improve_parent(const ff_check_graph_t *graph, ff_dominator_t *tree, uint32_t block) {
    uint32_t parent = FF_NONE;
    for (uint32_t i = graph->incoming[block].count; i-- > 0;) {
        uint32_t from = graph->predecessors[graph->incoming[block].first + i];
        if (from == 0 || tree[from].parent != FF_NONE)
            parent = parent == FF_NONE ? from : common_dominator(graph, tree, parent, from);
    }
    bool changed = tree[block].parent != parent;
    tree[block].parent = parent;
    return changed;
}

static void number_subtrees(const ff_check_graph_t *graph, ff_dominator_t *tree) {
    for (uint32_t i = FF_COUNT(graph->order); i-- > 1;) {
        ff_dominator_t *block = &tree[graph->order[i]];
        block->subtree.first = tree[block->parent].subtree.count; /* from its parent's, for now */
        tree[block->parent].subtree.count += block->subtree.count;
    }
    for (uint32_t i = 1; i < FF_COUNT(graph->order); i++) {
        ff_dominator_t *block = &tree[graph->order[i]];
        block->subtree.first += tree[block->parent].subtree.first;
        block->depth = tree[block->parent].depth + 1;
    }
}

static void add_to_frontiers(const ff_check_graph_t *graph, ff_dominator_t *tree, uint32_t block) {
    FF_EACH_IN (from, graph->predecessors, graph->incoming[block])
        for (uint32_t at = *from; at != tree[block].parent; at = tree[at].parent) {
            if (tree[at].frontier && arrlast(tree[at].frontier) == block)
                break;
            arrput(tree[at].frontier, block);
        }
}

ff_dominator_t *ff_check_dominators(const ff_check_graph_t *graph, uint32_t block_count) {
    ff_dominator_t *tree = NULL;
    for (uint32_t i = 0; i < block_count; i++)
        arrput(tree, ((ff_dominator_t){.parent = FF_NONE, .subtree = {0, 1}}));
    if (!tree)
        return NULL;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < FF_COUNT(graph->order); i++)
            changed |= improve_parent(graph, tree, graph->order[i]);
    }
    number_subtrees(graph, tree);
    FF_EACH (block, graph->order)
        add_to_frontiers(graph, tree, *block);
    return tree;
}

void ff_check_dominators_free(ff_dominator_t *tree) {
    FF_EACH (block, tree)
        arrfree(block->frontier);
    arrfree(tree);
}
