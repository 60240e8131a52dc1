#include "report/why/calls.h"

/* A callee that is not measured yet is among the node's own callers. */
static void measure(const ff_call_node_t *graph, ff_call_node_t *node) {
    node->next = FF_NONE;
    node->depth = node->assumed_bytes;
    FF_EACH (callee, node->callees) {
        if (graph[*callee].is_measured && graph[*callee].depth > node->depth) {
            node->depth = graph[*callee].depth;
            node->next = *callee;
        }
    }
    node->depth += ff_why_frame_bytes(&node->frame);
    node->is_measured = true;
}

uint32_t *ff_why_find_chain(ff_call_node_t *graph, uint32_t start) {
    struct {
        uint32_t node;
        uint32_t done; /* callees */
    } *path = NULL, step = {start, 0};
    if (!graph[start].is_visited)
        arrput(path, step);
    while (FF_COUNT(path)) {
        ff_call_node_t *node = &graph[arrlast(path).node];
        node->is_visited = true;
        if (arrlast(path).done == FF_COUNT(node->callees)) {
            measure(graph, node);
            (void)arrpop(path);
            continue;
        }
        step.node = node->callees[arrlast(path).done++];
        if (!graph[step.node].is_visited)
            arrput(path, step);
    }
    arrfree(path);
    uint32_t *chain = NULL;
    for (uint32_t node = start; node != FF_NONE; node = graph[node].next)
        arrput(chain, node);
    return chain;
}

void ff_why_show_chain(const ff_call_node_t *graph, const uint32_t *chain, ff_why_t why, ff_why_fn show,
                       void *context) {
    g_autofree const ff_why_frame_t **frames = g_new(const ff_why_frame_t *, FF_COUNT(chain));
    FF_EACH (node, chain) {
        frames[why.chain_length++] = &graph[*node].frame;
        why.assumed_bytes = graph[*node].assumed_bytes;
    }
    why.chain = frames;
    show(&why, context);
}

void ff_why_free_graph(ff_call_node_t *graph) {
    FF_EACH (node, graph)
        arrfree(node->callees);
    arrfree(graph);
}
