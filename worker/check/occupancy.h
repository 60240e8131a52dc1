/* A changing subset of some extents, which finds a member that overlaps a given one in logarithmic time. */
#pragma once

#include "worker/check/layout.h"

typedef struct {
    const ff_extent_t *extents; /* sorted; members are indices into them */
    size_t leaves;
    int64_t *ends; /* a binary tree: the highest end of the members under each node, or 0 */
} ff_occupancy_t;

/* It starts empty. */
ff_occupancy_t ff_occupancy_new(const ff_extent_t *extents);
void ff_occupancy_clear(ff_occupancy_t *occupancy);

void ff_occupancy_set(ff_occupancy_t *occupancy, uint32_t extent, bool is_member);

/* A member other than `extent` that overlaps it, or FF_NONE. */
uint32_t ff_occupancy_rival(const ff_occupancy_t *occupancy, uint32_t extent);
