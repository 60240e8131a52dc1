/* Members that all conflict with one another lie side by side in every layout, so their sizes bound it.
 * With intervals, they bound only the layouts that respect those. */
#pragma once

#include "worker/frame/analysis/lives.h"

typedef struct {
    ff_bits_t members;
    uint64_t bytes;
} ff_peak_t;

/* The heaviest such set if the conflicts are chordal, as those of intervals are. Otherwise a heavy one. */
ff_peak_t ff_find_peak(ff_arena_t *arena, const ff_lives_t *lives);

typedef struct {
    uint32_t count; /* no more than there are members */
    ff_bit_matrix_t members;
} ff_cliques_t;

/* Sets of members that all conflict, and to which none can be added: all there are if the conflicts are
 * chordal, and otherwise some. Each member is in one. `lives` has a matrix. */
ff_cliques_t ff_find_cliques(ff_arena_t *arena, const ff_lives_t *lives);
