/* Values grouped by a small key, such as the predecessors of each block or the users of each register. */
#pragma once

#include "proto/arena.h"
#include "proto/array.h"

typedef struct {
    uint32_t key;
    uint32_t value;
} ff_keyed_t;

/* Walk a group with FF_EACH_IN(value, groups.values, groups.of[key]). */
typedef struct {
    ff_range_t *of;
    uint32_t *values;
} ff_groups_t;

/* Frees the array `entries`. Within a group, values keep their order. */
ff_groups_t ff_group(ff_arena_t *arena, ff_keyed_t *entries, uint32_t key_count);
