/* The control-flow graph that both functions share, without the blocks that the entry cannot reach. */
#pragma once

#include "proto/function.h"

typedef struct {
    uint32_t *order;      /* reverse postorder */
    uint32_t *rank;       /* of each block in `order`; FF_NONE if it is unreachable */
    ff_range_t *incoming; /* of each block, in `predecessors` */
    uint32_t *predecessors;
} ff_check_graph_t;

ff_check_graph_t ff_check_graph(const ff_function_t *function);
void ff_check_graph_clear(ff_check_graph_t *graph);

static inline size_t ff_check_words(size_t bits) {
    return bits / 64 + 1;
}

static inline bool ff_check_bit(const uint64_t *set, uint32_t bit) {
    return set[bit / 64] >> bit % 64 & 1;
}

static inline void ff_check_set_bit(uint64_t *set, uint32_t bit, bool value) {
    set[bit / 64] = (set[bit / 64] & ~((uint64_t)1 << bit % 64)) | (uint64_t)value << bit % 64;
}
