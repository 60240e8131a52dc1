#include "worker/frame/check/graph.h"

typedef struct {
    uint32_t block;
    uint32_t edges_taken;
} visit_t;

static void order_blocks(const ff_function_t *function, ff_check_graph_t *graph) {
    visit_t *path = NULL;
    uint32_t *finished = NULL;
    arrput(path, ((visit_t){0, 0}));
    graph->rank[0] = 0;
    while (FF_COUNT(path)) {
        visit_t *visit = &arrlast(path);
        ff_range_t edges = function->blocks[visit->block].successors;
        if (visit->edges_taken == edges.count) {
            arrput(finished, arrpop(path).block);
            continue;
        }
        uint32_t next = function->successors[edges.first + visit->edges_taken++];
        if (graph->rank[next] == FF_NONE) {
            graph->rank[next] = 0;
            arrput(path, ((visit_t){next, 0}));
        }
    }
    while (FF_COUNT(finished)) {
        uint32_t block = arrpop(finished);
        graph->rank[block] = FF_COUNT(graph->order);
        arrput(graph->order, block);
    }
    arrfree(path);
    arrfree(finished);
}

static void find_predecessors(const ff_function_t *function, ff_check_graph_t *graph) {
    FF_EACH (block, graph->order)
        FF_EACH_IN (next, function->successors, function->blocks[*block].successors)
            graph->incoming[*next].count++;
    uint32_t total = 0;
    FF_EACH (block, graph->order) {
        uint32_t count = graph->incoming[*block].count;
        graph->incoming[*block] = (ff_range_t){total, 0};
        total += count;
    }
    graph->predecessors = g_new(uint32_t, total + 1);
    FF_EACH (block, graph->order)
        FF_EACH_IN (next, function->successors, function->blocks[*block].successors)
            graph->predecessors[graph->incoming[*next].first + graph->incoming[*next].count++] = *block;
}

ff_check_graph_t ff_check_graph(const ff_function_t *function) {
    uint32_t count = FF_COUNT(function->blocks);
    ff_check_graph_t graph = {.rank = g_new(uint32_t, count + 1), .incoming = g_new0(ff_range_t, count + 1)};
    memset(graph.rank, 0xff, count * sizeof *graph.rank);
    if (count) {
        order_blocks(function, &graph);
        find_predecessors(function, &graph);
    }
    return graph;
}

void ff_check_graph_clear(ff_check_graph_t *graph) {
    arrfree(graph->order);
    g_free(graph->rank);
    g_free(graph->incoming);
    g_free(graph->predecessors);
}
