/* Packs members that have intervals, in time nearly proportional to their number. */
#pragma once

#include "worker/frame/analysis/lives.h"

/* The offset of each member, from `start` up. Of those that could lie in a place, the first in `order` does.
 * `shapes` gives their sizes and alignments. If those are all 1, this is first-fit colouring. The result
 * lives in `arena`. */
int64_t *ff_stack_intervals(ff_arena_t *arena, const ff_lives_t *lives, const ff_member_t *shapes,
                            const uint32_t *order, int64_t start);
