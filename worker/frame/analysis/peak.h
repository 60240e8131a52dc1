/* Members that all conflict with one another lie side by side in every layout, so their sizes bound it. */
#pragma once

#include "worker/frame/analysis/lives.h"

typedef struct {
    ff_bits_t members;
    uint64_t bytes;
} ff_peak_t;

/* The heaviest such set if the conflicts are chordal, as those of intervals are. Otherwise a heavy one. */
ff_peak_t ff_find_peak(ff_arena_t *arena, const ff_lives_t *lives);
