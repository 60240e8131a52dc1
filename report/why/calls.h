/* The call graph of a module, and its deepest chains. Private to this library. */
#pragma once

#include "report/why/why.h"

/* A graph is an stb_ds array of these. */
typedef struct {
    ff_why_frame_t frame;
    uint32_t *callees;      /* stb_ds array: those whose frames count towards this one's scratch */
    uint64_t assumed_bytes; /* for calls that cannot be followed */

    bool is_visited; /* these are set by ff_why_find_chain() */
    bool is_measured;
    uint64_t depth;
    uint32_t next;
} ff_call_node_t;

/* The nodes of the deepest chain from `start` on, as an stb_ds array. It never goes round a circle. */
uint32_t *ff_why_find_chain(ff_call_node_t *graph, uint32_t start);

/* Calls `show` with that chain in `why`. */
void ff_why_show_chain(const ff_call_node_t *graph, const uint32_t *chain, ff_why_t why, ff_why_fn show,
                       void *context);

void ff_why_free_graph(ff_call_node_t *graph);
