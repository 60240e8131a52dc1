/* Looks for a layout that is lower than first fit's. */
#pragma once

#include "worker/frame/analysis/lives.h"

typedef struct {
    int64_t start; /* no offset is lower */
    int64_t bound; /* no layout ends lower */
    int64_t end;   /* of the layout to beat */
} ff_search_limits_t;

/* The offset of each member, or NULL if it finds no lower layout. `lives` has a matrix. The steps are in
 * proportion to `effort`, and a higher one only adds to those of a lower one. The result lives in `arena`. */
const int64_t *ff_search_layout(ff_arena_t *arena, const ff_lives_t *lives, ff_search_limits_t limits,
                                uint32_t effort);
