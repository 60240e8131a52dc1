/* Lives without their holes, on one line through the reachable blocks. Members that conflict by their claims
 * have intervals that overlap, so intervals can stand in for a conflict matrix that would be too large. */
#pragma once

#include "worker/frame/analysis/liveness.h"

typedef struct {
    uint32_t first;
    uint32_t end;
    uint32_t layer; /* members of different layers always conflict */
} ff_interval_t;

#define FF_WHOLE_LINE ((ff_interval_t){0, UINT32_MAX, 0})

/* One for each member, in layer 0, and none of them empty. The liveness has been solved. */
ff_interval_t *ff_liveness_intervals(const ff_job_t *job, const ff_liveness_t *liveness);

static inline void ff_interval_cover(ff_interval_t *interval, uint32_t first, uint32_t end) {
    interval->first = MIN(interval->first, first);
    interval->end = MAX(interval->end, end);
}

static inline uint32_t ff_layer_count(const ff_interval_t *intervals, uint32_t count) {
    uint32_t layers = 0;
    for (uint32_t i = 0; i < count; i++)
        layers = MAX(layers, intervals[i].layer + 1);
    return layers;
}
