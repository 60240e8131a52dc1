/* The numbers that a fixed-point iteration must still visit. They come out in rising sweeps, so numbering
 * blocks in the direction of flow settles a function in few of them. */
#pragma once

#include "worker/frame/analysis/bits.h"

typedef struct {
    ff_bits_t pending;
    uint32_t cursor;
} ff_worklist_t;

static inline void ff_worklist_add(ff_worklist_t *worklist, uint32_t number) {
    ff_bits_add(worklist->pending, number);
}

static inline ff_worklist_t ff_worklist_of_all(ff_arena_t *arena, uint32_t count) {
    ff_worklist_t worklist = {ff_bits_new(arena, count), 0};
    for (uint32_t number = 0; number < count; number++)
        ff_worklist_add(&worklist, number);
    return worklist;
}

static inline bool ff_worklist_take(ff_worklist_t *worklist, uint32_t *number) {
    *number = ff_bits_next(worklist->pending, worklist->cursor);
    if (*number == FF_NONE)
        *number = ff_bits_next(worklist->pending, 0);
    if (*number == FF_NONE)
        return false;
    ff_bits_remove(worklist->pending, *number);
    worklist->cursor = *number + 1;
    return true;
}
