/* Sharing by whole objects: the members of one colour become one object. */
#pragma once

#include "worker/frame/analysis/lives.h"

typedef struct {
    uint32_t count;
    uint32_t *color_of;  /* each member */
    int64_t *size;       /* of each colour: the largest of its members' */
    uint32_t *alignment; /* likewise */
    uint64_t bytes;      /* of all colours */
} ff_coloring_t;

/* Has no colour yet, and room for one for each member. */
ff_coloring_t ff_coloring_new(const ff_job_t *job, const ff_lives_t *lives);

/* Gives each member, in `order`, the first colour that it fits. Honours FF_OPTION_NO_SHARING. */
ff_coloring_t ff_color_in_order(const ff_job_t *job, const ff_lives_t *lives, const uint32_t *order);

/* For each colour, its first member in `order`. */
const uint32_t *ff_first_of_colors(const ff_job_t *job, const ff_lives_t *lives,
                                   const ff_coloring_t *coloring, const uint32_t *order);

/* Makes colour c the member home_of[c], takes the other members out of the frame, and renames every
 * reference. */
void ff_merge_colors(ff_job_t *job, const ff_lives_t *lives, const ff_coloring_t *coloring,
                     const uint32_t *home_of);
