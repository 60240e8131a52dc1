/* Gives members offsets, so that those that conflict do not overlap and the highest byte is low. */
#pragma once

#include "worker/frame/analysis/lives.h"

typedef struct {
    uint32_t member;
    int64_t offset;
    int64_t end;
} ff_placement_t;

typedef struct {
    ff_placement_t *placements; /* one for each member, by offset */
    int64_t end;                /* the highest of theirs */
} ff_packing_t;

/* Offsets are multiples of the members' alignments, and not below `start`. Members of a high `weight` lie low
 * if that costs no byte. The result is no higher than that of ff_color_in_order() by size, and the search for
 * a lower one takes steps in proportion to job->effort. The result lives in job->arena. */
ff_packing_t ff_find_packing(const ff_job_t *job, const ff_lives_t *lives, const uint64_t *weight,
                             int64_t start);
