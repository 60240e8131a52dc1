/* Disjoint sets of small numbers. `parent` starts as all FF_NONE. */
#pragma once

#include "proto/array.h"

static inline uint32_t ff_find(uint32_t *parent, uint32_t element) {
    uint32_t root = element;
    while (parent[root] != FF_NONE)
        root = parent[root];
    while (element != root) {
        uint32_t next = parent[element];
        parent[element] = root;
        element = next;
    }
    return root;
}

/* The lower root stands for both sets, and is returned. */
static inline uint32_t ff_unite(uint32_t *parent, uint32_t a, uint32_t b) {
    a = ff_find(parent, a);
    b = ff_find(parent, b);
    if (a != b)
        parent[a < b ? b : a] = a < b ? a : b;
    return a < b ? a : b;
}
